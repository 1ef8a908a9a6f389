package config

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
)

// JudgedInput is the input that gives the agent of a judge the text to judge.
const JudgedInput = "baton_judged"

// JudgeOf returns the agent that gives a score's verdicts. A script hands in JudgedInput as the result of one task, and the
// judge is its validator, so a run is done if the judge approves. Its error is always Problems.
func JudgeOf(l Loader, a *Agent, score string) (*Agent, error) {
	s, judge, r := a.Eval[score], *a, &report{}
	role := s.Judge + "'s subject"
	judge.Name = a.Name + ", judged for " + score
	judge.Inputs = map[string]string{JudgedInput: ""}
	maps.Copy(judge.Inputs, a.Inputs)
	judge.Presets = map[string]Preset{
		s.Judge: a.Presets[s.Judge],
		role:    {Protocol: ProtocolPlain, Script: []ScriptEntry{{Text: "[[" + placeholder.InputPrefix + JudgedInput + "]]"}}},
	}
	judge.Roles = map[string]Role{"subject": {Preset: role, Validators: []string{s.Judge}, MaxAttempts: 1}}
	judge.Tasks = []Task{a.judgedTask(Subject(a, score, s))}
	judge.Planner, judge.DefaultRole, judge.ApprovePlan, judge.MaxAttempts = "", "", false, 0
	judge.Output, judge.Checks, judge.Validators, judge.Eval = nil, nil, nil, nil
	judge.Limits.Calls = 0 // the script's reply would count
	judge.addUnplaced(a.InputNames())

	resolved := resolve(&judge, r)
	if len(ModelsInUse(resolved)) > 0 {
		(&resolver{report: r, agent: resolved}).takeAddresses()
	}
	if l.RequireKeys {
		resolved.requireKeys(r, os.Getenv)
	}
	return resolved, r.err()
}

// judgedTask has the words of the task that gave a result, without the results of other tasks.
func (a *Agent) judgedTask(subject []string) Task {
	task, fields := Task{Title: "Meet the goal"}, subject[1:]
	if subject[0] == expression.Task {
		task, fields = a.Tasks[slices.IndexFunc(a.Tasks, func(t Task) bool { return t.Name == subject[1] })], subject[2:]
	} else if a.Planner == "" {
		task = a.Tasks[len(a.Tasks)-1]
	}
	judged := Task{Title: withoutTaskValues(task.Title), Description: withoutTaskValues(task.Description)}
	if len(fields) > 0 {
		judged.Description += "\n\nOnly this field of the result is shown and judged: " + escapePlaceholders(strings.Join(fields, "."), false)
	}
	return judged
}

func withoutTaskValues(text string) string {
	return doubleBrackets().ReplaceAllStringFunc(text, func(match string) string {
		if slices.ContainsFunc(placeholder.ParseTemplate(match).Names(), placeholder.IsOfTask) {
			return "…"
		}
		return match
	})
}

// addUnplaced shows a judge the inputs that only other presets and tasks were given.
func (a *Agent) addUnplaced(inputs []string) {
	placed, task := a.InputNames(), &a.Tasks[0]
	for _, name := range inputs {
		if !slices.ContainsFunc(placed, func(other string) bool { return placeholder.InputCovers(other, name) }) {
			task.Description += "\n\n" + name + ":\n[[" + placeholder.InputPrefix + name + "]]"
		}
	}
	task.Description = strings.TrimSpace(task.Description)
}

// backJudges gives a model to the presets that have none. A judge loses its script, whose verdicts would say
// nothing of a real model's results.
func (a *Agent) backJudges(address, model string) {
	if a.Model == "" {
		a.Model = a.modelAt(address, model)
	}
	for _, score := range a.Eval {
		if judge, found := a.Presets[score.Judge]; found {
			judge.Script = nil
			a.Presets[score.Judge] = judge
		}
	}
}
