package program

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/text"
)

// This file says what makes two agents the same. What it computes is part of the stored format.

// compact is the JSON of a part of an agent, all of which came from or goes to JSON.
func compact(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// Digest names a part of an agent, or any text, in a turn key.
func Digest(value any) string {
	digest := sha256.Sum256([]byte(compact(value)))
	return hex.EncodeToString(digest[:10])
}

func describeModel(m config.Model) string {
	text := m.Provider + "/" + m.Model
	if len(m.Params) > 0 {
		text += " params: " + compact(m.Params)
	}
	if m.MaxOutputTokens > 0 {
		text += " max_output_tokens: " + strconv.Itoa(m.MaxOutputTokens)
	}
	return text
}

// describeSetup covers how a preset gives its commands and which tools it is offered. It is empty
// for the defaults.
func describeSetup(agent *config.Agent, p config.Preset) string {
	var lines []string
	if p.Protocol != config.ProtocolTags {
		lines = append(lines, "protocol: "+p.Protocol)
	}
	if p.PlanTool != nil && !*p.PlanTool {
		lines = append(lines, "plan_tool: false")
	}
	for _, name := range p.Tools {
		tool := agent.Tools[name]
		lines = append(lines, text.Join("tool "+name, ": ", tool.Description))
		if len(tool.Parameters) > 0 {
			lines = append(lines, compact(tool.Parameters))
		}
	}
	for _, skill := range agent.Skills {
		lines = append(lines, "skill "+skill.Name+" "+skill.Description)
	}
	return strings.Join(lines, "\n")
}

// Sources lists every part of the agent that turn keys cover, by its place in the agent file. A
// transcript keeps them, to show what has changed when a key has.
func (p *Program) Sources() map[string]string {
	sources := map[string]string{}
	add := func(text string, place ...string) {
		if text != "" {
			sources[strings.Join(place, ".")] = text
		}
	}
	agent := p.Agent
	addFallbacks := func(model string) {
		for next := agent.Models[model].Fallback; next != ""; next = agent.Models[next].Fallback {
			add(p.Models[next].Key, "models", next)
		}
	}
	add(agent.Goal, "goal")
	for name, value := range agent.Inputs {
		add(value, "inputs", name)
	}
	for name, preset := range p.Presets {
		add(preset.Prompt, "presets", name, "prompt")
		add(preset.Language, "presets", name, "language")
		add(preset.Backing.Key, "presets", name, "model")
		add(preset.Setup, "presets", name, "setup")
		addFallbacks(preset.Model)
		if preset.Child != nil {
			for place, source := range preset.Child.Sources() {
				add(source, "roles", name, "agent", place)
			}
		}
	}
	for name, role := range p.Roles {
		add(role.Description, "roles", name, "description")
		for i, model := range role.Escalate {
			add(p.Models[model].Key, "roles", name, "escalate", strconv.Itoa(i+1))
			addFallbacks(model)
		}
		if role.Standard.Shape != nil {
			add(string(role.Standard.Shape.Schema), "roles", name, "output")
		}
	}
	add(strings.Join(p.RoleNames, ", "), "roles")
	if p.AnswerStandard.Shape != nil {
		add(string(p.AnswerStandard.Shape.Schema), "output")
	}
	for i, t := range agent.Tasks {
		source := text.Lines(t.Title, t.Description)
		if t.After != nil {
			source += "\nafter: " + compact(t.After)
		}
		if t.When+t.ForEach != "" || len(t.With) > 0 {
			source += "\n" + compact(map[string]any{"when": t.When, "for_each": t.ForEach, "with": t.With})
		}
		add(source, "tasks", strconv.Itoa(i+1))
	}
	return sources
}

// Fingerprint changes when the agent would do its work another way: other prompts, models, roles,
// checks, tasks, skills, commands or a folder to read. Limits, addresses, keys, prices and the place of its own folder leave it alone,
// and so does a preset that no run can call, such as the judge of a score.
func (p *Program) Fingerprint() string {
	agent, inUse := p.Agent, *p
	inUse.Presets = map[string]*Preset{}
	for _, name := range config.PresetsInUse(agent) {
		inUse.Presets[name] = p.Presets[name]
	}
	commands, readsFiles := map[string][]string{}, false
	for name, preset := range inUse.Presets {
		commands[name] = p.portable(preset.Command)
		readsFiles = readsFiles || preset.HasFileTools
	}
	for name, tool := range agent.Tools {
		if command := slices.Concat(tool.Command, tool.MCP); len(command) > 0 {
			commands["tool "+name] = p.portable(command)
		}
	}
	roles := make([]any, 0, len(p.RoleNames))
	for _, name := range p.RoleNames {
		r := agent.Roles[name]
		roles = append(roles, []any{name, r.Preset, r.Validators, r.AllowFailure, p.essence(r.Checks)})
	}
	parts := []any{inUse.Sources(), commands, roles, agent.Planner, agent.DefaultRole, agent.Tasks, p.essence(agent.Checks)}
	// Stored batches have fingerprints, so a later key counts only where it is set.
	for _, skill := range agent.Skills {
		parts = append(parts, skill.Body)
	}
	if len(agent.Validators) > 0 {
		parts = append(parts, agent.Validators)
	}
	// A workspace that is only read is a source of the answers, and one that is written is where they go.
	if workspace := filepath.Clean(agent.Workspace); readsFiles && !p.WritesFiles && workspace != "." {
		parts = append(parts, p.portable([]string{workspace}))
	}
	for _, name := range config.PresetsInUse(agent) {
		if child := p.Presets[name].Child; child != nil {
			parts = append(parts, child.Fingerprint())
		}
	}
	return Digest(parts)
}

// essence is a list of checks without their timeouts, and wherever the agent is.
func (p *Program) essence(list []config.Check) []config.Check {
	list = slices.Clone(list)
	for i := range list {
		list[i].Timeout, list[i].Command = 0, p.portable(list[i].Command)
	}
	return list
}

// portable undoes what loading does to a program beside the agent, which it names by its absolute path.
func (p *Program) portable(command []string) []string {
	if len(command) == 0 || p.Agent.File == "" {
		return command
	}
	inside, isInside := strings.CutPrefix(command[0], filepath.Dir(p.Agent.File)+string(filepath.Separator))
	if !isInside {
		return command
	}
	return append([]string{"./" + inside}, command[1:]...)
}
