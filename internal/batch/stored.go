package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// storedBatch is a claimed batch in the store.
type storedBatch struct {
	store  *journal.Store
	stored journal.Batch
	notes  notes
	// costOfDoneRow is the mean, as of totals.
	costOfDoneRow float64
}

// notes are what a batch remembers between invocations. Their JSON is a stored format.
type notes struct {
	// Fingerprint is that of every run in the batch, and empty once they may differ.
	Fingerprint string `json:"fingerprint,omitempty"`
	// KeyInputs is a digest of the inputs that the keys of its rows cover. It is empty in format 1.
	KeyInputs string `json:"view,omitempty"`
	// File is where its agent last was.
	File    string  `json:"file,omitempty"`
	Outputs Outputs `json:"outputs,omitempty"`
	journal.LastingNotes
	// Priced is a digest of the models that had a price when the batch's cost was last brought up to date.
	Priced string `json:"priced,omitempty"`
	// Outage is set if the last invocation paused for a provider's fault, and so interrupted the rows under way.
	Outage bool `json:"outage,omitempty"`
	// Redo is set from the start of a redo until its end, so that it can go on after a stop.
	Redo        *redo        `json:"redo,omitempty"`
	OutputStamp *outputStamp `json:"receipt,omitempty"`
	// Listing is nil while the store lacks the batch's current file.
	Listing *listing `json:"listing,omitempty"`
}

// redo says which finished rows run again.
type redo struct {
	Policy      Policy `json:"policy,omitempty"`
	RetryFailed bool   `json:"retry_failed,omitempty"`
	Rows        int    `json:"rows"` // from the top
	// Newest is the N of the batch's last run before the redo. Later runs are the redo's own.
	Newest      int64  `json:"newest"`
	Source      string `json:"source"`
	Fingerprint string `json:"fingerprint"`
}

func (r redo) any() bool { return r.Policy == Fresh || r.Policy == Rerun || r.RetryFailed }

func (r redo) flags() string {
	switch {
	case !r.RetryFailed:
		return "--" + string(r.Policy)
	case r.Policy == Fresh || r.Policy == Rerun:
		return "--" + string(r.Policy) + " --retry-failed"
	}
	return "--retry-failed"
}

func claim(ctx context.Context, store *journal.Store, batch journal.Batch) (*storedBatch, error) {
	stored, err := store.ClaimBatch(ctx, batch)
	if errors.Is(err, journal.ErrOwned) {
		return nil, fmt.Errorf("the batch of agent %s: %w; wait for it, or stop it", batch.Name, err)
	} else if err != nil {
		return nil, err
	}
	l := &storedBatch{store: store, stored: stored}
	if err := l.readNotes(); err != nil {
		return nil, errors.Join(err, store.ReleaseBatch(stored))
	}
	return l, nil
}

func (l *storedBatch) readNotes() error {
	if len(l.stored.Notes) == 0 {
		return nil
	}
	if err := json.Unmarshal(l.stored.Notes, &l.notes); err != nil {
		return fmt.Errorf("the notes of batch %s are damaged: %w", l.stored.ID, err)
	}
	return nil
}

func (l *storedBatch) withNotes() journal.Batch {
	l.stored.Notes, _ = json.Marshal(l.notes) // texts and numbers always encode
	return l.stored
}

func (l *storedBatch) save() error { return l.store.SaveBatch(l.withNotes()) }

func (l *storedBatch) release() error { return l.store.ReleaseBatch(l.withNotes()) }

// totals returns how many rows have a run, and what all runs have used, replaced ones included.
func (l *storedBatch) totals(ctx context.Context) (rows int, used orchestrator.Usage, err error) {
	tallies, err := l.store.Tallies(ctx, l.stored.ID)
	for _, tally := range tallies {
		used = used.Plus(tally.Usage, 1)
		if !tally.Replaced {
			rows += tally.Runs
		}
		if !tally.Replaced && tally.Status == string(orchestrator.Done) && tally.Runs > 0 {
			l.costOfDoneRow = tally.Cost / float64(tally.Runs)
		}
	}
	return rows, used, err
}

func (l *storedBatch) newest(ctx context.Context) (int64, error) {
	runs, err := l.store.Runs(ctx, journal.Filter{Batch: l.stored.ID}, 1)
	if len(runs) == 0 {
		return 0, err
	}
	return runs[0].N, err
}

// eachRun gives runs of the batch to work, several at once so that they share commits, and to see in turn.
func (j *invocation) eachRun(ctx context.Context, filter journal.Filter, work func(journal.Run) error, see func(journal.Run)) error {
	for {
		runs, err := j.store.Runs(ctx, filter, 8*chunkRows)
		if err != nil || len(runs) == 0 {
			return err
		}
		var group errgroup.Group
		group.SetLimit(chunkRows / 2)
		for _, stored := range runs {
			see(stored)
			group.Go(func() error { return work(stored) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		filter.Before = runs[len(runs)-1].N
	}
}
