// Package placeholder finds and fills the placeholders in an author's text.
package placeholder

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// The placeholders, by the name between their double brackets.
const (
	AgentTasks          = "agent_tasks"
	AgentRoles          = "agent_roles"
	CommandInstructions = "command_instructions"
	Goal                = "goal"
	TaskID              = "task_id"
	RunID               = "run_id"
	CurrentDatetime     = "current_datetime"
	// InputPrefix is followed by the name of an input.
	InputPrefix = "input."
	// TaskPrefix is followed by the name of a fixed task. It and Item may be followed by fields, behind dots.
	TaskPrefix = "task."
	Item       = "item"
)

// Placeholders lists every placeholder but the inputs.
var Placeholders = []string{AgentTasks, AgentRoles, CommandInstructions, Goal, TaskID, RunID, CurrentDatetime}

var (
	bracketed = lazy.Regexp(`^\[\[([^\[\]\n]+)\]\]`)
	plainName = lazy.Regexp(`^[a-z][a-z0-9_]*(\.[a-z0-9_]+)*$`)
	// taskValue allows the capitals and other scripts that a field may have.
	taskValue = lazy.Regexp(`^(item|(task|item)(\.[\pL\pN_-]+)+)$`)
	// shellOperator tells a shell's test, such as [[ input.txt -nt out.txt ]], from an input.
	shellOperator = lazy.Regexp(`\s(-(nt|ot|ef|eq|ne|lt|le|gt|ge)|[=!]?=|=~|&&|\|\|)\s`)
	bracedInput   = lazy.Regexp(`\\?\{\{[ \t]*(?i:input)\.([^{}\n]+)\}\}`)
)

// Template is an author's text, split at its placeholders. The zero value is empty.
type Template struct {
	literals []string // one more than names
	names    []string
	braced   []BracedInput
}

// BracedInput is an input that is written as in other programs, and so is not filled.
type BracedInput struct {
	Written string // such as {{ input.x }}
	Name    string // of the placeholder that was meant, such as input.x
}

// ParseTemplate finds the placeholders in text, known or not. A backslash ahead of one, or ahead of
// a BracedInput, makes it literal.
func ParseTemplate(text string) Template {
	return parse(text, func(name string) bool { return name != "" }, "")
}

// ParseCheck is ParseTemplate for the text of a check. Only inputs, the goal, the run's id and the
// task's id are placeholders there.
func ParseCheck(text string) Template { return parse(text, inCheck, "") }

// ParsePattern is ParseCheck for a regular expression, which keeps every backslash.
func ParsePattern(text string) Template { return parse(text, inCheck, `\`) }

func inCheck(name string) bool {
	return strings.HasPrefix(name, InputPrefix) || name == Goal || name == RunID || name == TaskID
}

// parse splits text at the names that are placeholders. escape replaces a backslash that makes one
// literal.
func parse(text string, isPlaceholder func(name string) bool, escape string) Template {
	var t Template
	var literal strings.Builder
	for {
		before, _, found := strings.Cut(text, "[[")
		if !found {
			t.addLiteral(literal.String()+text, escape)
			return t
		}
		text = text[len(before):]
		written, name := leadingName(text)
		unescaped, escaped := strings.CutSuffix(before, `\`)
		switch {
		case !isPlaceholder(name):
			written = "["
			literal.WriteString(before + written)
		case escaped:
			literal.WriteString(unescaped + escape + written)
		default:
			t.addLiteral(literal.String()+before, escape)
			t.names = append(t.names, name)
			literal.Reset()
		}
		text = text[len(written):]
	}
}

// leadingName returns the double brackets that text starts with, and the name that they stand for,
// if any. Spaces and capitals are allowed only in a name that can be nothing else, since wiki links
// and a shell's tests have double brackets too.
func leadingName(text string) (written, name string) {
	match := bracketed().FindStringSubmatch(text)
	if match == nil {
		return "", ""
	}
	written, inner := match[0], match[1]
	trimmed := strings.TrimSpace(inner)
	lower := strings.ToLower(trimmed)
	switch {
	case inner == InputPrefix:
		return "", ""
	// An input's name is a column heading, so it may hold capitals, spaces and any script.
	case strings.HasPrefix(inner, InputPrefix), plainName().MatchString(inner), trimmed == Goal:
		return written, trimmed
	case strings.HasPrefix(lower, InputPrefix) && !shellOperator().MatchString(trimmed):
		_, input, _ := strings.Cut(trimmed, ".")
		return written, InputPrefix + input
	case taskValue().MatchString(trimmed):
		return written, trimmed
	case lower != Goal && slices.Contains(Placeholders, lower): // [[Goal]] is a likely wiki link
		return written, lower
	}
	return "", ""
}

func (t *Template) addLiteral(text, escape string) {
	if strings.Contains(text, "{{") {
		text = bracedInput().ReplaceAllStringFunc(text, func(written string) string {
			if unescaped, escaped := strings.CutPrefix(written, `\`); escaped {
				return escape + unescaped
			}
			input := strings.TrimSpace(bracedInput().FindStringSubmatch(written)[1])
			t.braced = append(t.braced, BracedInput{written, InputPrefix + input})
			return written
		})
	}
	t.literals = append(t.literals, text)
}

// BracedInputs lists those that no backslash makes literal. The caller must not change it.
func (t Template) BracedInputs() []BracedInput { return t.braced }

// Names lists the placeholders in order of appearance. The caller must not change it.
func (t Template) Names() []string { return t.names }

// Uses reports whether the text holds the named placeholder.
func (t Template) Uses(name string) bool { return slices.Contains(t.names, name) }

// Fill replaces each placeholder with its value. Values are not searched for placeholders.
func (t Template) Fill(value func(name string) string) string {
	if len(t.literals) == 1 {
		return t.literals[0]
	}
	pieces := make([]string, 0, 8)
	for i, literal := range t.literals {
		pieces = append(pieces, literal)
		if i < len(t.names) {
			pieces = append(pieces, value(t.names[i]))
		}
	}
	return strings.Join(pieces, "")
}

// InputKey is the form in which input names are compared: letter case and outer spaces do not
// matter.
func InputKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// InputCovers reports whether an input gives a name its value: by being it, or by holding it as a field behind dots.
func InputCovers(input, name string) bool {
	rest, starts := strings.CutPrefix(InputKey(name), InputKey(input))
	return starts && (rest == "" || rest[0] == '.')
}

// IsOfTask reports a placeholder that only a fixed task has: another's value, or its own item.
func IsOfTask(name string) bool {
	return strings.HasPrefix(name, TaskPrefix) || name == Item || strings.HasPrefix(name, Item+".")
}
