package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/pause"
)

// foldedRun is a run folded up to some record, by its owner or by anyone who reads it.
type foldedRun struct {
	engine *Engine
	agent  *preparedAgent
	state  *rules.State
	stored journal.Run
	seq    int // of the last record in state
	// movedDir takes the place of the run's folder once its project has moved.
	movedDir string
	narrator
	reviews reviewLog
}

func newFoldedRun(e *Engine, t *preparedAgent) *foldedRun {
	return &foldedRun{engine: e, agent: t, state: rules.New(t.Program)}
}

func (v *foldedRun) id() string { return v.state.Start.Run }

func (e *Engine) unfoldedRun(ctx context.Context, stored journal.Run) (*foldedRun, error) {
	if stored.Format > record.Format {
		return nil, fmt.Errorf("run %s was written by a newer baton (format %d; this one reads up to %d); upgrade baton",
			stored.ID, stored.Format, record.Format)
	}
	t, err := e.loadAgent(ctx, stored.Agent)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", stored.ID, err)
	}
	return newFoldedRun(e, t), nil
}

// find looks a run up by its id, or as Last.
func (e *Engine) find(ctx context.Context, id string) (journal.Run, error) {
	if id == Last {
		if runs, err := e.store.Runs(ctx, journal.Filter{}, 1); err != nil {
			return journal.Run{}, err
		} else if len(runs) > 0 {
			return runs[0], nil
		}
	}
	stored, err := e.store.Run(ctx, id)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("run %q: %w; to list the runs: %s runs", id, err, e.options.Command)
	}
	return stored, err
}

// open finds a run, and returns it as it stands before its first record.
func (e *Engine) open(ctx context.Context, id string) (*foldedRun, journal.Run, error) {
	stored, err := e.find(ctx, id)
	if err != nil {
		return nil, stored, err
	}
	v, err := e.unfoldedRun(ctx, stored)
	return v, stored, err
}

// errStop ends a fold early, for a reader that has seen enough.
var errStop = errors.New("stop")

// foldTo brings the state up to a run's row. If before is set, it is shown each record first.
func (v *foldedRun) foldTo(ctx context.Context, stored journal.Run, before func(record.Record) error) error {
	damaged := func(cause error) error {
		return fmt.Errorf("run %s is damaged at record %d, and was left as it is: %w", stored.ID, v.seq+1, cause)
	}
	for body, err := range v.engine.store.Records(ctx, stored, v.seq) {
		if err != nil {
			return err
		}
		rec, err := record.Decode(body)
		if err != nil {
			return damaged(err)
		}
		if before != nil {
			if err := before(rec); err != nil {
				return err
			}
		}
		v.announce(rec.Input)
		if err := v.state.Replay(rec); err != nil {
			return damaged(err)
		}
		v.endRecord()
		v.reviews.add(rec)
	}
	if v.seq != stored.Seq {
		return damaged(errors.New("a record is missing"))
	}
	v.stored = stored
	return nil
}

// View follows a run that any process may own. It is for one goroutine at a time.
type View struct {
	view *foldedRun
	run  string
}

// View returns a View that stands before the run's first event.
func (e *Engine) View(ctx context.Context, id string) (*View, error) {
	v, stored, err := e.open(ctx, id)
	if err != nil {
		return nil, err
	}
	v.listen(true)
	return &View{view: v, run: stored.ID}, nil
}

// Advance reads what has been saved since it was last called, and returns those events. It costs
// only as much as is new. After an error the View is of no use.
func (v *View) Advance(ctx context.Context) ([]Event, error) {
	stored, err := v.view.engine.find(ctx, v.run)
	if err == nil {
		err = v.view.foldTo(ctx, stored, nil)
	}
	events := v.view.events
	v.view.events = nil
	return events, err
}

// Result is the run as of the last Advance.
func (v *View) Result() *Result { return v.view.Result() }

// Summary is the part of Result whose cost does not grow with the run.
func (v *View) Summary() Summary { return summarize(v.view.stored) }

// Watch yields every saved event of a run that any process may own, then each new one as it comes,
// until the context ends or the caller stops.
func (e *Engine) Watch(ctx context.Context, id string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		v, err := e.View(ctx, id)
		for err == nil {
			var events []Event
			events, err = v.Advance(ctx)
			for _, event := range events {
				if !yield(event, nil) {
					return
				}
			}
			if err == nil && !pause.For(ctx, inboxPoll) {
				return
			}
		}
		if ctx.Err() == nil {
			yield(Event{}, err)
		}
	}
}
