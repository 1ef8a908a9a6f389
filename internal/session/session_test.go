package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/testkit/enginetest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// fixture is a Session on a real engine, and all that it has shown.
type fixture struct {
	*Session
	t       *testing.T
	updates []Update
}

func open(t *testing.T, model presets.ModelFunc, files ...string) *fixture {
	t.Helper()
	f := &fixture{t: t}
	engine, agent := enginetest.Open(t, model, files...)
	f.Session = New(Options{Engine: engine, Agent: agent}, func(u Update) { f.updates = append(f.updates, u) })
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) submit(lines ...string) (r *orchestrator.Result) {
	f.t.Helper()
	for _, line := range lines {
		var err error
		r, err = f.Submit(f.t.Context(), line)
		f.must(err)
	}
	return r
}

// shown joins the texts of some kinds of update.
func (f *fixture) shown(kinds ...Kind) string {
	var texts []string
	for _, u := range f.updates {
		if u.Text != "" && slices.Contains(kinds, u.Kind) {
			texts = append(texts, u.Text)
		}
	}
	return strings.Join(texts, "|")
}

func TestWhatIsACommand(t *testing.T) {
	const command = "(a command)"
	for _, c := range []struct{ line, terminal, editor string }{
		{" /Resume  r1 ", command, command}, {"/?", command, command}, {"/new", command, command},
		{"/nwe", command, "/nwe"}, {"/quit", command, "/quit"}, {"//new", "/new", "/new"}, {"//nwe", "/nwe", "//nwe"},
		{"/usr/bin is odd", "/usr/bin is odd", "/usr/bin is odd"}, {"/", "/", "/"}, {"/ 2", "/ 2", "/ 2"}, {"new", "new", "new"},
	} {
		for editor, want := range map[bool]string{false: c.terminal, true: c.editor} {
			got, isMessage := New(Options{Editor: editor}, nil).Message(c.line)
			if !isMessage {
				got = command
			}
			if got != want {
				t.Errorf("%q is %q, want %q (in an editor: %v)", c.line, got, want, editor)
			}
		}
	}
}

func TestOwnWorkIsToldLiveAndOthersEditsInTheirPlace(t *testing.T) {
	f := open(t, nil, "a.yaml", "planner: me\npresets: {me: {script: [One., Two., Three.]}}")
	f.submit("First")
	start := f.current.view.Summary().Seq
	f.submit("Second")
	if read := f.current.view.Summary().Seq - start; read > 0 {
		t.Errorf("%d records were read back from the store", read)
	}
	for _, edit := range []orchestrator.Edit{{Op: orchestrator.EditAdd, Title: "Mine"}, {Op: orchestrator.EditRemove, Task: 1}} {
		_, err := f.options.Engine.Edit(t.Context(), f.Run(), edit)
		f.must(err)
	}
	_, err := f.Ask(t.Context(), "Third") // which, unlike Submit, does not look first
	f.must(err)
	got := f.shown(Asked, Progress)
	if !strings.HasPrefix(got, "First|Second|👤 You added: Mine|") || !strings.HasSuffix(got, "|Third") || strings.Count(got, "👤") != 2 {
		t.Errorf("showed %s", got)
	}
}

func TestEditsGoOnByTheRule(t *testing.T) {
	f := open(t, nil, "a.yaml", `
tasks: [{title: Draft, role: w}]
default_role: w
presets: {w: {script: ["[task fail]No ink[/task]", "[task done]Drafted[/task]", "[task done]Extra[/task]"]}}
roles: {w: {max_attempts: 1}}`)
	f.Explain(f.submit("Go"))
	if got := f.shown(Trouble); !strings.HasSuffix(got, "No ink. Send a message, or /retry 1.") {
		t.Errorf("explained %q", got)
	}
	if r := f.submit("/retry 1"); r == nil || r.Answer != "Drafted" {
		t.Errorf("a retry gave %+v", r)
	}
	if r := f.submit("/add More"); r != nil || f.shown(Info) != "📋 added task 2. To go on: /resume" {
		t.Errorf("adding gave %+v and said %q", r, f.shown(Info))
	}
	if r := f.submit("/continue"); r.Status != orchestrator.Done || r.Tasks[1].Result != "Extra" {
		t.Errorf("going on gave %+v", r)
	}
}

func TestAVerdictLeavesStoppedWorkStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	f := open(t, func(ctx context.Context, _ presets.Request) (presets.Reply, error) {
		<-ctx.Done()
		return presets.Reply{}, ctx.Err()
	}, "a.yaml", `
model: ollama/scripted
tasks: [{title: A, role: quick, after: []}, {title: B, role: slow, after: []}]
presets: {quick: {script: ["[task done]A[/task]"]}, slow: }
roles: {quick: {validator: human}, slow: }`)
	f.show = func(u Update) {
		if u.Kind == Stands && u.Standing.Questions > 0 {
			stop()
		}
	}
	_, err := f.Ask(ctx, "Go")
	f.must(err)
	if edited, err := f.Edit(t.Context(), orchestrator.Edit{Op: orchestrator.EditApprove, Task: 1}); err != nil || edited.Resumes {
		t.Errorf("got %+v, %v", edited, err)
	}
}

func TestAVerdictNeverLandsOnAResultThatWasNotShown(t *testing.T) {
	f := open(t, nil, "a.yaml", "planner: me\nvalidator: human\npresets: {me: {script: [Seen., Unseen.]}}")
	f.submit("Go")
	_, err := f.options.Engine.Edit(t.Context(), f.Run(), orchestrator.Edit{Op: orchestrator.EditReject, Text: "Again"})
	f.must(err)
	_, err = f.options.Engine.Resume(t.Context(), f.Run(), orchestrator.ResumeOptions{})
	f.must(err)
	if _, err := f.Submit(t.Context(), "/approve answer"); err == nil || !strings.Contains(err.Error(), "answered already") {
		t.Errorf("got %v", err)
	}
}

func TestARejectedRowKeepsToItsBatchsCap(t *testing.T) {
	calls := 0
	f := open(t, func(context.Context, presets.Request) (presets.Reply, error) {
		calls++
		return presets.Reply{Text: "Done.", Usage: &presets.Usage{Input: 1, Output: 10}}, nil
	}, "a.yaml", `
models: {m: {provider: ollama, model: scripted, max_output_tokens: 10, price: {input: 0, output: 100000}}}
presets: {solo: {model: m}}
planner: solo
validator: human
goal: Item [[input.n]]
rows: [{n: 1}]`)
	engine := f.options.Engine
	prepared, err := batch.Prepare(t.Context(), f.options.Agent, batch.Options{MaxCost: 1, Stream: io.Discard})
	f.must(err)
	_, err = prepared.Run(t.Context(), engine)
	f.must(err)
	row, err := engine.Summary(t.Context(), orchestrator.Last)
	f.must(err)
	_, err = engine.Edit(t.Context(), row.Run, orchestrator.Edit{Op: orchestrator.EditReject, Text: "Again"})
	f.must(err)
	r, err := Driver{Engine: engine}.Continue(t.Context(), row.Run)
	f.must(err)
	if calls != 1 || r.Stop == nil || !r.Stop.Shared {
		t.Errorf("after %d calls, the row has stopped with %+v", calls, r.Stop)
	}
}

func TestAChildRunIsProgressAndNoReply(t *testing.T) {
	replies := []presets.Reply{
		{Text: "Looking.", ToolCalls: []presets.ToolCall{{ID: "1", Name: "list_files", Args: "{}"}}},
		{Text: "[task ask]Which year?[/task]"}, {Text: "The child's words."},
	}
	f := open(t, func(_ context.Context, r presets.Request) (presets.Reply, error) {
		reply := replies[0]
		replies = replies[1:]
		r.OnText(reply.Text)
		return reply, nil
	}, "a.yaml", `
planner: lead
presets: {lead: {script: ["[task]Look | role: child[/task]", "[task finish]The answer.[/task]"]}}
roles: {child: {agent: child.yaml}}`,
		"child.yaml", "planner: me\nmodel: ollama/scripted\npresets: {me: {ask: true, tools: [list_files]}}")
	f.submit("Go", "2020")
	if got, want := f.shown(Draft, Aside, Remark, Answer), "From the agent of task 1 (Look): Which year?|The answer.|The answer."; got != want { // as a Draft, then whole
		t.Errorf("said %q, want %q", got, want)
	}
	if got := f.shown(Progress); !strings.Contains(got, "list_files") || !strings.Contains(got, " (in the agent of task 1)") {
		t.Errorf("the progress is %q", got)
	}
}

func TestThePlanNamesItemsAndTasksThatWereNotNeeded(t *testing.T) {
	f := open(t, nil, "a.yaml", `
tasks: [{title: Check, role: w, when: 1 > 2}, {title: "Book [[item]]", role: w, for_each: '["tea"]'}]
presets: {w: {script: ["[task done]Booked[/task]"]}}
roles: {w: }`)
	f.submit("Go", "/plan")
	for _, want := range []string{"Check → w: not needed, as its when is false", "Book tea → w (item of task 2)"} {
		if got := f.shown(Info); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestABareUndoAsksFirst(t *testing.T) {
	dir := t.TempDir()
	f := open(t, nil, "a.yaml", fmt.Sprintf("workspace: %q\nplanner: me\npresets: {me: {tools: [write_file], script: [{tool: write_file, args: {path: a, content: A}}, One.]}}", dir))
	f.submit("Go")
	_, refusal := f.Submit(t.Context(), "/undo")
	if _, err := os.Stat(filepath.Join(dir, "a")); err != nil || !errors.Is(refusal, errUndoAll) {
		t.Errorf("got %v, and of the file %v", refusal, err)
	}
}
