package batch_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) {
	if options := os.Getenv(childVariable); options == "" {
		goleak.VerifyTestMain(m)
	} else if err := runAsChild(options); err != nil {
		log.Fatal(err)
	}
}

const agentFile = `
goal: Handle <<[[input.topic]]>>
model: m
models:
  m: {provider: openai, model: m, base_url: "http://127.0.0.1:1/old", max_output_tokens: 10, price: {input: 0, output: 100000}}
presets:
  writer: {prompt: Write.}
  critic: {prompt: Judge.}
roles:
  writer: {max_attempts: 1}
tasks: [{title: Do it, role: writer}]
`

// call is what the scripted model is asked.
type call struct {
	presets.Request
	topic, address string
}

// fixture is a project folder whose scripted model echoes each row's topic, at a cost of 1 a call.
type fixture struct {
	testing.TB
	dir    string
	engine *orchestrator.Engine
	// answer may take a call over, by returning a reply or an error.
	answer func(context.Context, call) (presets.Reply, error)

	mutex sync.Mutex
	calls []string
	lines []batch.Line // of the last invocation
}

var topicIn = regexp.MustCompile(`(?s)<<(.*?)>>`)

func newFixture(tb testing.TB, topics ...string) *fixture {
	tb.Helper()
	f := &fixture{TB: tb, dir: tb.TempDir()}
	f.write("agent.yaml", agentFile)
	f.write("rows.csv", "topic\n"+strings.Join(topics, "\n"))
	f.open()
	tb.Cleanup(func() { f.must(f.engine.Close()) })
	return f
}

func (f *fixture) open() {
	var err error
	f.engine, err = orchestrator.Open(f.Context(), orchestrator.Options{DB: f.path(orchestrator.DefaultDB), NewModel: f.model})
	f.must(err)
}

func (f *fixture) model(settings config.Model) (presets.Model, error) {
	return presets.ModelFunc(func(ctx context.Context, request presets.Request) (reply presets.Reply, err error) {
		c := call{request, topicIn.FindStringSubmatch(request.System + request.Messages[0].Text)[1], settings.BaseURL}
		name, text := c.topic, "[task done]1 | "+c.topic+"[/task]"
		if c.Preset == "critic" {
			name, text = "judge "+c.topic, "[task approve]1[/task]"
		}
		f.mutex.Lock()
		f.calls = append(f.calls, name)
		f.mutex.Unlock()
		if f.answer != nil {
			reply, err = f.answer(ctx, c)
		}
		if reply.Text == "" && reply.ToolCalls == nil {
			reply.Text = text
		}
		if err == nil {
			reply.Usage = &presets.Usage{Input: 100, Output: 10}
		}
		return reply, err
	}), nil
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) write(name, text string) {
	f.must(os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f *fixture) read(name string) string {
	text, err := os.ReadFile(f.path(name))
	f.must(err)
	return string(text)
}

// edit changes the agent file, by pairs of old and new text.
func (f *fixture) edit(pairs ...string) {
	f.write("agent.yaml", strings.NewReplacer(pairs...).Replace(f.read("agent.yaml")))
}

func (f *fixture) try(ctx context.Context, options batch.Options) (*batch.Report, error) {
	agent, err := config.Load(f.path("agent.yaml"))
	f.must(err)
	var stream bytes.Buffer
	options.Rows, options.Stream, f.lines = cmp.Or(options.Rows, f.path("rows.csv")), &stream, nil
	b, err := batch.Prepare(ctx, agent, options)
	if err != nil {
		return nil, err
	}
	report, err := b.Run(ctx, f.engine)
	for text := range bytes.Lines(stream.Bytes()) {
		var line batch.Line
		f.must(json.Unmarshal(text, &line))
		f.lines = append(f.lines, line)
	}
	return report, err
}

func (f *fixture) run(options batch.Options) *batch.Report {
	f.Helper()
	report, err := f.try(f.Context(), options)
	f.must(err)
	return report
}

// interruptAt runs a row at a time, and is interrupted during the call for a topic.
func (f *fixture) interruptAt(topic string, options batch.Options) *batch.Report {
	f.Helper()
	ctx, interrupt := context.WithCancel(f.Context())
	defer interrupt()
	usual := f.answer
	defer func() { f.answer = usual }()
	f.answer = func(ctx context.Context, c call) (presets.Reply, error) {
		if c.topic == topic {
			interrupt()
			<-ctx.Done()
			return presets.Reply{}, ctx.Err()
		} else if usual != nil {
			return usual(ctx, c)
		}
		return presets.Reply{}, nil
	}
	options.Concurrency = 1
	report, err := f.try(ctx, options)
	f.must(err)
	if !errors.Is(report.Pause, orchestrator.ErrInterrupted) {
		f.Fatalf("paused by %v", report.Pause)
	}
	return report
}

// asked returns the calls since it was last used, sorted.
func (f *fixture) asked() []string {
	calls := f.calls
	f.calls = nil
	slices.Sort(calls)
	return calls
}

func (f *fixture) wantAsked(want ...string) {
	f.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(f.calls)), want) {
		f.Fatalf("asked %q, want %q", f.asked(), want)
	}
	f.calls = nil
}

// wantAnswers takes a row's status in place of an answer that it lacks.
func (f *fixture) wantAnswers(want ...string) {
	f.Helper()
	var got []string
	for _, line := range f.lines {
		got = append(got, line.Answer)
		if line.Status != orchestrator.Done {
			got[len(got)-1] = string(line.Status)
		}
	}
	if !slices.Equal(got, want) {
		f.Fatalf("answers %.20q, want %.20q", got, want)
	}
}

func failing(topics ...string) func(context.Context, call) (presets.Reply, error) {
	return func(_ context.Context, c call) (reply presets.Reply, _ error) {
		if slices.Contains(topics, c.topic) {
			reply.Text = "[task fail]1 | cannot[/task]"
		}
		return reply, nil
	}
}
