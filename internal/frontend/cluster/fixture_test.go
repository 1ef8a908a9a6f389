package cluster_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/frontend/cluster"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/journal/postgres/postgrestest"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a store, a scripted model server and a client. Each Engine stands for a process.
type fixture struct {
	testing.TB
	url, dir string
	lease    time.Duration
	server   *modeltest.BatchServer
	engine   *orchestrator.Engine
	client   *cluster.Client
	notes    chan string
	// params are sent by the processes that are opened from now on, so that the server can tell them apart.
	params map[string]any
}

func setUp(tb testing.TB, answer func(modeltest.Call) modeltest.Answer) *fixture {
	tb.Helper()
	f := &fixture{TB: tb, url: postgrestest.URL(tb), dir: tb.TempDir(), server: modeltest.StartBatches(answer, false), notes: make(chan string, 100)}
	tb.Cleanup(f.server.Close)
	f.engine = f.open()
	var err error
	f.client, err = cluster.NewClient(f.engine, func(note string) { f.notes <- note })
	f.ok(err)
	tb.Cleanup(f.client.Close)
	return f
}

func (f *fixture) open() *orchestrator.Engine {
	f.Helper()
	store, err := postgres.Open(f.Context(), f.url, postgres.Options{Lease: f.lease})
	f.ok(err)
	params := f.params
	newModel := func(m config.Model) (presets.Model, error) {
		m.Params = params
		return cluster.NewModel(postgres.Of(store))(m)
	}
	engine, err := engineapi.Open(store, orchestrator.Options{NewModel: newModel})
	f.ok(err)
	f.Cleanup(func() { f.ok(engine.Close()) })
	return engine
}

// worker starts a worker, and returns what stops it as SIGTERM does.
func (f *fixture) worker(concurrency int) (stop func()) {
	f.Helper()
	engine, ended := f.open(), make(chan error)
	ctx, cancel := context.WithCancel(context.Background())
	go func() { ended <- cluster.Work(ctx, engine, concurrency, zerolog.Nop()) }()
	stop = sync.OnceFunc(func() {
		cancel()
		f.ok(<-ended)
	})
	f.Cleanup(stop)
	return stop
}

// agent loads an agent whose model m is the scripted server, with more settings.
func (f *fixture) agent(settings, rest string) *config.Agent {
	f.Helper()
	path := filepath.Join(f.dir, "agent.yaml")
	text := fmt.Sprintf("models:\n  m: {provider: openai, model: m, base_url: %q, %s}\n%s", f.server.URL, settings, rest)
	f.ok(os.WriteFile(path, []byte(text), 0o600))
	agent, err := config.Load(path)
	f.ok(err)
	return agent
}

const (
	solo    = "planner: solo\ngoal: Work.\npresets: {solo: {prompt: Do it., model: m}}\n"
	soloRow = "planner: solo\ngoal: Item [[input.n]]\npresets: {solo: {prompt: Do it., model: m}}\n"
)

// start runs an agent as r on the workers, and returns what waits for its result.
func (f *fixture) start(ctx context.Context, agent *config.Agent, attendance orchestrator.Attendance) func() *orchestrator.Result {
	return inBackground(f, func() (*orchestrator.Result, error) {
		return f.client.Run(ctx, agent, orchestrator.RunOptions{ID: "r", Dir: f.dir, Attendance: attendance})
	})
}

func (f *fixture) startBatch(ctx context.Context, agent *config.Agent, rows int, terms cluster.Terms) func() *batch.Report {
	f.Helper()
	var text strings.Builder
	for n := range rows {
		fmt.Fprintf(&text, "{\"n\": %d}\n", n)
	}
	path := filepath.Join(f.dir, "rows.jsonl")
	f.ok(os.WriteFile(path, []byte(text.String()), 0o600))
	prepared, err := batch.Prepare(f.Context(), agent, batch.Options{Rows: path, Out: filepath.Join(f.dir, "out.jsonl"), Concurrency: rows, MaxCost: terms.MaxCost, BatchAPI: terms.BatchAPI})
	f.ok(err)
	return inBackground(f, func() (*batch.Report, error) { return prepared.RunOn(ctx, f.engine, f.client.Rows(terms.Wait)) })
}

func inBackground[T any](f *fixture, call func() (T, error)) func() T {
	var work sync.WaitGroup
	var value T
	var err error
	work.Go(func() { value, err = call() })
	f.Cleanup(work.Wait)
	return func() T {
		f.Helper()
		work.Wait()
		f.ok(err)
		return value
	}
}

// until waits for what another process brings about in the database.
func (f *fixture) until(query, want string) {
	f.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if got := postgrestest.Exec(f, f.url, query); got == want {
			return
		} else if time.Now().After(deadline) {
			f.Fatalf("%s gives %s, want %s", query, got, want)
		}
	}
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("-want +got:\n%s", diff)
	}
}

func (f *fixture) contains(text, want string) {
	f.Helper()
	if !strings.Contains(text, want) {
		f.Fatalf("%q lacks %q", text, want)
	}
}

// holdFirst never answers the first call, and says when it has come.
func holdFirst() (answer func(modeltest.Call) modeltest.Answer, asked chan struct{}) {
	asked = make(chan struct{})
	return func(call modeltest.Call) modeltest.Answer {
		if call.Number == 1 {
			close(asked)
			return modeltest.Answer{Hold: make(chan struct{})}
		}
		return modeltest.Answer{Text: "answer"}
	}, asked
}

var answers = modeltest.Script(modeltest.Answer{Text: "answer"})
