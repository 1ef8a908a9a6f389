package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
)

// step has the rules decide on an input. An error means that they refused it.
func (r *run) step(in record.Input) (said string, err error) {
	in.At = time.Now().UnixMilli()
	r.announce(in)
	rec, err := r.state.Step(in)
	if err != nil || rec.Trivial() {
		r.retract()
		return rec.Said, err
	}
	r.endRecord()
	r.reviews.add(rec)
	encoded, err := rec.Encode(r.spare)
	r.unsavable = cmp.Or(r.unsavable, err)
	r.records, r.spare = append(r.records, encoded), nil
	rules.Recycle(rec)
	return rec.Said, nil
}

func (r *run) commit() error {
	if len(r.records)+len(r.verdicts)+len(r.state.ToUndo()) == 0 && r.state.Status == Running {
		r.deliver(nil)
		return nil
	}
	err := r.save(r.lease.Append)
	if err == nil && len(r.state.ToUndo()) > 0 {
		if err = r.dropChanges(); err == nil {
			err = r.save(r.lease.Append)
		}
	}
	if err == nil && len(r.copies) > 0 {
		r.closeCopies()
	}
	return err
}

// save writes what has been decided, and only then lets anyone know of it.
func (r *run) save(write func(journal.Commit) error) error {
	if r.unsavable != nil {
		return r.unsavable
	}
	summary := r.summary()
	commit := journal.Commit{
		Records: r.records, Verdicts: r.verdicts, Submitted: r.submitted, Collected: r.collected,
		Summary: summary, Release: summary.Status != journal.Running,
	}
	if summary.Status == string(Done) {
		commit.Queued = r.onDone
	}
	err := write(commit)
	if err == nil {
		r.stored = r.lease.Run
	}
	r.deliver(err)
	return err
}

// maxSpare keeps a run from holding on to the memory of one long input.
const maxSpare = 64 << 10

func (r *run) deliver(failure error) {
	if failure == nil {
		for _, event := range r.events {
			r.tell(event)
		}
		r.tellSaved()
	}
	for _, request := range r.answered {
		request.err = failure
		close(request.done)
	}
	if len(r.records) > 0 && cap(r.records[0]) <= maxSpare {
		r.spare = r.records[0]
	}
	clear(r.records)
	r.submitted, r.collected = nil, nil
	r.records, r.verdicts, r.answered, r.events = r.records[:0], nil, nil, r.events[:0]
}

func (r *run) tell(event Event) {
	r.listening.Lock()
	defer r.listening.Unlock()
	if listener := r.engine.options.OnEvent; listener != nil {
		listener(event)
	}
	if r.OnEvent != nil {
		r.OnEvent(event)
	}
}

// Saved is one commit of a run, and how the run stands after it.
type Saved struct {
	Summary
	// After is the number of the record that the commit follows. A listener that has not seen that
	// one has missed something, which a View can read.
	After int
	// Events may be read only until the listener returns.
	Events  []Event
	Waiting []Question
}

func (r *run) tellSaved() {
	if r.OnSave == nil || len(r.records) == 0 {
		return
	}
	r.listening.Lock()
	defer r.listening.Unlock()
	r.OnSave(Saved{Summary: summarize(r.stored), After: r.seq - len(r.records), Events: r.events, Waiting: r.questions()})
}

// cacheState keeps the folded state of a run that has been given up, in case it is wanted again.
func (r *run) cacheState() {
	r.listen(false)
	if r.stored.Batch == "" || !r.state.Status.Over() {
		r.engine.stateCache.Add(r.id(), r.foldedRun)
	}
}

// abandon gives up a run whose state is ahead of its store, and reports it as it is stored.
func (r *run) abandon(cause error) (*Result, error) {
	r.deliver(cause)
	r.lease.Release()
	err := fmt.Errorf("run %s could not be saved: %w", r.id(), cause)
	result, readErr := r.engine.Show(context.Background(), r.id())
	if readErr != nil {
		result = &Result{Run: r.id(), Agent: r.agent.Agent.Name, Status: Paused}
	}
	result.Halt, result.Cause, result.Error = err, err.Error(), r.engine.howToResume(r.id(), err.Error())
	result.Stop = &Stop{Kind: runtype.StopStore, Detail: result.Cause, Group: "it could not be saved"}
	return result, err
}
