package prompt

import (
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// This file writes what a child agent is told of its task, which becomes its goal or follows that.

// BriefChild writes the assignment, and with whole also the goal that it serves.
func (s *Scene) BriefChild(c *Conversation, a Assignment, whole bool) {
	c.takeBuffers()
	p, t := &c.opening, s.Board.Get(c.Task)
	s.addKeyed(p, "title", t.Title)
	if t.Description != "" {
		p.paragraph()
		s.addKeyed(p, "description", t.Description)
	}
	if whole && s.Goal != "" {
		p.paragraph("This is one part of a larger goal, which others see to: ")
		s.addKeyed(p, "goal", s.Goal)
	}
	for _, earlier := range s.tasksOf(a.Required) {
		p.paragraph("An earlier step, ")
		s.addKeyed(p, "title", earlier.Title)
		p.addUnkeyed(", came to this.")
		s.addKeyedBlock(p, "outcome", earlier.Outcome())
	}
	if t.Result != "" {
		p.paragraph("An earlier answer was not accepted.")
		s.addKeyedBlock(p, "earlier_answer", t.Result)
	}
	for _, feedback := range t.Feedback {
		s.addKeyedBlock(p, "feedback", feedback)
	}
	if a.Files != "" {
		p.paragraph(a.Files)
	}
}

// AddAssignment puts what a parent's conversation was briefed with beneath the goal.
func (s *Scene) AddAssignment(from *Conversation) {
	if assignment := from.Opening(); assignment != "" {
		keyed := text.Paragraphs(s.keyTextOf(s.Goal), strings.Join(from.opening.keyed, "\n"))
		s.Goal = text.Paragraphs(s.Goal, assignment)
		s.KeyAs(s.Goal, keyed)
	}
}
