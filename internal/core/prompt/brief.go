package prompt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// This file writes the brief, the first message of a conversation. It stays fixed once it is written.

// open starts any brief.
func (s *Scene) open(c *Conversation) *promptText {
	c.takeBuffers()
	s.writeSystem(c)
	p := &c.opening
	c.messages, c.bytes = nil, 0
	if c.Task == 0 && len(s.Chat) > 0 {
		s.recall(c)
	}
	c.messages, c.openingAt = append(c.messages, presets.Message{Speaker: presets.User}), len(c.messages)
	if c.Task == 0 && c.Seat != record.Validator && len(s.News) > 0 {
		p.addUnkeyed("(", strings.Join(s.News, " "), ")\n\n")
		s.News = nil
	}
	if c.Seat == record.Solo {
		s.addKeyed(p, "goal", cmp.Or(s.Goal, "Work through the plan."))
	} else if s.Goal != "" {
		p.addUnkeyed("Goal: ")
		s.addKeyed(p, "goal", s.Goal)
	}
	for _, a := range s.Clarifications {
		if c.Task == 0 || a.Task == 0 || a.Task == c.Task {
			p.paragraph("The user was asked: ")
			s.addKeyed(p, "question", a.Question)
			p.addUnkeyed("\nThey answered: ")
			s.addKeyed(p, "answer", a.Answer)
		}
	}
	return p
}

// close ends any brief with how to reply.
func (s *Scene) close(c *Conversation, legal *presets.Legal) {
	if c.Seat != record.Validator {
		s.addChecks(c)
	}
	if closing := s.closing(c, legal); closing != "" {
		c.opening.paragraph(closing)
	}
}

// BriefSolo briefs an agent that does the work itself.
func (s *Scene) BriefSolo(c *Conversation, rejected []Rejection) {
	p := s.open(c)
	if s.Board.Counts().Open > 0 {
		p.paragraph("The plan so far:\n", protocol.Outline(s.Board))
	}
	s.addRejections(p, rejected)
	s.addChecks(c)
}

// Assignment is what a role is given for an attempt at a task, besides the task itself.
type Assignment struct {
	// Required are the tasks whose outcomes it must get whole: all of them, or those of this Part.
	Required []int
	Part     *record.Part
	// Draft is what the earlier parts came to.
	Draft string
	// Files says what has become of the changes of earlier attempts, if they made any.
	Files string
	// Unbounded hands over all feedback even where it does not seem to fit.
	Unbounded bool
}

// BriefRole briefs the preset that does a task.
func (s *Scene) BriefRole(c *Conversation, a Assignment) {
	p, t := s.open(c), s.Board.Get(c.Task)
	if a.Part != nil {
		s.addPart(p, a)
	} else {
		s.addEarlier(c, t, s.tasksOf(a.Required), c.Model.ContextBytes/2)
	}
	p.paragraph("Your task is #")
	s.addTask(p, t)
	if t.Result != "" {
		s.addKeyedBlock(p, "your_last_result", t.Result)
	}
	for _, feedback := range c.fitted(t.Feedback, a.Unbounded) {
		s.addKeyedBlock(p, "feedback", feedback)
	}
	if a.Files != "" {
		p.paragraph(a.Files)
	}
	if a.Part != nil {
		s.addDraft(p, a)
	}
	s.close(c, nil)
}

func (s *Scene) addTask(p *promptText, t *tasks.Task) {
	if t.Parent != 0 {
		p.addUnkeyed(strconv.Itoa(t.ID)) // so that an item is reused wherever it comes in its list
	} else {
		s.addKeyed(p, "task", strconv.Itoa(t.ID))
	}
	p.addUnkeyed(": ")
	s.addKeyed(p, "title", t.Title)
	if t.Description != "" {
		p.addUnkeyed("\n")
		s.addKeyed(p, "description", t.Description)
	}
}

// Rejection is a validator's feedback on a result or an answer.
type Rejection struct{ Validator, Feedback string }

// Review is what a validator is to judge.
type Review struct {
	Product  string
	Changes  string      // to files, as a diff
	Evidence []string    // what command checks printed
	Earlier  []Rejection // of earlier attempts, by any validator
	// For a result: what its role required, in how many parts it got that, and its context.
	Required    []int
	Parts       int
	RoleContext int
	// Unbounded hands over what was required even where it does not seem to fit.
	Unbounded bool
}

// BriefValidator briefs the preset that judges a result or the answer.
func (s *Scene) BriefValidator(c *Conversation, r Review) {
	p := s.open(c)
	if c.Task == 0 {
		s.addOutcomesOfGoal(c, c.Model.ContextBytes/2-len(r.Product))
		p.paragraph("Review the answer to the goal.")
	} else {
		t := s.Board.Get(c.Task)
		s.addEarlierForReview(c, t, r)
		p.paragraph("Review task #")
		s.addTask(p, t)
	}
	s.addKeyedBlock(p, c.product(), r.Product)
	r.Evidence = c.fitted(r.Evidence, r.Unbounded)
	if r.Changes != "" {
		s.addChanges(c, r)
	}
	for _, printed := range r.Evidence {
		s.addKeyedBlock(p, "check_output", printed)
	}
	for _, earlier := range r.Earlier {
		if earlier.Validator == c.Preset.Name {
			p.addUnkeyedBlock("your_feedback_on_an_earlier_attempt", earlier.Feedback)
		}
	}
	s.close(c, nil)
}

// fitted is shares, for a quarter of the context, and counts what it leaves out.
func (c *Conversation) fitted(texts []string, unbounded bool) []string {
	if unbounded {
		return texts
	}
	kept, leftOut := shares(texts, c.feedbackRoom())
	c.FeedbackLeftOut += leftOut
	return kept
}

func (c *Conversation) feedbackRoom() int { return max(c.Model.ContextBytes/4, 2000) }

// shares cuts the middles out of texts until they fit a room together. The last may take three quarters of it.
func shares(texts []string, room int) (kept []string, leftOut int) {
	size := 0
	for _, t := range texts {
		size += len(t)
	}
	if size <= room {
		return texts, 0
	}
	kept = make([]string, len(texts))
	for i, t := range slices.Backward(texts) {
		share := room / (i + 1)
		if i == len(texts)-1 {
			share = max(room*3/4, room-(size-len(t)))
		}
		kept[i], room, leftOut = text.Shorten(t, share), room-min(len(t), share), leftOut+max(0, len(t)-share)
	}
	return kept, leftOut
}

// addChanges shows as much of a diff as the context has room for.
func (s *Scene) addChanges(c *Conversation, r Review) {
	const least, forTheRest = 2000, 1000
	room := max(least, c.Space()-c.bytes-forTheRest-len(strings.Join(r.Evidence, "")))
	if c.Preset.HasTools {
		room = max(least, room/2)
	}
	shown := text.Shorten(r.Changes, room)
	s.addKeyedBlock(&c.opening, "changes_to_files", shown)
	if len(r.Changes) > room {
		c.ChangesLeftOut = len(r.Changes) - room
		c.opening.paragraph(strconv.Itoa(c.ChangesLeftOut), " bytes in the middle of that diff are left out, for length. Do not take them to be right.")
	}
}

// addEarlierForReview shows a validator what the role saw, as far as its own context allows.
func (s *Scene) addEarlierForReview(c *Conversation, t *tasks.Task, r Review) {
	required := s.tasksOf(r.Required)
	if size := sizeOf(required...); r.Unbounded || size <= leastRoom(c) || size <= s.BytesForOutcomes(c, t, "") {
		s.addEarlier(c, t, required, min(c.Model.ContextBytes, r.RoleContext)/2)
	} else {
		s.addOutcomes(c, nil, newestFirst(required), len(required), s.BytesForOutcomes(c, t, "")/2)
	}
	if r.Parts > 0 {
		c.opening.paragraph("The role worked through all ", strconv.Itoa(len(required)), " earlier results, in ", strconv.Itoa(r.Parts),
			" parts, as they did not fit its context at once.")
	}
}

func (s *Scene) addRejections(p *promptText, rejected []Rejection) {
	for _, r := range rejected {
		p.paragraph("An earlier answer of yours was rejected.")
		s.addKeyedBlock(p, "feedback", r.Feedback)
	}
}
