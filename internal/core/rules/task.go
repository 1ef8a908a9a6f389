package rules

import (
	"cmp"

	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file is the job of a task: its result is handed in, and the attempt succeeds or fails.

// submit takes a role's result, or its draft while further parts are to come.
func (j *job) submit(done parser.Command) *correction {
	if done.Text == "" {
		return correctionFor(done, "the result is empty")
	}
	if f := dropsDraft(j.author, done); f != nil && j.author.Form() != prompt.Stdout {
		return f
	}
	standard := j.standard()
	result, err := j.run.conform(standard.Shape, done.Text)
	switch {
	case err != nil:
		return shapeCorrection(done, "", err)
	case j.inParts():
		j.briefPart(result)
	case standard.Stages() == 0 && !j.needsMerge():
		j.run.complete(j.task, result)
	default:
		j.run.change(tasks.Change{Op: tasks.Submit, ID: j.task, Text: result})
		j.review(0)
	}
	return nil
}

func (s *State) complete(task int, result string) {
	r := s.roleOf(task)
	if len(r.Validators) == 0 && s.Board.Get(task).Note != "" {
		s.change(tasks.Change{Op: tasks.Annotate, ID: task}) // it was about an earlier attempt
	}
	s.change(tasks.Change{Op: tasks.Complete, ID: task, Text: result})
	if r.AutoProceed != nil && !*r.AutoProceed {
		s.callPlanner()
	}
}

// failure is why an attempt failed. Where the reason is in baton's words, keyed is what turn keys see
// of it, and group what it has in common with others.
type failure struct {
	reason, keyed, group string
	limit                runtype.Limit // that the role ran into
}

// failAttempt spends an attempt.
func (j *job) failAttempt(f failure) {
	if j.onBoard().Tries >= j.role().MaxAttempts {
		j.run.failForGood(j.task, f.reason, f.keyed, &runtype.Stop{Limit: cmp.Or(f.limit, runtype.LimitAttempts), Group: f.group})
		return
	}
	j.run.emit(record.Event{Change: tasks.Change{Op: tasks.Fail, ID: j.task, Text: f.reason}, Keyed: f.keyed})
	j.run.change(tasks.Change{Op: tasks.Requeue, ID: j.task})
}

// failForGood ends a task. blame is kept for the stop of the run, should that fail for this task.
func (s *State) failForGood(task int, reason, keyed string, blame *runtype.Stop) {
	s.giveUp(task, failure{reason: reason, keyed: keyed}, blame, s.roleOf(task).AllowFailure)
}

func (s *State) giveUp(task int, f failure, blame *runtype.Stop, allowed bool) {
	blame.Kind = runtype.StopTask
	s.emit(record.Event{Change: tasks.Change{Op: tasks.Fail, ID: task, Text: f.reason}, Keyed: f.keyed, Stop: blame})
	_ = s.editBoard(tasks.Engine, func(d *tasks.Draft) error { // it refuses nothing
		d.GiveUp(task, allowed)
		return nil
	})
	if allowed {
		s.note(task, runtype.NoteFailed, "Task %d (%s) failed, and the run went on without it: %s", task, text.Headline(s.Board.Get(task).Title), text.Shorten(f.reason, 300))
	}
	s.callPlanner()
}
