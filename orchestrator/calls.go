package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
)

// errCancelled is the outcome of a call that was stopped. The run still waits for it, and makes it
// again when it is resumed.
var errCancelled = errors.New("the call was stopped")

// paid reports a call that counts against the run's budgets.
func paid(c rules.Call) bool { return c.Kind == record.ModelCall || c.Kind == record.CommandCall }

// billable reports a call that a provider may charge for.
func billable(c rules.Call) bool { return c.Kind == record.ModelCall && c.Model != "" }

// executor makes one call. It runs beside the loop, so it must not touch the run's state.
type executor func(context.Context) (record.Input, error)

// startDueCalls makes the calls that are due, as far as budgets and faults allow. Tool calls always go
// ahead: once one is saved, it counts as started.
func (r *run) startDueCalls(ctx context.Context) {
	due := append(r.held, r.state.Next()...)
	r.held = nil
	if r.halt == nil && slices.ContainsFunc(due, paid) {
		r.halt = r.engine.store.CheckRoom() // a reply that cannot be saved is paid for twice
	}
	for _, c := range due {
		switch {
		case !r.state.Awaits(c) || c.Kind.ForPerson() && r.Approve == nil:
		case paid(c) && (r.halt != nil || r.state.BlockedBy(r.paidActive) != nil):
			r.held = append(r.held, c)
		default:
			r.startCall(ctx, c, r.executorFor(c))
		}
	}
}

func (r *run) startCall(ctx context.Context, c rules.Call, do executor) {
	ctx, cancel := context.WithCancel(ctx)
	r.active[c.Serial] = &activeCall{Call: c, cancel: cancel}
	r.unfinished++
	if paid(c) {
		r.paidActive++
	}
	if billable(c) {
		r.billable++
	}
	id := r.id()
	call := func() outcome {
		began := time.Now()
		input, err := do.guarded(ctx)
		// A reply is paid for and kept. Anything else may be the mere effect of having been stopped.
		if ctx.Err() != nil && (err != nil || input.Failed) {
			err = errCancelled
		}
		input.Took = time.Since(began).Milliseconds()
		r.engine.options.Logger.Debug().Str("run", id).Str("call", string(c.Kind)).Int("task", c.Task).
			Str("preset", c.Preset).Int64("ms", input.Took).Bool("fault", err != nil).Msg("call ended")
		return outcome{call: c, input: input, err: err}
	}
	if r.isInstant(c) {
		r.finished = append(r.finished, call())
		return
	}
	r.callers.Add(1)
	r.engine.goCall(func() {
		defer r.callers.Done()
		select {
		case r.outcomes <- call():
		case <-r.gone:
		}
	})
}

// goCall runs a call on a goroutine that has made one before, if one is idle. A call over HTTP takes a
// deep stack, which a new goroutine would have to grow.
func (e *Engine) goCall(call func()) {
	select {
	case e.idleCallers <- call:
	default:
		go func() {
			for {
				call()
				select {
				case call = <-e.idleCallers:
				case <-e.closing.Done():
					return
				}
			}
		}()
	}
}

// isInstant reports a scripted reply that no tool server or caller has a say in. The loop makes
// such calls itself, so that a scripted run takes its turns in the same order every time.
func (r *run) isInstant(c rules.Call) bool {
	return c.Kind == record.ModelCall && c.Model == "" && r.Recall == nil && len(c.Agent.Tools) == 0
}

// guarded keeps a panic in a program's own model, check or approver from taking other runs down.
func (do executor) guarded(ctx context.Context) (input record.Input, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a call panicked: %v", cause)
		}
	}()
	return do(ctx)
}

func (r *run) executorFor(c rules.Call) executor {
	switch c.Kind {
	case record.ModelCall:
		return r.modelExecutor(c)
	case record.ToolCall:
		return r.toolExecutor(c)
	case record.CommandCall:
		return r.commandExecutor(c)
	case record.CheckCall:
		return r.checkExecutor(c)
	case record.DiffCall:
		return r.diffExecutor(c)
	case record.MergeCall:
		return r.mergeExecutor(c)
	default:
		return r.questionExecutor(c)
	}
}
