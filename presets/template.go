package presets

import (
	"regexp"
	"slices"
	"strings"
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
)

// Placeholders lists every placeholder but the inputs.
var Placeholders = []string{AgentTasks, AgentRoles, CommandInstructions, Goal, TaskID, RunID, CurrentDatetime}

// An input's name is a column heading, so it may hold capitals, spaces and any script.
var placeholder = regexp.MustCompile(`^\[\[(input\.[^\[\]\n]+|[a-z][a-z0-9_]*(?:\.[a-z0-9_]+)*)\]\]`)

// Template is an author's text, split at its placeholders. The zero value is empty.
type Template struct {
	literals []string // one more than names
	names    []string
}

// ParseTemplate finds the placeholders in text, known or not. A backslash ahead of one makes it
// literal.
func ParseTemplate(text string) Template {
	var t Template
	var literal strings.Builder
	for {
		before, _, found := strings.Cut(text, "[[")
		if !found {
			t.literals = append(t.literals, literal.String()+text)
			return t
		}
		text = text[len(before):]
		match := placeholder.FindStringSubmatch(text)
		before, escaped := strings.CutSuffix(before, `\`)
		switch literal.WriteString(before); {
		case match == nil && escaped:
			literal.WriteString(`\[`)
			text = text[1:]
		case match == nil:
			literal.WriteByte('[')
			text = text[1:]
		case escaped:
			literal.WriteString(match[0])
			text = text[len(match[0]):]
		default:
			t.literals, t.names = append(t.literals, literal.String()), append(t.names, strings.TrimSpace(match[1]))
			literal.Reset()
			text = text[len(match[0]):]
		}
	}
}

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
