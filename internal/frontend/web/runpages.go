package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// How much of a long run one page shows.
const (
	tasksShown    = 50
	callsShown    = 50
	attemptsShown = 12
)

// group is the part of a group that a window shows, with the status of the whole.
type group struct {
	tasks.Group
	Status tasks.Status
}

func groupsIn(plan []tasks.Task, w window) (shown []group) {
	at := 0
	for _, whole := range tasks.Groups(plan) {
		from, to := max(w.From-at, 0), min(w.To-at, len(whole.Tasks))
		at += len(whole.Tasks)
		if from < to {
			part := group{whole, whole.Status()}
			part.Tasks = whole.Tasks[from:to]
			shown = append(shown, part)
		}
	}
	return shown
}

// focus is the place of the task that most needs looking at: the first open one, else the first
// failed one, else the end.
func focus(plan []tasks.Task) int {
	if i := slices.IndexFunc(plan, func(t tasks.Task) bool { return t.Status.Open() }); i >= 0 {
		return i
	} else if i := slices.IndexFunc(plan, func(t tasks.Task) bool { return t.Status == tasks.Failed }); i >= 0 {
		return i
	}
	return len(plan)
}

func (s *Server) runPage(w http.ResponseWriter, r *http.Request) error {
	v, err := s.viewOf(r.Context(), r.PathValue("run"))
	if err != nil {
		return err
	}
	fault, err := engineapi.Of(s.Engine).Store().Notice(r.Context(), v.Run)
	if err != nil {
		return err
	}
	var standing []journal.Submission
	if v.Stop.Is(runtype.StopBatchAPI) {
		if standing, err = s.submissionsOf(r.Context(), v.Row.Batch); err != nil {
			return err
		}
	}
	// The window moves half its size at a time, so that rows do not slide under the pointer.
	const step = tasksShown / 2
	plan := pick(r, "tasks", len(v.Tasks), tasksShown, focus(v.Tasks)/step*step)
	calls := v.calls()
	timed := pick(r, "calls", len(calls), callsShown, len(calls))
	return s.show(w, r, "run", v.page(v.Run, map[string]any{
		"Run": v, "Fault": fault, "Submissions": standing, "Plan": plan, "Groups": groupsIn(v.Tasks, plan), "Graph": draw(fold(v.Tasks, plan.From, plan.To), v.Definition.Solo()),
		"Calls": timed, "Timeline": schedule(calls[timed.From:timed.To]),
	}))
}

// submissionsOf returns those of a batch that some row still waits for.
func (s *Server) submissionsOf(ctx context.Context, batch string) ([]journal.Submission, error) {
	all, err := engineapi.Of(s.Engine).Store().Submissions(ctx, batch)
	return slices.DeleteFunc(all, func(u journal.Submission) bool { return !u.Wanted }), err
}

func (s *Server) taskPage(w http.ResponseWriter, r *http.Request) error {
	id, _, badID := taskOf(r)
	v, badRun := s.viewOf(r.Context(), r.PathValue("run"))
	if err := cmp.Or(badID, badRun); err != nil {
		return err
	}
	title, task := "Planner and answer", v.task(id)
	gone := id != 0 && task == nil
	if gone {
		task = v.removed(id)
	}
	var items []tasks.Task
	if task != nil {
		title, items = task.Title, slices.DeleteFunc(slices.Clone(v.Tasks), func(t tasks.Task) bool { return t.Parent != id })
	} else if _, err := findTask(v.wholeRun, id); gone {
		return err
	}
	v.Questions = slices.DeleteFunc(v.Questions, func(q orchestrator.Question) bool { return q.Task != id })
	v.Notes = slices.DeleteFunc(v.Notes, func(n orchestrator.Note) bool { return n.Task != id })
	calls := slices.DeleteFunc(v.calls(), func(c call) bool { return c.Task != id })
	attempts := attemptsAt(id, v.events)
	made, tried := pick(r, "calls", len(calls), callsShown, len(calls)), pick(r, "attempts", len(attempts), attemptsShown, len(attempts))
	listed := pick(r, "items", len(items), tasksShown, 0)
	slices.Reverse(attempts[tried.From:tried.To])
	return s.show(w, r, "task", v.page(title, map[string]any{
		"Run": v, "Task": task, "Removed": gone, "Listed": listed, "Items": items[listed.From:listed.To],
		"Tried": tried, "Attempts": attempts[tried.From:tried.To], "Made": made, "Calls": calls[made.From:made.To],
	}))
}

func (s *Server) turnPage(w http.ResponseWriter, r *http.Request) error {
	seq, badSeq := number("the turn", r.PathValue("seq"))
	v, badRun := s.viewOf(r.Context(), r.PathValue("run"))
	if err := cmp.Or(badSeq, badRun); err != nil {
		return err
	}
	replies := slices.DeleteFunc(callsOf(v.events, false), func(c call) bool { return !c.IsTurn() })
	if i := slices.IndexFunc(replies, func(c call) bool { return c.Seq == seq }); i >= 0 {
		for turn, err := range s.Engine.Turns(r.Context(), v.Run, replies[i].Task) {
			if err != nil {
				return err
			} else if turn.Seq == seq {
				return s.show(w, r, "turn", page{Title: fmt.Sprintf("Turn %d", i+1), Section: "runs", Still: true, Data: map[string]any{
					"Run": v, "Turn": turn, "Call": replies[i], "Previous": replies[max(i-1, 0):i], "Next": replies[i+1 : min(i+2, len(replies))],
				}})
			}
		}
	}
	return refuse(http.StatusNotFound, "run %s has no turn at record %d", v.Run, seq)
}
