package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator/checks"
	"github.com/baton/baton/presets"
)

// Program is a resolved agent made ready to run. Any number of runs may share one.
type Program struct {
	Agent *config.Agent

	goal      presets.Template
	fixed     []fixedTask
	needs     []string // inputs without a default
	presets   map[string]*preset
	roles     map[string]*role
	roleNames []string // sorted
	roleList  string   // the text of [[agent_roles]]
	answer    standard
	modelKeys map[string]string // what the turn key covers of each model
}

type fixedTask struct{ title, description, group presets.Template }

type preset struct {
	config.Preset
	name   string
	prompt presets.Template
	// contextBytes is about how much text the preset's model can take in.
	contextBytes int
	hasGrammar   bool
	setup        string // what the turn key covers besides the prompt and the model
	modelKey     string
}

type role struct {
	config.Role
	standard
	// exclusive marks a role whose tasks can change the workspace, and so run one at a time.
	exclusive bool
}

// standard is what a result or the answer is held to before any validator sees it.
type standard struct {
	shape  *checks.Shape
	checks []config.Check
	tests  []checks.Text // by check; nil where the engine runs it
}

// unboundedContext serves scripts and commands.
const unboundedContext = 1 << 30

// Compile prepares an agent, which must be resolved.
func Compile(agent *config.Agent) (*Program, error) {
	p := &Program{
		Agent: agent, goal: presets.ParseTemplate(agent.Goal), roleNames: slices.Sorted(maps.Keys(agent.Roles)),
		presets: map[string]*preset{}, roles: map[string]*role{}, modelKeys: map[string]string{},
		needs: agent.MissingInputs(nil),
	}
	for _, t := range agent.Tasks {
		p.fixed = append(p.fixed, fixedTask{presets.ParseTemplate(t.Title), presets.ParseTemplate(t.Description), presets.ParseTemplate(t.Group)})
	}
	for name, model := range agent.Models {
		p.modelKeys[name] = describeModel(model)
	}
	for name, settings := range agent.Presets {
		p.presets[name] = p.compilePreset(name, settings)
	}
	var err error
	var lines []string
	for _, name := range p.roleNames {
		r := &role{Role: agent.Roles[name]}
		if r.standard, err = compileStandard(r.Output, r.Checks); err != nil {
			return nil, fmt.Errorf("role %q: %w", name, err)
		}
		// A command check changes nothing, but must not see another task's edits half made.
		runsCommands := slices.ContainsFunc(r.Checks, func(c config.Check) bool { return c.Command != nil })
		r.exclusive = !r.Parallel && (agent.ChangesWorkspace(r.Preset) || slices.ContainsFunc(r.Validators, agent.ChangesWorkspace) ||
			runsCommands && slices.ContainsFunc(agent.PresetsInUse(), agent.ChangesWorkspace))
		p.roles[name] = r
		lines = append(lines, strings.TrimSuffix("- "+name+": "+r.Description, ": "))
	}
	p.roleList = cmp.Or(strings.Join(lines, "\n"), "none")
	p.answer, err = compileStandard(agent.Output, agent.Checks)
	return p, err
}

func (p *Program) compilePreset(name string, settings config.Preset) *preset {
	compiled := &preset{
		Preset: settings, name: name, prompt: presets.ParseTemplate(settings.Prompt), contextBytes: unboundedContext,
		setup: describeSetup(p.Agent, settings), modelKey: p.modelKeys[settings.Model],
	}
	if model, ok := p.Agent.Models[settings.Model]; ok {
		compiled.contextBytes = model.ContextTokens * presets.BytesPerToken
		compiled.hasGrammar = model.Provider == config.LlamaCpp && settings.Protocol == config.ProtocolTags &&
			len(settings.Tools)+len(p.Agent.Skills) == 0
	} else if len(settings.Script) > 0 {
		compiled.modelKey = "script " + digestOf(settings.Script)
	}
	return compiled
}

func compileStandard(output *config.Output, list []config.Check) (standard, error) {
	shape, err := checks.CompileShape(output)
	if err != nil {
		return standard{}, err
	}
	s := standard{shape: shape, checks: list}
	for _, check := range list {
		test, err := checks.Compile(check)
		if err != nil {
			return s, err
		}
		s.tests = append(s.tests, test)
	}
	return s, nil
}

// test runs the text checks from a stage on. It stops at the first that fails or that the engine
// must run, and returns that stage, or else the first stage past the checks.
func (s standard) test(result string, stage int) (int, error) {
	for ; stage < len(s.tests) && s.tests[stage] != nil; stage++ {
		if err := s.tests[stage](result); err != nil {
			return stage, err
		}
	}
	return stage, nil
}

// findRole returns the role of that name, whatever its letter case. An empty name means the default
// role, if any.
func (p *Program) findRole(name string) (string, error) {
	if name == "" {
		return p.Agent.DefaultRole, nil
	}
	if i := slices.IndexFunc(p.roleNames, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return p.roleNames[i], nil
	}
	return "", fmt.Errorf("there is no role %q; the roles are: %s", name, cmp.Or(strings.Join(p.roleNames, ", "), "none"))
}

// Missing names the inputs that a run would lack. A chat has no use for those of the goal.
func (p *Program) Missing(start Start) []string {
	if start.Chat {
		goalless := *p.Agent
		goalless.Goal = ""
		return goalless.MissingInputs(start.Inputs)
	}
	given := make(map[string]bool, len(start.Inputs))
	for name := range start.Inputs {
		given[presets.InputKey(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(p.needs), func(name string) bool { return given[presets.InputKey(name)] })
}

// AnswerOutput is the shape of the agent's answer, or nil when it is free text.
func AnswerOutput(agent *config.Agent) *config.Output {
	if agent.Planner != "" || len(agent.Tasks) == 0 {
		return agent.Output
	}
	return agent.Roles[cmp.Or(agent.Tasks[len(agent.Tasks)-1].Role, agent.DefaultRole)].Output
}
