package chat

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// streaming is a model that gives the replies in order, each byte by byte.
func streaming(replies ...string) presets.ModelFunc {
	var turn sync.Mutex
	return func(_ context.Context, r presets.Request) (presets.Reply, error) {
		turn.Lock()
		defer turn.Unlock()
		if len(replies) == 0 {
			return presets.Reply{}, errors.New("no reply is left")
		}
		reply := replies[0]
		replies = replies[1:]
		for i := 0; i < len(reply) && r.OnText != nil; i++ { // a summary is not streamed
			r.OnText(reply[i : i+1])
		}
		return presets.Reply{Text: reply}, nil
	}
}

func pipe(t *testing.T, options session.Options, input string) (out, log string, stopped *orchestrator.Result) {
	t.Helper()
	return pipeTo(t, options, "", input)
}

func pipeTo(t *testing.T, options session.Options, resume, input string) (out, log string, stopped *orchestrator.Result) {
	t.Helper()
	var stdout, stderr strings.Builder
	lines := Lines{In: strings.NewReader(input), Out: &stdout, Log: &stderr, Resume: resume}
	_, stopped, err := lines.Chat(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return stdout.String(), stderr.String(), stopped
}

func (p *person) leaves(t *testing.T) {
	t.Helper()
	p.types("> ", "/quit")
	if err := <-p.left; err != nil {
		t.Error(err)
	}
}

func TestTheNextMessageAnswersAQuestion(t *testing.T) {
	options := setUp(t, soloAgent, streaming("Let me see. [task ask]Which quarter?[/task]", "It was good."))
	p := sitDown(t, options)
	p.types("> ", "Report")
	p.await("Let me see.\nWhich quarter?\n")
	p.types("Your next message answers the question.\n\n> ", "Q2")
	p.await("It was good.")
	p.leaves(t)

	if _, log, _ := pipeTo(t, options, orchestrator.Last, ""); !strings.HasPrefix(log, "> Report\nWhich quarter?\n\n> Q2\nIt was good.\n") {
		t.Errorf("the history is %q", log)
	}
}

func TestTheLastQuestionShownIsTheOneThatIsAnswered(t *testing.T) {
	options := setUp(t, `
tasks: [{title: A, role: w, after: []}, {title: B, role: w, after: []}]
presets: {w: {script: ["[task ask]Which?[/task]", "[task ask]Which?[/task]", "[task done]Done.[/task]"]}}
roles: {w: }`, nil)
	out, _, stopped := pipe(t, options, "Go\n")
	if stopped == nil || len(stopped.Questions) != 2 || !strings.HasSuffix(out, "For task 1 (A): Which?\n") {
		t.Fatalf("printed %q and stopped with %+v", out, stopped)
	}
	_, replies, err := Once(t.Context(), options, orchestrator.Last, "This one", io.Discard)
	if want := []string{"For task 2 (B): Which?"}; err != nil || !slices.Equal(replies, want) {
		t.Errorf("got %q, %v; want %q", replies, err, want)
	}
}

func TestAnAnswerIsShownOnlyOnceItIsApproved(t *testing.T) {
	options := setUp(t, "planner: me\nmodel: ollama/scripted\nvalidator: critic\npresets: {me: , critic: }",
		streaming("Sloppy.", "[task reject]Take care[/task]", "Careful.", "Secret. [task approve][/task]"))
	if out, log, _ := pipe(t, options, "Go\n"); out != "Careful.\n" || !strings.Contains(log, "The answer was rejected: Take care") {
		t.Errorf("stdout %q, stderr %q", out, log)
	}
}

func TestAPersonReviewsTheAnswer(t *testing.T) {
	p := sitDown(t, setUp(t, soloAgent+"\nvalidator: human", streaming("Sloppy.", "Careful.")))
	p.types("> ", "Go")
	p.await("Please review the answer:\n  │ Sloppy.")
	p.types("Approve?", "n")
	p.types("What should change?", "Take care")
	p.types("Approve?", "y")
	p.await("Careful.\n")
	p.leaves(t)
	if strings.Count(p.text.String(), "Sloppy.") != 1 {
		t.Errorf("the rejected answer was shown as a reply:\n%s", &p.text)
	}
}

func TestAPersonStandsInForAStalledValidator(t *testing.T) {
	p := sitDown(t, setUp(t, "planner: me\nvalidator: critic\npresets: {me: {script: [Mine.]}, critic: {script: [Hmm.]}}", nil))
	p.types("> ", "Go")
	p.await("A validator gave no verdict on the answer.")
	p.types("Approve?", "later")
	p.types("/resume asks the validator again.\n\n> ", "/resume")
	p.await("↩️ critic")
	p.types("Approve?", "y")
	p.await("Mine.\n")
	p.leaves(t)
}

func TestAMessageNeverStartsAnUnapprovedPlan(t *testing.T) {
	p := sitDown(t, setUp(t, `
planner: lead
approve_plan: true
presets:
  lead: {script: ["[task]Draft | role: w[/task]", It is one task., "[task finish]use: 1[/task]"]}
  w: {script: ["[task done]1 | Written[/task]"]}
roles: {w: }`, nil))
	p.types("> ", "Write")
	p.types("Approve?", "later")
	p.types("> ", "What is the plan?")
	p.await("It is one task.\n")
	p.await("Please review the plan")
	p.types("Approve?", "later")
	p.types("> ", "/plan")
	p.await("#1 [pending] Draft")
	p.types("> ", "/resume")
	p.types("Approve?", "y")
	p.await("Written\n")
	p.leaves(t)
}

func TestANoteFollowsTheReplyThatItIsAbout(t *testing.T) {
	var both strings.Builder
	lines := Lines{In: strings.NewReader("Hi\n"), Out: &both, Log: &both}
	if _, _, err := lines.Chat(t.Context(), setUp(t, soloAgent, streaming("Hello <"))); err != nil || !strings.HasPrefix(both.String(), "Hello <\nℹ️ ") {
		t.Errorf("printed %q: %v", &both, err)
	}
}
