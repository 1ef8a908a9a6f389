package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/moment"
	"github.com/baton/baton/internal/transcript"
	"github.com/baton/baton/orchestrator"
)

var statuses = []orchestrator.Status{
	orchestrator.Running, orchestrator.Paused, orchestrator.Done, orchestrator.Failed, orchestrator.Cancelled,
}

// listedRun and wholeRun call a queued run running, so that a client that waits for a run to stop
// needs no second rule.
type (
	listedRun struct {
		orchestrator.Summary
		About  string `json:"about,omitempty"`
		Queued bool   `json:"queued,omitempty"`
	}
	wholeRun struct {
		*orchestrator.Result
		Queued bool `json:"queued,omitempty"`
		// Said is what an edit did.
		Said string `json:"said,omitempty"`
	}
)

func (s *Server) listed(ctx context.Context, summary orchestrator.Summary) listedRun {
	run := listedRun{Summary: summary}
	if summary.Status == orchestrator.Paused && s.Runner.Queued(ctx, summary.Run) {
		run.Status, run.Cause, run.Died, run.Queued = orchestrator.Running, "", false, true
		run.Stop = &orchestrator.Stop{Kind: runtype.StopQueued}
	}
	return run
}

// runList is one page of runs. Next is the "before" of the page after it.
type runList struct {
	Runs []listedRun `json:"runs"`
	Next int64       `json:"next,omitempty"`
}

const (
	runsPerPage = 50
	mostPerPage = 500
)

func readFilter(r *http.Request) (f orchestrator.Filter, err error) {
	query := r.URL.Query()
	f = orchestrator.Filter{
		Status: orchestrator.Status(strings.ToLower(query.Get("status"))),
		Agent:  strings.TrimSpace(query.Get("agent")), Batch: cmp.Or(r.PathValue("batch"), query.Get("batch")), Group: query.Get("cause"),
		Search: strings.TrimSpace(query.Get("q")),
	}
	if f.Status != "" && !slices.Contains(statuses, f.Status) {
		return f, refuse(http.StatusBadRequest, "status must be one of %v, not %q", statuses, f.Status)
	}
	before, badBefore := number("before", query.Get("before"))
	waiting, badWaiting := flag(r, "waiting")
	single, badSingle := flag(r, "single")
	current, badCurrent := flag(r, "current")
	noted, badNoted := flag(r, "noted")
	f.Before, f.Waiting, f.Single, f.Current, f.Noted = int64(before), waiting, single, current, noted
	if f.Since, err = moment.Start(query.Get("since")); err != nil {
		return f, refuse(http.StatusBadRequest, "since=%v", err)
	} else if f.Until, err = moment.End(query.Get("until")); err != nil {
		return f, refuse(http.StatusBadRequest, "until=%v", err)
	}
	f.Fields, err = readFields(query["field"])
	return f, cmp.Or(err, badBefore, badWaiting, badSingle, badCurrent, badNoted)
}

func readFields(pairs []string) (map[string]string, error) {
	fields := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, refuse(http.StatusBadRequest, "field must be NAME=VALUE, not %q", pair)
		}
		fields[name] = value
	}
	return fields, nil
}

func readLimit(r *http.Request, usual int) (int, error) {
	limit, err := number("limit", r.URL.Query().Get("limit"))
	if limit > mostPerPage {
		err = refuse(http.StatusBadRequest, "limit is at most %d", mostPerPage)
	}
	return cmp.Or(limit, usual), err
}

// describeRuns is findRuns with what each run is about.
func (s *Server) describeRuns(ctx context.Context, filter orchestrator.Filter, limit int) (runList, error) {
	list, err := s.findRuns(ctx, filter, limit)
	for i, run := range list.Runs {
		list.Runs[i].About = engineapi.Of(s.Engine).About(ctx, run.Run)
	}
	return list, err
}

func (s *Server) findRuns(ctx context.Context, filter orchestrator.Filter, limit int) (runList, error) {
	list := runList{Runs: []listedRun{}}
	for summary, err := range s.Engine.Runs(ctx, filter) {
		if err != nil {
			return list, err
		}
		if len(list.Runs) == limit {
			list.Next = list.Runs[limit-1].Cursor
			break
		}
		if run := s.listed(ctx, summary); !run.Queued || filter.Status == "" {
			list.Runs = append(list.Runs, run)
		}
	}
	return list, nil
}

func (s *Server) listRuns(w http.ResponseWriter, r *http.Request) error {
	filter, badFilter := readFilter(r)
	limit, badLimit := readLimit(r, runsPerPage)
	if err := cmp.Or(badFilter, badLimit); err != nil {
		return err
	}
	list, err := s.describeRuns(r.Context(), filter, limit)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, list)
}

// read returns a run as it stands, with its events so far.
func (s *Server) read(ctx context.Context, id string) (wholeRun, []orchestrator.Event, error) {
	f, err := s.feeds.open(ctx, id)
	if err != nil {
		return wholeRun{}, nil, err
	}
	// The queue is asked first: a run that leaves it meanwhile is running in the store by then.
	queued := s.Runner.Queued(ctx, f.run)
	result, events, err := f.snapshot(ctx)
	run := wholeRun{Result: result}
	if err == nil && queued && run.Status == orchestrator.Paused {
		run.Status, run.Error, run.Cause, run.Died, run.Queued = orchestrator.Running, "", "", false, true
		run.Stop = &orchestrator.Stop{Kind: runtype.StopQueued}
	}
	return run, events, err
}

func (s *Server) replyRun(w http.ResponseWriter, r *http.Request, status int, id, said string) error {
	run, _, err := s.read(r.Context(), id)
	if err != nil {
		return err
	}
	run.Said = said
	return reply(w, status, run)
}

func (s *Server) getRun(w http.ResponseWriter, r *http.Request) error {
	return s.replyRun(w, r, http.StatusOK, r.PathValue("run"), "")
}

type startRequest struct {
	Agent  string  `json:"agent"`
	ID     string  `json:"id"`
	Goal   string  `json:"goal"`
	Inputs scalars `json:"inputs"`
}

func (s *Server) startRun(w http.ResponseWriter, r *http.Request) error {
	var request startRequest
	if err := decode(w, r, &request); err != nil {
		return err
	}
	// A client that leaves must not leave a run that is stored and never started.
	ctx, id, status := context.WithoutCancel(r.Context()), request.ID, http.StatusOK
	create := func() (any, error) {
		if _, err := engineapi.Of(s.Engine).Store().Run(ctx, request.ID); !errors.Is(err, orchestrator.ErrNotFound) {
			return nil, err
		}
		created, err := s.create(ctx, request)
		if errors.Is(err, orchestrator.ErrExists) {
			return nil, nil
		}
		id, status = created, http.StatusCreated
		return nil, err
	}
	var err error
	if id == "" {
		_, err = create()
	} else {
		_, err, _ = s.creating.Do(id, create)
	}
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/api/runs/"+id)
	return s.replyRun(w, r, status, id, "")
}

func (s *Server) create(ctx context.Context, request startRequest) (string, error) {
	inputs, err := request.Inputs.texts("inputs")
	if err != nil {
		return "", err
	}
	// Missing inputs are left to the engine, whose message names no command-line flag.
	agent, err := s.Agents.load(request.Agent, config.Loader{Overrides: config.Overrides{Goal: request.Goal}, RequireKeys: !s.Workers})
	if err != nil {
		return "", err
	}
	options := orchestrator.RunOptions{ID: request.ID, Inputs: inputs}
	if !s.Workers {
		options.Tag = tag
	}
	id, err := s.Engine.Create(ctx, agent, options)
	if _, refused := errors.AsType[*orchestrator.RefusedError](err); refused {
		return "", refuse(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return "", err
	}
	if err := s.Runner.Start(ctx, id, nil); err != nil {
		return "", fmt.Errorf("the run is stored, but could not start: %w", err)
	}
	return id, nil
}

func (s *Server) getTranscript(w http.ResponseWriter, r *http.Request) error {
	run, err := s.Engine.Summary(r.Context(), r.PathValue("run"))
	if err != nil {
		return err
	}
	text, err := transcript.Export(r.Context(), s.Engine, run.Run, s.Agents.dir)
	if err != nil {
		return err
	}
	sendFile(w, run.Run+transcript.Suffix, "application/yaml", text)
	return nil
}
