package orchestrator_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/internal/transcript"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func callTool(name, format string, args ...any) (presets.Reply, error) {
	return presets.Reply{ToolCalls: []presets.ToolCall{{Name: name, Args: fmt.Sprintf(format, args...)}}}, nil
}

func (s *stage) write(name, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o700))
	must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

func (s *stage) replays(run string) {
	s.t.Helper()
	path := filepath.Join(s.dir, "a"+transcript.Suffix)
	must(s.t, transcript.Record(s.t.Context(), s.Engine, run, path))
	must(s.t, new(transcript.Player).Play(path))
}

func noted(result *orchestrator.Result, kind runtype.NoteKind) bool {
	return slices.ContainsFunc(result.Notes, func(n orchestrator.Note) bool { return n.Kind == kind })
}

const reader = `
model: m
models: {m: {provider: ollama, model: m, context_tokens: %d}}
limits: {steps: 500}
presets: {w: {tools: [read_file]}}
roles: {w: }
tasks: [{title: Read}]
`

// reading reads so many lines of a file, saying so much each time, on a server with so many bytes of context.
func reading(lines, says, room int) script {
	return func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if sizes.Request(r) > room {
			return presets.Reply{}, &presets.Error{Fault: presets.Overflow, Message: "too long"}
		}
		// It knows how far it has got only from what it is sent.
		var read int
		if at := strings.LastIndex(promptOf(r), "<read "); at >= 0 {
			_, _ = fmt.Sscanf(promptOf(r)[at:], "<read %d>", &read)
		}
		switch {
		case len(r.Tools) == 0:
			return say("<read %d>", read)
		case read == lines:
			return say("[task done]All read[/task]")
		}
		reply, err := callTool("read_file", `{"path":"long.txt","start_line":%d,"end_line":%[1]d}`, read+1)
		reply.Text = fmt.Sprintf("<read %d>%s", read+1, strings.Repeat(".", says))
		return reply, err
	}
}

func TestALongLoopStaysInsideItsContext(t *testing.T) {
	for name, c := range map[string]struct {
		tokens, says int
		note         runtype.NoteKind
	}{
		"results give way":            {8000, 0, runtype.NoteCleared},
		"then it sums up":             {8000, 1500, runtype.NoteSummarized},
		"the context is really small": {128_000, 1500, runtype.NoteCleared},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, reading(60, c.says, 24_000))
			s.write("long.txt", strings.Repeat(strings.Repeat("word ", 400)+"\n", 60))
			agent := fmt.Sprintf(reader, c.tokens)
			paused := s.run(strings.Replace(agent, "steps: 500", "steps: 500, calls: 30", 1), orchestrator.RunOptions{ID: "r"})
			result := get(s.another().Resume(t.Context(), paused.Run, orchestrator.ResumeOptions{Limits: map[string]string{"calls": "500"}}))(t)
			equal(t, "answer", result.Answer, "All read")
			equal(t, "noted", noted(result, c.note), true)
			var changed, refused int
			for i, r := range s.requests[1:] {
				if !strings.HasPrefix(promptOf(r), promptOf(s.requests[i])) {
					changed++
				}
				if sizes.Request(r) > 24_000 {
					refused++
				}
			}
			if changed > len(s.requests)/2 || refused > 0 && c.tokens == 8000 || refused > 2 {
				t.Errorf("of %d requests, %d changed the prefix and %d were refused", len(s.requests), changed, refused)
			}
			s.replays("r")
			again := s.run(agent, orchestrator.RunOptions{Reuse: "r"})
			equal(t, "calls on reuse", again.Usage.Calls, 0)
		})
	}
}

func TestABriefThatIsTooLongByItselfStillFails(t *testing.T) {
	s := newStage(t, reading(1, 0, 10))
	equal(t, "fault", s.run(fmt.Sprintf(reader, 8000), orchestrator.RunOptions{}).Stop.Fault, presets.Overflow)
	equal(t, "calls", s.calls(), "w:1")
}

func TestTheStepLimitThrowsNoWorkAway(t *testing.T) {
	s := newStage(t, reading(11, 0, 1<<20))
	s.write("long.txt", strings.Repeat("line\n", 11))
	result := s.run(strings.Replace(fmt.Sprintf(reader, 8000), "steps: 500", "steps: 4", 1), orchestrator.RunOptions{ID: "r"})
	equal(t, "outcome", fmt.Sprint(result.Status, result.Tasks[0].Attempts, result.Usage.Calls), fmt.Sprint(orchestrator.Done, 3, 12))
	last := func(call int) string { m := s.requests[call].Messages; return m[len(m)-1].Text }
	equal(t, "ahead of the warning", last(2), "line\n")
	contains(t, last(3), "any next attempt goes on")
	s.replays("r")
}

func TestARetryGoesOnFromTheLastStep(t *testing.T) {
	s := newStage(t, reading(14, 0, 1<<20))
	s.write("long.txt", strings.Repeat("line\n", 14))
	failed := s.run(strings.Replace(fmt.Sprintf(reader, 8000), "steps: 500", "steps: 4", 1), orchestrator.RunOptions{ID: "r"})
	equal(t, "limit", failed.Stop.Limit, runtype.LimitSteps)
	get(s.Edit(t.Context(), "r", orchestrator.Edit{Op: runtype.EditRetry, Task: 1, Text: "Nearly there."}))(t)
	result := get(s.another().Resume(t.Context(), "r", orchestrator.ResumeOptions{}))(t)
	equal(t, "outcome", fmt.Sprint(result.Status, result.Usage.Calls), fmt.Sprint(orchestrator.Done, 15))
	contains(t, promptOf(s.requests[12]), "Nearly there.")
	s.replays("r")
}

// narrow refuses what is longer than so many bytes.
func narrow(room int, answer script) script {
	return func(ctx context.Context, preset string, r presets.Request) (presets.Reply, error) {
		if sizes.Request(r) > room {
			return presets.Reply{}, &presets.Error{Fault: presets.Overflow, Message: "too long"}
		}
		return answer(ctx, preset, r)
	}
}

func TestTheOutputOfChecksGivesWay(t *testing.T) {
	attempts := 0
	s := newStage(t, narrow(24_000, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "critic" {
			return say("[task approve][/task]")
		}
		attempts++
		return say("[task done]try %d[/task]", attempts)
	}))
	result := s.run(`
model: m
models: {m: {provider: ollama, model: m, context_tokens: 8000}}
presets: {w: {prompt: Write.}, critic: {prompt: Judge.}}
roles: {w: {validator: critic, checks: [{command: [sh, -c, "seq 9000; grep -q 3"]}]}}
tasks: [{title: Write}]
`, orchestrator.RunOptions{ID: "r"})
	equal(t, "answer", result.Answer, "try 3")
	contains(t, promptOf(s.requests[2]), "\n9000\n")
	equal(t, "noted", noted(result, runtype.NoteShortened), true)
	s.replays("r")
}

func TestEachOmissionFromABriefGetsANote(t *testing.T) {
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "critic" {
			return say("[task approve][/task]")
		} else if len(r.Messages) == 1 {
			return presets.Reply{ToolCalls: []presets.ToolCall{{ID: "1", Name: "shell", Args: `{"command": "seq 9000 > numbers"}`}}}, nil
		}
		return say("[task done]written[/task]")
	})
	result := s.run(`
model: m
models: {m: {provider: ollama, model: m, context_tokens: 8000}}
workspace: work
presets: {w: {tools: [shell], approve: never}, critic: {prompt: Judge.}}
roles: {w: {validator: critic, checks: [{command: [seq, "5000"]}]}}
tasks: [{title: Write}]
`, orchestrator.RunOptions{})
	contains(t, fmt.Sprint(result.Notes), "of the changes to files", "feedback and check output")
}

func TestALongArgumentGivesWay(t *testing.T) {
	s := newStage(t, narrow(24_000, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if len(r.Messages) == 1 {
			return callTool("write_file", `{"path":"big.txt","content":%q}`, strings.Repeat("word ", 10_000))
		} else if len(r.Tools) == 0 {
			return say("Wrote big.txt.")
		}
		return say("[task done]Written[/task]")
	}))
	result := s.run(strings.Replace(fmt.Sprintf(reader, 8000), "read_file", "write_file", 1), orchestrator.RunOptions{ID: "r"})
	equal(t, "answer", result.Answer, "Written")
	contains(t, promptOf(s.requests[len(s.requests)-1]), "big.txt")
	s.replays("r")
}

func TestAMessageThatIsTooLongLeavesAChatAsItWas(t *testing.T) {
	s := newStage(t, narrow(12_000, func(context.Context, string, presets.Request) (presets.Reply, error) {
		return say("Noted.")
	}))
	ask := s.conversation("model: m\nmodels: {m: {provider: ollama, model: m, context_tokens: 4000}}\npresets: {lead: {prompt: Help.}}\nplanner: lead")
	ask(t.Context(), "My name is Ada. "+strings.Repeat("Really. ", 200))
	equal(t, "fault", ask(t.Context(), strings.Repeat("paste ", 5000)).Stop.Fault, presets.Overflow)
	equal(t, "status", ask(t.Context(), "Who am I?").Status, orchestrator.Done)
	equal(t, "requests", len(s.requests), 3)
	contains(t, promptOf(s.requests[2]), "My name is Ada.")
}

func TestAValidatorsRefusedRequestKeepsTheResult(t *testing.T) {
	mended := false
	s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		if r.Preset == "w" {
			return say("[task done]Text[/task]")
		} else if mended {
			return say("[task approve][/task]")
		}
		return presets.Reply{}, &presets.Error{Fault: presets.Invalid, Message: "unsupported parameter"}
	})
	paused := s.run("model: ollama/m\npresets: {w: {prompt: Write.}, critic: {prompt: Judge.}}\nroles: {w: {validator: critic}}\ntasks: [{title: Write}]", orchestrator.RunOptions{})
	contains(t, paused.Error, "unsupported parameter")
	mended = true
	equal(t, "answer", get(s.Resume(t.Context(), paused.Run, orchestrator.ResumeOptions{}))(t).Answer, "Text")
	equal(t, "calls", s.calls(), "w:1 critic:1 critic:1")
}

func (s *stage) conversation(yaml string) (ask func(ctx context.Context, message string) *orchestrator.Result) {
	s.t.Helper()
	id := get(s.Create(s.t.Context(), s.agent(yaml), orchestrator.RunOptions{ID: "chat", Chat: true, Dir: s.dir}))(s.t)
	return func(ctx context.Context, message string) *orchestrator.Result {
		return get(s.another().Ask(ctx, id, message, orchestrator.ResumeOptions{}))(s.t)
	}
}

func TestAChatRemembersItsToolCalls(t *testing.T) {
	for _, roles := range []string{"", "roles: {lead: }"} {
		ctx, interrupt := context.WithCancel(t.Context())
		var s *stage
		s = newStage(t, func(ctx context.Context, _ string, r presets.Request) (presets.Reply, error) {
			switch len(s.requests) {
			case 1:
				return callTool("read_file", `{"path":"a.txt"}`)
			case 3:
				return callTool("read_file", `{"path":"b.txt"}`)
			case 4:
				interrupt()
				<-ctx.Done()
				return presets.Reply{}, ctx.Err()
			}
			return say("Seen.")
		})
		s.write("a.txt", "APPLES")
		s.write("b.txt", "PEARS")
		ask := s.conversation("model: ollama/m\nplanner: lead\npresets: {lead: {tools: [read_file]}}\n" + roles)
		ask(t.Context(), "First")
		ask(ctx, "Second")
		equal(t, "status", ask(t.Context(), "Third").Status, orchestrator.Done)
		contains(t, promptOf(s.requests[4]), "First", "APPLES", "Seen.", "Second", "PEARS", "stopped without an answer", "Third")
		if roles == "" {
			equal(t, "the prefix is kept", strings.HasPrefix(promptOf(s.requests[4]), promptOf(s.requests[3])), true)
		}
		s.replays("chat")
	}
}

func TestALongChatIsSummarised(t *testing.T) {
	for _, roles := range []string{"", "roles: {lead: }"} {
		s := newStage(t, func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
			if strings.Contains(r.Messages[len(r.Messages)-1].Text, "Write those notes") && strings.Contains(promptOf(r), "PLUM") {
				return say("The word is PLUM.")
			}
			return say("%s", strings.Repeat("Noted. ", 100))
		})
		ask := s.conversation("model: m\nmodels: {m: {provider: openai, model: m, base_url: 'http://127.0.0.1:1', context_tokens: 4000}}\nplanner: lead\npresets: {lead: }\n" + roles)
		ask(t.Context(), "Remember PLUM")
		for i := range 40 {
			equal(t, "answer", ask(t.Context(), fmt.Sprint("Message ", i)).Answer[:6], "Noted.")
			if r := s.requests[len(s.requests)-1]; sizes.Request(r) > 12_000 || !strings.Contains(promptOf(r), "PLUM") {
				t.Fatalf("request %d of %d bytes: %s", len(s.requests), sizes.Request(r), promptOf(r))
			}
		}
		equal(t, "few summaries", len(s.requests) < 50, true)
		get(s.Edit(t.Context(), "chat", orchestrator.Edit{Op: orchestrator.EditCompact}))(t)
		equal(t, "noted", noted(ask(t.Context(), "Now"), runtype.NoteSummarized), true)
		equal(t, "messages after /compact", len(s.requests[len(s.requests)-1].Messages), 2)
		s.replays("chat")
	}
}
