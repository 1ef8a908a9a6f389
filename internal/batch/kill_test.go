package batch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets/providers"
)

// childVariable makes the test program run the batch in its folder, with these options as JSON.
const childVariable = "BATON_TEST_BATCH"

// child is the options of a batch in a process of its own.
type child struct {
	BatchAPI    bool
	MaxCost     float64
	Concurrency int
	// DieAtReply kills it once so many replies are saved.
	DieAtReply int64
}

func runAsChild(encoded string) error {
	var c child
	if err := json.Unmarshal([]byte(encoded), &c); err != nil {
		return err
	}
	ctx := context.Background()
	agent, err := config.Load("agent.yaml")
	if err != nil {
		return err
	}
	var replies atomic.Int64
	engine, err := orchestrator.Open(ctx, orchestrator.Options{NewModel: providers.New, OnEvent: func(e orchestrator.Event) {
		if e.Kind == orchestrator.EventReply && replies.Add(1) == c.DieAtReply {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	}})
	if err != nil {
		return err
	}
	b, err := batch.Prepare(ctx, agent, batch.Options{Rows: "rows.csv", BatchAPI: c.BatchAPI, MaxCost: c.MaxCost, Concurrency: c.Concurrency})
	if err == nil {
		_, err = b.Run(ctx, engine)
	}
	return errors.Join(err, engine.Close())
}

// inChild runs the batch in another process, which the context kills, and reports whether it was killed.
func (f *fixture) inChild(ctx context.Context, c child) (killed bool) {
	f.Helper()
	self, err := os.Executable()
	encoded, other := json.Marshal(c)
	f.must(errors.Join(err, other))
	command := exec.CommandContext(ctx, self)
	command.Dir, command.Env = f.dir, append(os.Environ(), childVariable+"="+string(encoded))
	output, err := command.CombinedOutput()
	if killed = command.ProcessState != nil && !command.ProcessState.Exited(); err != nil && !killed && ctx.Err() == nil {
		f.Fatalf("%v: %s", err, output)
	}
	return killed
}

// wantEachOnce finishes the batch, and requires that no call was submitted twice and that all were counted.
func (o *overnight) wantEachOnce() {
	o.Helper()
	report, lines := o.finish(inWaves, float64(len(o.topics))), 0
	for _, size := range o.server.Sizes() {
		lines += size
	}
	if lines != 2*len(o.topics) || report.AllUsage.Lost > 0 {
		o.Errorf("submissions of %v lines, and %+v", o.server.Sizes(), report.AllUsage)
	}
}

func TestKilledAtEachRequestOfASubmission(t *testing.T) {
	t.Parallel()
	requests := map[string]int64{config.OpenAI: 14, config.Anthropic: 6} // that two waves take
	for provider, count := range requests {
		for at := range 2 * count {
			request, acted := 1+at/2, at%2 == 1
			t.Run(fmt.Sprintf("%s at %d, acted on: %v", provider, request, acted), func(t *testing.T) {
				o := newOvernight(t, provider, 5)
				ctx, kill := context.WithCancel(t.Context())
				defer kill()
				var seen atomic.Int64
				dead := make(chan struct{})
				o.server.Intercept(func(_ modeltest.Step, _ http.ResponseWriter, r *http.Request, usual http.Handler) bool {
					if seen.Add(1) != request {
						return false
					} else if acted {
						usual.ServeHTTP(httptest.NewRecorder(), r)
					}
					kill()
					<-dead
					return true
				})
				killed := o.inChild(ctx, child{BatchAPI: true})
				close(dead)
				if !killed {
					t.Fatalf("it ended after %d requests", seen.Load())
				}
				o.wantEachOnce()
			})
		}
	}
}

func TestKilledWhileResultsAreSaved(t *testing.T) {
	for _, reply := range []int64{1, 290, 310} {
		t.Run(fmt.Sprint("at reply ", reply), func(t *testing.T) {
			atBothProviders(t, 300, func(o *overnight) {
				if !o.inChild(o.Context(), child{BatchAPI: true, DieAtReply: reply}) {
					o.Fatal("it was not killed")
				}
				o.wantEachOnce()
			})
		})
	}
}

func TestAnUnacknowledgedSubmissionIsNotSentAgainWhileItMayStand(t *testing.T) {
	o := newOvernight(t, config.Anthropic, 3)
	o.server.SetIdle(true)
	o.server.Intercept(breaking(1, modeltest.Create, http.StatusBadGateway, true))
	o.detach(3)
	o.detach(3)
	o.server.SetIdle(false)
	o.wantEachOnce()
}
