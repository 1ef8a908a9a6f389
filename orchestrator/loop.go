package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/core/workspace"
	"github.com/baton/baton/internal/journal"
)

// run is a run that this process owns. One goroutine takes it round the loop: an input is decided
// on by the rules, the decision is saved, and the calls that follow from it are made.
type run struct {
	*foldedRun
	Attendance
	lease  *journal.Lease
	onDone func() // see journal.RowOptions

	// What has been decided and is not yet saved.
	records              [][]byte
	verdicts             []journal.InboxItem
	answered             []*editRequest
	submitted, collected []journal.Line
	spare                []byte // a record that is saved, for the next to write over
	unsavable            error  // why one of the records could not be encoded

	active     map[int]*activeCall // by serial
	outcomes   chan outcome
	finished   []outcome // of calls that the loop made itself
	callers    sync.WaitGroup
	unfinished int          // active calls, and cancelled ones that have yet to end
	billable   int          // those of them that call a model
	paidActive int          // of presets
	held       []rules.Call // due, but kept back by a budget or a fault
	unmade     []int        // the serials of tool calls that a fault kept from running
	halt       error        // why no more presets are called
	budget     Purse        // the run's own cost limit
	batchCap   Purse        // of a row that goes on outside its batch

	copies map[int]place // by task

	edits chan *editRequest
	read  map[int64]bool // edits from the inbox, which the poller may deliver twice
	gone  chan struct{}  // closed when the loop has ended

	listening sync.Mutex // calls stream their text from other goroutines
}

// activeCall is a call under way.
type activeCall struct {
	rules.Call
	cancel context.CancelFunc
}

// outcome is how a call ended: with an input for the run, or with an error that is not recorded as one.
type outcome struct {
	call  rules.Call
	input record.Input
	err   error
	// saved is set for a lost try of a call that has not ended.
	saved *editRequest
}

// grace is how long a stopping run waits for its calls to end their child processes.
const grace = time.Second

func (e *Engine) newRun(v *foldedRun, attendance Attendance) *run {
	r := &run{foldedRun: v, Attendance: attendance}
	v.listen(attendance.OnEvent != nil || attendance.OnSave != nil || e.options.OnEvent != nil)
	return r
}

// work takes a run round the loop until it is over or paused, and gives it up.
func (r *run) work(ctx context.Context) (*Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.engine.closing, cancel)()
	r.active, r.outcomes = map[int]*activeCall{}, make(chan outcome, 1)
	r.edits, r.gone = make(chan *editRequest), make(chan struct{})
	if !r.engine.enter(r) {
		r.lease.Release()
		return nil, errors.New("the engine is closed")
	}
	defer r.engine.work.Done()
	defer r.engine.box.Hold(r.workspace())()

	err := r.loop(ctx)
	r.engine.leave(r)
	r.cancelCalls()
	if err != nil {
		return r.abandon(err)
	}
	result := r.Result()
	result.Halt = r.halt
	r.cacheState()
	return result, nil
}

func (r *run) loop(ctx context.Context) error {
	if limit := r.state.Limits.Cost; limit > 0 {
		r.budget = NewPurse(limit, r.state.Usage.Cost+r.state.Reserved(), "")
	}
	for r.state.Status == Running {
		var err error
		if ctx.Err() != nil {
			err = r.interrupt()
		} else {
			err = r.advance(ctx)
		}
		if err == nil && r.state.Status != Running {
			err = r.awaitStoppedCalls()
		}
		// Commit before acting: a crash ahead of this line repeats a call, a crash after it does not.
		if err == nil {
			err = r.commit()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advance starts the calls that are due, and takes the next inputs or, if none can come, pauses.
func (r *run) advance(ctx context.Context) error {
	r.startDueCalls(ctx)
	if r.idle() {
		return r.pause()
	}
	return r.takeInputs(ctx)
}

// idle reports that nothing is under way that could move the run on.
func (r *run) idle() bool {
	attended := len(r.active) > 0 || r.WaitForPeople && r.state.Questions() > 0
	return r.onlyQuestionsActive() && (!attended || r.halt != nil || len(r.held) > 0 || r.state.Stalled())
}

func (r *run) onlyQuestionsActive() bool {
	for _, f := range r.active {
		if !f.Kind.ForPerson() {
			return false
		}
	}
	return true
}

func (r *run) pause() error {
	var stop *Stop // nil leaves it to the rules to say what is awaited
	if r.halt != nil {
		stop = r.stopFor(r.halt)
	} else if len(r.held) > 0 {
		stop = r.state.BlockedBy(0)
	}
	_, err := r.step(record.Input{Kind: record.Pausing, Stop: stop, Unmade: r.unmade})
	return err
}

// takeInputs waits for one input, then takes whatever else has come, to share its commit.
func (r *run) takeInputs(ctx context.Context) (err error) {
	if len(r.finished) == 0 {
		select {
		case o := <-r.outcomes:
			r.finished = append(r.finished, o)
		case request := <-r.edits:
			r.receive(request)
		case <-ctx.Done():
		}
	}
	for _, o := range r.finished {
		err = cmp.Or(err, r.finishCall(o))
	}
	r.finished = r.finished[:0]
	for err == nil && r.state.Status == Running {
		select {
		case o := <-r.outcomes:
			err = r.finishCall(o)
		case request := <-r.edits:
			r.receive(request)
		default:
			return nil
		}
	}
	return err
}

func (r *run) finishCall(o outcome) error {
	if o.saved != nil {
		r.answered = append(r.answered, o.saved)
		_, err := r.step(o.input)
		return err
	}
	r.unfinished--
	if billable(o.call) {
		r.billable--
	}
	r.cancelCall(o.call.Serial)
	switch {
	case !r.state.Awaits(o.call):
		return r.loseReply(o)
	case o.err == nil && o.call.Kind.ForPerson():
		if _, err := r.apply(*o.input.Edit).outcome(); err != nil {
			r.halt = cmp.Or(r.halt, err) // asking again would bring the same verdict
		}
	case o.err == nil:
		o.input.Task, o.input.Within = o.call.Task, o.call.Within
		if o.input.Kind == record.Submitted {
			r.submitted = append(r.submitted, r.lineOf(o))
		}
		_, err := r.step(o.input)
		return err
	case !o.call.Kind.ForPerson() && !errors.Is(o.err, errCancelled):
		r.halt = cmp.Or(r.halt, o.err)
		if errors.Is(o.err, workspace.ErrTooLarge) || errors.Is(o.err, workspace.ErrNoGit) {
			r.unmade = append(r.unmade, o.call.Serial)
		}
	}
	return nil
}

func (r *run) cancelCall(serial int) {
	if f := r.active[serial]; f != nil {
		f.cancel()
		delete(r.active, serial)
		if paid(f.Call) {
			r.paidActive--
		}
	}
}

// interrupt pauses the run, keeping any reply that arrives while its calls are stopped.
func (r *run) interrupt() error {
	deadline := time.NewTimer(grace)
	defer deadline.Stop()
	for waiting := true; waiting && !r.onlyQuestionsActive() && r.state.Status == Running; {
		select {
		case o := <-r.outcomes:
			if err := r.finishCall(o); err != nil {
				return err
			}
		case <-deadline.C:
			waiting = false
		}
	}
	if r.state.Status != Running {
		return nil
	}
	r.halt = ErrInterrupted
	return r.pause()
}

// awaitStoppedCalls has a run that is ending count the model calls that an edit made pointless.
func (r *run) awaitStoppedCalls() error {
	if r.billable == 0 || errors.Is(r.halt, ErrInterrupted) {
		return nil
	}
	for serial := range r.active {
		r.cancelCall(serial)
	}
	for deadline := time.After(grace / 2); r.billable > 0; {
		select {
		case o := <-r.outcomes:
			if o.saved == nil && r.state.Awaits(o.call) {
				o.call.Serial = 0 // it then matches no call, so finishCall counts its cost and does not apply it
			}
			if err := r.finishCall(o); err != nil {
				return err
			}
		case <-deadline:
			return nil
		}
	}
	return nil
}

// cancelCalls stops the calls that are left, and gives their child processes a moment to end.
func (r *run) cancelCalls() {
	for serial := range r.active {
		r.cancelCall(serial)
	}
	close(r.gone)
	if r.unfinished == 0 {
		return
	}
	ended := make(chan struct{})
	go func() {
		r.callers.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(grace / 2):
	}
}
