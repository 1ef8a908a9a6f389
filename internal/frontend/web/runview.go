package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/internal/transcript"
	"github.com/baton/baton/orchestrator"
)

// runView is what the pages of a run have in common.
type runView struct {
	wholeRun
	Definition  *config.Agent
	TracksFiles bool
	Row         orchestrator.Summary
	events      []orchestrator.Event
	board       func() *tasks.Board
}

func (s *Server) viewOf(ctx context.Context, id string) (v runView, err error) {
	if v.wholeRun, v.events, err = s.read(ctx, id); err == nil {
		v.Definition, err = s.Engine.Agent(ctx, v.Run)
	}
	if err == nil {
		v.TracksFiles, err = engineapi.Of(s.Engine).TracksFiles(ctx, v.Run)
	}
	if err == nil {
		v.Row, err = s.Engine.Summary(ctx, v.Run)
	}
	v.board = sync.OnceValue(func() *tasks.Board { return boardAfter(v.events) })
	return v, err
}

func boardAfter(events []orchestrator.Event) *tasks.Board {
	board := new(tasks.Board)
	for i := range events {
		if change := events[i].Change; change != nil {
			_ = board.Apply(*change) // the run's own board has taken it
		}
	}
	return board
}

func (v runView) page(title string, data any) page {
	return page{Title: title, Section: "runs", Data: data, Events: v.stream()}
}

// stream is the address of the events that the view does not have yet.
func (v runView) stream() string {
	return fmt.Sprintf("/api/runs/%s/events?stay=true&after=%d", v.Run, len(v.events))
}

// task returns nil for a task that is not in the plan.
func (v runView) task(id int) *tasks.Task {
	if i, err := findTask(v.wholeRun, id); err == nil {
		return &v.Tasks[i]
	}
	return nil
}

// removed returns a task as it was when it was removed, or nil if it never was.
func (v runView) removed(id int) *tasks.Task {
	at := slices.IndexFunc(v.events, func(e orchestrator.Event) bool { return e.Task == id && e.Change != nil && e.Change.Op == tasks.Remove })
	if at < 0 {
		return nil
	}
	return boardAfter(v.events[:at]).Get(id)
}

// Roles lists who can be given a task.
func (v runView) Roles() []string { return slices.Sorted(maps.Keys(v.Definition.Roles)) }

// Scripted reports that some preset's replies come from a script, and from no model.
func (v runView) Scripted() bool {
	return term.Scripted(v.Definition) != ""
}

// Goal is the agent's goal with the run's inputs filled in.
func (v runView) Goal() string {
	inputs := map[string]string{}
	for name, value := range v.Inputs {
		inputs[placeholder.InputKey(name)] = value
	}
	return placeholder.ParseTemplate(v.Definition.Goal).Fill(func(name string) string {
		if input, ok := strings.CutPrefix(name, placeholder.InputPrefix); ok {
			return inputs[placeholder.InputKey(input)]
		}
		return "[[" + name + "]]"
	})
}

// PlayCommand plays the run's transcript from any folder.
func (v runView) PlayCommand() string {
	agent, _ := syntax.Quote(cmp.Or(v.Definition.File, "AGENT"), syntax.LangBash) // a path holds no NUL
	return "baton test --agent " + agent + " " + v.Run + transcript.Suffix
}

// Elapsed is the time since the run was created, up to its last record unless it is running.
func (v runView) Elapsed() time.Duration {
	if v.Status == orchestrator.Running {
		return time.Since(v.Started)
	}
	return v.Updated.Sub(v.Started)
}

// Asides are the remarks that do not merely repeat the answer.
func (v runView) Asides() []string {
	return slices.DeleteFunc(slices.Clone(v.Remarks), func(remark string) bool { return remark == v.Answer })
}

// CanRetry asks the plan itself, so that a retry is offered only where it would be taken.
func (v runView) CanRetry(id int) bool {
	if t := v.task(id); t == nil || t.Status != tasks.Failed && t.Status != tasks.Skipped {
		return false
	}
	_, err := v.board().Plan(tasks.User, func(d *tasks.Draft) error { return d.Retry(id, "", "") })
	return err == nil
}

// NeedsMore reports a run that is paused for something else than its open questions.
func (v runView) NeedsMore() bool {
	return v.Status == orchestrator.Paused && (len(v.Questions) == 0 || !v.Stop.Is(runtype.StopPerson) && !v.Stop.Is(runtype.StopReady))
}

// StillOver reports that the run was resumed, and that the same limit stopped it again before any reply.
func (v runView) StillOver() bool {
	stops := 0
	for i := len(v.events) - 1; i >= 0 && v.events[i].Kind != orchestrator.EventReply; i-- {
		if stop := v.events[i].Stop; stop.Is(runtype.StopBudget) && stop.Limit == v.Stop.Limit {
			stops++
		}
	}
	return stops > 1
}

// Progress counts the tasks by status.
func (v runView) Progress() map[string]int {
	counts := map[string]int{}
	for i := range v.Tasks {
		counts[string(v.Tasks[i].Status)]++
	}
	return counts
}
