package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/workspace"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/internal/toolbox"
)

// This file says where a job's calls work, and has their changes to files recorded.

// wholeRow stands for a row among its tasks.
const wholeRow = tasks.MaxTasks + 1

// place is where a job works. It may be used beside the loop.
type place struct {
	workspace string
	task      *workspace.Task // nil unless the agent's changes are tracked
	// row is the copy in which all tasks of a row work, where rows share a workspace.
	row            *workspace.Task
	inCopy, shared bool
	// optional lets a call go ahead in a workspace that cannot be tracked.
	optional  bool
	reviewing bool // the call is a validator's
}

// filesOf is the folder that keeps the changes of a run that was started in dir.
func (e *Engine) filesOf(dir string) *workspace.Store {
	if e.path != "" {
		dir = ""
	}
	if known, ok := e.files.Load(dir); ok {
		return known.(*workspace.Store)
	}
	folder, own := e.path+"-files", e.path
	if e.path == "" {
		folder = filepath.Join(dir, filepath.Dir(DefaultDB), "files")
		own = folder
	}
	known, _ := e.files.LoadOrStore(dir, workspace.NewStore(folder, own))
	return known.(*workspace.Store)
}

// filesKey tells a run from an earlier one of its id, whose folder may have outlived it.
func (v *foldedRun) filesKey() string {
	return v.id() + "@" + strconv.FormatInt(v.stored.Created.UnixMilli(), 36)
}

func (v *foldedRun) placeOf(task int) place {
	var role *program.Role
	if t := v.state.Board.Get(task); t != nil {
		role = v.agent.Roles[t.Role]
	}
	return v.placeFor(task, role != nil && role.InCopy)
}

func (v *foldedRun) placeFor(task int, inCopy bool) place {
	p, agent := place{workspace: v.workspace()}, v.agent.Agent
	if !v.state.Tracks() {
		return p
	}
	store, spec := v.engine.filesOf(v.state.Start.Dir), workspace.Spec{Run: v.filesKey(), Task: task, Workspace: p.workspace}
	p.shared = v.stored.Batch != "" && v.agent.WritesFiles && !placeholder.ParseTemplate(agent.Workspace).Uses(placeholder.RunID)
	switch alone := agent.Solo() || agent.Planner == "" && len(agent.Tasks) == 1; {
	case p.shared && alone:
		spec.Mode = workspace.InLazyCopy
	case p.shared:
		p.row = store.Task(workspace.Spec{Run: spec.Run, Task: wholeRow, Workspace: p.workspace, Mode: workspace.InLazyCopy})
		spec.Workspace = p.row.Dir()
		fallthrough
	default:
		p.inCopy = inCopy
		if inCopy {
			spec.Mode = workspace.InCopy
		}
	}
	p.task, p.optional = store.Task(spec), !p.shared && !p.inCopy && (task == 0 || !v.agent.WritesFiles)
	return p
}

func (p place) dir() string {
	if p.task == nil {
		return p.workspace
	}
	return p.task.Dir()
}

// serverDir is where MCP servers and a program's own tools work. Rows share them, and so they stay out of rows' copies.
func (p place) serverDir() string {
	if p.shared {
		return p.workspace
	}
	return p.dir()
}

// inRow runs what may read or change any file of the row's copy, if there is one.
func (p place) inRow(ctx context.Context, changes bool, do func() error) (err error) {
	if p.row == nil {
		return do()
	}
	return cmp.Or(p.row.Command(ctx, changes, func() { err = do() }), err)
}

func (p place) prepare(ctx context.Context) error {
	if !p.inCopy {
		return nil
	}
	return p.inRow(ctx, false, func() error { return p.task.Prepare(ctx) })
}

// levels are what records a job's calls, the outermost first.
func (p place) levels() []*workspace.Task {
	if p.row == nil || p.inCopy {
		return []*workspace.Task{p.task}
	}
	return []*workspace.Task{p.row, p.task}
}

func within(levels []*workspace.Task, track func(*workspace.Task, func()) error, do func()) (err error) {
	if len(levels) == 0 {
		do()
		return nil
	}
	outer := track(levels[0], func() { err = within(levels[1:], track, do) })
	return cmp.Or(outer, err)
}

// run has do work on any file. It marks the input, so that the rules see to what that may have changed.
func (p place) run(ctx context.Context, input *record.Input, changes bool, track func(*workspace.Task, func()) error, do func()) error {
	if p.task == nil {
		do()
		return nil
	}
	ran, err := false, p.prepare(ctx)
	if err == nil {
		err = within(p.levels(), track, func() { ran = true; do() })
	}
	switch {
	case err == nil:
		input.Tracked = changes
	case ran:
		input.Tracked, input.Untracked = changes, err.Error()
	case p.optional && (errors.Is(err, workspace.ErrTooLarge) || errors.Is(err, workspace.ErrNoGit)):
		do()
		input.Untracked = err.Error()
	default:
		return err
	}
	return nil
}

func (p place) command(ctx context.Context, input *record.Input, changes bool, do func()) error {
	return p.run(ctx, input, changes, func(t *workspace.Task, do func()) error {
		if changes && p.reviewing {
			return t.Review(ctx, do)
		}
		return t.Command(ctx, changes, do)
	}, do)
}

func (p place) check(ctx context.Context, input *record.Input, do func()) error {
	return p.run(ctx, input, true, func(t *workspace.Task, do func()) error { return t.Check(ctx, do) }, do)
}

// site is where a call of the job runs.
func (p place) site(agent *config.Agent, site toolbox.Site) toolbox.Site {
	site.Workspace = p.dir()
	if site.Workspace != p.workspace {
		site.Origin, site.Protected = p.workspace, config.ProtectedFiles(agent)
	}
	return site
}

// useTool runs a tool call. A file tool is followed by its one path, and anything else by the whole workspace.
func (p place) useTool(ctx context.Context, agent *config.Agent, input *record.Input, tool toolbox.Tool, site toolbox.Site, args string) (result toolbox.Result, err error) {
	do := func() { result = tool.Run(ctx, site, args) }
	local := slices.Contains([]string{config.ListFiles, config.SearchFiles, config.Shell}, tool.Name) || len(agent.Tools[tool.Name].Command) > 0
	switch {
	case p.task != nil && toolbox.IsOneFile(tool):
		site.OnFile = func(path string, changes bool, do func()) error {
			input.Tracked = changes
			if inside, err := filepath.Rel(p.workspace, path); err == nil && filepath.IsLocal(inside) && !strings.HasPrefix(path, p.dir()) {
				path = inside
			}
			return within(p.levels(), func(t *workspace.Task, do func()) error { return t.File(ctx, path, changes, do) }, do)
		}
	case local || tool.Changes && !p.shared:
		return result, p.command(ctx, input, tool.Changes, do)
	default:
		site.Workspace = p.serverDir()
	}
	do()
	return result, nil
}
