package orchestrator_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

var marked = regexp.MustCompile(`(?s)<<(.*?)>>`)

// echoing answers with the last text that its brief has between << and >>, in capitals. It fails on "bad".
func echoing(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
	all := marked.FindAllStringSubmatch(promptOf(r), -1)
	switch {
	case r.Preset == "critic":
		return say("[task approve][/task]")
	case r.Preset == "reader":
		return say(`{"total": 12, "lines": [{"sku": "a"}, {"sku": "[[input.secret]]"}, {"sku": "c"}]}`)
	case len(all) == 0 || all[len(all)-1][1] == "bad":
		return say("[task fail]No.[/task]")
	}
	return say("[task done]%s[/task]", strings.ToUpper(all[len(all)-1][1]))
}

const steps = `
model: ollama/m
inputs: {secret: hidden, list: "[]"}
presets: {reader: {prompt: Read.}, w: {prompt: Work.}, critic: {prompt: Judge.}}
roles:
  reader: {output: {total: number, lines: [{sku: string}]}}
  w: {max_attempts: 1}
  lax: {preset: w, max_attempts: 1, allow_failure: true}
tasks:
`

func TestStepsPlaceAndEvaluateEarlierResults(t *testing.T) {
	const read = "  - {name: doc, title: Read, role: reader}\n"
	for name, c := range map[string]struct{ tasks, list, want string }{
		"items are data":         {read + `  - {title: "<<[[item.sku]]>>", role: w, for_each: task.doc.lines}`, "", `done ["A","[[INPUT.SECRET]]","C"] 4`},
		"a false condition":      {read + `  - {name: x, title: "<<x>>", role: w, when: task.doc.total > 20}` + "\n" + `  - {title: "<<([[task.x]])>>", role: w}`, "", "done () 2"},
		"the last that ran":      {`  - {title: "<<x>>", role: w}` + "\n" + `  - {title: "<<y>>", role: w, when: "false"}`, "", "done X 1"},
		"a condition on items":   {`  - {title: "<<[[item]]>>", role: w, for_each: input.list, when: item != "b"}`, `["a","b"]`, `done ["A",null] 1`},
		"no items":               {`  - {title: "<<[[item]]>>", role: w, for_each: input.list}`, "[]", "done [] 0"},
		"an item may fail":       {`  - {title: "<<[[item]]>>", role: lax, for_each: input.list}`, `["bad","b"]`, `done [null,"B"] 2`},
		"an item fails":          {`  - {title: "<<[[item]]>>", role: w, for_each: input.list}`, `["bad","b"]`, "failed  2"},
		"no list":                {`  - {title: "<<[[item]]>>", role: w, for_each: input.list}`, "a, b", "failed  0"},
		"chunks":                 {`  - {title: Sum, description: "<<[[item]]>>", role: w, for_each: "chunks(input.list, 9)"}`, "one two\n\nthree", `done ["ONE TWO","THREE"] 2`},
		"a slip in a field":      {`  - {title: "<<x>>", role: lax, when: input.list.b == 1}`, `{"a": 1}`, "failed  0"},
		"an optional field":      {`  - {title: "<<n[[item.a]]>>", role: w, for_each: input.list, when: "item?.b != 1"}`, `[{"a": 12345678901234567890}]`, `done ["N12345678901234567890"] 1`},
		"a slip in a filter":     {`  - {title: "<<[[item]]>>", role: w, for_each: "filter(input.list, .knd == 'a')"}`, `[{"kind": "a"}]`, "failed  0"},
		"a field of some items":  {`  - {title: "<<[[item.kind]]>>", role: w, for_each: "filter(input.list, .kind == 'a')"}`, `[{}, {"kind": "a"}]`, `done ["A"] 1`},
		"a field of no item":     {`  - {title: "<<[[item]]>>", role: w, for_each: "filter(input.list, #?.kind == 'a')"}`, `[{}]`, "done [] 0"},
		"a filter of no items":   {`  - {title: "<<[[item]]>>", role: w, for_each: "filter(input.list, .kind == 'a')"}`, `[]`, "done [] 0"},
		"a slip in a first item": {`  - {title: "<<x>>", role: w, when: "input.list[0].knd == 'a'"}`, `[{"kind": "a"}]`, "failed  0"},
		"a long id in a filter":  {`  - {title: "<<n[[item.id]]>>", role: w, for_each: "filter(input.list, .n > 0)"}`, `[{"id": 12345678901234567891, "n": 1}]`, `done ["N12345678901234567891"] 1`},
		"long ids that differ":   {`  - {title: "<<n[[item]]>>", role: w, for_each: "uniq(input.list)"}`, `[12345678901234567891, 12345678901234567892]`, `done ["N12345678901234567891","N12345678901234567892"] 2`},
		"JSON in chunks":         {`  - {title: "<<[[item]]>>", role: w, for_each: "chunks(input.list, 99)"}`, `{"b":1,"a":2}`, `done ["{\"B\":1,\"A\":2}"] 1`},
		"an image has no text":   {`  - {title: "<<x>>", role: w, when: input.list contains "x"}`, "See [attachment image/png 9x9 sha256:9f2c41d07be3a1c5586e0d14a7b2c3f9 a.png]", "failed  0"},
		"a field of an input":    {`  - {title: "<<[[input.list.a.1]]>>", role: w}`, `{"a": ["x", "y"]}`, "done Y 1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, echoing)
			agent := steps + c.tasks
			if strings.Contains(agent, "[[input.list.") {
				agent = strings.Replace(agent, `, list: "[]"`, "", 1)
			}
			result := s.run(agent, orchestrator.RunOptions{ID: "r", Inputs: map[string]string{"list": c.list}})
			equal(t, "outcome", fmt.Sprint(result.Status, " ", result.Answer, " ", result.Usage.Calls), c.want)
			s.replays("r")
		})
	}
}

func TestOnlyNewAndFailedItemsArePaidFor(t *testing.T) {
	mended := false
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if mended && strings.Contains(promptOf(r), "<<bad>>") {
			return say("[task done]GOOD[/task]")
		}
		return echoing(ctx, model, r)
	})
	agent := steps + `  - {title: "<<[[item]]>>", role: w, for_each: input.list}`
	failed := s.run(agent, orchestrator.RunOptions{ID: "r", Inputs: map[string]string{"list": `["a","bad","c"]`}})
	contains(t, failed.Error, "item 2 of 3")
	mended = true
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: runtype.EditRetry, Task: 1}))(t)
	result := s.resume("r", nil)
	equal(t, "after a retry", fmt.Sprint(result.Answer, result.Usage.Calls), `["A","GOOD","C"]4`)
	result = s.run(agent, orchestrator.RunOptions{Reuse: "r", Inputs: map[string]string{"list": `["new","c","a"]`}})
	equal(t, "on reuse", fmt.Sprint(result.Answer, result.Usage.Calls), `["NEW","C","A"]1`)
}

func TestAListGoesOnWithoutAnItem(t *testing.T) {
	s := newStage(t, echoing)
	agent := steps + `  - {name: all, title: "<<[[item]]>>", role: w, for_each: input.list}` + "\n" + `  - {title: "<<[[task.all]]>>", role: w}`
	s.run(agent, orchestrator.RunOptions{ID: "r", Inputs: map[string]string{"list": `["a","bad"]`}})
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: runtype.EditRemove, Task: 4}))(t)
	equal(t, "answer", s.resume("r", nil).Answer, `["A",NULL]`)
	s.replays("r")

	allowed := s.run(strings.Replace(agent, "role: w, for", "role: lax, for", 1), orchestrator.RunOptions{ID: "lax", Inputs: map[string]string{"list": `["a","bad"]`}})
	equal(t, "noted", noted(allowed, runtype.NoteFailed), true)
	_, err := s.Edit(t.Context(), "lax", orchestrator.Edit{Op: runtype.EditRetry, Task: 4})
	contains(t, fmt.Sprint(err), "its result would not be used")
}

func TestItemsAreNotHandedAnotherList(t *testing.T) {
	s := newStage(t, echoing)
	const each = `  - {title: "<<[[item]]>>", role: w, for_each: input.list}` + "\n"
	s.run(steps+"  - {title: <<style>>, role: w}\n"+each+each+"  - {title: <<end>>, role: w}", orchestrator.RunOptions{Inputs: map[string]string{"list": `["only"]`}})
	equal(t, "the second list has the first", strings.Contains(promptOf(s.requests[2]), "ONLY"), false)
	equal(t, "lists that the last task has", strings.Count(promptOf(s.requests[3]), `["ONLY"]`), 2)
}

func TestARetriedChildKeepsWhatItHasDone(t *testing.T) {
	s := newStage(t, echoing)
	s.write("child.yaml", steps+`  - {title: "<<[[item]]>>", role: w, for_each: input.list}`)
	s.run(`{roles: {team: {agent: child.yaml}}, tasks: [{title: Go, with: {list: '["a","bad","c"]'}}]}`, orchestrator.RunOptions{ID: "r"})
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: runtype.EditRetry, Task: 1, Text: "Say <<good>>"}))(t)
	result := get(s.another().Resume(t.Context(), "r", orchestrator.ResumeOptions{}))(t)
	equal(t, "outcome", fmt.Sprint(result.Answer, result.Usage.Calls), `["A","GOOD","C"]4`)
	s.replays("r")
}

const child = `
model: ollama/m
goal: "Study <<[[input.topic]]>>"
presets: {w: {prompt: Work.}, critic: {prompt: Judge.}}
roles: {w: {validator: %s, max_attempts: 1}}
tasks: [{title: Study}]
`

const parent = `
model: ollama/m
presets: {boss: {prompt: Judge.}}
roles: {team: {agent: child.yaml%s}}
tasks: [{title: Study, for_each: input.list, with: {topic: "[[item]]"}}]
`

func family(s *stage, validator, role, list string) *orchestrator.Result {
	s.write("child.yaml", fmt.Sprintf(child, validator))
	return s.run(fmt.Sprintf(parent, role), orchestrator.RunOptions{ID: "r", Inputs: map[string]string{"list": list}})
}

func TestChildRunsAreReplayedAndReusedWithTheirParent(t *testing.T) {
	s := newStage(t, echoing)
	result := family(s, "critic", "", `["soil","rain"]`)
	equal(t, "outcome", fmt.Sprint(result.Answer, result.Usage.Calls, " ", result.Model), `["SOIL","RAIN"]4 ollama/m`)
	s.replays("r")
	var turns []string
	for turn, err := range s.Turns(t.Context(), "r", 2) {
		must(t, err)
		turns = append(turns, turn.Preset+" "+turn.Within)
	}
	equal(t, "turns", strings.Join(turns, ", "), "w 1, critic 1")
	result = s.run(fmt.Sprintf(parent, ""), orchestrator.RunOptions{Reuse: "r", Inputs: map[string]string{"list": `["wind","soil"]`}})
	equal(t, "on reuse", fmt.Sprint(result.Answer, result.Usage.Calls), `["WIND","SOIL"]2`)
}

func TestAChildsQuestionsAreItsTasks(t *testing.T) {
	s := newStage(t, echoing)
	questions := family(s, "human", "", `["soil","rain"]`).Questions
	equal(t, "the second", fmt.Sprint(questions[1].Subject(), ": ", questions[1].Text), "a result in the agent of task 3: RAIN")
	for _, q := range questions {
		get(s.Edit(t.Context(), "r", q.Answer(orchestrator.Verdict{Approve: true})))(t)
	}
	equal(t, "answer", s.resume("r", nil).Answer, `["SOIL","RAIN"]`)
	s.replays("r")
}

func TestAChildThatFailsIsNotPaidForAgain(t *testing.T) {
	s := newStage(t, echoing)
	contains(t, family(s, "critic", "", `["bad"]`).Error, "its agent did not finish: task 1 (Study) failed: No.")
	equal(t, "calls", s.calls(), "w:2")
}

func TestAChildKeepsToItsOwnBudget(t *testing.T) {
	s := newStage(t, echoing)
	s.write("child.yaml", steps+`  - {title: "<<[[item]][[input.topic]]>>", role: w, for_each: 1..9}`+"\nlimits: {calls: 1}")
	result := s.run(fmt.Sprintf(parent, ""), orchestrator.RunOptions{Inputs: map[string]string{"list": `["soil"]`}})
	equal(t, "outcome", fmt.Sprint(result.Status, " ", result.Stop.Limit, " ", s.calls()), "failed calls w:2")
}

func TestARejectedChildRunsAgainWithTheFeedback(t *testing.T) {
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "boss" && !strings.Contains(promptOf(r), "<result>\nCLAY") {
			return say("[task reject]Study <<clay>>.[/task]")
		} else if r.Preset == "boss" {
			return say("[task approve][/task]")
		}
		return echoing(ctx, model, r)
	})
	result := family(s, "critic", ", validator: boss", `["soil"]`)
	equal(t, "answer", result.Answer, `["CLAY"]`)
	equal(t, "the model of both", result.Model, "ollama/m")
	s.replays("r")
}

func TestAnExpressionSeesTheTextOfAPDF(t *testing.T) {
	s := newStage(t, echoing)
	pdf := get(orchestrator.NewFile("a.pdf", get(os.ReadFile("../examples/invoices/inbox/harbour-print.pdf"))(t)))(t)
	s.write("child.yaml", steps+`  - {title: "<<[[item]]>>", role: w, for_each: "chunks(input.doc, 14)[:1]"}`)
	result := s.run("roles: {team: {agent: child.yaml}}\ntasks: [{title: Read, with: {doc: '[[input.scan]]'}}]",
		orchestrator.RunOptions{ID: "r", Files: map[string]orchestrator.File{"scan": pdf}})
	equal(t, "answer", result.Answer, `["HARBOUR PRINT"]`)
	s.replays("r")
}

func TestTheFilesOfAChildFallWithItsTask(t *testing.T) {
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		switch {
		case r.Preset == "boss":
			contains(t, promptOf(r), "+text")
			return say("[task reject]No.[/task]")
		case len(r.Messages) == 1:
			return callTool("write_file", `{"path": "a.txt", "content": "text"}`)
		}
		return say("[task done]Written[/task]")
	})
	s.write("child.yaml", "{model: ollama/m, presets: {w: {tools: [write_file]}}, roles: {w: }, tasks: [{title: Write}]}")
	result := s.run("{model: ollama/m, presets: {boss: {}}, roles: {team: {agent: child.yaml, validator: boss, max_attempts: 1}}, tasks: [{title: Go}]}", orchestrator.RunOptions{ID: "r"})
	if _, err := os.Stat(filepath.Join(s.dir, "a.txt")); result.Status != orchestrator.Failed || err == nil {
		t.Errorf("the run is %s, and its file is there: %v", result.Status, err == nil)
	}
	s.replays("r")
}

func TestAChildBuiltInCodeIsHandedItsAssignment(t *testing.T) {
	s := newStage(t, echoing)
	worker := &config.Agent{Model: "ollama/m", Presets: map[string]config.Preset{"w": {}}, Roles: map[string]config.Role{"w": {}}, Tasks: []config.Task{{Title: "Do it"}}}
	result := get(s.Run(t.Context(), &config.Agent{
		Roles: map[string]config.Role{"team": {Agent: worker}},
		Tasks: []config.Task{{Title: "First", Description: "<<soil>>"}, {Title: "Second", Description: "<<rain>>"}},
	}, orchestrator.RunOptions{}))(t)
	equal(t, "answer", result.Answer, "RAIN")
	contains(t, promptOf(s.requests[1]), "SOIL")
}

func TestAPlanIsApprovedAfterARejectedAnswer(t *testing.T) {
	rounds := []string{"[task]One[/task]", "[task finish]Early[/task]", "[task]Two[/task]", "[task finish]Whole[/task]"}
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (reply presets.Reply, err error) {
		if r.Preset == "lead" {
			reply.Text, rounds = rounds[0], rounds[1:]
			return reply, nil
		}
		if r.Preset == "w" {
			return say("[task done]Text[/task]")
		}
		return echoing(ctx, model, r)
	})
	approve := func(_ context.Context, q orchestrator.Question) (orchestrator.Verdict, error) {
		return orchestrator.Verdict{Approve: q.Text != "Early"}, nil
	}
	result := s.run("{goal: Go, model: ollama/m, presets: {lead: {}, w: {}, critic: {}}, planner: lead, roles: {w: }, approve_plan: true, validator: [critic, human]}",
		orchestrator.RunOptions{Attendance: orchestrator.Attendance{Approve: approve}})
	equal(t, "outcome", fmt.Sprint(result.Status, " ", result.Answer), "done Whole")
}
