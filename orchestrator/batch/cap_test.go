package batch_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/batch"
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
	var resumer batch.Resumer
	var work sync.WaitGroup
	for _, run := range f.pauseEachRow(8) {
		work.Go(func() {
			result, err := resumer.Resume(t.Context(), f.engine, run, secondCall)
			if err != nil || result.Status != orchestrator.Done && !errors.Is(result.Halt, orchestrator.ErrBudget) {
				t.Errorf("%+v, %v", result, err)
			}
		})
	}
	if work.Wait(); len(f.calls) != 2 {
		t.Fatalf("asked %q, want two calls", f.calls)
	}
}

func TestTheCapIsThatOfTheLastInvocation(t *testing.T) {
	f := newFixture(t, "a")
	run := f.pauseEachRow(1)[0]
	if _, err := f.try(t.Context(), batch.Options{MaxCost: math.Inf(1)}); err == nil {
		t.Fatal("an endless cap was taken")
	}
	var notes string
	f.run(batch.Options{OnNote: func(note string) { notes += note }})
	result, err := new(batch.Resumer).Resume(t.Context(), f.engine, run, secondCall)
	if f.must(err); result.Status != orchestrator.Done || !strings.Contains(notes, "cap of 1 is lifted") {
		t.Fatalf("%+v, after %q", result, notes)
	}
}

func TestARowResumedBesideItsCappedBatchCallsNothing(t *testing.T) {
	f := newFixture(t, "a")
	run := f.pauseEachRow(8)[0]
	f.write("rows.csv", "topic\nb")
	f.answer = func(ctx context.Context, c call) (presets.Reply, error) {
		if c.topic == "b" {
			result, err := new(batch.Resumer).Resume(ctx, f.engine, run, secondCall)
			if err != nil || !strings.Contains(result.Cause, "run baton batch again") {
				t.Errorf("%+v, %v", result, err)
			}
		}
		return presets.Reply{}, nil
	}
	f.run(batch.Options{MaxCost: 8})
	f.wantAsked("b")
}
