package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const defaultAttempts = 3

// The values of a role's OnFail.
const (
	Undo = "undo"
	Keep = "keep"
)

func (r *resolver) roles() {
	a := r.agent
	byLowerCase := map[string]string{}
	for name, role := range byName(a.Roles) {
		at := place{"roles", name}
		r.name(at, name)
		// A planner writes role names inside its commands, in any letter case.
		if strings.ContainsAny(name, "|｜[]\r\n") || name != strings.TrimSpace(name) {
			r.add(at, "a command cannot name a role with a pipe, a bracket, a line break or outer spaces; rename it")
		}
		if other, taken := byLowerCase[strings.ToLower(name)]; taken {
			r.add(at, "the name differs from %q only by letter case; rename one", brief(other))
		}
		byLowerCase[strings.ToLower(name)] = name

		if role.Preset != "" {
			lookup(r, at.to("preset"), "preset", role.Preset, a.Presets)
		} else if _, defined := a.Presets[name]; !defined && !r.unread["presets"] && !r.isUnread(at.to("preset")) {
			r.add(at, "%s (a role uses the preset of its own name unless it sets preset:)", r.unknown("preset", name, maps.Keys(a.Presets)))
		}
		role.Preset = cmp.Or(role.Preset, name)
		role.MaxAttempts = cmp.Or(role.MaxAttempts, defaultAttempts)
		r.notNegative(at, map[string]int{"max_attempts": role.MaxAttempts})
		role.OnFail = strings.ToLower(role.OnFail)
		r.oneOf(at.to("on_fail"), role.OnFail, []string{Undo, Keep})
		role.Validators = r.validators(at.to("validator"), role.Validators)
		r.escalation(at.to("escalate"), role)
		role.Checks = r.checks(at.to("checks"), role.Checks)
		role.Output = r.output(at.to("output"), role.Output)
		if child := a.Presets[role.Preset].Agent; child != nil {
			role.Output = cmp.Or(role.Output, AnswerOutput(child))
		}
		a.Roles[name] = role
	}
	if a.DefaultRole != "" {
		lookup(r, place{"default_role"}, "role", a.DefaultRole, a.Roles)
	}
}

func (r *resolver) escalation(at place, role Role) {
	for i, model := range role.Escalate {
		if strings.TrimSpace(model) == "" {
			r.add(at.item(i), "this names no model; write PROVIDER/MODEL, or a name under models")
		}
		r.useModel(at.item(i), model)
	}
	switch {
	case len(role.Escalate) == 0:
	case r.agent.Presets[role.Preset].Command != nil:
		r.add(at, "preset %q is a command, which has no model to replace; remove this", brief(role.Preset))
	case r.agent.Presets[role.Preset].Agent != nil:
		r.add(at, "another agent does this role's tasks, with models of its own; move this to a role there")
	case len(role.Escalate) >= role.MaxAttempts:
		r.add(at, "the last of these models is for attempt %d, which never comes; raise max_attempts", len(role.Escalate)+1)
	}
}

func (r *resolver) validators(at place, names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if strings.EqualFold(name, Human) {
			names[i] = Human
			continue
		}
		preset, _ := lookup(r, at.item(i), "preset", name, r.agent.Presets)
		r.notAChild(at.item(i), preset)
		if preset.Protocol == ProtocolPlain && preset.Command == nil {
			r.add(at.item(i), "preset %q has protocol plain, which cannot give a verdict; use tags or tools", brief(name))
		}
	}
	return names
}

func (r *resolver) checks(list place, checks []Check) []Check {
	checks = slices.Clone(checks)
	for i, check := range checks {
		at := list.item(i)
		switch check.kinds() {
		case 0:
			r.add(at, "this tests nothing; set contains, not_contains, matches, max_words, command or custom")
		case 1:
		default:
			r.add(at, "this holds more than one test; make each its own item of the list")
		}
		checks[i] = r.check(at, check)
	}
	return checks
}

// kinds counts the tests that are set.
func (c Check) kinds() int {
	return countSet(c.Contains != "", c.NotContains != "", c.Matches != "", c.MaxWords != 0, c.Custom != "", c.Command != nil)
}

func (r *resolver) check(at place, check Check) Check {
	if _, err := compileWithStandIns(check.Matches); err != nil {
		r.add(at.to("matches"), "%s; use Go's syntax, which has no look-around or back-references", brief(err.Error()))
	} else if !valuesAreGroups(check.Matches) {
		r.add(at.to("matches"), `a placeholder cannot be inside [ ] or \Q \E; move it out, as its value is plain text already`)
	}
	r.notNegative(at, map[string]int{"max_words": check.MaxWords})
	check.Process = r.process(at, check.Process, check.Command != nil || check.Custom != "")
	return check
}
