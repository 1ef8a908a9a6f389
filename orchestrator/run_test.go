package orchestrator_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestReviewedTasksCostTwoCallsEachAndTwoMore(t *testing.T) {
	for _, count := range []int{1, 5, 70} {
		for _, fields := range []string{"", " | after: none"} {
			result := newStage(t, obedient(count, fields)).run(team, orchestrator.RunOptions{})
			equal(t, "answer", result.Answer, "The answer")
			equal(t, "usage", result.Usage, orchestrator.Usage{Calls: 2*count + 2, InputTokens: 100 * (2*count + 2), OutputTokens: 10 * (2*count + 2)})
		}
	}
}

func TestBuiltInWordingIsShortAndStableTextComesFirst(t *testing.T) {
	s := newStage(t, obedient(2, ""))
	s.run(strings.Replace(team, "writer: ,", "writer: {prompt: 'Task [[task_id]]'},", 1)+"language: German\n", orchestrator.RunOptions{})
	for _, r := range s.requests {
		most := 900
		if r.Preset == "lead" {
			most = 2000
		}
		// The whole prompt is counted, though a few bytes of it are the author's and the models'.
		if sizes.Request(r) >= most {
			t.Errorf("%s is sent %d bytes:\n%s", r.Preset, sizes.Request(r), promptOf(r))
		}
		contains(t, r.System, "German")
	}
	if first, second := s.requests[1].System, s.requests[3].System; first[:len(first)-1] != second[:len(second)-1] {
		t.Errorf("a role's prompts differ before their end:\n%s\n%s", first, second)
	}
}

func TestResultsAreHandedWholeOrNamed(t *testing.T) {
	big := strings.Repeat("long ", 400)
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if r.Task == 3 && len(r.Messages) == 1 {
			return say("[task show]1[/task]")
		}
		return say("[task done]%s[/task]", map[int]string{1: big, 2: "short", 3: "more", 4: "end"}[r.Task])
	})
	result := s.run(`{model: m, models: {m: {provider: anthropic, model: m, context_tokens: 1300, max_output_tokens: 100}}, presets: {w: }, roles: {w: },
tasks: [{title: A}, {title: B}, {title: C}, {title: D}]}`, orchestrator.RunOptions{})
	equal(t, "the user is told", result.Notes[0], orchestrator.Note{
		Kind: runtype.NoteLeftOut, Task: 3, Text: `For length, the prompt of role "w" on task 3 left out 1 of the earlier results.`,
	})
	contains(t, promptOf(s.requests[2]), "short", "Left out for length: 1 earlier results, #1", "[task show]")
	equal(t, "part of the long result is handed", strings.Contains(promptOf(s.requests[2]), "long long"), false)
	contains(t, promptOf(s.requests[3]), strings.TrimSpace(big))
}

func TestFaultyReplyTooLongForTheContextIsLeftOut(t *testing.T) {
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if len(r.Messages) == 1 {
			return presets.Reply{Text: "[task done]1 | " + strings.Repeat("on and ", 9000), CutOff: true}, nil
		}
		return say("[task done]1 | brief[/task]")
	})
	result := s.run(`{model: ollama/m, presets: {w: }, roles: {w: }, tasks: [{title: A, role: w}]}`, orchestrator.RunOptions{})
	equal(t, "answer", result.Answer, "brief")
	equal(t, "the second request is small", sizes.Request(s.requests[1]) < 2000, true)
	equal(t, "unreported usage is estimated", result.Usage.OutputTokens > 20_000, true)
}

func TestProviderFaults(t *testing.T) {
	for fault, want := range map[presets.Fault]orchestrator.Status{
		presets.Outage: orchestrator.Paused, presets.Auth: orchestrator.Paused, presets.Billing: orchestrator.Paused,
		presets.Overflow: orchestrator.Failed, presets.Refused: orchestrator.Failed,
	} {
		broken := true
		s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
			if r.Preset == "writer" && broken {
				return presets.Reply{}, &presets.Error{Fault: fault, Message: "the cause"}
			}
			return obedient(1, "")(ctx, model, r)
		})
		result := s.run(`{model: ollama/m, presets: {writer: }, roles: {writer: }, tasks: [{title: A, role: writer}]}`, orchestrator.RunOptions{ID: "r"})
		equal(t, string(fault), result.Status, want)
		equal(t, "calls", s.calls(), "writer:1")
		contains(t, result.Error, "the cause")
		broken = false
		if want == orchestrator.Paused {
			contains(t, result.Error, "baton resume r")
			equal(t, "attempts", s.resume("r", nil).Tasks[0].Attempts, 1)
		}
	}
}

func TestOutageKeepsTheRepliesInFlight(t *testing.T) {
	g, failed := newGate(), make(chan struct{})
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if r.Task == 1 {
			<-g.reached
			defer close(failed)
			return presets.Reply{}, errors.New("down")
		}
		return g.holding("writer", obedient(2, " | after: none"))(ctx, model, r)
	})
	wait := s.background(t.Context(), team, orchestrator.RunOptions{})
	<-failed
	close(g.open)
	result := wait()
	equal(t, "status", result.Status, orchestrator.Paused)
	equal(t, "the paid result", result.Tasks[1].Result, "Result 2")
}

func TestFallbackIsPricedAndKeyedAsItself(t *testing.T) {
	down := true
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if model == "dear" && down {
			return presets.Reply{}, &presets.Error{Fault: presets.Billing, Message: "no credit"}
		}
		return obedient(1, "")(ctx, model, r)
	})
	const agent = `
model: dear
models:
  dear: {provider: ollama, model: dear, price: {input: 0, output: 1000000}, fallback: cheap}
  cheap: {provider: ollama, model: cheap, price: {input: 0, output: 100000}}
presets: {writer: }
roles: {writer: }
tasks: [{title: A, role: writer}]`
	equal(t, "cost", s.run(agent, orchestrator.RunOptions{ID: "first"}).Usage.Cost, 1)
	down = false
	usage := s.run(agent, orchestrator.RunOptions{Reuse: "first"}).Usage
	equal(t, "a fallback's reply stands in for the model's", usage.Reused, 0)
	equal(t, "cost", usage.Cost, 10)
}

func TestAPurseRefusesAModelWithoutAPrice(t *testing.T) {
	s := newStage(t, obedient(1, ""))
	agent := &config.Agent{Goal: "Report", Model: "ollama/m", Planner: "me", Presets: map[string]config.Preset{"me": {}}}
	capped := orchestrator.Attendance{Purse: orchestrator.NewPurse(1, 0, "")}
	_, err := s.Run(t.Context(), agent, orchestrator.RunOptions{Attendance: capped})
	contains(t, fmt.Sprint(err), "no price for")
	id := get(s.Create(t.Context(), agent, orchestrator.RunOptions{}))(t)
	_, err = s.Resume(t.Context(), id, orchestrator.ResumeOptions{Attendance: capped})
	contains(t, fmt.Sprint(err), "no price for")
	equal(t, "calls made", len(s.requests), 0)
}

func TestBudgetsAllowForCallsInFlight(t *testing.T) {
	const priced = `
goal: Report
model: m
models: {m: {provider: ollama, model: m, max_output_tokens: 10, price: {input: 0, output: 100000}}}
presets: {lead: , writer: }
planner: lead
roles: {writer: }
`
	for name, limit := range map[string]string{"calls": "3", "cost": "3.5", "tokens": "100"} {
		s := newStage(t, obedient(8, " | after: none"))
		result := s.run(priced+fmt.Sprintf("limits: {%s: %s}", name, limit), orchestrator.RunOptions{ID: "r"})
		equal(t, name, result.Usage.Calls, map[string]int{"calls": 3, "cost": 3, "tokens": 1}[name])
		contains(t, result.Error, `Limits["`+name+`"]`, "baton resume r")
		equal(t, "calls on resuming unchanged", s.resume("r", nil).Usage.Calls, result.Usage.Calls)
		equal(t, "calls in all", s.resume("r", map[string]string{name: "9000"}).Usage.Calls, 10)
		equal(t, "calls made", len(s.requests), 10)
	}
}

func TestCostBudgetOnResumeNeedsPrices(t *testing.T) {
	s := newStage(t, obedient(1, ""))
	s.run(team+"limits: {calls: 1}", orchestrator.RunOptions{ID: "r"})
	if _, err := s.Resume(t.Context(), "r", orchestrator.ResumeOptions{Limits: map[string]string{"cost": "1"}}); err == nil {
		t.Fatal("a cost budget was accepted for a model without a price")
	}
	equal(t, "status", s.resume("r", map[string]string{"calls": "9"}).Status, orchestrator.Done)
}

func TestKeysAreNeverStored(t *testing.T) {
	const key = "sk-test-0123456789"
	t.Setenv("TEST_KEY", key)
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if len(r.Messages) == 1 {
			return presets.Reply{Text: key, Raw: []byte(`"` + key + `"`), ToolCalls: []presets.ToolCall{{Name: "read_file", Args: `{"path":"notes.txt"}`}}}, nil
		}
		return presets.Reply{}, errors.New("bad key " + key)
	})
	must(t, os.WriteFile(filepath.Join(s.dir, "notes.txt"), []byte("the key is "+key), 0o600))
	result := s.run(`{model: m, models: {m: {provider: openai, model: m, api_key_env: TEST_KEY}}, presets: {w: {tools: [read_file]}},
roles: {w: }, tasks: [{title: A, role: w}]}`, orchestrator.RunOptions{ID: "r", Inputs: map[string]string{"x": key}})
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: orchestrator.EditAdd, Title: key, Role: "w"}))(t)
	contains(t, result.Error+promptOf(s.requests[1]), "bad key [redacted]", "the key is [redacted]")
	var stored []byte
	for _, suffix := range []string{"", "-wal"} {
		stored = append(stored, get(os.ReadFile(s.Path()+suffix))(t)...)
	}
	equal(t, "the texts are stored", bytes.Contains(stored, []byte("the key is")), true)
	equal(t, "the key is stored", bytes.Contains(stored, []byte(key)), false)
}

func TestWritersRunOneAtATime(t *testing.T) {
	const writers = `{model: ollama/m, presets: {w: {tools: [write_file]}}, roles: {w: {parallel: %v}}, default_role: w,
tasks: [{title: A, after: []}, {title: B, after: []}, {title: C, after: []}]}`
	for parallel, want := range map[bool]int{false: 1, true: 3} {
		working, most := 0, 0
		s := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) {
			return say("[task done]ok[/task]")
		})
		s.run(fmt.Sprintf(writers, parallel), orchestrator.RunOptions{Attendance: orchestrator.Attendance{OnEvent: func(e orchestrator.Event) {
			working += map[orchestrator.EventKind]int{orchestrator.EventCall: 1, orchestrator.EventReply: -1}[e.Kind]
			most = max(most, working)
		}}})
		equal(t, "tasks at once", most, want)
	}
}

func TestPanicInAModelPausesItsRun(t *testing.T) {
	s := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) { panic("oops") })
	contains(t, s.run(team, orchestrator.RunOptions{}).Error, "panicked: oops")
}

func TestOversizedReplyFailsItsTask(t *testing.T) {
	for extra, want := range []orchestrator.Status{orchestrator.Done, orchestrator.Failed} {
		s := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) {
			return presets.Reply{Text: strings.Repeat("x", sizes.MaxReplyBytes+extra)}, nil
		})
		result := s.run(`{model: ollama/m, presets: {w: {protocol: plain}}, roles: {w: }, tasks: [{title: A, role: w}]}`, orchestrator.RunOptions{})
		equal(t, "status", result.Status, want)
	}
}

func TestReuse(t *testing.T) {
	s := newStage(t, obedient(2, ""))
	s.run(team, orchestrator.RunOptions{ID: "first"})
	s.calls()
	stamped := strings.Replace(team, "goal: Report", "goal: Report [[run_id]] [[current_datetime]]", 1)
	s.run(stamped, orchestrator.RunOptions{ID: "second"})
	equal(t, "calls for another goal", len(strings.Fields(s.calls())), 6)
	equal(t, "reused under another id and limit", s.run(stamped+"limits: {rounds: 3}", orchestrator.RunOptions{Reuse: "second"}).Usage.Reused, 6)

	s.run(strings.Replace(team, "critic: }", "critic: {prompt: Be strict.}}", 1), orchestrator.RunOptions{Reuse: "first"})
	equal(t, "calls for another critic", s.calls(), "critic:1 critic:2")
}

func TestReuseRunsToolsAgainAndNeverReusesAWrite(t *testing.T) {
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		switch len(r.Messages) {
		case 1:
			return presets.Reply{ToolCalls: []presets.ToolCall{{Name: "read_file", Args: `{"path":"in.txt"}`}}}, nil
		case 3:
			return presets.Reply{ToolCalls: []presets.ToolCall{{Name: "write_file", Args: `{"path":"out.txt","content":"x"}`}}}, nil
		}
		return say("[task done]ok[/task]")
	})
	const agent = `{model: ollama/m, presets: {w: {tools: [read_file, write_file]}}, roles: {w: }, tasks: [{title: A, role: w}]}`
	must(t, os.WriteFile(filepath.Join(s.dir, "in.txt"), []byte("one"), 0o600))
	s.run(agent, orchestrator.RunOptions{ID: "first"})
	must(t, os.Remove(filepath.Join(s.dir, "out.txt")))
	equal(t, "reused", s.run(agent, orchestrator.RunOptions{Reuse: "first"}).Usage.Reused, 2)
	must(t, os.WriteFile(filepath.Join(s.dir, "in.txt"), []byte("two"), 0o600))
	equal(t, "reused after the file changed", s.run(agent, orchestrator.RunOptions{Reuse: "first"}).Usage.Reused, 1)
}

func TestTurnsRebuildWhatWasSent(t *testing.T) {
	var corrected atomic.Bool
	s := newStage(t, func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "critic" && !corrected.Swap(true) {
			return say("Fine by me.")
		}
		return obedient(2, "")(ctx, model, r)
	})
	s.run(strings.Replace(team, "writer: ,", "writer: {prompt: '[[agent_tasks]] [[current_datetime]]'},", 1), orchestrator.RunOptions{ID: "r"})
	n := 0
	for turn, err := range s.another().Turns(t.Context(), "r") {
		must(t, err)
		equal(t, "prompt", promptOf(presets.Request{System: turn.System, Messages: turn.Messages}), promptOf(s.requests[n]))
		n++
	}
	equal(t, "turns", n, 7)
}

func TestCostBudgetAllowsForLongReplies(t *testing.T) {
	s := newStage(t, func(context.Context, string, presets.Request) (presets.Reply, error) {
		return presets.Reply{Text: "[task done]ok[/task]", Usage: &presets.Usage{Output: 30_000}}, nil
	})
	const agent = `{model: m, models: {m: {provider: ollama, model: m, price: {input: 0, output: 10}}}, presets: {w: }, roles: {w: }, default_role: w,
tasks: [{title: A, after: []}, {title: B, after: []}, {title: C, after: []}, {title: D, after: []}], limits: {%s}}`
	for limit, calls := range map[string]int{"cost: 0.1": 1, "cost: 0.7": 2, "tokens: 1000": 1} {
		equal(t, limit, s.run(fmt.Sprintf(agent, limit), orchestrator.RunOptions{}).Usage.Calls, calls)
	}
}

func TestOnlyRealKeysAreBlankedOut(t *testing.T) {
	for key, want := range map[string]string{"anything": "Ask me anything", "sk-0123456789": "Ask me [redacted]"} {
		t.Setenv("OPENAI_API_KEY", key)
		s := newStage(t, nil)
		result := s.run(`{goal: Ask me `+key+`, presets: {me: {script: ["[[goal]]"]}}, planner: me}`, orchestrator.RunOptions{})
		equal(t, "answer", result.Answer, want)
		equal(t, "the stored goal", get(s.another().Agent(t.Context(), result.Run))(t).Goal, want)
	}
}

func TestTurnKeysCoverFeedbackButNotItsWording(t *testing.T) {
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "me" {
			return say("%s", []string{"x", "Revenue"}[len(r.Messages)/2])
		}
		if strings.Contains(promptOf(r), "<feedback>") {
			return say("[task done]ok[/task]")
		}
		return presets.Reply{}, nil
	})
	const solo = `{goal: Go, model: ollama/m, presets: {me: }, planner: me, checks: [{%s: Rev}]}`
	s.run(fmt.Sprintf(solo, "contains"), orchestrator.RunOptions{ID: "a"})
	equal(t, "reused under another check", s.run(fmt.Sprintf(solo, "matches"), orchestrator.RunOptions{Reuse: "a"}).Usage.Reused, 1)

	// The feedback of a breakdown names the limit, which no key covers.
	const silent = `{model: ollama/m, presets: {w: }, roles: {w: }, tasks: [{title: A, role: w}], limits: {corrections: %d}}`
	s.run(fmt.Sprintf(silent, 2), orchestrator.RunOptions{ID: "b"})
	equal(t, "calls under another limit", s.run(fmt.Sprintf(silent, 1), orchestrator.RunOptions{Reuse: "b"}).Usage.Calls, 0)
}
