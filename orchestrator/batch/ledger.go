package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/baton/baton/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// ledger is a claimed batch in the store.
type ledger struct {
	store  *journal.Store
	stored journal.Batch
	notes  notes
}

// notes are what a batch remembers between invocations. Their JSON is a stored format.
type notes struct {
	// Fingerprint is that of every run in the batch, and empty once they may differ.
	Fingerprint string `json:"fingerprint,omitempty"`
	// MaxCost is that of the last invocation, for the rows that go on outside it.
	MaxCost float64 `json:"max_cost,omitempty"`
	// Redo is set from the start of a redo until its end, so that it can go on after a stop.
	Redo    *redo    `json:"redo,omitempty"`
	Receipt *receipt `json:"receipt,omitempty"`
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

// batchID names a batch after its agent file. Beside its store, that is by their relative places, so
// that moving or renaming the project's folder does not make every row new.
func batchID(agent *config.Agent, store string) string {
	name := cmp.Or(realPath(agent.File), agent.Name)
	if project := filepath.Dir(realPath(store)); agent.File != "" && store != "" {
		if filepath.Base(project) == filepath.Dir(orchestrator.DefaultDB) {
			project = filepath.Dir(project)
		}
		if relative, err := filepath.Rel(project, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	digest := sha256.Sum256([]byte(name))
	return hex.EncodeToString(digest[:6])
}

func claim(ctx context.Context, store *journal.Store, batch journal.Batch) (*ledger, error) {
	stored, err := store.ClaimBatch(ctx, batch)
	if errors.Is(err, journal.ErrOwned) {
		return nil, fmt.Errorf("the batch of agent %s: %w; wait for it, or stop it", batch.Name, err)
	} else if err != nil {
		return nil, err
	}
	l := &ledger{store: store, stored: stored}
	if err := l.readNotes(); err != nil {
		return nil, errors.Join(err, store.ReleaseBatch(stored))
	}
	return l, nil
}

func (l *ledger) readNotes() error {
	if len(l.stored.Notes) == 0 {
		return nil
	}
	if err := json.Unmarshal(l.stored.Notes, &l.notes); err != nil {
		return fmt.Errorf("the notes of batch %s are damaged: %w", l.stored.ID, err)
	}
	return nil
}

func (l *ledger) withNotes() journal.Batch {
	l.stored.Notes, _ = json.Marshal(l.notes) // texts and numbers always encode
	return l.stored
}

func (l *ledger) save() error { return l.store.SaveBatch(l.withNotes()) }

func (l *ledger) release() error { return l.store.ReleaseBatch(l.withNotes()) }

// totals returns how many rows have a run, and what all runs have used, replaced ones included.
func (l *ledger) totals(ctx context.Context) (rows int, used orchestrator.Usage, err error) {
	tallies, err := l.store.Tallies(ctx, l.stored.ID)
	for _, tally := range tallies {
		if used = add(used, tally.Usage, 1); !tally.Replaced {
			rows += tally.Runs
		}
	}
	return rows, used, err
}

func (l *ledger) newest(ctx context.Context) (int64, error) {
	runs, err := l.store.Runs(ctx, journal.Filter{Batch: l.stored.ID}, 1)
	if len(runs) == 0 {
		return 0, err
	}
	return runs[0].N, err
}

// add returns a + sign × b.
func add(a, b orchestrator.Usage, sign int) orchestrator.Usage {
	return orchestrator.Usage{
		Calls: a.Calls + sign*b.Calls, Reused: a.Reused + sign*b.Reused, Cost: a.Cost + float64(sign)*b.Cost,
		InputTokens: a.InputTokens + sign*b.InputTokens, OutputTokens: a.OutputTokens + sign*b.OutputTokens,
	}
}
