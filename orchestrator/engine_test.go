package orchestrator_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/postgres"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// stage is an engine on a scratch store, whose every model is scripted by one function.
type stage struct {
	*orchestrator.Engine
	t       testing.TB
	dir     string
	options orchestrator.Options

	mutex    sync.Mutex
	requests []presets.Request
}

type script func(ctx context.Context, model string, r presets.Request) (presets.Reply, error)

func newStage(tb testing.TB, reply script, change ...func(*orchestrator.Options)) *stage {
	tb.Helper()
	s := &stage{t: tb, dir: tb.TempDir()}
	s.options = orchestrator.Options{DB: filepath.Join(s.dir, "runs.db"), NewModel: func(m config.Model) (presets.Model, error) {
		return presets.ModelFunc(func(ctx context.Context, r presets.Request) (presets.Reply, error) {
			s.mutex.Lock()
			s.requests = append(s.requests, r)
			s.mutex.Unlock()
			return reply(ctx, m.Model, r)
		}), nil
	}}
	for _, apply := range change {
		apply(&s.options)
	}
	s.Engine = s.another()
	return s
}

// another opens the same store as a second process would.
func (s *stage) another() *orchestrator.Engine {
	s.t.Helper()
	open := orchestrator.Open
	if strings.HasPrefix(s.options.DB, "postgres") {
		open = postgres.Open
	}
	engine := get(open(s.t.Context(), s.options))(s.t)
	s.t.Cleanup(func() { must(s.t, engine.Close()) })
	return engine
}

func (s *stage) agent(yaml string) *config.Agent {
	s.t.Helper()
	path := filepath.Join(s.dir, "agent.yaml")
	must(s.t, os.WriteFile(path, []byte(yaml), 0o600))
	return get(config.Load(path))(s.t)
}

func (s *stage) run(yaml string, options orchestrator.RunOptions) *orchestrator.Result {
	s.t.Helper()
	options.Dir = s.dir
	return get(s.Run(s.t.Context(), s.agent(yaml), options))(s.t)
}

func (s *stage) resume(id string, limits map[string]string) *orchestrator.Result {
	s.t.Helper()
	return get(s.Resume(s.t.Context(), id, orchestrator.ResumeOptions{Limits: limits}))(s.t)
}

// calls lists the calls so far as PRESET:TASK, and forgets them.
func (s *stage) calls() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var calls []string
	for _, r := range s.requests {
		calls = append(calls, fmt.Sprintf("%s:%d", r.Preset, r.Task))
	}
	s.requests = nil
	return strings.Join(calls, " ")
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func get[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		must(tb, err)
		return value
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func say(format string, args ...any) (presets.Reply, error) {
	return presets.Reply{Text: fmt.Sprintf(format, args...), Usage: &presets.Usage{Input: 100, Output: 10}}, nil
}

func promptOf(r presets.Request) string {
	text := r.System
	for _, m := range r.Messages {
		text += "\n" + m.Text
	}
	return text
}

const team = `
goal: Report
model: ollama/main
presets: {lead: , writer: , critic: }
planner: lead
roles: {writer: {validator: critic}}
`

// obedient plays a team that plans so many tasks, does them and approves them.
func obedient(count int, fields string) script {
	return func(_ context.Context, _ string, r presets.Request) (presets.Reply, error) {
		switch {
		case r.Preset == "writer":
			return say("[task done]%d | Result %[1]d[/task]", r.Task)
		case r.Preset == "critic":
			return say("[task approve]%d[/task]", r.Task)
		case strings.Contains(promptOf(r), "is done"):
			return say("The answer")
		}
		var plan strings.Builder
		for i := range count {
			fmt.Fprintf(&plan, "[task]Part %d | role: writer%s[/task]\n", i+1, fields)
		}
		return say("%s", &plan)
	}
}

// gate holds calls back until it is opened or their context ends.
type gate struct{ reached, open chan struct{} }

func newGate() gate {
	return gate{make(chan struct{}, 100), make(chan struct{})}
}

func (g gate) holding(preset string, next script) script {
	return func(ctx context.Context, model string, r presets.Request) (presets.Reply, error) {
		if r.Preset == preset {
			g.reached <- struct{}{}
			select {
			case <-g.open:
			case <-ctx.Done():
				return presets.Reply{}, ctx.Err()
			}
		}
		return next(ctx, model, r)
	}
}

// background starts a run, and returns a function that waits for it.
func (s *stage) background(ctx context.Context, yaml string, options orchestrator.RunOptions) func() *orchestrator.Result {
	s.t.Helper()
	agent, ended := s.agent(yaml), make(chan func(testing.TB) *orchestrator.Result, 1)
	options.Dir = s.dir
	go func() { ended <- get(s.Run(ctx, agent, options)) }()
	return func() *orchestrator.Result { return (<-ended)(s.t) }
}
