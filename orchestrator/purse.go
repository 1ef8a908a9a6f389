package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// ErrBudget is wrapped by the error of a Purse that cannot pay for a call.
var ErrBudget = errors.New("the cost budget is spent")

// Purse caps what calls may cost together, those in flight included.
type Purse interface {
	// Reserve sets aside what a call is expected to cost at most. It waits while other calls'
	// reservations are in the way, and returns an error that wraps ErrBudget when the money is gone.
	// settle is called once, with what the call did cost.
	Reserve(ctx context.Context, most float64) (settle func(cost float64), err error)
}

// NewPurse returns a Purse of a limit, some of which may be spent already. Its error tells the user
// to raise the limit with the given flag.
func NewPurse(limit, spent float64, flag string) Purse {
	return &purse{limit: limit, spent: spent, flag: flag, settled: make(chan struct{})}
}

type purse struct {
	limit float64
	flag  string

	mutex    sync.Mutex
	spent    float64
	reserved float64
	calls    int           // in flight
	dearest  float64       // the cost of a call that overran its reservation
	settled  chan struct{} // closed and replaced when a call ends
}

func (p *purse) Reserve(ctx context.Context, most float64) (func(float64), error) {
	// Sums of prices are not exact, and the last call that fits must not be refused for that.
	limit := p.limit * (1 + 1e-9)
	for {
		p.mutex.Lock()
		amount, spent, settled := max(most, p.dearest), p.spent, p.settled
		fits := spent+p.reserved+amount <= limit
		if fits {
			p.reserved, p.calls = p.reserved+amount, p.calls+1
		}
		p.mutex.Unlock()
		if fits {
			return func(cost float64) { p.settle(amount, cost) }, nil
		}
		if spent+amount > limit {
			return nil, fmt.Errorf("%w: %.4g of %.4g is used, and the next call may cost %.2g; raise it with %s",
				ErrBudget, spent, p.limit, amount, p.flag)
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *purse) settle(reserved, cost float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.spent, p.reserved, p.calls = p.spent+cost, p.reserved-reserved, p.calls-1
	if p.calls == 0 {
		p.reserved = 0
	}
	if cost > reserved {
		p.dearest = cost
	}
	close(p.settled)
	p.settled = make(chan struct{})
}
