package batch_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// pauseEachRow runs a batch whose rows pause after the first of their two calls, and returns their runs.
func (f *fixture) pauseEachRow(maxCost float64) (runs []string) {
	f.edit("max_attempts: 1", "validator: critic", "model: m\n", "model: m\nlimits: {calls: 1}\n")
	f.run(batch.Options{MaxCost: maxCost})
	for _, line := range f.lines {
		runs = append(runs, line.Run)
	}
	f.asked()
	return runs
}

var secondCall = orchestrator.ResumeOptions{Limits: map[string]string{"calls": "2"}}

func TestRowsResumedAloneKeepToTheCap(t *testing.T) {
	f := newFixture(t, numbered(6)...)
	var work sync.WaitGroup
	for _, run := range f.pauseEachRow(8) {
		work.Go(func() {
			result, err := f.engine.Resume(t.Context(), run, secondCall)
			if err != nil || result.Status != orchestrator.Done && !errors.Is(result.Halt, orchestrator.ErrBudget) {
				t.Errorf("%+v, %v", result, err)
			}
		})
	}
	work.Wait()
	if len(f.calls) != 2 {
		t.Fatalf("asked %q, want two calls", f.calls)
	}
}

func TestTheCapStandsUntilItIsReplaced(t *testing.T) {
	f := newFixture(t, strings.Fields("a b c d e f g h")...)
	if _, err := f.try(t.Context(), batch.Options{MaxCost: math.Inf(1)}); err == nil {
		t.Fatal("an endless cap was taken")
	}
	for _, step := range []struct {
		options batch.Options
		calls   int
	}{{batch.Options{MaxCost: 2}, 2}, {batch.Options{}, 0}, {batch.Options{MoreCost: 3}, 3}, {batch.Options{}, 0}, {batch.Options{LiftCap: true}, 3}} {
		f.run(step.options)
		if len(f.calls) != step.calls {
			t.Fatalf("%+v asked %q, want %d calls", step.options, f.calls, step.calls)
		}
		f.asked()
	}
}

func TestTheEngineHoldsARowToItsCap(t *testing.T) {
	f := newFixture(t, "a")
	run := f.pauseEachRow(1)[0]
	f.asked()
	result, err := f.engine.Resume(t.Context(), run, secondCall)
	f.must(err)
	if !errors.Is(result.Halt, orchestrator.ErrBudget) || len(f.calls) > 0 {
		t.Fatalf("%+v, after the calls %q", result, f.calls)
	}
}

func TestCallsFromBeforeAPriceCountAtToday(t *testing.T) {
	const price = ", price: {input: 0, output: 100000}"
	f := newFixture(t, "a", "b", "c")
	f.edit(price, "")
	f.run(batch.Options{First: 2})
	f.edit("max_output_tokens: 10", "max_output_tokens: 10"+price)
	for range 2 {
		if cost := f.run(batch.Options{}).AllUsage.Cost; cost != 3 {
			t.Fatalf("three calls cost %v", cost)
		}
	}
}

func TestARowsOwnLimitIsNotReset(t *testing.T) {
	f := newFixture(t, "a")
	f.edit("max_attempts: 1", "validator: critic", "model: m\n", "model: m\nlimits: {cost: 1.5}\n")
	f.run(batch.Options{})
	f.edit("/old", "/new")
	f.run(batch.Options{})
	f.wantAsked("a")
}

func TestARowResumedBesideItsCappedBatchCallsNothing(t *testing.T) {
	f := newFixture(t, "a")
	run := f.pauseEachRow(8)[0]
	f.write("rows.csv", "topic\nb")
	f.answer = func(ctx context.Context, c call) (presets.Reply, error) {
		if c.topic == "b" {
			result, err := f.engine.Resume(ctx, run, secondCall)
			if err != nil || !strings.Contains(result.Cause, "run baton batch again") {
				t.Errorf("%+v, %v", result, err)
			}
		}
		return presets.Reply{}, nil
	}
	f.run(batch.Options{MaxCost: 8})
	f.wantAsked("b")
}
