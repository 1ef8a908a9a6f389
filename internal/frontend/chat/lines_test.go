package chat

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/testkit/enginetest"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// setUp opens an engine whose every model is the given function.
func setUp(t *testing.T, agentFile string, model presets.ModelFunc) session.Options {
	t.Helper()
	engine, agent := enginetest.Open(t, model, "agent.yaml", agentFile)
	return session.Options{Engine: engine, Agent: agent}
}

const soloAgent = "planner: me\nmodel: ollama/scripted\npresets: {me: {prompt: Help.}}"

// screen is a terminal's output, which a test can wait for.
type screen struct {
	t       *testing.T
	mutex   sync.Mutex
	text    strings.Builder
	read    int
	written chan struct{}
}

func (s *screen) Write(text []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	select {
	case s.written <- struct{}{}:
	default:
	}
	return s.text.Write(text)
}

// await reads on to the end of a text.
func (s *screen) await(text string) {
	s.t.Helper()
	for patience := time.After(30 * time.Second); ; {
		s.mutex.Lock()
		unread := s.text.String()[s.read:]
		s.mutex.Unlock()
		if at := strings.Index(unread, text); at >= 0 {
			s.read += at + len(text)
			return
		}
		select {
		case <-s.written:
		case <-patience:
			s.t.Fatalf("never saw %q in %q", text, unread)
		}
	}
}

// person sits at a chat.
type person struct {
	screen
	keys       *io.PipeWriter
	interrupts chan os.Signal
	left       chan error
}

func sitDown(t *testing.T, options session.Options) *person {
	t.Helper()
	in, keys := io.Pipe()
	p := &person{screen: screen{t: t, written: make(chan struct{}, 1)}, keys: keys, interrupts: make(chan os.Signal), left: make(chan error, 1)}
	lines := Lines{In: in, Out: &p.screen, Log: &p.screen, Interrupts: p.interrupts}
	go func() {
		_, _, err := lines.Chat(t.Context(), options)
		p.left <- err
	}()
	t.Cleanup(func() { _ = keys.Close() })
	return p
}

func (p *person) types(prompt, line string) {
	p.await(prompt)
	_, _ = io.WriteString(p.keys, line+"\n")
}

func TestInterruptStopsTheReplyAndKeepsTheChat(t *testing.T) {
	calls := 0
	p := sitDown(t, setUp(t, soloAgent, func(ctx context.Context, r presets.Request) (presets.Reply, error) {
		r.OnText("Once upon")
		calls++
		if calls == 1 {
			<-ctx.Done()
			return presets.Reply{}, ctx.Err()
		}
		return presets.Reply{Text: "Once upon a time."}, nil
	}))
	p.types("> ", "A story")
	p.await("Once upon")
	p.interrupts <- os.Interrupt
	p.await("Stopped.")
	p.types("> ", "/resume")
	p.await("Once upon a time.\n")
	p.await("> ")
	p.interrupts <- os.Interrupt
	if err := <-p.left; !errors.Is(err, ErrInterrupt) {
		t.Errorf("left with %v", err)
	}
}

func TestAPauseSaysWhyAndGoesOn(t *testing.T) {
	calls := 0
	p := sitDown(t, setUp(t, soloAgent+"\nlimits: {calls: 1}", func(context.Context, presets.Request) (presets.Reply, error) {
		calls++
		if calls == 1 {
			return presets.Reply{}, errors.New("the server is down")
		}
		return presets.Reply{Text: "Here."}, nil
	}))
	p.types("> ", "One")
	p.await("Paused: the server is down. Send a message, or /resume to go on.")
	p.types("> ", "Two")
	p.await("Here.\n")
	p.types("> ", "Three")
	p.await("raise it with /resume calls=N")
	p.types("> ", "/resume calls=5")
	p.await("Here.\n")
	p.types("> ", "/quit")
	if err := <-p.left; err != nil || calls != 3 {
		t.Errorf("left with %v after %d calls", err, calls)
	}
}

func TestQuestionsAreAskedInPlace(t *testing.T) {
	p := sitDown(t, setUp(t, `
planner: lead
presets:
  lead: {script: ["[task]Draft | role: w[/task]", All done.]}
  w: {script: ["[task done]1 | First try[/task]", "[task done]1 | Second try[/task]"]}
roles: {w: {validator: human}}`, nil))
	p.types("> ", "Write")
	p.await("First try")
	p.types("Approve?", "n")
	p.types("What should change?", "Shorter")
	p.await("Second try")
	p.types("Approve?", "later")
	p.await("the result of task 1 waits for you")
	p.types("> ", "/resume")
	p.types("Approve?", "y")
	p.types("All done.\n\n> ", "/quit")
	if err := <-p.left; err != nil {
		t.Error(err)
	}
}

func TestRetriedTextIsVoidAndTheAnswerIsPrintedOnce(t *testing.T) {
	options := setUp(t, soloAgent, func(_ context.Context, r presets.Request) (presets.Reply, error) {
		r.OnText("Bro")
		r.OnRetry(errors.New("the stream broke"), 0)
		r.OnText("Whole")
		r.OnText(" again.")
		return presets.Reply{Text: "Whole again."}, nil
	})
	var out, log strings.Builder
	lines := Lines{In: strings.NewReader("\uFEFFHi\r\n\r\n"), Out: &out, Log: &log}
	if _, stopped, err := lines.Chat(t.Context(), options); err != nil || stopped != nil {
		t.Fatal(stopped, err)
	}
	if out.String() != "Bro\nWhole again.\n" || !strings.Contains(log.String(), "the stream broke") {
		t.Errorf("stdout %q, stderr %q", out.String(), log.String())
	}
}

// endless is a line that never ends.
type endless struct{ read int }

func (e *endless) Read(buffer []byte) (int, error) {
	e.read += len(buffer)
	return copy(buffer, bytes.Repeat([]byte("x"), len(buffer))), nil
}

func TestALongLineIsRefusedWithoutBeingRead(t *testing.T) {
	in := &endless{}
	run, _, err := (&Lines{In: in, Out: io.Discard, Log: io.Discard}).Chat(t.Context(), setUp(t, soloAgent, nil))
	if run != "" || err == nil || err.Error() != "the message is past the limit of 8 MiB" || in.read > 9<<20 {
		t.Errorf("after %d bytes, got the run %q and %v", in.read, run, err)
	}
}

func TestAPipedLineIsNoApproval(t *testing.T) {
	options := setUp(t, soloAgent+"\nvalidator: human", streaming("Unseen."))
	_, _, stopped := pipe(t, options, "Go\n")
	lines := Lines{In: strings.NewReader("/Approve answer\n"), Out: io.Discard, Log: io.Discard, Resume: stopped.Run}
	if _, _, err := lines.Chat(t.Context(), options); err == nil || !strings.Contains(err.Error(), "never counts as an approval") {
		t.Errorf("got %v", err)
	}
}

func TestALongReplyIsPrintedWholeAndOnce(t *testing.T) {
	reply := strings.Repeat("A line of a long reply.\n", 200_000) + "End."
	out, _, _ := pipe(t, setUp(t, soloAgent, func(_ context.Context, r presets.Request) (presets.Reply, error) {
		for line := range strings.Lines(reply) {
			r.OnText(line)
		}
		return presets.Reply{Text: reply}, nil
	}), "Go\n")
	if out != reply+"\n" {
		t.Errorf("printed %d bytes of %d", len(out), len(reply))
	}
}

func TestLinesThatComeInTogether(t *testing.T) {
	for text, want := range map[string][]string{
		"a\nb\n": {"a\nb"}, "a\n/quit": {"a", "/quit"}, "a\n/approve 1": {"a\n/approve 1"}, "/add A\n/add B\nGo": {"/add A", "/add B", "Go"}, "": {""},
	} {
		if got := entriesOf(text); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
