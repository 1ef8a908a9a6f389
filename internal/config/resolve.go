package config

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
)

// maxTasks bounds the tasks of a run.
const maxTasks = 100_000

// Resolve returns a checked copy of the agent with every default filled in. It makes the same
// checks as Load, reads no file and no environment, and changes nothing in an agent that is
// already resolved. Its error is always Problems.
func (a *Agent) Resolve() (*Agent, error) {
	r := &report{}
	resolved := resolve(a, r)
	if err := r.err(); err != nil {
		return nil, err
	}
	return resolved, nil
}

// A resolver fills in and checks an agent. It copies a map or slice before changing it.
type resolver struct {
	*report
	agent *Agent
}

func resolve(original *Agent, problems *report) *Agent {
	a := *original
	a.Inputs, a.Presets, a.Roles, a.Tools = maps.Clone(a.Inputs), maps.Clone(a.Presets), maps.Clone(a.Roles), maps.Clone(a.Tools)
	a.Models, a.Tasks, a.Skills, a.Dotfiles = maps.Clone(a.Models), slices.Clone(a.Tasks), slices.Clone(a.Skills), slices.Clone(a.Dotfiles)
	r := resolver{report: problems, agent: &a}
	r.childAgents()
	r.models()
	r.tools()
	r.skills()
	r.presets()
	r.roles()
	r.planner()
	r.flow()
	r.tasks()
	r.limits()
	r.inputs()
	r.pathInputs()
	r.placeholders()
	r.scores()
	return &a
}

// byName walks a map in the order of its names, so that problems come in a fixed order.
func byName[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			if !yield(name, m[name]) {
				return
			}
		}
	}
}

// lookup finds what a name refers to, or reports it.
func lookup[V any](r *resolver, at place, kind, name string, defined map[string]V) (V, bool) {
	value, ok := defined[name]
	if !ok && !r.unread[kind+"s"] {
		r.add(at, "%s", r.unknown(kind, name, maps.Keys(defined)))
	}
	return value, ok
}

// notNegative reports the counts that an agent built in code set below zero.
func (r *resolver) notNegative(at place, counts map[string]int) {
	for key, count := range byName(counts) {
		if count < 0 {
			r.add(at.to(key), "cannot be negative; raise it, or leave it unset")
		}
	}
}

// Solo reports whether the planner does the work itself, having no roles to give it to.
func (a *Agent) Solo() bool { return a.Planner != "" && len(a.Roles) == 0 }

// RoleByDefault is the role that takes tasks that name none: default_role, or else the only role.
func RoleByDefault(a *Agent) string {
	if a.DefaultRole == "" && len(a.Roles) == 1 {
		for name := range a.Roles {
			return name
		}
	}
	return a.DefaultRole
}

func (r *resolver) planner() {
	a, at := r.agent, place{"planner"}
	a.Output = r.output(place{"output"}, a.Output)
	a.Checks = r.checks(place{"checks"}, a.Checks)
	a.Validators = r.validators(place{"validator"}, a.Validators)
	r.notNegative(nil, map[string]int{"max_attempts": a.MaxAttempts})
	if len(a.Validators) > 0 {
		a.MaxAttempts = cmp.Or(a.MaxAttempts, defaultAttempts)
	} else if a.MaxAttempts > 0 && !r.isUnread(place{"validator"}) {
		r.add(place{"max_attempts"}, "this counts the answers that a top-level validator rejects, and there is none; name one, or move this to a role")
	}
	if a.Planner != "" {
		preset, _ := lookup(r, at, "preset", a.Planner, a.Presets)
		r.notAChild(at, preset)
		if preset.Command != nil {
			r.add(at, "preset %q is a command, which cannot plan; give the planner a model or a script", brief(a.Planner))
		} else if preset.Protocol == ProtocolPlain && !a.Solo() {
			r.add(place{"presets", a.Planner, "protocol"}, "a planner with roles must give commands, which plain cannot; use tags or tools")
		}
		return
	}
	if r.isUnread(at) {
		return
	}
	if len(a.Tasks) == 0 && !r.isUnread(place{"tasks"}) {
		r.add(at, "there is nothing to run; name a preset as the planner, or list fixed tasks under tasks:")
	}
	if a.Output != nil {
		r.add(place{"output"}, "this shapes the planner's answer, and there is no planner; move it to the last task's role")
	}
	if len(a.Checks) > 0 {
		r.add(place{"checks"}, "these test the planner's answer, and there is no planner; move them to the last task's role")
	}
	if len(a.Validators) > 0 {
		r.add(place{"validator"}, "this reviews the planner's answer, and there is no planner; move it to the last task's role")
	}
	if a.ApprovePlan {
		r.add(place{"approve_plan"}, "there is no planner whose tasks could be approved; remove this, or name a planner")
	}
}

func (r *resolver) tasks() {
	a := r.agent
	if len(a.Tasks) > maxTasks {
		r.add(place{"tasks"}, "%d tasks are over the limit of 100,000; run them as the rows of a batch", len(a.Tasks))
		return
	}
	assignable := a.Planner != "" || RoleByDefault(a) != "" || r.isUnread(place{"planner"}) || r.isUnread(place{"default_role"})
	for i := range a.Tasks {
		task, at := &a.Tasks[i], place{"tasks"}.item(i)
		if strings.TrimSpace(task.Title) == "" {
			r.add(at.to("title"), "missing; give the task one")
		}
		if task.Role != "" {
			lookup(r, at.to("role"), "role", task.Role, a.Roles)
		} else if !assignable {
			r.add(at.to("role"), "no role will take this task and no planner can assign it; give it a role, or set default_role")
		}
		r.childInputs(at, *task)
		task.After = slices.Clone(task.After)
		slices.Sort(task.After)
		task.After = slices.Compact(task.After)
		for _, id := range task.After {
			if id < 1 || id > i {
				r.add(at.to("after"), "%d is not an earlier task; tasks are numbered from 1, so name one below %d or write after: none", id, i+1)
			}
		}
	}
}

// presetsInUse names the planner, the answer's validators, and the presets that do or judge a role's tasks.
func (a *Agent) presetsInUse() map[string]bool {
	used := map[string]bool{a.Planner: true}
	for _, validator := range a.Validators {
		used[validator] = true
	}
	for name, role := range a.Roles {
		if role.Preset != "" {
			name = role.Preset
		}
		used[name] = true
		for _, validator := range role.Validators {
			used[validator] = true
		}
	}
	return used
}

// PresetsInUse names, in order, the presets that a run can call.
func PresetsInUse(a *Agent) []string {
	used := a.presetsInUse()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.Presets)), func(name string) bool { return !used[name] })
}
