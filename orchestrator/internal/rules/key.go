package rules

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/config"
)

// occurrenceMark stands between the digest of a request and its count, from the second time on.
const occurrenceMark = "."

// Key is the turn key of an outstanding model call: what is sent, the model that answers and which
// occurrence of that request in the run this is. Fallback names the model when it is not the
// preset's own. How keys are computed is part of the stored format.
func (s *State) Key(c Call, fallback string) string {
	w := s.wakings[c.Task]
	if !w.hashed {
		w.digest, w.hashed = chain(w.digest, w.system.keyed, w.opening.keyed), true
	}
	// One link a message, so the digest is the same however often it was asked for on the way.
	for _, keyed := range w.unhashed {
		w.digest = chain(w.digest, keyed)
	}
	w.unhashed = nil
	model := w.preset.modelKey
	if fallback != "" {
		model = s.modelKeys[fallback]
	}
	digest := chain(w.digest, []string{model})
	key := hex.EncodeToString(digest[:10])
	if earlier := s.seen[key]; earlier > 0 {
		key += occurrenceMark + strconv.Itoa(earlier+1)
	}
	return key
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// chain hashes lists of texts on to a digest. Lengths keep the texts apart.
func chain(previous [sha256.Size]byte, lists ...[]string) [sha256.Size]byte {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	data := append((*buffer)[:0], previous[:]...)
	for _, list := range lists {
		for _, text := range list {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
	}
	*buffer = data
	return sha256.Sum256(data)
}

// compact is the JSON of a part of an agent, all of which came from or goes to JSON.
func compact(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func digestOf(value any) string {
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
		lines = append(lines, join("tool "+name, ": ", tool.Description))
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
	add(agent.Goal, "goal")
	for name, value := range agent.Inputs {
		add(value, "inputs", name)
	}
	for name, preset := range p.presets {
		add(preset.Prompt, "presets", name, "prompt")
		add(preset.Language, "presets", name, "language")
		add(preset.modelKey, "presets", name, "model")
		add(preset.setup, "presets", name, "setup")
		for next := agent.Models[preset.Model].Fallback; next != ""; next = agent.Models[next].Fallback {
			add(p.modelKeys[next], "models", next)
		}
	}
	for name, role := range p.roles {
		add(role.Description, "roles", name, "description")
		if role.shape != nil {
			add(string(role.shape.Schema), "roles", name, "output")
		}
	}
	add(strings.Join(p.roleNames, ", "), "roles")
	if p.answer.shape != nil {
		add(string(p.answer.shape.Schema), "output")
	}
	for i, t := range agent.Tasks {
		text := joinLines(t.Title, t.Description)
		if t.After != nil {
			text += "\nafter: " + compact(t.After)
		}
		add(text, "tasks", strconv.Itoa(i+1))
	}
	return sources
}

// Fingerprint changes when the agent would do its work another way: other prompts, models, roles,
// checks or tasks. Limits, addresses, keys and prices leave it alone.
func (p *Program) Fingerprint() string {
	agent := p.Agent
	commands := map[string][]string{}
	for name, preset := range agent.Presets {
		commands[name] = preset.Command
	}
	roles := make([]any, 0, len(p.roleNames))
	for _, name := range p.roleNames {
		r := agent.Roles[name]
		roles = append(roles, []any{name, r.Preset, r.Validators, r.AllowFailure, withoutTimeouts(r.Checks)})
	}
	return digestOf([]any{p.Sources(), commands, roles, agent.Planner, agent.DefaultRole, agent.Tasks, withoutTimeouts(agent.Checks)})
}

func withoutTimeouts(list []config.Check) []config.Check {
	list = slices.Clone(list)
	for i := range list {
		list[i].Timeout = 0
	}
	return list
}
