package config

import (
	"iter"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/spelling"
)

// An authorText is a text in which placeholders are filled.
type authorText struct {
	at       place
	template placeholder.Template
	preset   string // that it belongs to, if any
	// allowed are the placeholders that have a value here; presets.InputPrefix stands for inputs.
	allowed []string
}

var (
	inGoal   = []string{placeholder.InputPrefix, placeholder.RunID, placeholder.CurrentDatetime}
	inTask   = append([]string{placeholder.Goal}, inGoal...)
	inPreset = append([]string{placeholder.InputPrefix}, placeholder.Placeholders...)
)

// texts lists the texts that may hold a placeholder.
func (a *Agent) texts() []authorText {
	var texts []authorText
	add := func(at place, text, preset string, allowed []string) {
		if strings.Contains(text, "[[") || strings.Contains(text, "{{") {
			texts = append(texts, authorText{at, placeholder.ParseTemplate(text), preset, allowed})
		}
	}
	add(placeOf("goal", a.Overrides.Goal), a.Goal, "", inGoal)
	add(place{"workspace"}, a.Workspace, "", []string{placeholder.RunID})
	for name, preset := range byName(a.Presets) {
		add(place{"presets", name, "prompt"}, preset.Prompt, name, inPreset)
		for i, entry := range preset.Script {
			at := place{"presets", name, "script"}.item(i)
			add(at, entry.Text, name, inPreset)
			eachString(entry.Args, func(text string) { add(at, text, name, inPreset) })
		}
	}
	for i, task := range a.Tasks {
		at := place{"tasks"}.item(i)
		add(at.to("title"), task.Title, "", inTask)
		add(at.to("description"), task.Description, "", inTask)
		add(at.to("group"), task.Group, "", inTask)
		for name, text := range byName(task.With) {
			add(at.to("with", name), text, "", inTask)
		}
	}
	for at, check := range a.allChecks() {
		texts = append(texts, check.texts(at, inPreset)...)
	}
	return texts
}

// texts hold only the placeholders that have a value in a check.
func (c Check) texts(at place, allowed []string) []authorText {
	return []authorText{
		{at.to("contains"), placeholder.ParseCheck(c.Contains), "", allowed},
		{at.to("not_contains"), placeholder.ParseCheck(c.NotContains), "", allowed},
		{at.to("matches"), placeholder.ParsePattern(c.Matches), "", allowed},
	}
}

// allChecks yields the checks of each role, and then those of the answer.
func (a *Agent) allChecks() iter.Seq2[place, Check] {
	return func(yield func(place, Check) bool) {
		for name, role := range byName(a.Roles) {
			for i, check := range role.Checks {
				if !yield(place{"roles", name, "checks"}.item(i), check) {
					return
				}
			}
		}
		for i, check := range a.Checks {
			if !yield(place{"checks"}.item(i), check) {
				return
			}
		}
	}
}

func eachString(value any, visit func(string)) {
	switch value := value.(type) {
	case string:
		visit(value)
	case []any:
		for _, item := range value {
			eachString(item, visit)
		}
	case map[string]any:
		for _, item := range byName(value) {
			eachString(item, visit)
		}
	}
}

func (r *resolver) placeholders() {
	for _, t := range append(r.agent.texts(), r.agent.scoreTexts()...) {
		for _, input := range t.template.BracedInputs() {
			r.addNear(t.at, input.Written, `%s is not filled; write [[%s]]. To keep it as text, write \%[1]s`, brief(input.Written), brief(input.Name))
		}
		for _, name := range t.template.Names() {
			kind, written := name, "[["+brief(name)+"]]"
			if strings.HasPrefix(name, placeholder.InputPrefix) {
				kind = placeholder.InputPrefix
			}
			switch {
			case name == placeholder.InputPrefix:
				r.addNear(t.at, "[["+name, "%s names no input; write [[input.NAME]]", written)
			case slices.Contains(t.allowed, kind), placeholder.IsOfTask(name) && t.at[0] == "tasks":
			case placeholder.IsOfTask(name):
				r.addNear(t.at, written, `%s has a value only in the texts of a fixed task; move it there. To keep it as text, write \%[1]s`, written)
			case slices.Contains(inPreset, kind):
				r.addNear(t.at, written, "%s has no value here; use only %s", written, listPlaceholders(t.allowed))
			case !r.full():
				r.addNear(t.at, written, `unknown placeholder %s; did you mean [[%s]]? To keep it as text, write \%s`, written, meantPlaceholder(name), written)
			}
		}
	}
}

func listPlaceholders(names []string) string {
	return strings.Replace("[["+strings.Join(names, "]], [[")+"]]", placeholder.InputPrefix, placeholder.InputPrefix+"NAME", 1)
}

func meantPlaceholder(name string) string {
	if meant := spelling.Nearest(name, placeholder.Placeholders); meant != "" {
		return meant
	}
	return placeholder.InputPrefix + brief(name[strings.Index(name, ".")+1:])
}

var doubleBrackets = lazy.Regexp(`\[\[[^\[\]\n]+\]\]`)

// escapePlaceholders makes text stand for itself, apart from its inputs if keepInputs is set.
func escapePlaceholders(text string, keepInputs bool) string {
	return doubleBrackets().ReplaceAllStringFunc(text, func(match string) string {
		names := placeholder.ParseTemplate(match).Names()
		if len(names) == 0 || keepInputs && strings.HasPrefix(names[0], placeholder.InputPrefix) {
			return match
		}
		return `\` + match
	})
}

// inputUses yields the first use of each input that a run needs.
func (a *Agent) inputUses() iter.Seq2[string, place] {
	return func(yield func(string, place) bool) {
		used, seen := a.presetsInUse(), map[string]bool{"": true}
		for _, t := range a.texts() {
			if t.preset != "" && !used[t.preset] || !slices.Contains(t.allowed, placeholder.InputPrefix) {
				continue
			}
			for _, used := range t.template.Names() {
				name, isInput := strings.CutPrefix(used, placeholder.InputPrefix)
				if !isInput || seen[placeholder.InputKey(name)] {
					continue
				}
				seen[placeholder.InputKey(name)] = true
				if !yield(strings.TrimSpace(name), t.at) {
					return
				}
			}
		}
		for _, ref := range a.evaluatedInputs() {
			if key := placeholder.InputKey(ref.path[1]); !seen[key] {
				seen[key] = true
				if !yield(ref.path[1], ref.at) {
					return
				}
			}
		}
	}
}
