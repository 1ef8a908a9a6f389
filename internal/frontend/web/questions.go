package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// question is one that is open or was, with what a person needs in order to judge it.
type question struct {
	orchestrator.Question
	Of   runView
	Open bool
	// Verdict is the edit that settled it. It is nil for one that is open, or that ended with its task or run.
	Verdict *orchestrator.Edit
	// before are the events that led up to it. What is shown of them cannot change while it is read.
	before []orchestrator.Event
}

// question returns nil if the run never asked it.
func (v runView) question(id int) *question {
	at := slices.IndexFunc(v.events, func(e orchestrator.Event) bool { return e.Question != nil && e.Question.ID == id })
	if at < 0 {
		return nil
	}
	q := &question{Question: *v.events[at].Question, Of: v, before: v.events[:at]}
	if i := slices.IndexFunc(v.Questions, func(open orchestrator.Question) bool { return open.ID == id }); i >= 0 {
		q.Question, q.Open = v.Questions[i], true // the tasks of a plan can be edited while it waits
		return q
	}
	for _, e := range v.events[at+1:] {
		if e.Question != nil && e.Task == q.Task && e.Within == q.Within {
			break // another has taken its place
		} else if e.Edit != nil && e.Task == q.Task && cmp.Or(e.Edit.Question, id) == id && verdicts[e.Edit.Op] != "" {
			q.Verdict = e.Edit
			break
		}
	}
	return q
}

var verdicts = map[orchestrator.EditOp]string{orchestrator.EditApprove: "approved", orchestrator.EditReject: "rejected", orchestrator.EditAnswer: "answered"}

// Outcome says what became of a question that is no longer open.
func (q *question) Outcome() string {
	switch {
	case q.Verdict == nil:
		return "withdrawn"
	case q.Verdict.Result != "":
		return "corrected and approved"
	default:
		return verdicts[q.Verdict.Op]
	}
}

// orSettled tells whoever comes too late for a question what became of it, in place of the engine's refusal.
func (s *Server) orSettled(ctx context.Context, err error, run string, id int) error {
	if _, refused := errors.AsType[*orchestrator.RefusedError](err); !refused || id == 0 {
		return err
	}
	v, _ := s.viewOf(ctx, run) // without it the refusal stands as it is
	if q := v.question(id); q != nil && q.Verdict != nil {
		return &orchestrator.RefusedError{Reason: fmt.Sprintf("that question was answered already: %s was %s, so nothing more was done", q.Subject(), q.Outcome())}
	}
	return err
}

// mostQuestions bounds the questions that are shown of one run.
const mostQuestions = 20

// Asked are the first of a run's open questions.
func (v runView) Asked() (asked []*question) {
	for _, q := range v.Questions[:min(len(v.Questions), mostQuestions)] {
		asked = append(asked, &question{Question: q, Of: v, Open: true})
	}
	return asked
}

// Correctable reports that it is about a result or the answer.
func (q *question) Correctable() bool {
	return q.Kind == orchestrator.AboutResult || q.Kind == orchestrator.AboutAnswer || q.Kind == orchestrator.AboutStall
}

// Result is its text as a result.
func (q *question) Result() result {
	return resultOf(fmt.Sprintf("%s-%s", q.Run, q.Target()), q.Text)
}

// Assignment is the task that it is about, if any.
func (q *question) Assignment() *tasks.Task { return q.Of.task(q.Task) }

// Attempts are those at its task, the latest first. The one that asks is left with only what was said of it.
func (q *question) Attempts() []attempt {
	attempts := attemptsAt(q.Task, q.before)
	slices.Reverse(attempts)
	if len(attempts) > 0 {
		attempts[0].Result = ""
		if len(attempts[0].Comments) == 0 {
			attempts = attempts[1:]
		}
	}
	return attempts[:min(len(attempts), attemptsShown)]
}

// Rejections are those of earlier drafts, if it is about the answer.
func (q *question) Rejections() []rejection {
	if q.Task != 0 {
		return nil
	}
	return rejectionsIn(q.before)
}

// Sources are the last few results that were there to be used: those that its task waits for, or else any.
func (q *question) Sources() (sources []*tasks.Task) {
	const most = 5
	own := q.Assignment()
	for i := len(q.before) - 1; i >= 0 && len(sources) < most; i-- {
		e := &q.before[i]
		if e.Change == nil || e.Change.Op != tasks.Complete || own != nil && own.After != nil && !slices.Contains(own.After, e.Task) {
			continue
		}
		if t := q.Of.task(e.Task); t != nil && t.Result != "" {
			sources = append(sources, t)
		}
	}
	return sources
}

// Notes are those on its task and on the run as a whole. For the answer they are all.
func (q *question) Notes() []orchestrator.Note {
	return slices.DeleteFunc(slices.Clone(q.Of.Notes), func(n orchestrator.Note) bool { return q.Task != 0 && n.Task != 0 && n.Task != q.Task })
}
