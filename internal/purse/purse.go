// Package purse keeps calls under a cap on their cost.
package purse

import (
	"context"
	"fmt"
	"sync"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/money"
)

// Purse caps what calls may cost together, those in flight included.
type Purse interface {
	// Reserve sets aside what a call may cost. It waits while other calls' reservations are in the
	// way, and returns an error that wraps ErrBudget when the money is gone. settle is called once,
	// with what the call did cost.
	Reserve(ctx context.Context, quote Quote) (settle func(cost float64), err error)
}

// Quote is what a call is likely to cost, and what it may. The two differ when no
// max_output_tokens bounds its reply.
type Quote struct{ Likely, Most float64 }

// Balance is the state of a Purse, and its rule.
type Balance struct {
	Limit, Spent float64
	Reserved     float64
	InFlight     int
	Dearest      float64 // the cost of a call that overran its quote
	Flag         string  // that raises the limit
}

// Grant returns what to set aside for a call that may go now. Calls go side by side only while
// the most that they may cost fits. After that they go one at a time, while the likely cost does.
func (b Balance) Grant(q Quote) (amount float64, granted bool, err error) {
	// Sums of prices are not exact, and the last call that fits must not be refused for that.
	left := b.Limit*(1+1e-9) - b.Spent
	likely, most := max(q.Likely, b.Dearest), max(q.Most, b.Dearest)
	if b.InFlight == 0 && likely > left {
		err = fmt.Errorf("%w: %s of %s is used, and the next call may cost %s", runtype.ErrBudget, money.Amount(b.Spent), money.Amount(b.Limit), money.Amount(likely))
		if b.Flag != "" {
			err = fmt.Errorf("%w; raise it with %s", err, b.Flag)
		}
		return 0, false, err
	}
	return most, b.InFlight == 0 || b.Reserved+most <= left, nil
}

// New returns a Purse of a limit, some of which may be spent already. Its error tells the user
// to raise the limit with the given flag, if any.
func New(limit, spent float64, flag string) Purse {
	return &local{Balance: Balance{Limit: limit, Spent: spent, Flag: flag}, turn: make(chan struct{}, 1), settled: make(chan struct{}, 1)}
}

type local struct {
	turn    chan struct{} // held by the one call that asks, or waits for others to settle
	settled chan struct{}

	mutex sync.Mutex
	Balance
}

func (p *local) Reserve(ctx context.Context, quote Quote) (func(float64), error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		p.mutex.Lock()
		amount, granted, err := p.Grant(quote)
		if granted {
			p.Reserved, p.InFlight = p.Reserved+amount, p.InFlight+1
		}
		p.mutex.Unlock()
		if granted || err != nil {
			return func(cost float64) { p.settle(quote, amount, cost) }, err
		}
		select {
		case <-p.settled:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *local) settle(quote Quote, reserved, cost float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.Spent, p.Reserved, p.InFlight = p.Spent+cost, p.Reserved-reserved, p.InFlight-1
	if p.InFlight == 0 {
		p.Reserved = 0
	}
	if cost > quote.Likely {
		p.Dearest = max(p.Dearest, cost)
	}
	select {
	case p.settled <- struct{}{}:
	default:
	}
}

// NeedsPrices reports a Purse of New, which would take the calls of an unpriced model for free.
func NeedsPrices(p Purse) bool {
	_, is := p.(*local)
	return is
}

// OfBatch is the Purse of the invocation that holds a batch, which keeps that batch's cap itself.
type OfBatch struct {
	Purse
	Batch string
}
