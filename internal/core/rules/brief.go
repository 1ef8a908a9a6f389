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
		j.startChild()
		return
	}
	j.noteBrief()
	j.fitContext()
}

// conversationFor returns a conversation that has no brief yet, or nil if no preset has that seat.
func (j *job) conversationFor(seat record.Seat, stage int) *conversation {
	c := &conversation{Conversation: prompt.Conversation{Task: j.task, Seat: seat, Standard: &j.run.AnswerStandard, Began: j.run.input.At}}
	name := j.run.Agent.Planner
	if j.kind == taskJob {
		name, c.Standard = j.role().Preset, j.standard()
	}
	if seat == record.Validator {
		name = c.Standard.Validator(stage)
	}
	if c.Preset = j.run.Presets[name]; c.Preset == nil {
		return nil
	}
	c.Model = c.Preset.Backing
	if seat == record.Role {
		c.Model = j.run.ModelOf(j.role(), j.onBoard().Attempts)
	}
	c.MayAsk = j.run.Start.Chat && seat != record.Validator
	if c.Preset.Ask != nil {
		c.MayAsk = *c.Preset.Ask
	}
	return c
}

func (j *job) applyBriefed(e record.Event) error {
	c := j.conversationFor(e.Seat, e.Stage)
	switch {
	case c == nil:
		return fmt.Errorf("no preset is the %s of task %d", e.Seat, e.Task)
	case e.Seat == record.Validator:
		j.reviewer, j.stage = c, e.Stage
	default:
		j.author = c
	}
	if e.Seat == record.Role {
		delete(j.run.continuable, j.task)
		j.trackHanded(e)
		c.draftBytes, c.discardedBytes = len(e.Text), max(len(e.Text), j.run.results.discardedBytes[j.task])
	}
	if !j.run.SkipPrompts {
		j.writeBrief(c, e)
	}
	if goal := &j.run.goal; c == j.author && j.task == 0 {
		goal.plannerDue, goal.objection, goal.ended = false, "", nil
	}
	if c.Preset.Child != nil {
		return j.newChild()
	} else if c.Form() == prompt.Stdout {
		j.await(record.CommandCall)
	} else {
		j.await(record.ModelCall)
	}
	return nil
}

func (j *job) writeBrief(c *conversation, e record.Event) {
	s := j.run
	switch c.Seat {
	case record.Solo:
		s.scene.BriefSolo(&c.Conversation, s.results.rejections[0])
	case record.Planner:
		s.scene.BriefPlanner(&c.Conversation, prompt.Round{
			Ended: s.goal.ended, Removed: s.goal.removed, Objection: s.goal.objection, Rejected: s.results.rejections[0], Legal: j.legal(),
		})
	case record.Role:
		assignment := prompt.Assignment{Required: j.required, Part: e.Part, Draft: e.Text, Files: s.earlierFiles(j.task), Unbounded: !s.has(boundedBriefs)}
		if e.Part != nil {
			assignment.Required = e.TaskIDs
		}
		if c.Preset.Child != nil {
			s.scene.BriefChild(&c.Conversation, assignment, !s.onlyGetsInputs(j.task))
		} else {
			s.scene.BriefRole(&c.Conversation, assignment)
		}
	default:
		review := prompt.Review{
			Product: j.product(), Changes: j.changes, Evidence: j.evidence, Earlier: s.results.rejections[j.task],
			Required: j.required, Parts: j.part.Number, Unbounded: !s.has(boundedBriefs),
		}
		if j.kind == taskJob && j.author != nil {
			review.RoleContext = j.author.Model.ContextBytes
		}
		s.scene.BriefValidator(&c.Conversation, review)
	}
}
