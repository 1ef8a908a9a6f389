package providers

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/baton/baton/internal/support/pacing"
)

const (
	// probeEvery is how many successes bring the load back to where it was refused, which sets
	// how often a steady limit is met.
	probeEvery = 80
	// probeCost is how many times longer than a cool-down to work before risking the next.
	probeCost = 10
	// fastGrowth is the growth of the load at each success, well past where it was refused.
	fastGrowth = 0.05
	// Past this load the limit that was met is forgotten.
	freeLoad = 1 << 20
	maxGap   = 30 * time.Second
)

// cuts shrink the load at the first, second and third refusal in a row. Later ones say that the
// provider is closed for now, and nothing about its limit.
var cuts = [...]float64{0.9, 0.7, 0.5}

// pace bounds the calls in flight, and finds a limit that nobody declared.
//
// It steers one number, the load: the mean count of calls in flight. Rounded up, the load caps
// concurrency, and latency divided by it spaces the starts. So it fits a provider that limits
// either, even to less than one call at a time. The load is infinite until a call is refused.
//
// A spell in which every call is refused says nothing about the limit, so afterwards the load climbs
// quickly back to where it had worked.
type pace struct {
	ceiling  int           // the declared concurrency, or 0
	finished chan struct{} // wakes the one caller that waits for room

	mu        sync.Mutex
	load      float64
	latency   time.Duration // a moving mean, of successes
	lastStart time.Time
	inFlight  int
	successes int
	epoch     int     // counts cuts, so that calls refused together cut once
	refusals  int     // cuts since the last success
	streak    float64 // successes since the last cut
	patience  float64 // the streak that undoes one cut

	refusedSince time.Time // the first refusal after which no new call has succeeded, or zero
	proofDue     time.Time // a load proves nothing before this, as the latest cool-down may recur
	proven       float64   // the latest load that worked for long, or 0 once a closure has used it
	target       float64   // the load being climbed back to, or 0
}

// admitted is one try that pace has let through.
type admitted struct {
	started time.Time
	epoch   int
}

func newPace(ceiling int) *pace {
	return &pace{ceiling: ceiling, finished: make(chan struct{}, 1), load: math.Inf(1), proven: math.Inf(1)}
}

// await returns when one more call may start. Only one caller at a time may be between await and
// start.
func (p *pace) await(ctx context.Context) error {
	for {
		gap, room := p.opening()
		if room && gap <= 0 {
			return nil
		}
		var due <-chan time.Time
		if room {
			due = time.After(gap)
		}
		select {
		case <-due:
		case <-p.finished:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pace) opening() (gap time.Duration, room bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.nextStart()), float64(p.inFlight) < p.load && (p.ceiling <= 0 || p.inFlight < p.ceiling)
}

func (p *pace) nextStart() time.Time {
	return p.lastStart.Add(time.Duration(min(float64(p.latency)/p.load, float64(maxGap))))
}

func (p *pace) start() admitted {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.lastStart = p.nextStart(); now.Sub(p.lastStart).Abs() > pacing.CatchUp {
		p.lastStart = now
	}
	p.inFlight++
	return admitted{started: now, epoch: p.epoch}
}

// finish ends a try, after succeeded or refused where one of them applies.
func (p *pace) finish() {
	p.mu.Lock()
	p.inFlight--
	p.mu.Unlock()
	select {
	case p.finished <- struct{}{}:
	default:
	}
}

func (p *pace) succeeded(f admitted) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.successes++
	p.latency += (time.Since(f.started) - p.latency) / time.Duration(min(p.successes, 100))
	p.refusals = 0
	p.streak++
	p.endSpell(f)
	p.grow()
	if p.streak >= probeEvery && time.Now().After(p.proofDue) {
		p.proven = max(p.load, p.target)
	}
}

// endSpell ends a spell of refusals, unless the call that succeeded began before it. A spell that
// lasted as long as a call takes was a closure. A load is climbed back to only once for each time that
// it is proven, since a steady limit with long delays looks like one closure after another.
func (p *pace) endSpell(f admitted) {
	if p.refusedSince.IsZero() || !f.started.After(p.refusedSince) {
		return
	}
	if f.started.Sub(p.refusedSince) >= p.latency {
		p.target, p.proven = p.proven*cuts[0], 0
	}
	p.refusedSince = time.Time{}
}

// grow raises the load after a success. Growth speeds up with the streak: careful near the limit,
// quick once that has lifted.
func (p *pace) grow() {
	switch {
	case p.load < p.target:
		p.load = min(2*p.load, p.target)
	case p.streak < 2*p.patience:
		p.load *= 1 + 2*(1-cuts[0])*p.streak/(p.patience*p.patience)
	default:
		p.load *= 1 + fastGrowth
	}
	if p.load > freeLoad {
		p.load = math.Inf(1)
	}
}

// refused lowers the load after a rate limit. It returns how many cuts in a row that makes, and
// whether other calls are still in flight.
func (p *pace) refused(f admitted, coolDown time.Duration) (inARow int, others bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.load = min(p.load, float64(p.inFlight))
	if f.epoch == p.epoch {
		if p.refusals < len(cuts) {
			p.load = max(p.load*cuts[p.refusals], 1.0/freeLoad)
		}
		p.epoch++
		p.refusals++
	}
	now := time.Now()
	if p.refusedSince.IsZero() {
		p.refusedSince = now
	}
	p.target, p.proofDue = 0, now.Add(probeCost*coolDown)
	p.streak, p.patience = 0, probeEvery
	if p.latency > 0 {
		p.patience += probeCost * p.load * float64(coolDown) / float64(p.latency)
	}
	return p.refusals, p.inFlight > 1
}

func (p *pace) successCount() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.successes
}
