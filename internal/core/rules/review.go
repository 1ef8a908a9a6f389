package rules

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/tasks"
)

// This file is the pipeline that every job's product goes through: its checks, its validators and
// any person, in that order. What it then means to be accepted or rejected is in task.go, approval.go
// and answer.go.

// review takes a job's product through the stages of its standard, from one on.
func (j *job) review(stage int) {
	if j.kind == answerJob && j.outdated() {
		j.run.planAfresh()
		return
	}
	standard := j.standard()
	var err error
	if stage < len(standard.Checks) {
		stage, err = standard.Test(j.product(), stage, j.values())
	}
	if j.rechecks > 0 && stage >= len(standard.Checks) {
		stage = standard.Stages() // its validators have approved it
	}
	switch validator := standard.Validator(stage); {
	case err != nil:
		j.failTextCheck(standard.Checks[stage], err)
	case stage == standard.Stages() && j.needsMerge():
		j.callAt(stage, record.MergeCall)
	case stage == standard.Stages():
		j.accept()
	case validator == "":
		j.callAt(stage, record.CheckCall)
	case j.needsDiff():
		j.callAt(stage, record.DiffCall)
	case validator != config.Human:
		j.run.brief(record.Event{Task: j.task, Seat: record.Validator, Stage: stage})
	case j.kind == roundJob:
		j.run.askForApproval()
	default:
		j.callAt(stage, record.ResultCall)
	}
}

// callAt has the job wait for a call, at a stage of its review.
func (j *job) callAt(stage int, call record.CallKind) {
	j.emit(record.Event{Kind: record.Called, Call: call, Stage: stage})
}

// approve passes the stage at hand.
func (j *job) approve(notes string) {
	if j.kind == taskJob {
		j.run.change(tasks.Change{Op: tasks.Annotate, ID: j.task, Text: cmp.Or(notes, "approved")})
	}
	j.review(j.stage + 1)
}

func (j *job) accept() {
	switch j.kind {
	case taskJob:
		j.run.complete(j.task, "")
	case roundJob:
		j.run.acceptPlan()
	default:
		j.run.endWithAnswer(j.proposedAnswer)
	}
}

// reject takes the feedback of a validator or a person, or a role's own word that it cannot do its task.
func (j *job) reject(feedback string) {
	switch j.kind {
	case taskJob:
		j.failAttempt(failure{reason: feedback})
	case roundJob:
		j.run.rejectPlan(feedback)
	default:
		j.rejectAnswer(feedback)
	}
}

// failTextCheck spends a task's attempt. For the answer it is a correction.
func (j *job) failTextCheck(check config.Check, err error) {
	if j.kind == taskJob {
		j.failAttempt(failure{reason: "The result failed a check: " + err.Error() + ".", keyed: checkKey(check), group: checkGroup(check)})
	} else {
		j.correct(textCheckFault(check, err))
	}
}

func checkKey(check config.Check) string { return "check " + program.Digest(check) }

// checkGroup names a check as its author wrote it, so with its placeholders unfilled.
func checkGroup(check config.Check) string {
	return "failed the check that it must " + checks.Describe(check)
}

func (j *job) onCheck(in record.Input) {
	feedback := cmp.Or(strings.TrimSpace(in.Text), "failed")
	switch {
	case !in.Failed:
		j.review(j.stage + 1)
	case j.kind == taskJob:
		j.reject(feedback)
	default:
		f := correctionFor(parser.Command{Verb: parser.Finish}, "the answer failed a check: %s", feedback)
		f.keyed = program.Digest(feedback)
		j.correct(f)
	}
}

// report applies the commands of a role or a validator, which must come to one verdict on its job.
func (j *job) report(commands []parser.Command) *correction {
	if len(commands) == 0 {
		return correctionFor(parser.Command{}, "it holds no command")
	}
	first, t := commands[0], j.onBoard()
	for _, c := range commands {
		if t != nil && t.Parent != 0 && c.ID > t.Parent { // a reused reply has the id that its item had then
			c.ID = t.ID
		}
		switch {
		case c.Verb == parser.Done && c.HasID && c.Text == "":
			return correctionFor(c, "the result is missing from the command, and nothing outside it is kept; a result that is a number follows the id and a |")
		case c.HasID && c.ID != j.task, c.Verb == parser.Approve && c.MaybeID != 0 && c.MaybeID != j.task:
			return correctionFor(c, "you may act only on %s", j.describeProduct())
		case c.Verb == parser.Done && c.MaybeID == j.task:
			return correctionFor(c, "a | must follow the id")
		case c.Verb != first.Verb || c.Verb != parser.Approve && c.Text != first.Text:
			return correctionFor(c, "give one command, not two that differ")
		case c.Verb != parser.Approve && isBlank(c):
			return correctionFor(c, "the %s is missing from the command, and nothing outside it is kept", blanks[c.Verb])
		}
	}
	switch first.Verb {
	case parser.Done:
		return j.submit(first)
	case parser.Approve:
		j.approve(first.Text)
	default:
		j.reject(first.Text)
	}
	return nil
}

// onExit takes the output of a command preset. A command cannot be corrected, so a faulty result
// spends an attempt.
func (j *job) onExit(in record.Input) {
	output := strings.TrimSpace(in.Text)
	switch {
	case in.Failed:
		j.reject(cmp.Or(output, "failed"))
	case j.reviewer != nil:
		j.approve(output)
	default:
		if f := j.submit(parser.Command{Text: output}); f != nil {
			const lead = "The command's output was not accepted: "
			j.failAttempt(failure{reason: lead + f.Reason + ".", keyed: "output not accepted", group: lead + f.group})
		}
	}
}
