package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/orchestrator"
)

// This file takes each row to the output, by way of a run if it needs one.

// processAll's error means that the output lacks rows that the store has.
func (j *invocation) processAll(reading, running context.Context) error {
	if err := j.dispatchRows(reading, running); err != nil {
		return err
	}
	retry := func(r row) {
		j.meter.unparked()
		j.runRowAndRetries(running, r, true)
	}
	if err := j.settleRejected(reading, j.throttle, retry, func(r row) error {
		j.meter.unparked()
		return cmp.Or(j.writeStored(reading, &r), j.writeSharers(reading, r.key))
	}); err != nil {
		return err
	}
	return j.revisit(reading, running)
}

func (j *invocation) dispatchRows(reading, running context.Context) error {
	// Workers outlive their rows, since a new goroutine would have to grow its stack again.
	var workers sync.WaitGroup
	idle := make(chan row)
	defer workers.Wait()
	defer close(idle)
	dispatch := func(r row) error {
		admitted := false
		if j.waves == nil && j.actionFor(&r) != actionKeep {
			admitted = j.throttle.acquire(&r, j.order.flush)
		}
		if !admitted {
			return cmp.Or(j.writeStored(reading, &r), j.writeSharers(reading, r.key))
		}
		j.shared.open(r.key, j.options.Dedup)
		r.turn = j.rejections.nextTurn(&r)
		select {
		case idle <- r:
		default:
			workers.Go(func() {
				for r, more := r, true; more; r, more = <-idle {
					j.runRowAndRetries(running, r, true)
				}
			})
		}
		return nil
	}
	last := lastRows{afterOutage: j.claimed.notes.Outage}
	unseen := j.storedRows
	for chunk, err := range j.scan(reading, func(r *row) error { return j.keepIfSettled(reading, r) }) {
		for i := 0; i < len(chunk) && err == nil; i++ {
			r := chunk[i]
			if r.repeats {
				err = j.share(reading, r)
				continue
			} else if r.stored != nil {
				unseen--
			}
			if j.waves == nil && j.actionFor(&r) == actionResume && last.wants(&r) {
				last.add(r)
				j.shared.open(r.key, j.options.Dedup)
			} else {
				err = dispatch(r)
			}
		}
		if err != nil {
			j.throttle.halt(err)
			return err
		}
		if unseen == 0 && !j.options.Dedup && len(chunk) > 0 && (j.throttle.cause() != nil || chunk[len(chunk)-1].position >= j.wanted()) {
			break
		}
	}
	for _, r := range last.inOrder() {
		if err := dispatch(r); err != nil {
			j.throttle.halt(err)
			return err
		}
	}
	return nil
}

func (j *invocation) keepIfSettled(ctx context.Context, r *row) (err error) {
	if w := j.waves; w != nil {
		r.fresh = w.seen[r.position] > 0 || w.workedOn(r) && j.actionFor(r) == actionKeep
	}
	if j.actionFor(r) == actionKeep {
		r.kept, err = j.storedOutcome(ctx, r)
	}
	return err
}

func (j *invocation) storedOutcome(ctx context.Context, r *row) (*outcome, error) {
	result, err := engineapi.Of(j.engine).Outcome(ctx, *r.stored)
	if err != nil {
		return nil, fmt.Errorf("row %d: %w", r.position, err)
	}
	return j.encode(r, result)
}

// encode gives a result the columns that its row has now. A row that shares a run has cost nothing.
func (j *invocation) encode(r *row, result *orchestrator.Result) (*outcome, error) {
	if r.stored != nil {
		maps.DeleteFunc(result.Inputs, func(name, _ string) bool {
			_, isDefault := j.agent.Inputs[name]
			return !isDefault && !j.keyInputs.sees(name)
		})
		result.Inputs = overlay(result.Inputs, r.inputs())
	}
	if r.repeats {
		result.Usage = orchestrator.Usage{}
	}
	return j.format.encode(r, result)
}

// writeStored takes a row to the output as the store has it, if it does.
func (j *invocation) writeStored(ctx context.Context, r *row) (err error) {
	if r.stored == nil {
		return j.order.put(r.position, nil)
	}
	if r.kept == nil {
		if r.kept, err = j.storedOutcome(ctx, r); err != nil {
			return err
		}
	}
	j.meter.kept(r, j.actionFor(r) != actionKeep, r.stored.Fingerprint != j.fingerprint && j.options.Part == nil)
	return j.order.put(r.position, r.kept.text)
}

// runOrHalt returns nil for a row that could not be worked on, and pauses the batch if others would fare alike.
func (j *invocation) runOrHalt(ctx context.Context, t *throttle, r *row) (result *orchestrator.Result, pinned bool) {
	result, pinned, err := j.startOrResume(ctx, r, orchestrator.Attendance{Wait: j.options.Wait, Purse: j.purse, OnEvent: t.listenerFor(r)})
	if err != nil && ctx.Err() == nil && !errors.Is(err, orchestrator.ErrOwned) {
		t.halt(fmt.Errorf("row %d: %w", r.position, err))
	}
	return result, pinned
}

// runRowAndRetries works on a row that has a slot. With mayPark, one that waits for a person is revisited at the end.
func (j *invocation) runRowAndRetries(ctx context.Context, r row, mayPark bool) {
	for _, rejected := range j.runRowInSlot(ctx, r, mayPark) {
		j.meter.unparked()
		j.throttle.reacquire(&rejected)
		j.runRowAndRetries(ctx, rejected, mayPark)
	}
}

// runRowInSlot gives up the row's slot, and returns the rejected rows that its outcome has made worth another try.
func (j *invocation) runRowInSlot(ctx context.Context, r row, mayPark bool) (retry []row) {
	began := j.meter.started()
	// A row that is done hands its slot on as its last commit is queued, so that the next row's first can share
	// it. That row makes no call until both are on disk, so a crash still loses at most one reply a slot.
	freeSlot := sync.OnceFunc(func() {
		j.meter.ended()
		j.throttle.freeSlot()
	})
	defer freeSlot()
	defer r.freeMemory()
	r.onDone = freeSlot
	result, pinned := j.runOrHalt(ctx, j.throttle, &r)
	r.onDone = nil
	if result == nil {
		j.order.fail(cmp.Or(j.writeStored(context.WithoutCancel(ctx), &r), j.writeSharers(ctx, r.key)))
		return nil
	}
	held, retry := j.review(ctx, j.throttle, &r, result, began, pinned)
	freeSlot()
	if !held && mayPark && len(result.Questions) > 0 {
		held = j.shared.park(r, result.Seq)
	}
	if held {
		j.meter.parked(&r, result)
		return retry
	}
	o, err := j.encode(&r, result)
	if err == nil {
		j.meter.ran(&r, o, time.Since(began), pinned)
		err = j.order.put(r.position, o.text)
	}
	j.order.fail(cmp.Or(err, j.writeSharers(ctx, r.key)))
	if err := j.order.flush(); err != nil {
		j.throttle.halt(err)
	}
	return retry
}
