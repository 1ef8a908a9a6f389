package batch

import (
	"context"
	"fmt"
	"sync"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

const raiseCap = "baton batch " + maxCostFlag

// Cap is the MaxCost of a batch's last invocation, or 0 if that had none, and what the batch has cost.
type Cap struct {
	MaxCost, Spent float64
	// Busy reports that an invocation or the workers are at work on the batch.
	Busy bool
}

// CapOf reads the Cap of a stored batch.
func CapOf(ctx context.Context, store *journal.Store, id string) (Cap, error) {
	stored, err := store.Batch(ctx, id)
	if err != nil {
		return Cap{}, fmt.Errorf("batch %s: %w", id, err)
	}
	l := &ledger{store: store, stored: stored}
	if err := l.readNotes(); err != nil || l.notes.MaxCost == 0 {
		return Cap{}, err
	}
	_, used, err := l.totals(ctx)
	if err != nil {
		return Cap{}, err
	}
	running, err := store.Runs(ctx, journal.Filter{Batch: id, Statuses: []string{journal.Running}}, 1)
	return Cap{MaxCost: l.notes.MaxCost, Spent: used.Cost, Busy: stored.Live || len(running) > 0 && running[0].Ticket() != ""}, err
}

// Resumer resumes any run, and holds one that is a row to its batch's Cap. Its zero value is ready,
// and it is safe for concurrent use.
type Resumer struct {
	mutex  sync.Mutex
	purses map[purseKey]*rowPurse // of the batches that have a row under way
}

type purseKey struct {
	batch   string
	maxCost float64
}

// Resume is Engine.Resume.
func (r *Resumer) Resume(ctx context.Context, engine *orchestrator.Engine, id string, options orchestrator.ResumeOptions) (*orchestrator.Result, error) {
	summary, err := engine.Summary(ctx, id)
	if err != nil {
		return nil, err
	}
	if summary.Batch != "" {
		limit, err := CapOf(ctx, engine.Store(), summary.Batch)
		if err != nil {
			return nil, err
		}
		if limit.MaxCost > 0 {
			purse := r.join(engine.Store(), summary.Batch, limit)
			defer r.leave(purse)
			options.Purse = purse
		}
	}
	return engine.Resume(ctx, summary.Run, options)
}

func (r *Resumer) join(store *journal.Store, batch string, limit Cap) *rowPurse {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.purses == nil {
		r.purses = map[purseKey]*rowPurse{}
	}
	key := purseKey{batch, limit.MaxCost}
	if r.purses[key] == nil {
		r.purses[key] = &rowPurse{purseKey: key, store: store, own: orchestrator.NewPurse(limit.MaxCost, limit.Spent, raiseCap)}
	}
	r.purses[key].rows++
	return r.purses[key]
}

func (r *Resumer) leave(purse *rowPurse) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if purse.rows--; purse.rows == 0 {
		delete(r.purses, purse.purseKey)
	}
}

// rowPurse allows for this process's calls in flight, and for what the store has of all others'.
type rowPurse struct {
	purseKey
	store *journal.Store
	own   orchestrator.Purse
	rows  int // that use it
}

func (p *rowPurse) Reserve(ctx context.Context, quote orchestrator.Quote) (func(float64), error) {
	limit, err := CapOf(ctx, p.store, p.batch)
	if err == nil && limit.Busy {
		// Whoever works on the batch would not know of this call.
		err = fmt.Errorf("its batch is under way with %s, and alone may spend under that cap; run baton batch again once it has ended", maxCostFlag)
	} else if err == nil && limit.MaxCost > 0 {
		_, _, err = orchestrator.Balance{Limit: limit.MaxCost, Spent: limit.Spent, Flag: raiseCap}.Grant(quote)
	}
	if err != nil {
		return nil, err
	}
	return p.own.Reserve(ctx, quote)
}
