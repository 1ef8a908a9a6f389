package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// This file gives the results of an ended submission to the runs.

// shortResultsError is a download that lacks results which the provider has.
type shortResultsError struct{ error }

func (e shortResultsError) Unwrap() error { return e.error }

// deliverSubmission gives every line of an ended submission its outcome. busy reports lines that must wait,
// since another process has their runs.
func (c *collector) deliverSubmission(ctx context.Context, l *lane, w *watch, status batchapi.Status) (busy bool, err error) {
	var chunk, rejected []batchapi.Result
	var size int
	answered := map[int64]bool{}
	flush := func() error {
		blocked, err := c.deliverResults(ctx, w, chunk)
		busy, chunk, size = busy || blocked, chunk[:0], 0
		return err
	}
	err = l.api.Results(ctx, w.sent(), w.Remote, func(result batchapi.Result) error {
		answered[result.Number], size = true, size+len(result.Reply.Text)+len(result.Reply.Raw)
		if presets.FaultOf(result.Err) == presets.Invalid && result.Reply.Bill == presets.Free && !c.keepGoing {
			rejected = append(rejected, result)
			return nil
		}
		if chunk = append(chunk, result); len(chunk) < chunkLines && size < 8*chunkBytes {
			return nil
		}
		return flush()
	})
	err = cmp.Or(err, flush())
	blameAccount(rejected, w.Lines)
	for some := range slices.Chunk(rejected, chunkLines) {
		chunk = some
		if err == nil {
			err = flush()
		}
	}
	if err != nil || busy {
		return busy, err
	}
	var missing error = &presets.Error{Fault: presets.Outage, Message: "submission " + w.Remote + " ended with no result for this call"}
	if status.Finished == 0 && status.Phase == batchapi.Ended && len(answered) > 0 {
		status.Finished = w.Lines // a compatible server may keep no count
	}
	switch {
	case len(answered) < status.Finished:
		return false, shortResultsError{&presets.Error{Fault: presets.Outage, Message: fmt.Sprintf("it has %d results, but only %d came", status.Finished, len(answered))}}
	case status.Phase == batchapi.Cancelled:
		missing = batchapi.ErrNotRun
	case status.Phase == batchapi.Failed:
		missing = status.Fault
	}
	return c.endAll(ctx, w.Name, presets.Reply{}, missing)
}

// chunkLines is how many outcomes are saved at once.
const chunkLines = 256

// deliverResults skips the results that were saved before.
func (c *collector) deliverResults(ctx context.Context, w *watch, results []batchapi.Result) (busy bool, err error) {
	if len(results) == 0 {
		return false, nil
	}
	numbers, byNumber := make([]int64, len(results)), make(map[int64]batchapi.Result, len(results))
	for i, result := range results {
		numbers[i], byNumber[result.Number] = result.Number, result
	}
	lines, err := c.store.LinesNumbered(ctx, c.batch, w.Name, numbers)
	if err != nil {
		return false, err
	}
	return c.deliver(ctx, lines, func(line journal.Line) batchapi.Result { return byNumber[line.N] })
}

// endAll gives one outcome to all the lines that a submission still has, or with no name to the unsent ones.
func (c *collector) endAll(ctx context.Context, submission string, partial presets.Reply, fault error) (busy bool, err error) {
	for after := int64(0); ; {
		lines, err := c.store.Lines(ctx, c.batch, submission, after, chunkLines)
		if err != nil || len(lines) == 0 {
			return busy, err
		}
		blocked, err := c.deliver(ctx, lines, func(journal.Line) batchapi.Result { return batchapi.Result{Reply: partial, Err: fault} })
		if err != nil {
			return busy, err
		}
		busy, after = busy || blocked, lines[len(lines)-1].N
	}
}

func (c *collector) deliver(ctx context.Context, lines []journal.Line, resultOf func(journal.Line) batchapi.Result) (busy bool, err error) {
	byRun := map[string][]journal.Collected{}
	for _, line := range lines {
		byRun[line.Run] = append(byRun[line.Run], journal.Collected{Line: line, Result: resultOf(line)})
	}
	var runs errgroup.Group
	var owned atomic.Bool
	for run, outcomes := range byRun {
		runs.Go(func() error {
			err := engineapi.Of(c.engine).Collect(ctx, run, outcomes)
			if errors.Is(err, orchestrator.ErrOwned) {
				owned.Store(true)
				return nil
			}
			return err
		})
	}
	err = runs.Wait()
	return owned.Load(), err
}
