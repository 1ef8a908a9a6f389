package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/purse"
	"github.com/baton/baton/internal/support/option"
)

// This file holds a row to the cap of its batch, however the row is resumed.

const raiseCap = "baton batch --max-cost"

// CapOf reads the Cap of a stored batch.
func (e internal) CapOf(ctx context.Context, batch string) (limit journal.Cap, err error) {
	stored, err := e.store.Batch(ctx, batch)
	if err == nil && len(stored.Notes) > 0 {
		err = json.Unmarshal(stored.Notes, &limit)
	}
	if errors.Is(err, ErrNotFound) {
		return journal.Cap{}, nil // a program has placed the row itself
	} else if err != nil {
		return journal.Cap{}, fmt.Errorf("batch %s: %w", batch, err)
	} else if limit.MaxCost == 0 {
		return limit, nil
	}
	tallies, err := e.store.Tallies(ctx, batch)
	if err != nil {
		return journal.Cap{}, err
	}
	outstanding, err := e.store.Outstanding(ctx, batch)
	if err != nil {
		return journal.Cap{}, err
	}
	limit.Spent = outstanding.Reserved
	for _, tally := range tallies {
		limit.Spent += tally.Cost
	}
	running, err := e.store.Runs(ctx, journal.Filter{Batch: batch, Statuses: []string{journal.Running}}, 1)
	limit.Busy = stored.Live || len(running) > 0 && running[0].Ticket() != ""
	return limit, err
}

// batchCaps are the purses of the batches that have a row under way outside them.
type batchCaps struct {
	mutex  sync.Mutex
	purses map[capKey]*rowPurse
}

type capKey struct {
	batch   string
	maxCost float64
}

// joinBatch puts a claimed run under the cap of its batch, until release is called.
func (r *run) joinBatch(ctx context.Context) (release func(), err error) {
	var limit journal.Cap
	if own, _ := r.Purse.(purse.OfBatch); r.lease.Batch != own.Batch {
		limit, err = r.engine.internal().CapOf(ctx, r.lease.Batch)
	}
	if limit.MaxCost > 0 {
		if unpriced := config.CheckPrices(r.agent.Agent, "the cap of its batch"); unpriced != nil {
			err = refused(fmt.Errorf("%w; then go on with baton batch", unpriced))
		}
	}
	if err != nil || limit.MaxCost == 0 {
		return func() {}, err
	}
	caps, key := &r.engine.caps, capKey{r.lease.Batch, limit.MaxCost}
	caps.mutex.Lock()
	defer caps.mutex.Unlock()
	if caps.purses == nil {
		caps.purses = map[capKey]*rowPurse{}
	}
	if caps.purses[key] == nil {
		caps.purses[key] = &rowPurse{engine: r.engine, batch: key.batch, own: NewPurse(limit.MaxCost, limit.Spent, option.Text(raiseCap))}
	}
	shared := caps.purses[key]
	shared.rows++
	r.batchCap = shared
	return func() {
		caps.mutex.Lock()
		defer caps.mutex.Unlock()
		shared.rows--
		if shared.rows == 0 {
			delete(caps.purses, key)
		}
	}, nil
}

// rowPurse allows for this process's calls in flight, and for what the store has of all others'.
type rowPurse struct {
	engine *Engine
	batch  string
	own    Purse
	rows   int // that use it
}

func (p *rowPurse) Reserve(ctx context.Context, quote Quote) (func(float64), error) {
	limit, err := p.engine.internal().CapOf(ctx, p.batch)
	if err == nil && limit.Busy {
		// Whoever works on the batch would not know of this call.
		err = option.Errorf("its batch is under way with a cap, and alone may spend under that cap; run baton batch again once it has ended")
	} else if err == nil && limit.MaxCost > 0 {
		_, _, err = purse.Balance{Limit: limit.MaxCost, Spent: limit.Spent, Flag: option.Text(raiseCap)}.Grant(quote)
	}
	if err != nil {
		return nil, err
	}
	return p.own.Reserve(ctx, quote)
}
