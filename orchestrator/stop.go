package orchestrator

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/presets"
)

// This file turns what halts a run into its Stop, and a Stop into words.

// ownBudgetError is the refusal of a run's own cost limit, as against a Purse that it shares.
type ownBudgetError struct{ error }

func (e ownBudgetError) Unwrap() error { return e.error }

// modelError is any error of a model, which a program's own may leave unclassified.
type modelError struct {
	error
	model config.Model
}

func (e modelError) Unwrap() error { return e.error }

func (r *run) stopFor(halt error) *Stop {
	stop := &Stop{Kind: runtype.StopSetup, Detail: r.agent.redact(halt.Error())}
	stop.Group = record.Gist(stop.Detail)
	if fault, ok := errors.AsType[*presets.Error](halt); ok {
		stop.Fault = fault.Fault
		if fault.Unfinished {
			stop.Limit = runtype.LimitRetries
		}
	}
	failed, ofModel := errors.AsType[modelError](halt)
	if ofModel && failed.model.Model != "" {
		stop.Model = config.ReferenceOf(failed.model)
	}
	_, ownBudget := errors.AsType[ownBudgetError](halt)
	switch {
	case errors.Is(halt, ErrInterrupted):
		return &Stop{Kind: runtype.StopInterrupted}
	case errors.Is(halt, ErrDiskFull):
		stop.Kind, stop.Group = runtype.StopStore, ErrDiskFull.Error()
	case errors.Is(halt, ErrBudget):
		stop.Kind, stop.Limit, stop.Shared, stop.Fault = runtype.StopBudget, runtype.LimitCost, !ownBudget, ""
		stop.Group = "its own cost limit is spent"
		if stop.Shared {
			stop.Group = "the shared cost cap is spent"
		}
	case ofModel && stop.Fault != presets.Setup:
		stop.Kind = runtype.StopProvider
	}
	return stop
}

// stopWords say what the stops mean that may come without a Detail.
var stopWords = map[runtype.StopKind]string{
	runtype.StopPerson:      "it waits for a person",
	runtype.StopInterrupted: ErrInterrupted.Error(),
	runtype.StopDied:        journal.Died.Group,
	runtype.StopQueued:      journal.Queued.Group,
	runtype.StopBatchAPI:    "it waits for its provider's Batch API",
	runtype.StopReady:       "it is ready to go on",
}

// Describe says why a run has stopped, with no advice on how to go on. It is empty for a nil stop.
func Describe(stop *Stop) string {
	switch {
	case stop == nil:
		return ""
	case stop.Kind == runtype.StopQueued:
		return text.Join(stopWords[stop.Kind], ": ", stop.Detail)
	default:
		return cmp.Or(stop.Detail, stopWords[stop.Kind])
	}
}

// causeOf is Describe, with the flag that raises a spent limit.
func causeOf(stop *Stop) string {
	if stop.Is(runtype.StopBudget) && !stop.Shared {
		return option.Sprintf("%s; raise it with --limit %s=N", Describe(stop), stop.Limit)
	}
	return Describe(stop)
}

// advise is the Error of a paused run: its cause, and the commands with which to go on.
func (e *Engine) advise(r *Result, isRow bool) string {
	advice := r.Cause
	if len(r.Questions) > 0 {
		if r.Stop.Is(runtype.StopPerson) && !r.Stop.ValidatorStalled() {
			advice = "" // what follows says it better
		}
		advice = text.Join(strings.TrimRight(advice, "."), "; ", e.howToAnswer(r.Questions))
	}
	if isRow && r.Stop.Is(runtype.StopBudget) && r.Stop.Shared {
		return advice // only its batch can raise that
	}
	if r.Stop.Is(runtype.StopBatchAPI) {
		return fmt.Sprintf("%s. To collect the replies, run its %s batch command again", advice, e.options.Command)
	}
	return e.howToResume(r.Run, advice)
}

func (e *Engine) howToResume(id, cause string) string {
	return fmt.Sprintf("%s. To go on: %s resume %s", strings.TrimRight(cause, ". \n"), e.options.Command, id)
}
