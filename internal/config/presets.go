package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/shell"
)

var (
	protocols = []string{ProtocolTags, ProtocolTools, ProtocolPlain}
	approvals = []string{"always", "never"}
)

func (r *resolver) presets() {
	a := r.agent
	for name, preset := range byName(a.Presets) {
		at := place{"presets", name}
		if preset.Agent != nil {
			continue
		}
		r.name(at, name)
		preset.Language = cmp.Or(preset.Language, a.Language)
		preset.Protocol = cmp.Or(strings.ToLower(preset.Protocol), ProtocolTags)
		preset.Approve = strings.ToLower(preset.Approve)
		r.oneOf(at.to("protocol"), preset.Protocol, protocols)
		r.oneOf(at.to("approve"), preset.Approve, approvals)
		preset.Process = r.process(at, preset.Process, preset.Command != nil || slices.Contains(preset.Tools, Shell))
		preset.Tools = r.presetTools(at.to("tools"), name, preset)
		r.allow(at, preset)
		if preset.Command != nil && preset.Ask != nil && *preset.Ask {
			r.add(at.to("ask"), "a command cannot ask a question; remove this, or back the preset with a model")
		}
		r.script(at.to("script"), preset.Script)
		r.useModel(at.to("model"), preset.Model)

		switch countSet(preset.Model != "", preset.Script != nil, preset.Command != nil) {
		case 0:
			preset.Model = a.Model
			if a.Model == "" && !r.isUnread(place{"model"}) {
				r.add(at, "nothing backs this preset; give it a model, a script or a command, or set model: for the whole agent")
			}
		case 1:
		default:
			r.add(at, "more than one of model, script and command is set; keep one")
		}
		a.Presets[name] = preset
	}
}

// name checks the name of a preset or a role.
func (r *resolver) name(at place, name string) {
	if strings.EqualFold(name, Human) {
		r.add(at, "the name human is kept for validator: human; choose another")
	} else if strings.TrimSpace(name) == "" {
		r.add(at, "the name is empty; choose one")
	}
}

func countSet(options ...bool) int {
	count := 0
	for _, set := range options {
		if set {
			count++
		}
	}
	return count
}

func (r *resolver) script(at place, script []ScriptEntry) {
	if script != nil && len(script) == 0 {
		r.add(at, "there is no reply; list at least one")
	}
	for i, entry := range script {
		if entry.Tool == "" && entry.Args != nil {
			r.add(at.item(i), "args are given but no tool; write {tool: NAME, args: {…}}")
		} else if _, err := json.Marshal(entry.Args); err != nil {
			r.add(at.item(i), "%v; use only args that JSON can hold", err)
		}
	}
}

// presetTools checks a preset's tools, and drops repeats.
func (r *resolver) presetTools(at place, name string, preset Preset) []string {
	a := r.agent
	if preset.Command != nil && len(preset.Tools) > 0 {
		r.add(at, "a command cannot call tools; remove them, or back the preset with a model")
	}
	var tools []string
	seen := map[string]bool{}
	for i, tool := range preset.Tools {
		if seen[tool] {
			continue
		}
		seen[tool] = true
		tools = append(tools, tool)
		server, single, _ := strings.Cut(tool, ".")
		_, declared := a.Tools[server]
		switch {
		case tool == Todo && (!a.Solo() || name != a.Planner) && !r.isUnread(place{"planner"}):
			r.add(at.item(i), "todo is only for the planner of an agent without roles; remove it")
		case tool == "plan":
			r.add(at.item(i), "the planner of an agent without roles has the plan tool unasked, and no other preset can; remove it")
		case declared && server != tool && single == "":
			r.add(at.item(i), "no tool is named after the dot; write %s for all of a server's tools, or %s.NAME for one", server, server)
		case declared && server != tool && !IsServer(a.Tools[server]) && !r.isUnread(place{"tools", server}.to("mcp")):
			r.add(at.item(i), "only an MCP server has tools of its own; write %s alone", server)
		case !declared && single != "" && !r.unread["tools"] && !r.full():
			r.add(at.item(i), "%s", r.unknown("tool", server, maps.Keys(a.Tools)))
		case !declared && !slices.Contains(builtInTools, tool) && !r.unread["tools"] && !r.full():
			known := slices.AppendSeq(slices.Clone(builtInTools), maps.Keys(a.Tools))
			r.add(at.item(i), "%s", r.unknown("tool", tool, slices.Values(known)))
		}
	}
	return tools
}

// allow checks the shell commands that a preset may run unasked.
func (r *resolver) allow(at place, preset Preset) {
	if len(preset.Allow) > 0 && !slices.Contains(preset.Tools, Shell) && !r.isUnread(at.to("tools")) {
		r.add(at.to("allow"), "this serves only the shell tool; add shell to tools, or remove this")
	}
	for i, entry := range preset.Allow {
		if shell.EntryWords(entry) == nil {
			r.add(at.to("allow").item(i), "%q is not the plain first words of one command; write them as in git status, and any arguments may follow", brief(entry))
		}
	}
}
