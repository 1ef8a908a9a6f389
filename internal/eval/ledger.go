package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/money"
	"github.com/baton/baton/internal/support/option"
)

// This file keeps one cap and one redo over all the batches of an evaluation.

// ledger is what an evaluation remembers between invocations. Its JSON is a stored format.
type ledger struct {
	store *journal.Store
	id    string

	MaxCost float64 `json:"max_cost,omitempty"`
	// Lifted is set once the user has asked for no cap.
	Lifted bool `json:"lifted,omitempty"`
	// Spent is what its batches cost while it worked on them, less those that are Open.
	Spent float64 `json:"spent,omitempty"`
	// Open has what each unfinished batch had cost when the evaluation came to it. All that it has cost since counts,
	// so a crash loses nothing.
	Open    map[string]float64 `json:"open,omitempty"`
	Outputs batch.Outputs      `json:"outputs,omitempty"`
	// Redo is set from the start of a --fresh or --retry-failed until there are scores.
	Redo *redo `json:"redo,omitempty"`
}

// redo lets the same command go on after a stop, without paying again for the batches that it has finished.
type redo struct {
	Fresh       bool   `json:"fresh,omitempty"`
	RetryFailed bool   `json:"retry_failed,omitempty"`
	Source      string `json:"source"`
	// Newest has, by batch, the N of its last run before the redo.
	Newest map[string]int64 `json:"newest"`
}

// settleRedo goes on with an unfinished redo of the same kind, and drops any other.
func (j *job) settleRedo() {
	asked := &redo{j.options.Policy == batch.Fresh, j.options.RetryFailed, filepath.Base(j.origin) + "\n" + j.options.Sheet, map[string]int64{}}
	switch open := j.ledger.Redo; {
	case !asked.Fresh && !asked.RetryFailed:
		j.ledger.Redo = nil
	case open == nil || open.Fresh != asked.Fresh || open.RetryFailed != asked.RetryFailed || open.Source != asked.Source:
		j.ledger.Redo = asked
	}
}

func (l *ledger) limitRedo(ctx context.Context, id string, b *batch.Batch) error {
	if l.Redo == nil {
		return nil
	}
	if _, begun := l.Redo.Newest[id]; !begun {
		newest, err := l.store.Runs(ctx, journal.Filter{Batch: id, Replaced: true}, 1)
		if err != nil {
			return err
		}
		l.Redo.Newest[id] = 0
		if len(newest) > 0 {
			l.Redo.Newest[id] = newest[0].N
		}
	}
	b.RedoUpTo(l.Redo.Newest[id])
	return nil
}

func (l *ledger) endRedo() error {
	l.Redo = nil
	return l.save()
}

func openLedger(ctx context.Context, store *journal.Store, id string) (*ledger, error) {
	l := &ledger{store: store, id: id, Open: map[string]float64{}}
	notes, err := store.EvaluationNotes(ctx, id)
	if err != nil || len(notes) == 0 {
		return l, err
	} else if err := json.Unmarshal(notes, l); err != nil {
		return nil, fmt.Errorf("the notes of evaluation %s are damaged: %w", id, err)
	}
	return l, nil
}

func (l *ledger) save() error {
	notes, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return l.store.SaveEvaluationNotes(l.id, notes)
}

// costOf is what a batch has cost, and what its calls with a Batch API may.
func (l *ledger) costOf(ctx context.Context, id string) (cost, reserved float64, err error) {
	tallies, err := l.store.Tallies(ctx, id)
	for _, tally := range tallies {
		cost += tally.Cost
	}
	outstanding, other := l.store.Outstanding(ctx, id)
	return cost, outstanding.Reserved, errors.Join(err, other)
}

// used is what counts against the cap, apart from one open batch.
func (l *ledger) used(ctx context.Context, except string) (float64, error) {
	sum := l.Spent
	for id, before := range l.Open {
		cost, reserved, err := l.costOf(ctx, id)
		if err != nil {
			return 0, err
		}
		l.Open[id] = min(before, cost) // it may have been pruned
		if id != except {
			sum += cost - l.Open[id] + reserved
		}
	}
	return sum, nil
}

// enter starts to count a batch's cost, and gives it what is left of the cap.
func (l *ledger) enter(ctx context.Context, id string, b *batch.Batch) (err error) {
	if _, open := l.Open[id]; !open {
		if l.Open[id], _, err = l.costOf(ctx, id); err != nil {
			return err
		}
	}
	elsewhere, err := l.used(ctx, id)
	if err != nil {
		return err
	}
	if err := l.limitRedo(ctx, id, b); err != nil {
		return err
	}
	if l.MaxCost > 0 {
		b.ShareCap(l.MaxCost, elsewhere-l.Open[id])
	}
	return l.save()
}

// leave stops counting a finished batch, whose later cost may be that of other work.
func (l *ledger) leave(id string, cost float64) error {
	l.Spent += max(0, cost-l.Open[id])
	delete(l.Open, id)
	return l.save()
}

// settleCap works out the cap from the options, or leaves the one that stands.
func (j *job) settleCap(ctx context.Context) error {
	o, l := j.options, j.ledger
	used, err := l.used(ctx, "")
	switch {
	case err != nil:
		return err
	case o.LiftCap:
		l.MaxCost, l.Lifted = 0, true
	case o.MoreCost > 0:
		l.MaxCost = used + o.MoreCost
		o.OnNote(option.Sprintf("The cap is now %s. It stands, so leave --max-cost out next time, or it is raised again.", money.Amount(l.MaxCost)))
	case o.MaxCost > 0:
		l.MaxCost = o.MaxCost
	case l.MaxCost > 0:
		for _, b := range j.batches() {
			if err := b.CheckPrices(); err != nil {
				return option.Errorf("the evaluation's earlier %w, or lift the cap with --max-cost none", err)
			}
		}
		o.OnNote(option.Sprintf("The evaluation's cap of %s stands, and %s of it is used. --max-cost changes it.", money.Amount(l.MaxCost), money.Amount(used)))
	case !l.Lifted:
		return j.checkBatchCap(ctx)
	}
	return nil
}

// checkBatchCap keeps a user who has capped an agent's batch from spending without a cap on other variants and judges.
func (j *job) checkBatchCap(ctx context.Context) error {
	capped, anyCapped := map[string]bool{}, false // by batch
	for _, v := range j.variants {
		id, err := v.batch.FileID(ctx, j.engine)
		if err == nil {
			capped[id], err = j.ledger.hasOwnCap(ctx, id)
		}
		if err != nil {
			return err
		}
		anyCapped = anyCapped || capped[id]
	}
	if !anyCapped {
		return nil
	}
	for _, b := range j.batches() {
		id, err := b.ID(ctx, j.engine)
		if err != nil {
			return err
		} else if !capped[id] && b.CallsModels() {
			return option.Errorf("an agent's batch has a cap, which does not cover other variants or judges; " +
				"give the evaluation its own with --max-cost N, or --max-cost none")
		}
	}
	return nil
}

func (l *ledger) hasOwnCap(ctx context.Context, id string) (bool, error) {
	stored, err := l.store.Batch(ctx, id)
	if errors.Is(err, journal.ErrNotFound) {
		return false, nil
	}
	var notes journal.LastingNotes
	_ = json.Unmarshal(stored.Notes, &notes) // damaged notes hold no cap
	return notes.OwnMaxCost() > 0, err
}
