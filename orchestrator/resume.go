package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/pause"
)

// ResumeOptions describe how a stored run goes on.
type ResumeOptions struct {
	// Limits change the run's limits from now on, by their names in the agent file.
	Limits map[string]string
	// Reread, when set, first gives the run the addresses, key variables, timeouts, rate limits and prices that its
	// agent file has now.
	Reread *Reread

	Attendance
}

// Resume goes on with a stored run, using the agent that was stored with it, and returns as Run
// does. For a run that is over it returns the outcome and calls nothing. If this Engine is working on
// the run, it waits for that to end first. For one that another process is working on it returns ErrOwned.
func (e *Engine) Resume(ctx context.Context, id string, options ResumeOptions) (*Result, error) {
	return e.resume(ctx, id, options, nil)
}

// Ask gives a run a new message, as in a chat, and works on it as Resume does.
func (e *Engine) Ask(ctx context.Context, id, message string, options ResumeOptions) (*Result, error) {
	return e.resume(ctx, id, options, &Edit{Op: runtype.EditAsk, Text: message})
}

func (e *Engine) resume(ctx context.Context, id string, options ResumeOptions, ask *Edit) (*Result, error) {
	stored, err := e.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if Status(stored.Status).Over() && ask == nil {
		return e.internal().Outcome(ctx, stored)
	}
	if options.Reread != nil {
		if err := e.internal().Reread(ctx, stored.ID, *options.Reread); err != nil {
			return nil, err
		}
	}
	r, err := e.claimSoon(ctx, stored.ID, options.Attendance, ask == nil && len(options.Limits) == 0)
	if err != nil {
		return nil, err
	}
	release, err := r.joinBatch(ctx)
	defer release()
	if err = cmp.Or(err, checkPurse(r.Purse, r.agent.Agent)); err == nil {
		err = r.reopen(ctx, options.Limits, ask)
	}
	if err == nil {
		r.lease.LeaveQueue()
		err = r.commit()
	}
	if err != nil {
		r.lease.Release()
		return nil, fmt.Errorf("run %s: %w", stored.ID, err)
	}
	return r.work(ctx)
}

// claimPatience outlasts a process that has taken a run only to edit it.
const claimPatience = 500 * time.Millisecond

// claimSoon waits a moment for a run to become free or, with join, for as long as this Engine works on it.
func (e *Engine) claimSoon(ctx context.Context, id string, attendance Attendance, join bool) (*run, error) {
	for deadline := time.Now().Add(claimPatience); ; {
		if live := e.liveRun(id); live != nil && join {
			select {
			case <-live.gone:
				deadline = time.Now().Add(claimPatience)
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		r, err := e.claim(ctx, id, attendance)
		if !errors.Is(err, ErrOwned) || time.Now().After(deadline) || !pause.For(ctx, verdictPoll) {
			return r, err
		}
	}
}

func (e *Engine) claim(ctx context.Context, id string, attendance Attendance) (*run, error) {
	lease, err := e.store.Claim(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", id, err)
	}
	v := e.takeCached(lease.Run)
	if v == nil {
		v, err = e.unfoldedRun(ctx, lease.Run)
	}
	if err == nil {
		err = v.foldTo(ctx, lease.Run, nil)
	}
	if err == nil {
		v, err = e.followMove(ctx, v)
	}
	if err != nil {
		lease.Release()
		return nil, err
	}
	r := e.newRun(v, attendance)
	r.lease = lease
	return r, nil
}

// takeCached removes a run's state from the cache and returns it, unless the run has since been given another agent, or pruned and made anew.
func (e *Engine) takeCached(stored journal.Run) *foldedRun {
	v, _ := e.stateCache.Peek(stored.ID)
	if removed := e.stateCache.Remove(stored.ID); !removed || v == nil {
		return nil
	}
	if was := v.stored; was.Agent != stored.Agent || was.N != stored.N || was.Created.UnixMilli() != stored.Created.UnixMilli() {
		return nil
	}
	return v
}

// pauseIfOrphaned records that a run's last owner died, and what its calls may have cost.
func (r *run) pauseIfOrphaned() error {
	if r.state.Status != Running {
		return nil
	}
	if err := r.loseCallsInFlight(); err != nil {
		return err
	}
	_, err := r.step(record.Input{Kind: record.Pausing, Stop: &Stop{Kind: runtype.StopDied}})
	return err
}

// reopen sets a claimed run going.
func (r *run) reopen(ctx context.Context, limits map[string]string, ask *Edit) error {
	if err := errors.Join(r.agent.ready(), r.checkLimits(limits)); err != nil {
		return refused(err)
	}
	if err := r.loadReuse(ctx); err != nil {
		return err
	}
	if err := r.pauseIfOrphaned(); err != nil {
		return err
	}
	if ask == nil && r.state.Unasked() && r.state.Board.Counts().Open > 0 {
		// Work begins with a message, and so far the user has only written a plan.
		ask = &Edit{Op: runtype.EditAsk, Text: "Do the tasks that I added to the plan."}
	}
	if ask != nil {
		if v := r.apply(*ask); v.Refusal != "" {
			return &RefusedError{v.Refusal}
		}
	}
	if r.state.Status.Over() {
		return nil // it ended just before it was claimed
	}
	cutOff := slices.DeleteFunc(r.state.Outstanding(), func(c rules.Call) bool {
		return c.Kind != record.ToolCall || !r.state.MayHaveRun(c) || r.repeatable(ctx, c)
	})
	_, err := r.step(record.Input{Kind: record.Resuming, Limits: limits, BatchAPI: r.terms.BatchAPI})
	for _, c := range cutOff {
		if err == nil && r.state.Awaits(c) {
			_, err = r.step(record.Input{
				Kind: record.ToolRan, Task: c.Task, Within: c.Within, Tracked: r.state.Tracks(), Line: "⚠️ " + c.Tool.Name + ": cut off, outcome unknown", Failed: true,
				Text: "This call was cut off, so its outcome is unknown. It was not run again: find out what it did before you repeat it.",
			})
		}
	}
	return err
}

// checkLimits holds new limits to the rules of the agent file. It leaves the rest of the agent alone,
// which a later version's stricter checks must not lock.
func (r *run) checkLimits(limits map[string]string) error {
	if len(limits) == 0 {
		return nil
	}
	changed, err := r.state.Limits.With(limits)
	if err == nil && changed.Cost > 0 {
		return config.CheckPrices(r.agent.Agent, "a cost budget")
	}
	return err
}

// ResumeRow is Resume for a row that its batch attends.
func (e internal) ResumeRow(ctx context.Context, id string, options ResumeOptions, terms runtype.RowTerms) (*Result, error) {
	options.terms = terms
	return e.Resume(ctx, id, options)
}
