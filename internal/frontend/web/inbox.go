package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// The Inbox shows one question. Its address names that question, so that no update puts another in
// its place. Only "go" in the address, which a verdict or a key adds, moves on.

// inbox is what the Inbox shows.
type inbox struct {
	Batch   string            // to which it keeps, if any
	Waiting string            // how many questions
	Current *question         // nil when nothing waits
	Inputs  map[string]string // of its run
	// Last is the question that was answered on the way here. Its run may need more than a verdict.
	Last *question
	// Stopped reports, when nothing waits, that some run is paused for another cause.
	Stopped bool
}

func (s *Server) inboxPage(w http.ResponseWriter, r *http.Request) error {
	ctx, query := r.Context(), r.URL.Query()
	in := inbox{Batch: query.Get("batch")}
	named, err := s.questionIn(ctx, query, "run", "question")
	if err != nil {
		return err
	}
	if in.Last, err = s.questionIn(ctx, query, "last-run", "last-question"); err != nil {
		return err
	}
	in.Current = named
	if named == nil || query.Has("go") {
		if named != nil && !named.Open {
			in.Last = named
		}
		if in.Current, err = s.nextQuestion(ctx, in.Batch, named, query.Get("go") == "previous"); err != nil {
			return err
		}
	}
	if in.Waiting, err = s.countQuestions(ctx, in.Batch); err != nil {
		return err
	}
	if in.Current == nil {
		paused, err := s.findRuns(ctx, orchestrator.Filter{Status: orchestrator.Paused, Batch: in.Batch}, 1)
		if err != nil {
			return err
		}
		in.Stopped = len(paused.Runs) > 0
	} else if in.Inputs, err = s.currentInputs(ctx, in.Current.Of); err != nil {
		return err
	}
	p := page{Title: "Inbox", Section: "inbox", Address: in.address(), Data: in}
	if in.Last != nil { // its run may well be the next to ask
		p.Events = in.Last.Of.stream()
	}
	return s.show(w, r, "inbox", p)
}

// questionIn returns the question that two names of a query stand for, or nil if there is no such question.
func (s *Server) questionIn(ctx context.Context, query url.Values, run, question string) (*question, error) {
	id, err := number(question, query.Get(question))
	if err != nil || query.Get(run) == "" {
		return nil, err
	}
	v, err := s.viewOf(ctx, query.Get(run))
	if errors.Is(err, orchestrator.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return v.question(id), nil
}

// nextQuestion returns the open question that follows one, or the first for nil. It is nil if none is open.
func (s *Server) nextQuestion(ctx context.Context, batch string, from *question, backwards bool) (_ *question, err error) {
	var run journal.Run
	if from != nil {
		if next := from.Of.questionBeyond(from, backwards); next != nil {
			return next, nil
		} else if run, err = engineapi.Of(s.Engine).Store().Run(ctx, from.Run); err != nil {
			return nil, err
		}
	}
	const tries = 100 // a run's questions may be answered between finding it and reading it
	for range tries {
		if run, err = engineapi.Of(s.Engine).Store().NextWaiting(ctx, batch, run, backwards); errors.Is(err, journal.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		v, err := s.viewOf(ctx, run.ID)
		if err != nil {
			return nil, err
		} else if next := v.questionBeyond(nil, backwards); next != nil {
			return next, nil
		}
	}
	return nil, nil
}

// questionBeyond returns the run's open question that comes after one, or before it. For nil that is the first, or the last.
// A revision waits for the next round, so that what follows a rejection does not depend on the model's speed.
func (v runView) questionBeyond(from *question, backwards bool) *question {
	var ids []int
	for _, q := range v.Questions {
		if from == nil || (q.ID < from.ID) == backwards && (q.Task != from.Task || q.Within != from.Within) {
			ids = append(ids, q.ID)
		}
	}
	switch {
	case len(ids) == 0:
		return nil
	case backwards:
		return v.question(slices.Max(ids))
	default:
		return v.question(slices.Min(ids))
	}
}

// countQuestions is empty when none waits.
func (s *Server) countQuestions(ctx context.Context, batch string) (string, error) {
	const most = 999
	n, err := engineapi.Of(s.Engine).Store().CountQuestions(ctx, batch, most+1)
	switch {
	case n > most:
		return fmt.Sprint(most, "+"), err
	case n > 0:
		return strconv.Itoa(n), err
	default:
		return "", err
	}
}

func (in inbox) address() string {
	query := url.Values{}
	if in.Batch != "" {
		query.Set("batch", in.Batch)
	}
	for prefix, q := range map[string]*question{"": in.Current, "last-": in.Last} {
		if q != nil {
			query.Set(prefix+"run", q.Run)
			query.Set(prefix+"question", strconv.Itoa(q.ID))
		}
	}
	return (&url.URL{Path: "/inbox", RawQuery: query.Encode()}).String()
}

// Go is the address of the "next" or the "previous" question.
func (in inbox) Go(where string) string { return in.address() + "&go=" + where }
