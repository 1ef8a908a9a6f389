package cluster_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/frontend/cluster"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/journal/postgres/postgrestest"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// leaveQueued queues a batch of 40 rows while there is no worker, and leaves.
func (f *fixture) leaveQueued(settings string, terms cluster.Terms) {
	f.Helper()
	ctx, leave := context.WithCancel(f.Context())
	report := f.startBatch(ctx, f.agent(settings, soloRow), 40, terms)
	f.until("SELECT count(*) FROM runs", "40")
	leave()
	f.equal(errors.Is(report().Pause, orchestrator.ErrInterrupted), true)
}

func TestTheSameCommandPicksQueuedRowsUp(t *testing.T) {
	f := setUp(t, answers)
	f.leaveQueued("", cluster.Terms{})
	report := f.startBatch(t.Context(), f.agent("", soloRow), 40, cluster.Terms{})
	f.worker(4)
	f.equal([]any{report().Done, f.server.Count(), postgrestest.Exec(t, f.url, "SELECT count(*) FROM runs")}, []any{40, 40, "40"})
}

func TestARefusedKeyPausesABatchThatNobodyAttends(t *testing.T) {
	var mended atomic.Bool
	f := setUp(t, func(modeltest.Call) modeltest.Answer {
		if !mended.Load() {
			return modeltest.Answer{Status: http.StatusUnauthorized}
		}
		return modeltest.Answer{Text: "answer"}
	})
	f.leaveQueued("", cluster.Terms{})
	f.worker(1)
	f.until("SELECT sum(runs) FROM tallies WHERE status = 'paused'", "40")
	f.equal(f.server.Count(), 3)

	agent := f.agent("", soloRow)
	f.equal(presets.FaultOf(f.startBatch(t.Context(), agent, 40, cluster.Terms{})().Pause), presets.Auth)
	mended.Store(true)
	f.equal(f.startBatch(t.Context(), agent, 40, cluster.Terms{})().Done, 40)
	f.equal(postgrestest.Exec(t, f.url, "SELECT string_agg(concat(status, runs), ' ') FROM tallies WHERE runs <> 0"), "done40")
}

func TestMaxCostHoldsAcrossWorkersAndInvocations(t *testing.T) {
	f := setUp(t, modeltest.Script(modeltest.Answer{Text: "answer", Delay: 20 * time.Millisecond}))
	f.leaveQueued(oneACall, cluster.Terms{MaxCost: 10})
	for range 3 {
		f.worker(8)
	}
	f.until("SELECT count(*) FROM runs WHERE status = 'running'", "0")
	f.equal(f.server.Count(), 10)
	report := f.startBatch(t.Context(), f.agent(oneACall, soloRow), 40, cluster.Terms{MaxCost: 25.5})()
	f.equal([]any{f.server.Count(), report.Done, errors.Is(report.Pause, orchestrator.ErrBudget)}, []any{25, 25, true})
	f.contains(report.Pause.Error(), "raise it with --max-cost")

	row := postgrestest.Exec(t, f.url, "SELECT min(id) FROM runs WHERE status = 'paused'")
	alone, err := f.client.Resume(t.Context(), row, orchestrator.ResumeOptions{})
	f.ok(err)
	f.equal([]any{f.server.Count(), alone.Status}, []any{25, orchestrator.Paused})
}

func TestAWorkerWithAWrongKeyLeavesTheRowsToTheOthers(t *testing.T) {
	refused, rightWorkerBusy := make(chan struct{}), make(chan struct{})
	onRefusal, onBusy := sync.OnceFunc(func() { close(refused) }), sync.OnceFunc(func() { close(rightWorkerBusy) })
	f := setUp(t, func(call modeltest.Call) modeltest.Answer {
		if call.Get("user").Str == "wrong-key" {
			onRefusal()
			return modeltest.Answer{Status: http.StatusUnauthorized}
		}
		onBusy()
		return modeltest.Answer{Text: "answer", Hold: refused}
	})
	report := f.startBatch(t.Context(), f.agent("", soloRow), 20, cluster.Terms{})
	f.worker(4)
	<-rightWorkerBusy
	f.params = map[string]any{"user": "wrong-key"}
	f.worker(8)
	f.equal([]any{report().Done, report().Pause}, []any{20, nil})
}

func TestABatchPausesOnceEveryWorkerIsRefused(t *testing.T) {
	f := setUp(t, modeltest.Script(modeltest.Answer{Status: http.StatusUnauthorized}))
	f.worker(2)
	f.worker(2)
	f.until("SELECT count(*) FROM leases WHERE worker", "2")
	f.equal(presets.FaultOf(f.startBatch(t.Context(), f.agent("", soloRow), 20, cluster.Terms{})().Pause), presets.Auth)
}

func TestADeadWorkersReservationsCountAsSpent(t *testing.T) {
	f := setUp(t, answers)
	f.leaveQueued(oneACall, cluster.Terms{MaxCost: 10})
	postgrestest.Exec(t, f.url, `UPDATE shared SET state = convert_to((convert_from(state, 'UTF8')::jsonb ||
		'{"holds": {"DEAD": {"amount": 7, "calls": 7}}}')::text, 'UTF8')`)
	f.worker(4)
	f.until("SELECT count(*) FROM runs WHERE status = 'running'", "0")
	f.equal(f.server.Count(), 3)
}

func TestRateLimitsAndCoolDownsHoldAcrossProcesses(t *testing.T) {
	f := setUp(t, modeltest.Script(modeltest.Answer{Text: "answer"},
		modeltest.Answer{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}}))
	call := func(name string, perMinute int, patience time.Duration) error {
		settings := f.server.Model(name)
		settings.RequestsPerMinute = perMinute
		model, err := cluster.NewModel(postgres.Of(engineapi.Of(f.open()).Store()))(settings)
		f.ok(err)
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, err = model.Complete(ctx, presets.Request{Messages: []presets.Message{{Speaker: presets.User, Text: "Hello."}}})
		return err
	}
	f.ok(call("slow", 1, time.Minute))
	f.equal([]any{errors.Is(call("slow", 1, 500*time.Millisecond), context.DeadlineExceeded), f.server.Count()}, []any{true, 1})
	for range 2 {
		f.equal([]any{presets.FaultOf(call("cooling", 0, time.Minute)), f.server.Count()}, []any{presets.Throttled, 2})
	}
}
