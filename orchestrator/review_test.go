package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// replies are what each preset says, in order. The last repeats.
type replies map[string][]string

func (all replies) script() script {
	var mutex sync.Mutex
	given := map[string]int{}
	return func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		mutex.Lock()
		defer mutex.Unlock()
		own := all[r.Preset]
		given[r.Preset]++
		return say("%s", own[min(given[r.Preset], len(own))-1])
	}
}

// hosted is a team on a server that takes strict schemas only.
const hosted = `
goal: Report
model: openai/main
presets: {lead: , writer: , critic: }
planner: lead
roles: {writer: }
`

const oneTask = "[task]Write it[/task]"

func (s *stage) last() string {
	return promptOf(s.requests[len(s.requests)-1])
}

func (s *stage) edit(run string, edit orchestrator.Edit) {
	s.t.Helper()
	get(s.Edit(s.t.Context(), run, edit))(s.t)
}

func (s *stage) ask(run, message string) *orchestrator.Result {
	s.t.Helper()
	return get(s.Ask(s.t.Context(), run, message, orchestrator.ResumeOptions{}))(s.t)
}

func (s *stage) chat(yaml string) string {
	s.t.Helper()
	return get(s.Create(s.t.Context(), s.agent(yaml), orchestrator.RunOptions{Chat: true, Dir: s.dir}))(s.t)
}

// facts is a stop without its words.
func facts(stop *orchestrator.Stop) orchestrator.Stop {
	if stop == nil {
		return orchestrator.Stop{}
	}
	return orchestrator.Stop{Kind: stop.Kind, Limit: stop.Limit, Task: stop.Task, Fault: stop.Fault, Shared: stop.Shared}
}

func TestAStopIsStoredData(t *testing.T) {
	failing := func(fault presets.Fault) script {
		return func(context.Context, string, presets.Request) (presets.Reply, error) {
			return presets.Reply{}, &presets.Error{Fault: fault, Message: "no"}
		}
	}
	const priced = "models: {openai/main: {provider: openai, model: main, price: {input: 1000000, output: 0}}}\n"
	planned := replies{"lead": {oneTask, "[task skip]1[/task]", "Gave up"}, "writer": {"[task fail]No data[/task]"}, "critic": {"Hm"}}
	for _, c := range []struct {
		agent  string
		script script
		purse  orchestrator.Purse
		want   orchestrator.Stop
	}{
		{hosted + "limits: {calls: 1}", planned.script(), nil, orchestrator.Stop{Kind: runtype.StopBudget, Limit: runtype.LimitCalls}},
		{hosted + priced + "limits: {cost: 1}", planned.script(), nil, orchestrator.Stop{Kind: runtype.StopBudget, Limit: runtype.LimitCost}},
		{hosted + priced, planned.script(), orchestrator.NewPurse(1, 0, ""), orchestrator.Stop{Kind: runtype.StopBudget, Limit: runtype.LimitCost, Shared: true}},
		{hosted + "approve_plan: true", planned.script(), nil, orchestrator.Stop{Kind: runtype.StopPerson}},
		{hosted, planned.script(), nil, orchestrator.Stop{Kind: runtype.StopTask, Task: 1, Limit: runtype.LimitAttempts}},
		{hosted, replies{"lead": {"Hm"}}.script(), nil, orchestrator.Stop{Kind: runtype.StopPlanner, Limit: runtype.LimitCorrections}},
		{hosted, failing(presets.Billing), nil, orchestrator.Stop{Kind: runtype.StopProvider, Fault: presets.Billing}},
		{hosted, failing(presets.Setup), nil, orchestrator.Stop{Kind: runtype.StopSetup, Fault: presets.Setup}},
		{hosted, failing(presets.Overflow), nil, orchestrator.Stop{Kind: runtype.StopPlanner, Fault: presets.Overflow}},
	} {
		s := newStage(t, c.script)
		result := s.run(c.agent, orchestrator.RunOptions{Attendance: orchestrator.Attendance{Purse: c.purse}})
		equal(t, "the stop", facts(result.Stop), c.want)
		equal(t, "as another process lists it", *get(s.another().Summary(t.Context(), result.Run))(t).Stop, *result.Stop)
	}
}

func TestNothingButAPersonApprovesAPlan(t *testing.T) {
	lines := replies{"lead": {oneTask, "It would write one page.", "[task finish]use: 1[/task]"}, "writer": {"[task done]A page[/task]"}}
	t.Run("a message", func(t *testing.T) {
		s := newStage(t, lines.script())
		run := s.chat(hosted + "approve_plan: true")
		s.ask(run, "Tidy up")
		result := s.ask(run, "Wait, what would that do?")
		equal(t, "calls", s.calls(), "lead:0 lead:0")
		equal(t, "the planner's reply", fmt.Sprint(result.Remarks), "[It would write one page.]")
		contains(t, result.Questions[0].Text, "Write it")
		s.edit(run, result.Questions[0].Answer(orchestrator.Verdict{Approve: true}))
		equal(t, "answer", s.resume(run, nil).Answer, "A page")
	})
	t.Run("cancelling and reopening", func(t *testing.T) {
		s := newStage(t, lines.script())
		run := s.run(hosted+"approve_plan: true", orchestrator.RunOptions{}).Run
		s.edit(run, orchestrator.Edit{Op: orchestrator.EditCancel})
		s.edit(run, orchestrator.Edit{Op: orchestrator.EditAdd, Title: "Mine"})
		result := s.resume(run, nil)
		equal(t, "calls", s.calls(), "lead:0")
		equal(t, "what waits", result.Questions[0].Kind, orchestrator.AboutPlan)
		equal(t, "the task is marked", result.Tasks[0].Unapproved, true)
	})
}

func TestTheAnswerByReference(t *testing.T) {
	s := newStage(t, replies{
		"lead":   {"[task]A[/task][task]B[/task]", "[task finish]use: 7[/task]", "[task finish]use: 2, 1[/task]"},
		"writer": {"[task done]1 | | a |\n|---|\n[/task]", "[task done]2 |  b[/task]"},
	}.script())
	equal(t, "answer", s.run(hosted, orchestrator.RunOptions{}).Answer, "b\n\n| a |\n|---|")
	contains(t, s.last(), "[task finish]use: <ids>[/task]", "there is no task 7")
}

func TestTheAnswerUnderReview(t *testing.T) {
	s := newStage(t, replies{
		"lead":   {oneTask, "It is 97.", "[task]Count again[/task]", "It is 77."},
		"writer": {"[task done]77 GWh[/task]"}, "critic": {"[task reject]Wrong figure[/task]", "[task approve][/task]"},
	}.script())
	result := s.run(hosted+"validator: [critic, human]", orchestrator.RunOptions{})
	contains(t, s.last(), "Goal: Report", "77 GWh", "<answer>\nIt is 77.", "Wrong figure")
	contains(t, promptOf(s.requests[len(s.requests)-2]), "Wrong figure") // in a later round too
	equal(t, "calls", s.calls(), "lead:0 writer:1 lead:0 critic:0 lead:0 writer:2 lead:0 critic:0")
	q := result.Questions[0]
	equal(t, "before the last approval", fmt.Sprint(result.Answer, q.Kind, q.Text), string(orchestrator.AboutAnswer)+"It is 77.")
	s.edit(result.Run, q.Answer(orchestrator.Verdict{Approve: true}))
	equal(t, "answer", s.resume(result.Run, nil).Answer, "It is 77.")
}

func TestAnAnswerThatIsNeverApprovedFails(t *testing.T) {
	for _, agent := range []string{hosted, strings.Replace(hosted, "roles: {writer: }", "", 1)} {
		s := newStage(t, replies{"lead": {"[task finish]A guess[/task]"}, "critic": {"[task reject]No[/task]"}}.script())
		result := s.run(agent+"validator: critic\nmax_attempts: 2", orchestrator.RunOptions{})
		equal(t, "calls", s.calls(), "lead:0 critic:0 lead:0 critic:0")
		equal(t, "outcome", fmt.Sprint(result.Status, result.Answer), "failed")
		equal(t, "stop", facts(result.Stop), orchestrator.Stop{Kind: runtype.StopAnswer, Limit: runtype.LimitAttempts})
	}
}

func TestQuestions(t *testing.T) {
	lines := replies{
		"lead":   {"[task ask]Which quarter?[/task]", oneTask, "[task finish]use: 1[/task]"},
		"writer": {"[task ask]How long?[/task]", "[task done]A page[/task]"},
	}
	t.Run("in a run", func(t *testing.T) {
		s := newStage(t, lines.script())
		result := s.run(strings.Replace(hosted, "lead: ,", "lead: {ask: true},", 1), orchestrator.RunOptions{ID: "r"})
		contains(t, result.Error, "Which quarter?", `baton task answer r plan "TEXT"`)
		_, err := s.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditApprove})
		contains(t, fmt.Sprint(err), "an answer in words")
		s.edit("r", orchestrator.Edit{Op: orchestrator.EditAnswer, Text: "The second"})
		equal(t, "answer", s.resume("r", nil).Answer, "A page")
		contains(t, promptOf(s.requests[3]), "The second", "a role cannot use this command")
		contains(t, s.last(), "Which quarter?", "The second")
	})
	t.Run("in a chat, the next message answers", func(t *testing.T) {
		s := newStage(t, lines.script())
		run := s.chat(hosted)
		s.ask(run, "Report")
		equal(t, "the role's question", s.ask(run, "The second").Questions[0].Text, "How long?")
		result := s.ask(run, "One page")
		equal(t, "the chat", fmt.Sprint(result.Chat), "[{Report A page [] [{0 Which quarter? The second} {1 How long? One page}]}]")
		s.ask(run, "Once more")
		contains(t, s.last(), "Report\nWhich quarter?\nThe second\nHow long?\nOne page\nA page")
	})
	t.Run("prose in a chat", func(t *testing.T) {
		s := newStage(t, replies{"lead": {"Which quarter do you mean?"}}.script())
		equal(t, "answer", s.ask(s.chat(hosted), "Report").Answer, "Which quarter do you mean?")
	})
}

func TestAStalledValidatorIsAQuestionThatNoApproverSees(t *testing.T) {
	s := newStage(t, replies{"lead": {oneTask}, "writer": {"[task done]Draft[/task]"}, "critic": {"Looks fine."}}.script())
	yes := func(context.Context, orchestrator.Question) (orchestrator.Verdict, error) {
		return orchestrator.Verdict{Approve: true}, nil
	}
	result := s.run(strings.Replace(hosted, "{writer: }", "{writer: {validator: critic}}", 1), orchestrator.RunOptions{Attendance: orchestrator.Attendance{Approve: yes}})
	equal(t, "stop", facts(result.Stop), orchestrator.Stop{Kind: runtype.StopPerson, Limit: runtype.LimitCorrections, Task: 1})
	equal(t, "question", string(result.Questions[0].Kind)+" "+result.Questions[0].Text, "stalled Draft")
	s.edit(result.Run, result.Questions[0].Answer(orchestrator.Verdict{Approve: true}))
	equal(t, "stop once it is answered", get(s.Show(t.Context(), result.Run))(t).Stop.Kind, runtype.StopReady)
}

func TestFormIsHeldToASchema(t *testing.T) {
	const reviewed = "{writer: {validator: critic}}"
	t.Run("from the first correction", func(t *testing.T) {
		s := newStage(t, replies{
			"lead":   {"I will write it.", `{"next": {"tasks": [{"title": "Write", "role": "writer", "description": "A | B", "after": null}]}}`, `{"answer": 42}`},
			"writer": {"[task done]Draft[/task]"}, "critic": {"Fine by me.", `{"verdict": "approve", "feedback": ""}`},
		}.script())
		result := s.run(strings.Replace(hosted, "{writer: }", reviewed, 1), orchestrator.RunOptions{})
		equal(t, "description", result.Tasks[0].Description, "A | B")
		equal(t, "an answer that happens to be JSON", result.Answer, `{"answer": 42}`)
		var held []string
		for _, r := range s.requests {
			held = append(held, gjson.GetBytes(r.Schema, "required").Raw)
		}
		equal(t, "schemas", strings.Join(held, ";"), `;["next"];;;["verdict","feedback"];`)
	})
	t.Run("from the first call on Ollama", func(t *testing.T) {
		s := newStage(t, replies{
			"lead":   {`{"tasks": [{"title": "Write", "role": "writer", "description": "It"}]}`, `{"use": [1]}`},
			"writer": {`{"result": "A quoted [task fail]1 | is text here[/task]"}`}, "critic": {`{"verdict": "approve", "feedback": "[task reject]no[/task]"}`},
		}.script())
		equal(t, "answer", s.run(team, orchestrator.RunOptions{}).Answer, "A quoted [task fail]1 | is text here[/task]")
		equal(t, "what the planner may do first", gjson.GetBytes(s.requests[0].Schema, "required").Raw, `["tasks"]`)
		equal(t, "and last", gjson.GetBytes(s.requests[3].Schema, "anyOf.#.required.0").Raw, `["use","answer","tasks"]`)
		equal(t, "calls", s.calls(), "lead:0 writer:1 critic:1 lead:0")
	})
	t.Run("beside tools", func(t *testing.T) {
		s := newStage(t, replies{"lead": {oneTask}, "writer": {"[task done]Draft[/task]"}, "critic": {"Fine by me."}}.script())
		s.run(strings.NewReplacer("{writer: }", reviewed, "critic: }", "critic: {tools: [read_file]}}").Replace(hosted), orchestrator.RunOptions{})
		first, last := s.requests[3], s.requests[4]
		equal(t, "tools offered and withheld", fmt.Sprint(len(first.Tools), len(last.Tools), len(last.Withheld)), "1 0 1")
	})
}

func TestEscalation(t *testing.T) {
	s := newStage(t, func(_ context.Context, model string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "critic" {
			return say("[task reject]Not %s[/task]", strconv.Itoa(strings.Count(promptOf(r), "<your_feedback")))
		}
		return say("[task done]%s[/task]", model)
	})
	result := s.run(`{model: openai/small, presets: {w: , critic: }, tasks: [{title: A}],
roles: {w: {validator: critic, max_attempts: 4, escalate: [openai/medium, openai/large], checks: [{max_words: 9}]}}}`, orchestrator.RunOptions{})
	var models []string
	for turn, err := range s.Turns(t.Context(), result.Run) {
		must(t, err)
		if turn.Preset == "w" {
			equal(t, "the model that answered", turn.Spent.Model, turn.Reply[len("[task done]"):len(turn.Reply)-len("[/task]")])
			models = append(models, turn.Spent.Model)
		}
	}
	equal(t, "models", strings.Join(models, " "), "small medium large large")
	equal(t, "the validator saw its own feedback", result.Tasks[0].Note, "Not 3")
	contains(t, promptOf(s.requests[0]), "The result must have at most 9 words.")
}

func TestAResultIsNeverLostOutsideItsCommand(t *testing.T) {
	findings := strings.Repeat("Revenue was 405,000. ", 12)
	for reply, calls := range map[string]int{
		findings + "[task done]1 | See the findings above.[/task]": 2,
		findings + "[task done]1 | Done.[/task]":                   2,
		findings + "[task done]1[/task]":                           2,
		findings + "[task done]1 | Sales above 400,000[/task]":     1,
		findings + "[task done]1 | 42[/task]":                      1,
	} {
		s := newStage(t, replies{"w": {reply, "[task done]1 | Whole[/task]"}}.script())
		equal(t, reply[len(findings):], s.run(`{model: openai/m, presets: {w: }, roles: {w: }, tasks: [{title: A}]}`, orchestrator.RunOptions{}).Usage.Calls, calls)
	}
}

func TestThePlannerHasWhatItNeeds(t *testing.T) {
	s := newStage(t, replies{
		"lead":   {"[task]Fetch | after: none[/task][task]Sum | after: none | Only if urgent[/task]", "[task finish]x[/task]"},
		"writer": {"[task fail]Timed out[/task]", "[task fail]No such file[/task]"},
	}.script())
	s.run(hosted+"limits: {parallel_tasks: 1, calls: 5}", orchestrator.RunOptions{})
	contains(t, s.last(), "Timed out", "No such file", "Only if urgent", "[task retry]1", "[task skip]", "[task commit]")
}

func TestATaskMayComeAgainBehindOtherWork(t *testing.T) {
	const test, fix = "[task]Test[/task]", "[task]Fix[/task]"
	for plans, want := range map[[3]string]int{{test, fix, test}: 3, {test, fix + test}: 3, {test, test}: 1, {test + fix, test + fix}: 2} {
		lead := append(strings.Fields(strings.Join(plans[:], " ")), "[task finish]x[/task]")
		s := newStage(t, replies{"lead": lead, "writer": {"[task done]ok[/task]"}}.script())
		equal(t, fmt.Sprint(plans), len(s.run(hosted, orchestrator.RunOptions{}).Tasks), want)
	}
}

func TestARepeatedCallLosesItsTools(t *testing.T) {
	const solo = `{goal: Make it, model: openai/m, planner: me, presets: {me: {tools: [write_file]}}}`
	write := presets.Reply{ToolCalls: []presets.ToolCall{{Name: "write_file", Args: `{"path": "a.txt", "content": "A"}`}}, Usage: &presets.Usage{}}
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if len(r.Tools) == 0 {
			return say("Made.")
		}
		return write, nil
	})
	result := s.run(solo, orchestrator.RunOptions{})
	equal(t, "outcome", fmt.Sprint(result.Answer, result.Usage.Calls, result.Notes[0].Kind), "Made.5repeated")
	contains(t, promptOf(s.requests[3]), "three times in a row")

	stubborn := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) { return write, nil })
	equal(t, "calls of a model that calls what it is not offered", stubborn.run(solo, orchestrator.RunOptions{}).Usage.Calls, 7)
}

func TestACallWrittenAsTextIsNoAnswer(t *testing.T) {
	s := newStage(t, replies{"me": {`<tool_call>[{"name": "write_file", "arguments": {}}]</tool_call>`, "I cannot."}}.script())
	equal(t, "answer", s.run(`{goal: Make it, model: openai/m, planner: me, presets: {me: {tools: [write_file]}}}`, orchestrator.RunOptions{}).Answer, "I cannot.")
}

func TestUndoingAnEditLeavesAFinishedRunAsItWas(t *testing.T) {
	s := newStage(t, replies{"lead": {oneTask, "The answer"}, "writer": {"[task done]ok[/task]"}}.script())
	before := s.run(hosted, orchestrator.RunOptions{})
	s.edit(before.Run, orchestrator.Edit{Op: orchestrator.EditAdd, Title: "Mine"})
	s.edit(before.Run, orchestrator.Edit{Op: orchestrator.EditRemove, Task: 2})
	after := get(s.another().Show(t.Context(), before.Run))(t)
	equal(t, "outcome", fmt.Sprint(after.Status, after.Answer, after.Updated), fmt.Sprint(before.Status, before.Answer, before.Updated))
}

func TestAChatThatHasOnlyTasksCanBeResumed(t *testing.T) {
	s := newStage(t, replies{"lead": {"[task commit][/task]", "[task finish]use: 1[/task]"}, "writer": {"[task done]ok[/task]"}}.script())
	run := s.chat(hosted)
	s.edit(run, orchestrator.Edit{Op: orchestrator.EditAdd, Title: "Mine"})
	equal(t, "the task", s.resume(run, nil).Tasks[0].Status, tasks.Done)
}

func TestRequestsWithOneIDShareOneRun(t *testing.T) {
	s := newStage(t, obedient(1, ""))
	agent := s.agent(team)
	request := func(id, text string) (*orchestrator.Result, error) {
		result, err := s.Run(t.Context(), agent, orchestrator.RunOptions{ID: id, Inputs: map[string]string{"ticket": text}})
		if errors.Is(err, orchestrator.ErrExists) {
			return s.Resume(t.Context(), id, orchestrator.ResumeOptions{})
		}
		return result, err
	}
	var requests sync.WaitGroup
	for i := range 60 {
		requests.Go(func() {
			if result, err := request(fmt.Sprint("ticket-", i/3), "Where is it?"); err != nil || result.Answer != "The answer" {
				t.Errorf("request %d: %+v, %v", i, result, err)
			}
		})
	}
	requests.Wait()
	equal(t, "calls", len(s.requests), 20*4)
	_, err := request("ticket-1", "Something else")
	contains(t, fmt.Sprint(err), "other inputs")
}
