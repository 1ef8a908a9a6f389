package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/internal/tasks"
)

// This file pauses and ends a run, and says why.

// ending is a run as it was when it ended.
type ending struct {
	status runtype.Status
	stop   *runtype.Stop
	answer string
	counts tasks.Counts
	at     int64
}

// Stop is why the run is paused, failed or cancelled, and nil for any other.
func (s *State) Stop() *runtype.Stop {
	// What a paused run waits for changes as people answer.
	if s.stop.Is(runtype.StopPerson) || s.stop.Is(runtype.StopBatchAPI) || s.stop.Is(runtype.StopReady) && s.Questions() > 0 {
		return s.awaited()
	}
	return s.stop
}

// Ended is when the run ended, in Unix milliseconds, and 0 unless it is over.
func (s *State) Ended() int64 {
	if !s.Status.Over() {
		return 0
	}
	return s.ending.at
}

// awaited is the stop of a run that has no call to make.
func (s *State) awaited() *runtype.Stop {
	stop := &runtype.Stop{Kind: runtype.StopReady}
	for j := range s.allJobs() {
		switch task, _ := j.run.outerName(j.task); {
		case j.stall != nil && j.run == s:
			return j.stall
		case j.stall != nil:
			stall := *j.stall
			stall.Task, stall.Detail = task, j.run.ofChild(stall.Detail)
			return &stall
		case j.call.kind.ForPerson() && !s.Stalled():
			return &runtype.Stop{Kind: runtype.StopPerson, Task: task}
		case j.call.Submitted:
			stop.Kind = runtype.StopBatchAPI
		}
	}
	return stop
}

// Stalled reports that a validator will give no verdict until the run is resumed.
func (s *State) Stalled() bool { return s.calls.stalls > 0 }

// BlockedBy says why no further preset may be called while that many calls of presets are in flight,
// or is nil. Submitted calls count too.
func (s *State) BlockedBy(inFlight int) *runtype.Stop {
	if s.Stalled() {
		return s.awaited()
	}
	return s.spentBudget(inFlight + s.calls.submitted)
}

func (s *State) spentBudget(inFlight int) *runtype.Stop {
	spent := func(limit runtype.Limit, amount int) *runtype.Stop {
		unit := string(limit)
		if amount == 1 {
			unit = strings.TrimSuffix(unit, "s")
		}
		return &runtype.Stop{Kind: runtype.StopBudget, Limit: limit, Detail: fmt.Sprintf("its budget of %d %s is spent", amount, unit)}
	}
	switch limits := s.Limits; {
	case limits.Calls > 0 && s.Usage.Calls+inFlight >= limits.Calls:
		return spent(runtype.LimitCalls, limits.Calls)
	case limits.Tokens > 0 && s.Usage.InputTokens+s.Usage.OutputTokens+inFlight*sizes.LongReply >= limits.Tokens:
		return spent(runtype.LimitTokens, limits.Tokens)
	}
	return nil
}

func (s *State) setStatus(status runtype.Status, stop *runtype.Stop) {
	s.emit(record.Event{Kind: record.StatusChanged, Status: status, Stop: stop})
}

func (s *State) applyStatusChanged(e record.Event) {
	s.Status, s.stop = e.Status, e.Stop
	if e.Status.Over() && len(s.files.open) > 0 {
		s.dropUnfinishedChanges()
	}
	switch {
	case e.Status == runtype.Running && s.parent == nil:
		s.ending = nil
		s.reissueCalls()
	case e.Status.Over() && (s.ending == nil || s.ending.status != e.Status):
		s.ending = &ending{status: e.Status, stop: e.Stop, answer: s.Answer, counts: s.Board.Counts(), at: s.input.At}
	}
}

func (s *State) pause(stop *runtype.Stop) {
	if stop == nil {
		stop = s.awaited()
	}
	s.setStatus(runtype.Paused, stop)
}

// pauseReady pauses a run that has only to be resumed.
func (s *State) pauseReady(detail string) {
	s.pause(&runtype.Stop{Kind: runtype.StopReady, Detail: detail})
}

// endWithAnswer ends the run with an answer, which may be empty.
func (s *State) endWithAnswer(answer string) {
	if answer != "" {
		s.emit(record.Event{Kind: record.Answered, Text: answer})
	}
	switch failed := s.failedTasks(answer == ""); {
	case len(failed) > 0:
		s.end(runtype.Failed, s.stopOfFailedTasks(failed))
	case answer == "" && s.Board.Counts().Done == 0 && s.Board.Get(s.goal.lastFixed) != nil && s.Board.Get(s.goal.lastFixed).Unneeded:
		s.end(runtype.Failed, &runtype.Stop{Kind: runtype.StopAnswer, Detail: "there is no answer, because the when of every task was false"})
	case answer == "":
		s.end(runtype.Failed, &runtype.Stop{Kind: runtype.StopAnswer, Detail: "there is no answer, because the last task was not done"})
	default:
		s.end(runtype.Done, nil)
	}
}

func (s *State) failedTasks(allowedToo bool) (failed []*tasks.Task) {
	for _, id := range slices.Sorted(maps.Keys(s.goal.failures)) {
		if t := s.Board.Get(id); t != nil && t.Status == tasks.Failed && (!t.Allowed || allowedToo) && !s.blocksList(t.Parent) {
			failed = append(failed, t)
		}
	}
	return failed
}

func (s *State) hasFailed() bool { return len(s.failedTasks(false)) > 0 }

func (s *State) stopOfFailedTasks(failed []*tasks.Task) *runtype.Stop {
	t := failed[0]
	stop := *cmp.Or(s.goal.failures[t.ID], &runtype.Stop{})
	stop.Kind, stop.Task, stop.Group = runtype.StopTask, t.ID, cmp.Or(stop.Group, record.Gist(t.Note))
	stop.Detail = fmt.Sprintf("task %d (%s) failed: %s", t.ID, text.Headline(t.Title), text.Shorten(t.Note, 4000))
	if len(failed) > 1 {
		stop.Detail += fmt.Sprintf(" (and %d more failed)", len(failed)-1)
	}
	return &stop
}

// end puts work under way back. A result under review keeps its place, in case the run is reopened,
// unless it came with changes to files, which are undone.
func (s *State) end(status runtype.Status, stop *runtype.Stop) {
	if s.jobs[0] != nil {
		s.emit(record.Event{Kind: record.RoundEnded})
	}
	for t := range s.Board.Working() {
		if t.Status == tasks.InProgress {
			s.change(tasks.Change{Op: tasks.PutBack, ID: t.ID})
		} else if s.files.open[t.ID] {
			s.change(tasks.Change{Op: tasks.Fail, ID: t.ID, Text: "the run ended during its review"}, tasks.Change{Op: tasks.Requeue, ID: t.ID})
		}
	}
	s.setStatus(status, stop)
}
