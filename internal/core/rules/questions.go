package rules

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file puts questions to a person, and takes their answers and verdicts.

// askUser puts a preset's own question. Several in one reply are put together, behind the text
// round them, which they may well refer to.
func (j *job) askUser(commands []parser.Command, reading parser.Reading) *correction {
	question := reading.Prose()
	if j.run.Start.Chat && j.run.Agent.Solo() {
		question = "" // a chat shows that text as it arrives
	}
	for _, c := range commands {
		switch {
		case c.Verb == parser.Commit:
		case c.Verb != parser.Ask:
			return correctionFor(c, "a question must stand alone: ask, or act")
		case isBlank(c):
			return correctionFor(c, "the question is missing")
		default:
			question = text.Lines(question, c.Text)
		}
	}
	j.callAgain(record.Event{Kind: record.Called, Call: record.AskCall, Text: question})
	return nil
}

// openQuestion returns the first job whose preset waits for the user's answer, or nil.
func (s *State) openQuestion() *job {
	for j := range s.allJobs() {
		if j.call.kind == record.AskCall && !s.Status.Over() {
			return j
		}
	}
	return nil
}

// answerWithin passes an answer down to the question of a task's child run that it names, or else to the first.
func (s *State) answerWithin(child *State, e runtype.Edit) (said string, err error) {
	err = fmt.Errorf("task %d is not waiting for a person", e.Task)
	for j := range child.allJobs() {
		if !j.call.kind.ForPerson() {
			continue
		} else if e.Question != 0 && e.Question != j.call.serial {
			err = fmt.Errorf("that question was answered already, and task %d now waits with another", e.Task)
			continue
		}
		outer := e.Task
		e.Task, e.Target = j.task, ""
		if said, err = j.run.answerQuestion(e); err != nil {
			return "", fmt.Errorf("in the agent of task %d, %w", outer, err)
		}
		j.run.advance()
		return fmt.Sprintf("%s in the agent of task %d", said, outer), nil
	}
	return "", err
}

func (j *job) tellAnswer(answer string) {
	j.emit(record.Event{Kind: record.Told, Text: "The user answered: " + answer, Keyed: answer})
	j.fitContext()
}

// answerQuestion takes a person's verdict, or their answer to a preset's question.
func (s *State) answerQuestion(e runtype.Edit) (string, error) {
	j, subject := s.jobs[e.Task], fmt.Sprintf("task %d", e.Task)
	if e.Task == 0 {
		subject = "the " + string(cmp.Or(e.Target, runtype.TargetPlan))
	}
	if j != nil && j.child != nil {
		return s.answerWithin(j.child, e)
	} else if j == nil || s.Status.Over() || !j.call.kind.ForPerson() {
		return "", fmt.Errorf("%s is not waiting for a person", subject)
	} else if waits, name := j.waitingOn(); !j.isNamedBy(e.Target) {
		return "", fmt.Errorf("%s is not waiting for a person, but %s is: its id is %s", subject, waits, name)
	}
	subject, approved := j.describeProduct(), e.Op == runtype.EditApprove
	switch asked := j.call.kind == record.AskCall; {
	case e.Question != 0 && e.Question != j.call.serial:
		return "", fmt.Errorf("that question was answered already, and %s now waits with another", subject)
	case asked && (e.Op != runtype.EditAnswer || e.Text == ""):
		return "", fmt.Errorf("%s waits for an answer in words, to: %s", j.describeSpeaker(), text.Shorten(j.question, 400))
	case asked:
		subject = j.describeSpeaker()
		j.tellAnswer(e.Text)
		return "answered " + subject, nil
	case e.Op == runtype.EditAnswer:
		return "", fmt.Errorf("%s waits to be approved or rejected, not for an answer", subject)
	case e.Result != "":
		if err := j.approveCorrected(e); err != nil {
			return "", err
		}
	case j.call.kind == record.ShellCall:
		subject = "the shell command"
		j.answerShell(approved, e.Text)
	case approved:
		j.approve(e.Text)
	case e.Text == "":
		return "", errors.New("a rejection needs a note that says what to change")
	default:
		j.reject(e.Text)
	}
	if approved {
		return "approved " + subject, nil
	}
	return "rejected " + subject, nil
}

// approveCorrected holds a person's own version to the shape and the text checks, which catch a slip of theirs as well as a model's.
func (j *job) approveCorrected(e runtype.Edit) error {
	if e.Op != runtype.EditApprove || j.call.kind != record.ResultCall && j.call.kind != record.StalledCall {
		return errors.New("only a result or an answer that is approved can be corrected")
	}
	corrected, standard := strings.TrimSpace(e.Result), j.standard()
	if corrected == "" {
		return errors.New("the corrected result is empty")
	}
	corrected, err := standard.Shape.Conform(corrected)
	for stage := 0; err == nil && stage < len(standard.Checks); stage++ {
		stage, err = standard.Test(corrected, stage, j.values())
	}
	switch {
	case err != nil:
		return fmt.Errorf("the corrected result will not do: %w", err)
	case corrected == j.product():
	case j.kind == taskJob:
		j.run.change(tasks.Change{Op: tasks.Correct, ID: j.task, Text: corrected})
		e.Text = text.Join("corrected by the user", ": ", e.Text)
	default:
		j.emit(record.Event{Kind: record.Proposed, Text: corrected})
	}
	j.approve(e.Text)
	return nil
}

func (j *job) isNamedBy(target runtype.Target) bool {
	return target == "" || (target == runtype.TargetAnswer) == (j.kind == answerJob) &&
		(target != runtype.TargetPlan || j.call.kind != record.ShellCall)
}

// waitingOn says what a job of no task has put to a person, and how an edit names that.
func (j *job) waitingOn() (subject string, name runtype.Target) {
	switch {
	case j.kind == answerJob:
		return "the answer", runtype.TargetAnswer
	case j.call.kind == record.ShellCall:
		return "a shell command", "0"
	case j.call.kind == record.AskCall:
		return "a question", runtype.TargetPlan
	default:
		return "the plan", runtype.TargetPlan
	}
}
