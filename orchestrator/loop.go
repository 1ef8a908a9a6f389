package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator/internal/rules"
)

// run is a run that this process owns. One goroutine takes it round the loop: an input is decided
// on by the rules, the decision is saved, and the calls that follow from it are made.
type run struct {
	*view
	Attendance
	lease *journal.Lease

	// What has been decided and is not yet saved.
	records  [][]byte
	verdicts []journal.Letter
	answered []*letter

	flights     map[int]*flight // by serial
	landed      chan outcome
	atHand      []outcome // of calls that the loop made itself
	flying      sync.WaitGroup
	unlanded    int          // flights, and stopped calls that have yet to end
	paidFlights int          // of presets
	held        []rules.Call // due, but kept back by a budget or a fault
	halt        error        // why no more presets are called
	budget      Purse        // the run's own cost limit

	letters chan *letter
	read    map[int64]bool // letters from the inbox, which the poller may deliver twice
	gone    chan struct{}  // closed when the loop has ended

	listening sync.Mutex // calls stream their text from other goroutines
}

// flight is a call under way.
type flight struct {
	rules.Call
	cancel context.CancelFunc
}

// outcome is how a call ended: with an input for the run, or with a fault that is none.
type outcome struct {
	call  rules.Call
	input rules.Input
	err   error
}

// grace is how long a stopping run waits for its calls to end their child processes.
const grace = time.Second

func (e *Engine) newRun(v *view, attendance Attendance) *run {
	r := &run{view: v, Attendance: attendance}
	v.listen(attendance.OnEvent != nil || e.options.OnEvent != nil)
	return r
}

// work takes a run round the loop until it is over or paused, and gives it up.
func (r *run) work(ctx context.Context) (*Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.engine.closing, cancel)()
	r.flights, r.landed = map[int]*flight{}, make(chan outcome, 1)
	r.letters, r.gone = make(chan *letter), make(chan struct{})
	if !r.engine.enter(r) {
		r.lease.Release()
		return nil, errors.New("the engine is closed")
	}
	defer r.engine.work.Done()
	defer r.engine.box.Hold(r.workspace())()

	err := r.loop(ctx)
	r.engine.leave(r)
	r.ground()
	if err != nil {
		return r.abandon(err)
	}
	result := r.Result()
	result.Halt = r.halt
	r.putDown()
	return result, nil
}

func (r *run) loop(ctx context.Context) error {
	if limit := r.state.Limits.Cost; limit > 0 {
		r.budget = NewPurse(limit, r.state.Usage.Cost, "--limit cost=N")
	}
	for r.state.Status == rules.Running {
		var err error
		if ctx.Err() != nil {
			err = r.interrupt()
		} else if r.launch(ctx); r.idle() {
			err = r.pause()
		} else {
			err = r.takeInputs(ctx)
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

// idle reports that nothing is under way that could move the run on.
func (r *run) idle() bool {
	attended := len(r.flights) > 0 || r.WaitForPeople && r.state.Questions() > 0
	return r.onlyPeopleFly() && (!attended || r.halt != nil || len(r.held) > 0)
}

func (r *run) onlyPeopleFly() bool {
	for _, f := range r.flights {
		if !f.Kind.ForPerson() {
			return false
		}
	}
	return true
}

func (r *run) pause() error {
	cause := r.state.Hold(0)
	if r.halt != nil {
		cause = r.team.redact(r.halt.Error())
	} else if len(r.held) == 0 && !r.state.Stalled() {
		cause = ""
	}
	_, err := r.step(rules.Input{Kind: rules.Pausing, Text: cause})
	return err
}

// takeInputs waits for one input, then takes whatever else has come, to share its commit.
func (r *run) takeInputs(ctx context.Context) (err error) {
	if len(r.atHand) == 0 {
		select {
		case o := <-r.landed:
			r.atHand = append(r.atHand, o)
		case l := <-r.letters:
			r.receive(l)
		case <-ctx.Done():
		}
	}
	for _, o := range r.atHand {
		err = cmp.Or(err, r.land(o))
	}
	r.atHand = r.atHand[:0]
	for err == nil && r.state.Status == rules.Running {
		select {
		case o := <-r.landed:
			err = r.land(o)
		case l := <-r.letters:
			r.receive(l)
		default:
			return nil
		}
	}
	return err
}

func (r *run) land(o outcome) error {
	r.unlanded--
	r.forget(o.call.Serial)
	switch {
	case !r.state.Awaits(o.call):
	case o.err == nil && o.call.Kind.ForPerson():
		r.apply(Edit(*o.input.Edit))
	case o.err == nil:
		o.input.Task = o.call.Task
		_, err := r.step(o.input)
		return err
	case r.halt == nil && !o.call.Kind.ForPerson() && !errors.Is(o.err, errCalledOff):
		r.halt = o.err
	}
	return nil
}

func (r *run) forget(serial int) {
	if f := r.flights[serial]; f != nil {
		f.cancel()
		delete(r.flights, serial)
		if paid(f.Call) {
			r.paidFlights--
		}
	}
}

// interrupt pauses the run, keeping any reply that arrives while its calls are stopped.
func (r *run) interrupt() error {
	deadline := time.NewTimer(grace)
	defer deadline.Stop()
	for waiting := true; waiting && !r.onlyPeopleFly() && r.state.Status == rules.Running; {
		select {
		case o := <-r.landed:
			if err := r.land(o); err != nil {
				return err
			}
		case <-deadline.C:
			waiting = false
		}
	}
	if r.state.Status != rules.Running {
		return nil
	}
	r.halt = ErrInterrupted
	return r.pause()
}

// ErrInterrupted is the Halt of a run whose context ended.
var ErrInterrupted = errors.New("it was interrupted")

// ground stops the calls that are left, and gives their child processes a moment to end.
func (r *run) ground() {
	for serial := range r.flights {
		r.forget(serial)
	}
	close(r.gone)
	if r.unlanded == 0 {
		return
	}
	grounded := make(chan struct{})
	go func() {
		r.flying.Wait()
		close(grounded)
	}()
	select {
	case <-grounded:
	case <-time.After(grace / 2):
	}
}
