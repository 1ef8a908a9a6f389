package rules

import (
	"fmt"

	"github.com/baton/baton/tasks"
)

// settle starts whatever can start, and wakes the planner or ends the run when nothing can.
func (s *State) settle() {
	if s.Status != Running || !s.work.begun || s.wakings[0] != nil {
		return
	}
	if s.Agent.Solo() {
		s.emit(Event{Kind: Woke, Seat: Solo})
		return
	}
	for !s.work.summoned && s.Board.Counts().Working-s.awaitingPerson < s.Limits.ParallelTasks {
		t := s.nextReady()
		if t == nil {
			break
		}
		s.change(tasks.Change{Op: tasks.Start, ID: t.ID})
		s.emit(Event{Kind: Woke, Seat: Worker, Task: t.ID})
	}
	switch {
	case !s.work.summoned && s.Board.Counts().Working > 0:
	case s.Agent.Planner != "":
		s.emit(Event{Kind: Woke, Seat: Planner})
	default:
		answer := ""
		if last := s.Board.Get(s.work.lastFixed); last != nil && last.Status == tasks.Done {
			answer = last.Result
		}
		s.conclude(answer)
	}
}

func (s *State) nextReady() *tasks.Task {
	return s.Board.NextReady(func(role string) bool { return s.exclusive == 0 || !s.roles[role].exclusive })
}

// canGoOn reports whether any task is under way or can start.
func (s *State) canGoOn() bool { return s.Board.Counts().Working > 0 || s.nextReady() != nil }

// conclude ends the run with an answer, which may be empty.
func (s *State) conclude(answer string) {
	if answer != "" {
		s.emit(Event{Kind: Answered, Text: answer})
	}
	var failed []*tasks.Task
	for _, id := range s.work.failed {
		if t := s.Board.Get(id); t != nil && t.Status == tasks.Failed && (!t.Allowed || answer == "") {
			failed = append(failed, t)
		}
	}
	switch failed = byID(failed); {
	case len(failed) > 0:
		cause := fmt.Sprintf("task %d (%s) failed: %s", failed[0].ID, headline(failed[0].Title), shorten(failed[0].Note, 4000))
		if len(failed) > 1 {
			cause += fmt.Sprintf(" (and %d more failed)", len(failed)-1)
		}
		s.end(Failed, cause)
	case answer == "":
		s.end(Failed, "there is no answer, because the last task was not done")
	default:
		s.end(Done, "")
	}
}

// end puts work under way back. A result under review keeps its place, in case the run is reopened.
func (s *State) end(status Status, cause string) {
	if s.wakings[0] != nil {
		s.emit(Event{Kind: Rested})
	}
	for t := range s.Board.Working() {
		if t.Status == tasks.InProgress {
			s.change(tasks.Change{Op: tasks.PutBack, ID: t.ID})
		}
	}
	s.become(status, cause)
}
