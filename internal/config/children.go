package config

import (
	"errors"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/internal/support/placeholder"
)

// This file is about agents that do a role's tasks for another. A child's models are also entered among its parent's,
// and only those entries are called, so that budgets, keys, prices and addresses have one place.

// ChildModel is the name that a child's model has in its parent.
func ChildModel(preset, model string) string { return preset + " > " + model }

// Family yields an agent, and then each child agent that it can run, and theirs.
func Family(a *Agent) iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) {
		for next := []*Agent{a}; len(next) > 0 && yield(next[0]); next = next[1:] {
			for _, child := range next[0].children() {
				next = append(next, child)
			}
		}
	}
}

// PresetsOfFamily yields, with their names, the presets in use of the agent and of its children.
func PresetsOfFamily(a *Agent) iter.Seq2[string, Preset] {
	return func(yield func(string, Preset) bool) {
		for member := range Family(a) {
			for _, name := range PresetsInUse(member) {
				if !yield(name, member.Presets[name]) {
					return
				}
			}
		}
	}
}

// children are by the names of their presets.
func (a *Agent) children() iter.Seq2[string, *Agent] {
	children := map[string]*Agent{}
	for name, preset := range a.Presets {
		if preset.Agent != nil {
			children[name] = preset.Agent
		}
	}
	return byName(children)
}

// child loads the agent that a role names.
func (d *decoder) child(at place, n *yaml.Node) *Agent {
	path := d.path(at, n)
	if start := slices.Index(d.loader.open, outfile.RealPath(path)); start >= 0 {
		var cycle []string
		for _, file := range append(d.loader.open[start:], path) {
			cycle = append(cycle, filepath.Base(file))
		}
		d.fail(at, n, "this makes a cycle, %s; an agent cannot run itself", strings.Join(cycle, " → "))
		return nil
	}
	text, ok := d.include(at, n, path, "a child agent")
	if !ok {
		return nil
	}
	flags := d.loader.Overrides
	loader := Loader{Overrides: Overrides{Model: flags.Model, BaseURL: flags.BaseURL, APIKeyEnv: flags.APIKeyEnv}, JudgesModel: d.loader.JudgesModel, open: d.loader.open}
	child, err := loader.parse(absolute(filepath.Dir(d.file), n.Value), text)
	if problems, failed := errors.AsType[Problems](err); failed {
		d.problems = append(d.problems, problems...)
		d.markUnread(at)
	}
	return child
}

// childAgents gives each role that has an agent a preset for it.
func (r *resolver) childAgents() {
	a := r.agent
	for name, role := range byName(a.Roles) {
		at := place{"roles", name, "agent"}
		_, taken := a.Presets[name]
		switch {
		case role.Agent == nil:
			if r.isUnread(at) {
				r.markUnread(at[:2]) // or its preset would be reported as unknown
			}
			continue
		case role.Preset != "":
			r.add(at, "both agent and preset are set; keep one")
		case taken:
			r.add(at, "a preset has this role's name too, and so would do its tasks; rename one")
		default:
			a.Presets = with(a.Presets, name, Preset{Agent: role.Agent})
		}
		role.Agent = nil
		a.Roles[name] = role
	}
	for name, child := range a.children() {
		if at := (place{"roles", name, "agent"}); slices.Contains(r.within, child) {
			r.add(at, "this makes a cycle; an agent cannot run itself")
		} else {
			r.adopt(at, name, child)
		}
	}
}

func (r *resolver) adopt(at place, name string, given *Agent) {
	a, own := r.agent, &report{within: append(slices.Clip(r.within), given)}
	child := resolve(given, own)
	if err := own.err(); err != nil {
		r.add(at, "%v", err)
	}
	if child.Workspace != "" && child.Workspace != a.Workspace && len(r.within) == 0 {
		r.add(at, "this agent sets workspace, but a child works in its parent's; set the same one in both, or remove the child's")
	}
	a.Presets[name] = Preset{Agent: child}
	for modelName, model := range child.Models {
		if a.Models[ChildModel(name, modelName)].Provider == "" {
			if model.Fallback != "" {
				model.Fallback = ChildModel(name, model.Fallback)
			}
			a.Models = with(a.Models, ChildModel(name, modelName), model)
		}
	}
}

// notAChild reports a child agent in a seat other than a role's.
func (r *resolver) notAChild(at place, preset Preset) {
	if preset.Agent != nil {
		r.add(at, "this is a role with an agent, which can only do tasks; name a preset")
	}
}

// childInputs checks what a fixed task gives the agent that does it.
func (r *resolver) childInputs(at place, task Task) {
	role, known := RoleOf(r.agent, task)
	child := r.agent.Presets[role.Preset].Agent
	if child == nil {
		if _, defined := r.agent.Presets[role.Preset]; len(task.With) > 0 && (defined || !known && task.Role == "") {
			r.add(at.to("with"), "this gives inputs to another agent; give the task a role that has agent:, or put the values in its description")
		}
		return
	}
	for _, name := range child.MissingInputs(task.With) {
		r.add(at.to("with"), "its agent needs the input %q; give it here, as in with: {%s: TEXT}", brief(name), brief(name))
	}
	used := slices.AppendSeq(child.InputNames(), maps.Keys(child.Inputs))
	for name, value := range byName(task.With) {
		source, _ := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(value), "]]"), "[["+placeholder.InputPrefix)
		if child.IsPath(name) && !r.agent.IsPath(source) && placeholder.InputKey(source) != "file" {
			r.add(at.to("with", name), "its agent takes a file here, and only the outermost agent reads any; give [[input.NAME]], and list NAME under files")
		} else if !SeesEveryInput(child) && !slices.ContainsFunc(used, func(other string) bool { return placeholder.InputCovers(name, other) }) {
			r.add(at.to("with", name), "its agent would never see this: %s", r.unknown("input", name, slices.Values(used)))
		}
	}
}

// shareProtected keeps each agent of a family from writing the files of any.
func (a *Agent) shareProtected() {
	files := map[string]string{}
	for member := range Family(a) {
		local := *member
		local.Workspace = a.Workspace
		maps.Copy(files, local.findProtected())
		member.Protected = files
	}
}

// AnswerOutput is the shape of a resolved agent's answer, or nil when that is free text or may have several shapes.
func AnswerOutput(a *Agent) *Output {
	if a.Planner != "" {
		return a.Output
	}
	var output *Output
	for _, task := range slices.Backward(a.Tasks) {
		role, _ := RoleOf(a, task)
		if task.ForEach != "" || role.Output == nil || output != nil && string(output.Schema) != string(role.Output.Schema) {
			return nil
		}
		output = role.Output
		if task.When == "" {
			break
		}
	}
	return output
}
