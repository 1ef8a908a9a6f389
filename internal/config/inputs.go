package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/spelling"
)

// InputNames lists the inputs that placeholders use, each as it is first written. Presets that no
// planner, role or validator uses are left out.
func (a *Agent) InputNames() []string {
	var names []string
	for name := range a.inputUses() {
		names = append(names, name)
	}
	return names
}

// MissingInputs lists those of InputNames that have no default and are not given.
func (a *Agent) MissingInputs(given map[string]string) []string {
	return slices.DeleteFunc(a.InputNames(), a.hasInput(given))
}

func (a *Agent) hasInput(given map[string]string) func(name string) bool {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.Inputs)), maps.Keys(given))
	return func(name string) bool {
		return slices.ContainsFunc(names, func(input string) bool { return placeholder.InputCovers(input, name) })
	}
}

func (a *Agent) requireInputs(r *report, given, files map[string]string) {
	if a.Planner != "" && len(a.Tasks) == 0 && strings.TrimSpace(a.Goal) == "" && !r.isUnread(place{"tasks"}) {
		r.add(place{"goal"}, "missing; write one here, or pass --goal TEXT")
	}
	if r.unread["inputs"] {
		return
	}
	has := a.hasInput(given)
	a.refuseUnused(r, given, files)
	known := append(slices.Sorted(maps.Keys(given)), slices.Sorted(maps.Keys(a.Inputs))...)
	for name, at := range a.inputUses() {
		if has(name) || r.full() {
			continue
		}
		hint := ""
		if meant := spelling.Nearest(name, known); meant != "" {
			hint = fmt.Sprintf(" (%q has one)", brief(meant))
		}
		r.addNear(at, placeholder.InputPrefix+name+"]]", "input %q has no value%s; pass --input %s=VALUE, or give it a default under inputs:", brief(name), hint, brief(name))
	}
}

// refuseUnused keeps a slip in the name of an input from having the run paid for on a default, or without its file. Any
// other input that nothing uses may be a label for the run.
func (a *Agent) refuseUnused(r *report, given, files map[string]string) {
	unused, onDefault := UnusedInputs(a, given)
	for _, name := range unused {
		switch meant := MeantInput(name, onDefault); {
		case meant != "":
			r.add(place{"inputs"}, "nothing uses the input %q; did you mean %q? If not, list it here", brief(name), brief(meant))
		case len(unused) < len(given) || SeesEveryInput(a):
		case len(onDefault) > 0:
			r.add(place{"inputs"}, "nothing uses the input %q, so the run would be on the default of %q; correct the name or, if that is meant, list it here",
				brief(name), brief(onDefault[0]))
		case files[name] != "":
			r.add(place{"inputs"}, "nothing uses the input %q, so no model would see that file; write [[input.%s]] in the goal or, if that is meant, list it here",
				brief(name), brief(name))
		}
	}
}

// MeantInput is the input that an unused name was probably meant as, if any. The name may be written as in a placeholder.
func MeantInput(name string, inputs []string) string {
	return spelling.Nearest(strings.TrimPrefix(placeholder.InputKey(name), placeholder.InputPrefix), inputs)
}

// UnusedInputs lists the given inputs that the agent has no place for, and those of its own that are left to their defaults.
func UnusedInputs(a *Agent, given map[string]string) (unused, onDefault []string) {
	has, isGiven := a.hasInput(given), (&Agent{}).hasInput(given)
	known := slices.AppendSeq(slices.Concat(a.InputNames(), a.GoalInputs), maps.Keys(a.Inputs))
	unused = slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool {
		return slices.ContainsFunc(known, func(other string) bool { return placeholder.InputCovers(name, other) })
	})
	return unused, slices.DeleteFunc(a.InputNames(), func(name string) bool { return isGiven(name) || !has(name) })
}

func (r *resolver) inputs() {
	byKey := map[string]string{}
	for name := range byName(r.agent.Inputs) {
		if other, taken := byKey[placeholder.InputKey(name)]; taken {
			r.add(place{"inputs", name}, "this is the same input as %q; keep one", brief(other))
		}
		byKey[placeholder.InputKey(name)] = name
	}
}
