package rules

import (
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// schedule starts whatever job can start, or ends the run when none can. No task starts while the
// planner has a job, or while any task is unapproved.
func (s *State) schedule() {
	if s.Status != runtype.Running || !s.goal.begun || s.jobs[0] != nil {
		return
	}
	if cause := s.Start.Unusable; cause != "" {
		s.end(runtype.Failed, &runtype.Stop{Kind: runtype.StopInput, Detail: cause, Group: record.Gist(cause)})
		return
	}
	if s.Agent.Solo() {
		s.brief(record.Event{Seat: record.Solo})
		return
	}
	if !s.goal.plannerDue && s.Board.NeedsApproval() {
		s.askForApproval()
		return
	}
	for s.startNext() {
	}
	switch {
	case !s.goal.plannerDue && s.Board.Counts().Working > 0:
	case s.Agent.Planner != "":
		s.brief(record.Event{Seat: record.Planner})
	case s.files.unmerged && !s.hasFailed():
		s.emit(record.Event{Kind: record.Called, Call: record.MergeCall})
	default:
		s.endWithAnswer(s.lastResult())
	}
}

// startNext reports whether it has changed anything.
func (s *State) startNext() bool {
	if len(s.changedLists) > 0 && s.settleLists() {
		return true
	} else if s.goal.plannerDue || s.Board.Counts().Working-s.calls.freeSlots-s.listsUnderWay >= s.parallelTasks() {
		return false
	}
	t := s.nextReady()
	if t != nil {
		s.startTask(t)
	}
	return t != nil
}

func (s *State) nextReady() *tasks.Task {
	return s.Board.NextReady(func(name string) bool {
		// A copy must not take in unfinished work, nor be merged into the middle of it.
		switch role := s.Roles[name]; {
		case role.Exclusive:
			return s.exclusive == 0 && (s.inCopies == 0 || !s.has(parallelCopies))
		case role.InCopy:
			return s.exclusive == 0 || !s.has(parallelCopies)
		}
		return true
	})
}

// canGoOn reports whether any task is under way, can start, or waits only for approval.
func (s *State) canGoOn() bool {
	return s.Board.Counts().Working > 0 || s.Board.NeedsApproval() || s.nextReady() != nil
}

// callPlanner has a round begin as soon as no other is under way.
func (s *State) callPlanner() {
	if s.Agent.Planner != "" && !s.goal.plannerDue {
		s.emit(record.Event{Kind: record.PlannerDue})
	}
}
