package cluster

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/purse"
	"github.com/baton/baton/internal/support/pause"
)

// account is the state that the workers of a batch share. Its JSON is a stored format.
type account struct {
	Terms
	Set     time.Time       `json:"set"` // when the terms were
	Spent   float64         `json:"spent,omitempty"`
	Dearest float64         `json:"dearest,omitempty"` // the cost of a call that overran its quote
	Holds   map[string]hold `json:"holds,omitempty"`   // by the worker's mark
}

// hold is what one worker has set aside for its calls in flight.
type hold struct {
	Amount float64 `json:"amount"`
	Calls  int     `json:"calls"`
	// Last names the worker's last change, so that one whose commit was cut off is made once.
	Last uint64 `json:"last"`
}

func (a *account) balance() purse.Balance {
	b := purse.Balance{Limit: cmp.Or(a.MaxCost, math.Inf(1)) + a.Elsewhere, Spent: a.Spent + a.Elsewhere, Dearest: a.Dearest, Flag: "--max-cost"}
	for _, h := range a.Holds {
		b.Reserved, b.InFlight = b.Reserved+h.Amount, b.InFlight+h.Calls
	}
	return b
}

func (a *account) move(mark string, change uint64, amount float64, calls int) {
	if a.Holds == nil {
		a.Holds = map[string]hold{}
	}
	h := hold{Amount: a.Holds[mark].Amount + amount, Calls: a.Holds[mark].Calls + calls, Last: change}
	if h.Calls <= 0 {
		h.Amount, h.Calls = 0, 0
	}
	a.Holds[mark] = h
}

// sharedPurse is a batch's Purse on one worker.
type sharedPurse struct {
	db   *postgres.DB
	key  postgres.Key
	turn chan struct{} // held by the one call that asks, or waits for other calls to settle
}

const settlementPoll = 25 * time.Millisecond

func (p *sharedPurse) Reserve(ctx context.Context, quote purse.Quote) (func(float64), error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	mark, err := p.db.Owner(ctx)
	for change := rand.Uint64(); err == nil; {
		var amount float64
		var granted bool
		var refusal error
		var holds map[string]hold
		// A reservation that was called off half way would never be settled.
		err = postgres.Change(context.WithoutCancel(ctx), p.db, p.key, func(a *account, _ time.Time) {
			if a.Holds[mark].Last == change {
				return
			}
			holds = a.Holds
			if amount, granted, refusal = a.balance().Grant(quote); granted {
				a.move(mark, change, amount, +1)
			}
		})
		switch {
		case err != nil:
		case granted:
			return func(cost float64) { p.settle(context.WithoutCancel(ctx), mark, quote, amount, cost) }, nil
		case refusal != nil:
			err = refusal
		case !pause.For(ctx, settlementPoll):
			err = ctx.Err()
		default:
			err = p.chargeDeadWorkers(ctx, mark, holds)
		}
	}
	return nil, err
}

func (p *sharedPurse) settle(ctx context.Context, mark string, quote purse.Quote, reserved, cost float64) {
	change := rand.Uint64()
	// It fails only as the worker ends, and then the reservation counts as spent.
	_ = postgres.Change(ctx, p.db, p.key, func(a *account, _ time.Time) {
		if a.Holds[mark].Last == change {
			return
		}
		a.move(mark, change, -reserved, -1)
		a.Spent += cost
		if cost > quote.Likely {
			a.Dearest = max(a.Dearest, cost)
		}
	})
}

// chargeDeadWorkers counts a dead worker's reservations as spent, since its calls may have been billed.
func (p *sharedPurse) chargeDeadWorkers(ctx context.Context, own string, holds map[string]hold) error {
	for mark, h := range holds {
		if mark == own || h.Calls == 0 {
			continue
		}
		alive, err := p.db.Alive(ctx, mark)
		if err == nil && !alive {
			err = postgres.Change(ctx, p.db, p.key, func(a *account, _ time.Time) {
				a.Spent += a.Holds[mark].Amount
				delete(a.Holds, mark)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
