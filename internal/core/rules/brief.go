package rules

import (
	"fmt"

	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/record"
)

// This file starts a preset's conversation on a job.

// brief gives a preset its seat, and tells the user what its brief had no room for.
func (s *State) brief(e record.Event) {
	e.Kind = record.Briefed
	s.emit(e)
	j := s.jobs[e.Task]
	if j.child != nil {
		s.startChild(j)
		return
	}
	s.noteBrief(j)
	s.fitContext(j)
}

// conversationFor returns a conversation that has no brief yet, or nil if no preset has that seat.
func (s *State) conversationFor(j *job, seat record.Seat, stage int) *conversation {
	c := &conversation{Conversation: prompt.Conversation{Task: j.task, Seat: seat, Standard: &s.AnswerStandard, Began: s.input.At}}
	name := s.Agent.Planner
	if j.kind == taskJob {
		name, c.Standard = s.roleOf(j.task).Preset, s.standard(j)
	}
	if seat == record.Validator {
		name = c.Standard.Validator(stage)
	}
	if c.Preset = s.Presets[name]; c.Preset == nil {
		return nil
	}
	c.Model = c.Preset.Backing
	if seat == record.Role {
		c.Model = s.ModelOf(s.roleOf(j.task), s.Board.Get(j.task).Attempts)
	}
	c.MayAsk = s.Start.Chat && seat != record.Validator
	if c.Preset.Ask != nil {
		c.MayAsk = *c.Preset.Ask
	}
	return c
}

func (s *State) applyBriefed(j *job, e record.Event) error {
	c := s.conversationFor(j, e.Seat, e.Stage)
	switch {
	case c == nil:
		return fmt.Errorf("no preset is the %s of task %d", e.Seat, e.Task)
	case e.Seat == record.Validator:
		j.reviewer, j.stage = c, e.Stage
	default:
		j.author = c
	}
	if e.Seat == record.Role {
		delete(s.carried, j.task)
		s.trackHanded(j, e)
		c.draft, c.lost = len(e.Text), max(len(e.Text), s.results.lost[j.task])
	}
	if !s.SkipPrompts {
		s.writeBrief(j, c, e)
	}
	if c == j.author && j.task == 0 {
		s.goal.plannerDue, s.goal.objection, s.goal.ended = false, "", nil
	}
	if c.Preset.Child != nil {
		return s.newChild(j)
	} else if c.Form() == prompt.Stdout {
		s.await(j, record.CommandCall)
	} else {
		s.await(j, record.ModelCall)
	}
	return nil
}

func (s *State) writeBrief(j *job, c *conversation, e record.Event) {
	switch c.Seat {
	case record.Solo:
		s.scene.BriefSolo(&c.Conversation, s.results.rejections[0])
	case record.Planner:
		s.scene.BriefPlanner(&c.Conversation, prompt.Round{
			Ended: s.goal.ended, Removed: s.goal.removed, Objection: s.goal.objection, Rejected: s.results.rejections[0], Legal: s.legal(j),
		})
	case record.Role:
		assignment := prompt.Assignment{Required: j.required, Part: e.Part, Draft: e.Text, Files: s.earlierFiles(j.task), Unbounded: s.AsFormat1}
		if e.Part != nil {
			assignment.Required = e.Show
		}
		if c.Preset.Child != nil {
			s.scene.BriefChild(&c.Conversation, assignment, !s.onlyGetsInputs(j.task))
		} else {
			s.scene.BriefRole(&c.Conversation, assignment)
		}
	default:
		review := prompt.Review{
			Product: s.product(j), Changes: j.changes, Evidence: j.evidence, Earlier: s.results.rejections[j.task],
			Required: j.required, Parts: j.part.Number, Unbounded: s.AsFormat1,
		}
		if j.kind == taskJob && j.author != nil {
			review.RoleContext = j.author.Model.ContextBytes
		}
		s.scene.BriefValidator(&c.Conversation, review)
	}
}
