// Package rulestest makes random agents and random inputs for them, for property tests.
package rulestest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/presets"
)

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "") }

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }

// Team draws a resolved agent with roles. Its models are never called.
func Team(t *rapid.T) *config.Agent {
	role := func() config.Role {
		return config.Role{
			Parallel:    between(t, 0, 2) == 0,
			MaxAttempts: between(t, 1, 3), AutoProceed: new(between(t, 0, 3) > 0), AllowFailure: between(t, 0, 3) == 0,
			Validators: oneOf(t, nil, []string{"critic"}, []string{"critic", config.Human}),
			Checks:     oneOf(t, nil, nil, []config.Check{{NotContains: "bad"}, {Process: config.Process{Command: []string{"lint"}}}}),
		}
	}
	agent := &config.Agent{
		Goal: "Goal of [[run_id]] at [[current_datetime]]", Model: "main",
		// The small context holds about one long result.
		Models: map[string]config.Model{"main": {Provider: oneOf(t, config.Custom, config.Ollama), Model: "none", ContextTokens: oneOf(t, 0, 1200)}},
		Presets: map[string]config.Preset{
			"lead":   {Prompt: "[[agent_tasks]]", Ask: oneOf(t, nil, new(true))},
			"a":      {Tools: oneOf(t, nil, []string{config.Shell, config.ReadFile}), Ask: oneOf(t, nil, new(true))},
			"b":      oneOf(t, config.Preset{Prompt: "[[task_id]]"}, config.Preset{Process: config.Process{Command: []string{"cat"}}}),
			"critic": {Protocol: oneOf(t, config.ProtocolTags, config.ProtocolTools)},
		},
		Roles: map[string]config.Role{"a": role(), "b": role()},
		Limits: config.Limits{
			ParallelTasks: between(t, 1, 4), Tasks: 12, Rounds: between(t, 2, 6), Steps: between(t, 3, 6), Corrections: new(between(t, 1, 3)),
		},
	}
	if a := agent.Roles["a"]; a.MaxAttempts > 1 && between(t, 0, 1) == 0 {
		a.Escalate = []string{"custom/big"}
		agent.Roles["a"] = a
	}
	for id := range oneOf(t, 0, 0, 1, 4) {
		agent.Tasks = append(agent.Tasks, config.Task{
			Title: fmt.Sprint("Fixed ", id), Role: oneOf(t, "a", "b"), After: oneOf(t, nil, []int{}, []int{id}[:min(id, 1)]),
		})
	}
	if len(agent.Tasks) == 0 || between(t, 0, 1) == 0 {
		agent.Planner, agent.ApprovePlan = "lead", between(t, 0, 2) == 0
		agent.Validators = oneOf(t, nil, nil, []string{"critic"}, []string{"critic", config.Human})
		agent.Checks = oneOf(t, nil, nil, []config.Check{{Process: config.Process{Command: []string{"lint"}}}})
	}
	return resolve(t, agent)
}

// Pipeline draws a team whose fixed tasks have conditions and lists, and whose role b may be another such agent.
func Pipeline(t *rapid.T, depth int) *config.Agent {
	agent := Team(t)
	if depth > 0 && between(t, 0, 2) > 0 {
		child := oneOf(t, Team, Solo, func(t *rapid.T) *config.Agent { return Pipeline(t, depth-1) })(t)
		b := agent.Roles["b"]
		b.Preset, b.Agent = "", child
		delete(agent.Presets, "b")
		agent.Roles["b"] = b
	}
	agent.Tasks = nil
	for i := range between(t, 1, 3) {
		task := config.Task{
			Name: fmt.Sprint("t", i), Title: fmt.Sprint("Fixed ", i), Role: oneOf(t, "a", "b"), After: oneOf(t, nil, []int{}),
			When: oneOf(t, "", "", "true", "false"), ForEach: oneOf(t, "", "", "[]", "1..2", "[1, nil, 3]", "[1][2]"),
		}
		if task.ForEach != "" {
			task.Title, task.When = "Item [[item]]", oneOf(t, task.When, "item != nil")
		}
		if i > 0 {
			task.Description = oneOf(t, "", "[[task.t0]]")
		}
		agent.Tasks = append(agent.Tasks, task)
	}
	return resolve(t, agent)
}

// Solo draws a resolved solo agent.
func Solo(t *rapid.T) *config.Agent {
	return resolve(t, &config.Agent{
		Goal: "Goal", Model: "main", Planner: "lead",
		Models:     map[string]config.Model{"main": {Provider: config.Custom, Model: "none", ContextTokens: oneOf(t, 0, 1200)}},
		Presets:    map[string]config.Preset{"lead": {Tools: oneOf(t, nil, []string{config.Todo})}, "critic": {}},
		Validators: oneOf(t, nil, []string{"critic"}),
	})
}

func resolve(t *rapid.T, agent *config.Agent) *config.Agent {
	resolved, err := agent.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

// Outcome draws an input that answers a call: mostly a valid one, but any fault may come.
func Outcome(t *rapid.T, s *rules.State, c rules.Call) record.Input {
	own := c
	if c.Within != "" {
		own.Task, _ = strconv.Atoi(c.Within[strings.LastIndex(c.Within, ".")+1:])
	}
	in := outcome(t, s, own)
	if in.Edit != nil {
		in.Edit.Task, in.Edit.Question = c.Task, c.Serial
	} else {
		in.Task, in.Within = c.Task, c.Within
	}
	return in
}

func outcome(t *rapid.T, s *rules.State, c rules.Call) record.Input {
	in := record.Input{Task: c.Task, Text: text(t), Failed: between(t, 0, 4) == 0}
	switch c.Kind {
	case record.ModelCall:
		if !c.Submitted && between(t, 0, 9) == 0 {
			return record.Input{Kind: record.Submitted, Task: c.Task}
		} else if c.Submitted && between(t, 0, 4) == 0 {
			return record.Input{Kind: record.Unanswered, Task: c.Task, Fault: presets.Outage, Text: "expired"}
		}
		return reply(t, s, c)
	case record.AskCall:
		return record.Input{Kind: record.Edited, Edit: &runtype.Edit{Op: runtype.EditAnswer, Task: c.Task, Text: "This one"}}
	case record.ToolCall:
		in.Kind, in.Tracked = record.ToolRan, s.TracksFiles && c.Tool.Name == config.Shell
	case record.CommandCall:
		in.Kind, in.Tracked = record.Exited, s.TracksFiles
	case record.CheckCall:
		in.Kind, in.Tracked = record.Checked, s.TracksFiles
	case record.DiffCall:
		in.Kind, in.Failed = record.Diffed, false
	case record.MergeCall:
		in.Kind, in.Stale = record.Merged, !in.Failed && s.Rechecks(c) && between(t, 0, 2) == 0
	default:
		op := oneOf(t, runtype.EditApprove, runtype.EditApprove, runtype.EditReject)
		var correction string
		if op == runtype.EditApprove && c.Kind == record.ResultCall {
			correction = oneOf(t, "", "mended")
		}
		return record.Input{Kind: record.Edited, Edit: &runtype.Edit{Op: op, Task: c.Task, Text: "note", Result: correction}}
	}
	return in
}

func text(t *rapid.T) string {
	return oneOf(t, "fine", "bad", "a result that is long enough\n  to be stored as a span\n", "\t| é 🙂 \r\n# x: y", "",
		rapid.StringN(0, 8, -1).Draw(t, ""), strings.Repeat(oneOf(t, "word ", "é🙂", "A line.\n"), oneOf(t, 100, 500)))
}

func reply(t *rapid.T, s *rules.State, c rules.Call) record.Input {
	in := record.Input{Kind: record.Replied, Task: c.Task, Usage: presets.Usage{Input: 10, Output: 1}}
	switch luck := between(t, 0, 39); {
	case luck == 39:
		return record.Input{Kind: record.RequestFailed, Task: c.Task, Text: "too long", Fault: oneOf(t, "", presets.Overflow, presets.Overflow)}
	case luck == 38:
		in.Text, in.CutOff = command(t, s, c.Seat, c.Task), true
	case luck >= 35 || c.Seat == record.Solo && luck > 2:
		for range between(t, 1, 2) {
			in.ToolCalls = append(in.ToolCalls, toolCall(t, s, c))
		}
	case luck >= 31: // out of its role, or on another task
		in.Text = command(t, s, oneOf(t, record.Planner, record.Role, record.Validator), someID(t, s))
	case luck >= 29:
		in.Text = oneOf(t, text(t), "[task list]all[/task]", fmt.Sprintf("[task show]%d[/task]", someID(t, s)), "[task done]1 | half",
			"[task ask]Which?[/task]", `{"verdict": "approve", "feedback": ""}`, `{"result": "fine"}`, `{"tasks": [{"title": "New", "role": "a"}]}`)
	case c.Seat == record.Planner:
		for range between(t, 1, 3) {
			in.Text += command(t, s, c.Seat, someID(t, s)) + "\n"
		}
	default:
		in.Text = command(t, s, c.Seat, c.Task)
	}
	return in
}

func someID(t *rapid.T, s *rules.State) int {
	return s.Board.NextID() - between(t, 0, min(6, s.Board.NextID()))
}

// Title draws from few enough titles that they recur.
func Title(t *rapid.T) string { return fmt.Sprint("Step ", between(t, 1, 20)) }

func command(t *rapid.T, s *rules.State, seat record.Seat, id int) string {
	switch seat {
	case record.Role:
		return fmt.Sprintf("[task %s]%d | %s[/task]", oneOf(t, "done", "done", "done", "fail"), id, text(t))
	case record.Validator:
		return fmt.Sprintf("[task %s]%d | %s[/task]", oneOf(t, "approve", "approve", "reject"), id, text(t))
	case record.Solo:
		return text(t)
	}
	create := fmt.Sprintf("[task]%s%s%s[/task]", Title(t), oneOf(t, " | role: a", " | role: b", " | role: a", ""),
		oneOf(t, "", " | after: none", " | after: none", fmt.Sprint(" | after: ", max(id, 1))))
	if s.Board.NextID() == 1 {
		return create
	}
	return oneOf(t, "", create, create, "The answer.", "[task finish]The answer.[/task]", "[task commit][/task]", fmt.Sprintf("[task finish]use: %d[/task]", id),
		fmt.Sprintf("[task assign]%d | role: a[/task]", id), fmt.Sprintf("[task retry]%d | again[/task]", id), fmt.Sprintf("[task skip]%d[/task]", id))
}

func toolCall(t *rapid.T, s *rules.State, c rules.Call) presets.ToolCall {
	id, status := someID(t, s), oneOf(t, "in_progress", "done", "open", "failed", "skipped")
	calls := []string{
		`shell {"command":"ls"}`, `read_file {"path":"a"}`, fmt.Sprintf(`task {"action":"approve","id":%d}`, c.Task), `task {`,
	}
	if c.Seat == record.Solo && len(c.Agent.Presets["lead"].Tools) == 0 {
		calls = []string{
			fmt.Sprintf(`plan {"action":"create","tasks":[%q,%q]}`, Title(t), Title(t)),
			fmt.Sprintf(`plan {"action":"update","task":%d,"status":%q}`, id, status),
			fmt.Sprintf(`plan {"action":"update","task":"%d","status":"done"}`, id),
			`plan {"action":"next"}`, `plan {"action":"status"}`, `plan {"action":"delete"}`, `plan {"action":"update"}`,
		}
	} else if c.Seat == record.Solo {
		calls = []string{
			fmt.Sprintf(`todo_write {"groups":[{"title":"G","steps":[%q,%q]},{"title":"H","steps":[%q]}]}`, Title(t), Title(t), Title(t)),
			fmt.Sprintf(`todo_update {"id":%d,"status":%q}`, id, status),
			fmt.Sprintf(`todo_update {"id":%d,"status":"in_progress"}`, id),
			fmt.Sprintf(`todo_update {"id":%d,"title":%q,"note":"n"}`, id, Title(t)),
			fmt.Sprintf(`todo_add {"title":%q,"group":%q}`, Title(t), oneOf(t, "G", "H", "")),
			fmt.Sprintf(`todo_add {"title":%q,"after":%d}`, Title(t), id),
			fmt.Sprintf(`todo_remove {"id":%d}`, id), `todo_list {}`,
		}
	}
	name, args, _ := strings.Cut(oneOf(t, calls...), " ")
	return presets.ToolCall{Name: name, Args: args}
}

// Interference draws something that a user does to a run. The rules may refuse it.
func Interference(t *rapid.T, s *rules.State) record.Input {
	edit := runtype.Edit{Task: someID(t, s), Op: oneOf(t, runtype.EditAdd, runtype.EditRemove, runtype.EditSkip, runtype.EditRetry,
		runtype.EditAdd, runtype.EditRemove, runtype.EditApprove, "pause", runtype.EditCancel, runtype.EditAsk, runtype.EditCompact)}
	switch edit.Op {
	case "pause":
		return record.Input{Kind: record.Pausing, Stop: &runtype.Stop{Kind: runtype.StopProvider}}
	case runtype.EditAsk:
		edit.Task, edit.Text = 0, "And another thing"
	case runtype.EditAdd:
		edit.Task, edit.Title = 0, Title(t)
		if !s.Agent.Solo() {
			edit.Role = oneOf(t, "a", "b", "")
		}
	}
	return record.Input{Kind: record.Edited, Edit: &edit}
}

// maxInputs is far more than any run within the drawn limits can take.
const maxInputs = 5000

// Drive takes a new run to its end on random inputs, and shows each accepted one to after. The user
// interferes and resumes only so often, so a run that goes on for ever is the rules' fault.
func Drive(t *rapid.T, s *rules.State, after func(record.Record, rules.Call)) {
	step := func(in record.Input, call rules.Call) error {
		in.At = int64(between(t, 0, 3)) * 86_400_000
		rec, err := s.Step(in)
		if err == nil && !rec.Trivial() {
			after(rec, call)
		}
		for err == nil && len(s.ToUndo()) > 0 {
			if rec, err = s.Step(record.Input{Kind: record.Undone, Task: s.ToUndo()[0].Task}); err == nil {
				after(rec, rules.Call{})
			}
		}
		return err
	}
	chat := between(t, 0, 3) == 0
	_ = step(record.Input{Kind: record.Started, Start: &record.Start{Run: "r", Chat: chat}}, rules.Call{}) // a new state takes it
	if chat {
		_ = step(record.Input{Kind: record.Edited, Edit: &runtype.Edit{Op: runtype.EditAsk, Text: "Begin"}}, rules.Call{}) // and then these
		_ = step(record.Input{Kind: record.Resuming}, rules.Call{})
	}
	patience := oneOf(t, 0, 4, 12)
	for range maxInputs {
		calls := s.Outstanding()
		submitted := slices.IndexFunc(calls, func(c rules.Call) bool { return c.Submitted })
		var err error
		switch {
		case s.Status == runtype.Running && submitted >= 0 && between(t, 0, 1) == 0:
			patience++ // for resuming
			err = step(record.Input{Kind: record.Pausing}, rules.Call{})
		case patience > 0 && between(t, 0, 3) == 0:
			patience--
			_ = step(Interference(t, s), rules.Call{}) // it may be refused
		case s.Status == runtype.Running && len(calls) > 0 && (!s.Stalled() || between(t, 0, 1) == 0):
			call := oneOf(t, calls...)
			err = step(Outcome(t, s, call), call)
		case s.Status == runtype.Paused && submitted >= 0 && between(t, 0, 3) > 0:
			err = step(Outcome(t, s, calls[submitted]), calls[submitted])
		case s.Status == runtype.Running && !s.Stalled():
			t.Fatalf("the run is under way and waits for nothing")
		case s.Status == runtype.Running:
			err = step(record.Input{Kind: record.Pausing}, rules.Call{})
		case s.Status == runtype.Paused && patience > 0:
			patience--
			err = step(record.Input{Kind: record.Resuming}, rules.Call{})
		default:
			return
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Fatalf("the run has not ended after %d inputs", maxInputs)
}
