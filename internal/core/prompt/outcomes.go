package prompt

import (
	"slices"
	"strconv"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/tasks"
)

// This file hands earlier tasks' outcomes to a preset.

func (s *Scene) tasksOf(ids []int) []*tasks.Task {
	found := make([]*tasks.Task, 0, len(ids))
	for _, id := range ids {
		if t := s.Board.Get(id); t != nil {
			found = append(found, t)
		}
	}
	return found
}

func newestFirst(list []*tasks.Task) []*tasks.Task {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

// addEarlier hands over what a task requires and, unless it has after:, fills the room with the
// newest of the other outcomes.
func (s *Scene) addEarlier(c *Conversation, t *tasks.Task, required []*tasks.Task, room int) {
	if t.After != nil {
		s.addOutcomes(c, required, nil, len(required), 0)
		return
	}
	s.addOutcomes(c, required, tasks.FirstListed(s.Board.OutcomesBefore(t.ID)), s.Board.CountOutcomesBefore(t.ID), room)
}

// addOutcomesOfGoal shows a validator of the answer what the team has done. A solo agent's steps have no results.
func (s *Scene) addOutcomesOfGoal(c *Conversation, room int) {
	if next := s.Board.NextID(); !s.Program.Agent.Solo() {
		s.addOutcomes(c, nil, slices.Collect(s.Board.OutcomesBefore(next)), s.Board.CountOutcomesBefore(next), room)
	} else if s.Board.Counts().Total > 0 {
		c.opening.paragraph("The agent's plan:\n", tasks.List(s.Board.All(), s.Board.Counts().Total))
	}
}

// addOutcomes hands over the required outcomes, which are sorted, and then the wanted ones as far as they
// fit the room, each whole. It says how many of the total it left out.
func (s *Scene) addOutcomes(c *Conversation, required, wanted []*tasks.Task, total, room int) {
	handed := slices.Clip(required)
	for _, t := range required {
		room -= len(t.Title) + len(t.Outcome())
	}
	for _, t := range wanted {
		_, isRequired := slices.BinarySearchFunc(required, t.ID, func(t *tasks.Task, id int) int { return t.ID - id })
		// A role that cannot fetch gets the newest whatever its size: to fail for that beats guessing.
		switch size := len(t.Title) + len(t.Outcome()); {
		case isRequired:
		case size <= room || t == wanted[0] && c.Form() == Bare:
			handed, room = append(handed, t), room-size
		case len(c.Fetchable) < tasks.MaxListed:
			c.Fetchable = append(c.Fetchable, t.ID)
		}
	}
	p := &c.opening
	for _, t := range tasks.SortByID(handed) {
		s.addOutcome(p, t, t.Outcome(), "")
		if c.Seat == record.Planner && t.Status == tasks.Failed {
			addEarlierReasons(p, t)
		}
	}
	if c.LeftOut = max(0, total-len(handed)); c.LeftOut == 0 {
		return
	}
	p.paragraph("Left out for length: ")
	s.addKeyed(p, "left out", strconv.Itoa(c.LeftOut))
	p.addUnkeyed(" earlier results")
	slices.Sort(c.Fetchable)
	for _, id := range c.Fetchable {
		p.addUnkeyed(", #", strconv.Itoa(id))
	}
	p.addUnkeyed(".", c.howToFetch())
}

func (s *Scene) addOutcome(p *promptText, t *tasks.Task, outcome, remark string) {
	p.paragraph("Task #")
	s.addKeyed(p, "task", strconv.Itoa(t.ID))
	p.addUnkeyed(" (")
	s.addKeyed(p, "title", t.Title)
	label, fate := "result", ") is done"
	if t.Status != tasks.Done {
		label, fate = "reason", ") failed"
	}
	p.addUnkeyed(fate, remark, ":\n<", label, ">\n")
	s.addKeyed(p, label, outcome)
	p.addUnkeyed("\n</", label, ">")
}

// maxReason bounds the reason for an earlier attempt's failure, which may be all that a check printed.
const maxReason = 1000

func addEarlierReasons(p *promptText, t *tasks.Task) {
	for i, reason := range t.Feedback {
		if reason != t.Note && !slices.Contains(t.Feedback[:i], reason) {
			p.addUnkeyed("\n<earlier_reason>\n", text.Shorten(reason, maxReason), "\n</earlier_reason>")
		}
	}
}
