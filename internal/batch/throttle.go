package batch

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
)

const (
	// Until a model has answered, or trialTime has passed without a refusal, only so many rows
	// start. A wrong key then costs a handful of calls, whatever the concurrency.
	trialRows = 4
	trialTime = time.Second
	// A row with more text than memoryPerSlot is long. The long rows under way share that much memory for each slot, since
	// a text is held about five times over: in its inputs, its record, its prompts and its request.
	memoryPerSlot = 384 << 10
)

// throttle decides when a row may start, and when the batch pauses.
type throttle struct {
	running   context.Context
	stopRows  context.CancelFunc
	slots     chan struct{}
	memory    *semaphore.Weighted // in bytes
	allMemory int
	entered   int
	trial     context.Context
	endTrial  context.CancelFunc
	open      context.Context // ends when no more rows may start
	shut      context.CancelFunc

	breaker CircuitBreaker
	// watchesStart pauses the batch if its first rows all go wrong alike.
	watchesStart bool

	mutex sync.Mutex
	pause error
	alike int    // rows that have ended so far, while all did for one cause; else -1
	group string // of that cause
}

func newThrottle(running context.Context, stopRows context.CancelFunc, concurrency int) *throttle {
	t := &throttle{running: running, stopRows: stopRows, slots: make(chan struct{}, concurrency)}
	t.allMemory = memoryFor(concurrency)
	t.memory = semaphore.NewWeighted(int64(t.allMemory))
	t.open, t.shut = context.WithCancel(running)
	t.trial, t.endTrial = context.WithCancel(t.open)
	return t
}

func memoryFor(concurrency int) int { return max(concurrency, DefaultConcurrency) * memoryPerSlot }

// acquire waits for a slot and for memory, and reports false once the batch pauses. It is for one goroutine, and
// first calls beforeWaiting.
func (t *throttle) acquire(r *row, beforeWaiting func() error) bool {
	if t.open.Err() != nil {
		return false
	}
	if err := beforeWaiting(); err != nil {
		t.halt(err)
	}
	t.entered++
	if t.entered == trialRows+1 {
		select {
		case <-t.trial.Done():
		case <-time.After(trialTime):
			t.endTrial()
		}
	}
	select {
	case t.slots <- struct{}{}:
	case <-t.open.Done():
		return false
	}
	if t.open.Err() != nil || t.reserveMemory(t.open, r) != nil {
		t.freeSlot()
		return false
	}
	return true
}

// reacquire is acquire for a row that has been let in before, even if the batch has paused since.
func (t *throttle) reacquire(r *row) {
	t.slots <- struct{}{}
	_ = t.reserveMemory(context.Background(), r) // only a context makes it fail
}

// reserveMemory lets a row that is larger than allMemory be the only long one.
func (t *throttle) reserveMemory(ctx context.Context, r *row) error {
	r.freeMemory = func() {}
	if !r.isLong() {
		return nil
	}
	bytes := int64(min(r.size(), t.allMemory))
	err := t.memory.Acquire(ctx, bytes)
	if err == nil {
		r.freeMemory = sync.OnceFunc(func() { t.memory.Release(bytes) })
	}
	return err
}

func (t *throttle) freeSlot() { <-t.slots }

func (t *throttle) release(r *row) {
	t.freeSlot()
	r.freeMemory()
}

// listenerFor returns what the throttle needs to hear of a row's run, or nil if that is nothing.
func (t *throttle) listenerFor(r *row) func(orchestrator.Event) {
	if t.trial.Err() != nil && !r.isLong() {
		return nil
	}
	freeMemory := r.freeMemory
	return func(e orchestrator.Event) {
		switch {
		case e.Kind == orchestrator.EventReply && e.Spent != nil && !e.Spent.Reused:
			t.endTrial()
		case e.Kind == orchestrator.EventRetry && freeMemory != nil:
			freeMemory() // or a row that the provider never takes would hold the others up
		}
	}
}

// review pauses the batch if what paused a row would pause the others too. The fault of a pinned row
// says nothing of theirs, as it has another agent.
func (t *throttle) review(result *orchestrator.Result, began time.Time, pinned bool) {
	stop := result.Stop
	if stop.Err() == nil {
		t.endTrial()
	}
	if t.watchesStart && stop.Err() == nil && t.allAlike(result) {
		t.halt(option.Errorf("%w: %s. To go on with the other rows as it is, add --keep-going", ErrAllAlike, strings.TrimRight(result.Cause, ". ")))
	}
	if pinned && !stop.Is(runtype.StopBudget) || !t.breaker.ShouldPause(result, began) {
		return
	}
	t.halt(stop.Err())
	if stop.ProviderIsDown() {
		t.stopRows() // or each would sit out a Wait of its own
	}
}

// firstRows is how many rows must go wrong alike, with none going well, for the batch to pause.
const firstRows = 10

// ErrAllAlike pauses a batch whose first rows all failed or stalled for one cause.
var ErrAllAlike = fmt.Errorf("the first %d rows all failed or stalled for one cause", firstRows)

func (t *throttle) allAlike(result *orchestrator.Result) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	stop := result.Stop
	wrong := result.Status == orchestrator.Failed || stop.ValidatorStalled()
	if t.alike < 0 || !wrong || t.alike > 0 && stop.Group != t.group {
		t.alike = -1
		return false
	}
	t.alike, t.group = t.alike+1, stop.Group
	return t.alike == firstRows
}

// halt starts no more rows. Those under way go on, since their calls are being paid for.
func (t *throttle) halt(cause error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.open.Err() == nil {
		t.pause = cause
		t.shut()
	}
}

// cause is why the batch has paused, or nil.
func (t *throttle) cause() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.pause == nil && t.running.Err() != nil {
		return orchestrator.ErrInterrupted
	}
	return t.pause
}
