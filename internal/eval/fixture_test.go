package eval_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	teamScore = `team: {equals: "[[input.gold]]"}`
	agentFile = `
goal: Sort <<[[input.n]]>>
model: small
models:
  small: &m {provider: openai, model: small, base_url: "http://127.0.0.1:1", max_output_tokens: 10, price: {input: 0, output: 100000}}
  big: {<<: *m, model: big}
presets:
  writer: {prompt: Write.}
  critic: {prompt: Judge.}
roles:
  writer: {output: {team: [billing, bug]}}
tasks: [{title: Do it, role: writer}]
rows: rows.csv
eval:
  ` + teamScore + "\n"
)

// call is what the scripted model is asked.
type call struct {
	preset, model, text string
	n                   int
}

// fixture has ten rows whose label is billing. The small model gets 1 to 5 right, and the big one 2 to 10. A call costs 1.
type fixture struct {
	*testing.T
	dir    string
	engine *orchestrator.Engine
	// answer may take a call over, by returning a reply or an error.
	answer func(call) (string, error)

	mutex sync.Mutex
	calls []call
	notes []string
}

func newFixture(t *testing.T, edits ...string) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{T: t, dir: t.TempDir()}
	f.write("agent.yaml", agentFile)
	f.edit("agent.yaml", edits...)
	rows := "n,gold\n"
	for n := 1; n <= 10; n++ {
		rows += fmt.Sprintf("%d, Billing\n", n)
	}
	f.write("rows.csv", rows)
	var err error
	f.engine, err = orchestrator.Open(t.Context(), orchestrator.Options{
		DB: f.path(orchestrator.DefaultDB), NewModel: f.model,
		Checks: map[string]orchestrator.Check{"is_billing": func(_ context.Context, result string) error {
			return map[bool]error{false: errors.New("another team")}[result == "billing"]
		}},
	})
	f.must(err)
	t.Cleanup(func() { f.must(f.engine.Close()) })
	return f
}

var numberIn = regexp.MustCompile(`<<(\d+)>>`)

func team(right bool) string {
	return map[bool]string{true: `{"team": "billing"}`, false: `{"team": "bug"}`}[right]
}

func verdict(approves bool) string {
	return map[bool]string{true: "[task approve][/task]", false: "[task reject]AGAIN[/task]"}[approves]
}

func (f *fixture) model(settings config.Model) (presets.Model, error) {
	return presets.ModelFunc(func(_ context.Context, request presets.Request) (reply presets.Reply, err error) {
		c := call{preset: request.Preset, model: settings.Model, text: request.System}
		for _, message := range request.Messages {
			c.text += "\n" + message.Text
		}
		c.n, _ = strconv.Atoi(numberIn.FindStringSubmatch(c.text)[1])
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.calls = append(f.calls, c)
		if f.answer != nil {
			reply.Text, err = f.answer(c)
		}
		switch {
		case err != nil:
			return reply, err
		case reply.Text != "":
		case c.preset == "critic":
			reply.Text = verdict(strings.Contains(c.text, "billing"))
		default:
			reply.Text = team(c.model == "small" && c.n <= 5 || c.model == "big" && c.n >= 2)
		}
		reply.Usage = &presets.Usage{Input: 100, Output: 10}
		return reply, nil
	}), nil
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) same(got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		f.Fatalf("-want +got:\n%s", diff)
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

// edit changes a file, by pairs of old and new text.
func (f *fixture) edit(name string, pairs ...string) {
	f.write(name, strings.NewReplacer(pairs...).Replace(f.read(name)))
}

// try takes each variant as a model of agent.yaml, or as another file.
func (f *fixture) try(options eval.Options, variants ...string) (report *eval.Report, err error) {
	first := "agent.yaml"
	if len(variants) > 0 && strings.HasSuffix(variants[0], ".yaml") {
		first = variants[0]
	}
	if options.Scoring, err = config.Load(f.path(first)); err != nil {
		return nil, err
	}
	var candidates []eval.Candidate
	for _, model := range variants {
		c := eval.Candidate{Name: "agent.yaml", Model: model}
		if strings.HasSuffix(model, ".yaml") {
			c = eval.Candidate{Name: model}
		}
		c.Plain, err = config.Load(f.path(c.Name))
		f.must(err)
		c.Agent, err = config.Loader{Overrides: config.Overrides{Model: c.Model}}.Load(f.path(c.Name))
		f.must(err)
		candidates = append(candidates, c)
	}
	if len(variants) == 0 {
		candidates = []eval.Candidate{{Name: "agent.yaml", Agent: options.Scoring}}
	}
	options.OnNote = func(note string) { f.notes = append(f.notes, note) }
	prepared, err := eval.Prepare(f.Context(), candidates, options)
	if err != nil {
		return nil, err
	}
	return prepared.Run(f.Context(), f.engine)
}

func (f *fixture) run(options eval.Options, variants ...string) *eval.Report {
	f.Helper()
	report, err := f.try(options, variants...)
	f.must(err)
	return report
}

// score is the last variant's.
func (f *fixture) score(options eval.Options, variants ...string) *eval.Score {
	f.Helper()
	report := f.run(options, variants...)
	f.same(report.Paused, "")
	return report.Variants[len(report.Variants)-1].Scores["team"]
}

func (f *fixture) refuses(want string, options eval.Options, variants ...string) {
	f.Helper()
	if _, err := f.try(options, variants...); err == nil || !strings.Contains(err.Error(), want) {
		f.Fatalf("got the error %v, want one with %q", err, want)
	}
	f.wantCalls(0)
}

func (f *fixture) batch(options batch.Options) *batch.Report {
	f.Helper()
	agent, err := config.Load(f.path("agent.yaml"))
	f.must(err)
	b, err := batch.Prepare(f.Context(), agent, options)
	f.must(err)
	report, err := b.Run(f.Context(), f.engine)
	f.must(err)
	return report
}

// wantCalls counts those since it was last used.
func (f *fixture) wantCalls(want int) {
	f.Helper()
	f.same(len(f.calls), want)
	f.calls = nil
}

func with(options batch.Options) eval.Options { return eval.Options{Options: options} }
