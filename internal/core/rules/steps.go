package rules

import (
	"fmt"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file holds a conversation to the limit of steps, without throwing its work away.

// callAgain sends a preset a further message, unless its conversation has used up its steps.
func (j *job) callAgain(message record.Event) {
	if j.speaker().steps < j.run.Limits.Steps {
		j.emit(message)
		if j.call.kind == record.ModelCall {
			j.fitContext()
		}
		return
	}
	what := fmt.Sprintf("reached the limit of %d steps without finishing", j.run.Limits.Steps)
	if j.speaker().Seat == record.Role && j.run.has(continuedAttempts) {
		j.emit(record.Event{Kind: record.Carried})
	}
	j.stopAtLimit(runtype.LimitSteps, what, what)
}

// warnOfLastStep is what a preset is told beneath the results that precede its last step. It must not hand in
// unfinished work, which would count as done. A role that runs out of steps can go on in its next attempt instead.
func (j *job) warnOfLastStep() string {
	switch c := j.speaker(); {
	case c.steps != j.run.Limits.Steps-1:
		return ""
	case c.Seat == record.Role:
		return "\n\nYour next reply is the last step of this attempt. Report only if the task is done. If it is not, keep working: any next attempt goes on from here."
	case c.Seat == record.Solo:
		return "\n\nYour next reply is your last step. Answer only if the work is done. If it is not, keep working, and the user will be told that you ran out of steps."
	default:
		return "\n\nYour next reply is your last step, so call no tool in it."
	}
}

// canContinue reports that the attempt before left a conversation, or a child run whose files are still there.
func (j *job) canContinue() bool {
	before := j.run.continuable[j.task]
	return before != nil && (before.lastChild == nil || !j.run.files.undone[j.task])
}

// continueAttempt starts an attempt from where the one before stopped.
func (j *job) continueAttempt() {
	before := j.run.continuable[j.task]
	if before.lastChild != nil {
		j.continueChild(before.guidance)
		return
	}
	message := "You reached the limit of steps for one attempt. This is the next attempt: go on from here."
	if j.run.files.undone[j.task] {
		message = text.Paragraphs(message, j.run.earlierFiles(j.task))
	}
	j.emit(record.Event{Kind: record.Continued, Text: text.Paragraphs(message, before.guidance), Keyed: before.guidance})
	j.fitContext()
}

// trackContinuable keeps a conversation for as long as the same role may get another attempt.
func (s *State) trackContinuable(c tasks.Change) {
	switch before := s.continuable[c.ID]; {
	case before == nil, c.Op == tasks.Fail, c.Op == tasks.Requeue, c.Op == tasks.Start:
	case c.Op == tasks.Renew:
		before.guidance = c.Text
	default:
		delete(s.continuable, c.ID)
	}
}

func (j *job) applyContinued(e record.Event) error {
	before := j.run.continuable[j.task]
	if before == nil {
		return fmt.Errorf("task %d has no conversation to go on with", j.task)
	}
	delete(j.run.continuable, j.task)
	j.author, j.required, j.covers, j.part, j.partEnds = before.author, before.required, before.covers, before.part, before.partEnds
	if before.lastChild != nil {
		j.await(record.ChildCall)
		j.child = before.lastChild
		return nil
	}
	j.author.steps, j.author.Model = 0, j.run.ModelOf(j.role(), j.onBoard().Attempts)
	j.applyMessage(e)
	return nil
}
