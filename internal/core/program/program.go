// Package program compiles a resolved agent into what the rules and the prompts read on every turn.
package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
)

// Program is a resolved agent made ready to run. Any number of runs may share one.
type Program struct {
	Agent *config.Agent

	GoalTemplate placeholder.Template
	Fixed        []FixedTask
	Names        map[string]int // of fixed tasks, to their places among them
	Models       map[string]*Model
	Presets      map[string]*Preset
	Roles        map[string]*Role
	RoleNames    []string // sorted
	RoleList     string   // the text of [[agent_roles]]
	// AnswerStandard and PlanStandard are to the answer and to a round's new tasks what a role's
	// Standard is to its results.
	AnswerStandard, PlanStandard Standard

	// WritesFiles reports that a model can write in the workspace. TracksFiles also holds where commands can, in a
	// workspace that the author has named.
	WritesFiles, TracksFiles bool
	HasFileTools             bool // some preset does

	modelPrefix string   // of a child's models, among those of the outermost agent
	needs       []string // inputs without a default
	fields      []string // inputs with a dot in their names
}

// FixedTask is a compiled config.Task.
type FixedTask struct {
	Title, Description, Group placeholder.Template
	With                      []Input
	Name                      string
	Uses                      []int
	When, ForEach             *expression.Expression
	// Late marks one that is worked out only when it can start.
	Late bool
}

// Input is one that a task gives the agent that does it.
type Input struct {
	Name  string
	Value placeholder.Template
}

func compileTask(t config.Task) (fixed FixedTask, err error) {
	fixed = FixedTask{
		Title: placeholder.ParseTemplate(t.Title), Description: placeholder.ParseTemplate(t.Description), Group: placeholder.ParseTemplate(t.Group),
		Name: t.Name, Uses: t.Uses, Late: t.When != "" || t.ForEach != "" || len(t.Uses)+len(t.With) > 0,
	}
	for _, name := range slices.Sorted(maps.Keys(t.With)) {
		fixed.With = append(fixed.With, Input{name, placeholder.ParseTemplate(t.With[name])})
	}
	if t.When != "" {
		fixed.When, err = expression.Compile(t.When)
	}
	if t.ForEach != "" && err == nil {
		fixed.ForEach, err = expression.Compile(t.ForEach)
	}
	return fixed, err
}

// Preset is a compiled config.Preset.
type Preset struct {
	config.Preset
	Name     string
	Template placeholder.Template
	// Backing is its model, or stands for its script or command.
	Backing *Model
	// HasTools reports that it is offered any tool besides those of the board.
	HasTools, HasFileTools bool
	// Setup is what the turn key covers of it, besides the prompt and the model.
	Setup string
	// Child is the agent that stands in for it, if any.
	Child *Program
}

// Role is a compiled config.Role.
type Role struct {
	config.Role
	Standard Standard
	// Exclusive marks a role whose tasks can change the workspace, and so run one at a time.
	Exclusive bool
	Typed     bool // its results are JSON
	// InCopy marks one whose tasks each change a copy of it instead.
	InCopy bool
}

var fileTools = []string{config.ReadFile, config.WriteFile, config.EditFile, config.ListFiles, config.SearchFiles}

// Compile prepares an agent, which must be resolved.
func Compile(agent *config.Agent) (*Program, error) { return compile(agent, agent.Models, "") }

func compile(agent *config.Agent, models map[string]config.Model, modelPrefix string) (*Program, error) {
	p := &Program{
		modelPrefix: modelPrefix,
		Agent:       agent, GoalTemplate: placeholder.ParseTemplate(agent.Goal), RoleNames: slices.Sorted(maps.Keys(agent.Roles)),
		Models: map[string]*Model{}, Presets: map[string]*Preset{}, Roles: map[string]*Role{}, Names: map[string]int{},
		PlanStandard: Standard{Validators: []string{config.Human}}, needs: agent.MissingInputs(nil),
	}
	for i, t := range agent.Tasks {
		fixed, err := compileTask(t)
		if err != nil {
			return nil, fmt.Errorf("task %d: %w", i+1, err)
		}
		p.Fixed = append(p.Fixed, fixed)
		if t.Name != "" {
			p.Names[t.Name] = i
		}
	}
	p.fields = slices.DeleteFunc(agent.InputNames(), func(name string) bool { return !strings.Contains(name, ".") })
	for name, model := range models {
		if own, isOwn := strings.CutPrefix(name, modelPrefix); isOwn {
			p.Models[name] = compileModel(name, model)
			p.Models[own] = p.Models[name]
		}
	}
	for name, settings := range agent.Presets {
		p.Presets[name] = &Preset{
			Preset: settings, Name: name, Template: placeholder.ParseTemplate(settings.Prompt), Setup: describeSetup(agent, settings),
			Backing: cmp.Or(p.Models[settings.Model], withoutModel(settings)), HasTools: len(settings.Tools)+len(agent.Skills) > 0,
			HasFileTools: slices.ContainsFunc(settings.Tools, func(tool string) bool { return slices.Contains(fileTools, tool) }),
		}
		if settings.Agent != nil {
			child, err := compile(settings.Agent, models, modelPrefix+config.ChildModel(name, ""))
			if err != nil {
				return nil, fmt.Errorf("the agent of role %q: %w", name, err)
			}
			p.Presets[name].Child, p.Presets[name].HasFileTools = child, child.HasFileTools
		}
		p.HasFileTools = p.HasFileTools || p.Presets[name].HasFileTools
	}
	p.WritesFiles = slices.ContainsFunc(config.PresetsInUse(agent), agent.WritesFiles)
	p.TracksFiles = p.WritesFiles || agent.Workspace != "" && slices.ContainsFunc(config.PresetsInUse(agent), agent.ChangesWorkspace)
	var err error
	var lines []string
	for _, name := range p.RoleNames {
		if p.Roles[name], err = p.compileRole(agent.Roles[name]); err != nil {
			return nil, fmt.Errorf("role %q: %w", name, err)
		}
		lines = append(lines, strings.TrimSuffix("- "+name+": "+agent.Roles[name].Description, ": "))
	}
	p.RoleList = cmp.Or(strings.Join(lines, "\n"), "none")
	p.AnswerStandard, err = compileStandard(agent.Output, agent.Checks, agent.Validators, agent.MaxAttempts)
	return p, err
}

func (p *Program) compileRole(r config.Role) (*Role, error) {
	agent := p.Agent
	standard, err := compileStandard(r.Output, r.Checks, r.Validators, r.MaxAttempts)
	// A command check changes nothing, but must not see another task's edits half made.
	runsCommands := slices.ContainsFunc(r.Checks, func(c config.Check) bool { return c.Command != nil })
	changes := agent.ChangesWorkspace(r.Preset) || slices.ContainsFunc(r.Validators, agent.ChangesWorkspace) ||
		runsCommands && slices.ContainsFunc(config.PresetsInUse(agent), agent.ChangesWorkspace)
	parallel := r.Parallel && p.modelPrefix == "" // a child has only its task's place to work in
	return &Role{Role: r, Standard: standard, Typed: r.Output != nil, Exclusive: changes && !parallel, InCopy: changes && parallel && p.TracksFiles}, err
}

// ModelOf is the model of a role's nth attempt at a task, from 1.
func (p *Program) ModelOf(r *Role, attempt int) *Model {
	if attempt < 2 || len(r.Escalate) == 0 {
		return p.Presets[r.Preset].Backing
	}
	return p.Models[r.Escalate[min(attempt-2, len(r.Escalate)-1)]]
}

// FindRole returns the role of that name, whatever its letter case.
func (p *Program) FindRole(name string) (string, error) {
	if i := slices.IndexFunc(p.RoleNames, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return p.RoleNames[i], nil
	}
	return "", fmt.Errorf("there is no role %q; the roles are: %s", name, cmp.Or(strings.Join(p.RoleNames, ", "), "none"))
}

// Missing names the inputs that a run would lack. A chat has no use for those of the goal.
func (p *Program) Missing(inputs map[string]string, chat bool) []string {
	if chat {
		goalless := *p.Agent
		goalless.Goal = ""
		return goalless.MissingInputs(inputs)
	}
	given := make(map[string]bool, len(inputs))
	for name := range inputs {
		given[placeholder.InputKey(name)] = true
	}
	missing := slices.DeleteFunc(slices.Clone(p.needs), func(name string) bool { return given[placeholder.InputKey(name)] || strings.Contains(name, ".") })
	if len(p.fields) == 0 {
		return missing
	}
	values := p.InputValues(inputs)
	return append(missing, slices.DeleteFunc(slices.Clone(p.fields), func(name string) bool {
		_, found := values.Get(name)
		return found
	})...)
}
