package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/workspace"
)

// This file shows, merges and undoes what a task has changed.

// maxDiff bounds a diff in the journal. Engine.Diff has all of it.
const maxDiff = 256 << 10

func (r *run) diffExecutor(c rules.Call) executor {
	p, t := r.placeOf(c.Task), r.agent
	return func(ctx context.Context) (record.Input, error) {
		diff, err := p.task.Diff(ctx)
		diff = t.redact(diff)
		return record.Input{Kind: record.Diffed, Text: text.Shorten(diff, maxDiff), Omitted: max(0, len(diff)-maxDiff)}, err
	}
}

func (r *run) mergeExecutor(c rules.Call) executor {
	p, t, recheck, last := r.placeOf(c.Task), r.agent, r.state.Rechecks(c), r.state.EndsWork(c)
	return func(ctx context.Context) (record.Input, error) {
		merged, err := p.merge(ctx, recheck)
		if err == nil && p.row != nil && last && !merged.Stale && merged.Conflicts == nil {
			merged, err = p.row.Merge(ctx, recheck)
		}
		input := record.Input{Kind: record.Merged, Stale: merged.Stale, Failed: merged.Conflicts != nil}
		if input.Failed {
			input.Text = t.redact(fmt.Sprintf("The changes to %s conflict with others that were made meanwhile, and were not merged. Those files now have the other version, "+
				"so read them and make the change again. It was:\n%s", listPaths(merged.Conflicts), text.Shorten(merged.Dropped, maxPrinted/4)))
		}
		return input, err
	}
}

func (p place) merge(ctx context.Context, recheck bool) (merged workspace.Merged, err error) {
	if !p.inCopy {
		return p.task.Merge(ctx, recheck)
	}
	err = p.inRow(ctx, true, func() (err error) {
		merged, err = p.task.Merge(ctx, recheck)
		return err
	})
	return merged, err
}

func (p place) undo(ctx context.Context) (undone workspace.Undone, err error) {
	err = p.inRow(ctx, true, func() (err error) {
		undone, err = p.task.Undo(ctx)
		return err
	})
	return undone, err
}

func listPaths(paths []string) string {
	const most = 10
	list := strings.Join(paths[:min(len(paths), most)], ", ")
	if len(paths) > most {
		list += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return list
}

// dropChanges deals with the changes of tasks that have failed, once that is saved and before any other call is made.
func (r *run) dropChanges() error {
	for len(r.state.ToUndo()) > 0 {
		dropped := r.state.ToUndo()[0]
		if _, err := r.step(record.Input{Kind: record.Undone, Task: dropped.Task, Text: r.agent.redact(r.drop(dropped))}); err != nil {
			return err
		}
	}
	return nil
}

// drop returns what the user should know. It cannot be called off, and a failure must not keep the run from ending.
func (r *run) drop(d rules.Dropped) string {
	ctx, p := context.Background(), r.placeFor(d.Task, d.InCopy)
	if d.Keep {
		merged, err := p.merge(ctx, false)
		if err == nil && merged.Conflicts == nil {
			return ""
		}
	}
	undone, err := p.undo(ctx)
	if err != nil {
		return fmt.Sprintf("The changes of task %d to files could not be undone: %v. To try again: %s undo %s %d", d.Task, err, r.engine.options.Command, r.id(), d.Task)
	}
	const doubt = "which someone else, or a check, may have changed"
	var note string
	switch {
	case len(undone.Left) > 0 && undone.Restored == 0:
		note = fmt.Sprintf("Nothing was undone for task %d: baton left alone %s, %s.", d.Task, listPaths(undone.Left), doubt)
	case len(undone.Left) > 0:
		note = fmt.Sprintf("The changes of task %d were undone, but for those to %s, %s.", d.Task, listPaths(undone.Left), doubt)
	case undone.Restored > 0 || undone.Number > 0 && p.dir() != p.workspace && p.row == nil:
		note = fmt.Sprintf("The changes of task %d to files were undone.", d.Task)
	default:
		return ""
	}
	return note + " To see them: " + r.undoneCommand(d.Task, undone)
}

// undoneCommand prints what one undo took away, whatever the task does later.
func (r *run) undoneCommand(task int, undone workspace.Undone) string {
	return fmt.Sprintf("%s --undone %d", r.engine.internal().DiffCommand(r.id(), task), undone.Number)
}

// closeCopies deletes the copies of the tasks that have ended without a change.
func (r *run) closeCopies() {
	for task, p := range r.copies {
		if t := r.state.Board.Get(task); t == nil || !t.Status.Open() || r.state.Status.Over() {
			_ = p.task.Close() // left behind, it goes with its run
			delete(r.copies, task)
		}
	}
}

// Diff writes what a run's tasks have changed in its workspace, as a patch: those that are named, or else all whose changes
// have not been undone. Task 0 is the solo agent or the planner. The patch has the files' own bytes, with any keys in them.
func (e *Engine) Diff(ctx context.Context, to io.Writer, id string, only ...int) error {
	return e.diff(ctx, to, id, 0, only...)
}

// DiffUndone is Diff for what the nth undo of a task took away, counting from 1.
func (e *Engine) DiffUndone(ctx context.Context, to io.Writer, id string, task, nth int) error {
	if nth < 1 {
		return refused(errors.New("a task's undos are counted from 1"))
	}
	return e.diff(ctx, to, id, nth, task)
}

func (e *Engine) diff(ctx context.Context, to io.Writer, id string, undone int, only ...int) error {
	v, err := e.read(ctx, id, nil)
	for _, task := range only {
		if err == nil && (task < 0 || task >= v.state.Board.NextID()) {
			err = refused(fmt.Errorf("run %s has no task %d", v.id(), task))
		}
	}
	switch {
	case err != nil:
		return err
	case v.state.Start.Untracked:
		return refused(fmt.Errorf("the changes of run %s are not tracked, as an earlier version started it", v.id()))
	case !v.agent.TracksFiles:
		return refused(fmt.Errorf("the changes of run %s are not tracked: its agent has no tool that writes files, nor commands and a workspace", v.id()))
	case v.placeOf(0).row != nil && (len(only) == 0 || undone > 0 && only[0] == 0):
		only = []int{wholeRow}
	}
	folder := workspace.PatchFolder(v.workspace(), cmp.Or(v.movedDir, v.state.Start.Dir))
	err = e.filesOf(v.state.Start.Dir).Patch(ctx, to, workspace.Selection{Run: v.filesKey(), Tasks: only, Undone: undone, Folder: folder})
	if errors.Is(err, workspace.ErrNoSuchUndo) {
		return refused(err)
	}
	return err
}

// Undone is what Engine.Undo has done.
type Undone struct {
	Restored int `json:"restored"` // files
	// Left are the paths that it left alone, since someone else may have changed them too.
	Left []string `json:"left,omitempty"`
}

// Undo takes back the changes that a task has made to files, and leaves its status and its result as they are. It refuses a
// run that is being worked on, and a task that is still open.
func (e *Engine) Undo(ctx context.Context, id string, task int) (Undone, error) {
	stored, err := e.find(ctx, id)
	if err != nil {
		return Undone{}, err
	}
	r, err := e.claimSoon(ctx, stored.ID, Attendance{}, false)
	if err != nil {
		return Undone{}, err
	}
	defer r.lease.Release()
	p, t := r.placeOf(task), r.state.Board.Get(task)
	switch {
	case task < 0 || task >= r.state.Board.NextID():
		return Undone{}, refused(fmt.Errorf("run %s has no task %d", stored.ID, task))
	case p.task == nil:
		return Undone{}, refused(fmt.Errorf("the changes of run %s are not tracked", stored.ID))
	case r.agent.Agent.Solo() && task != 0:
		return Undone{}, refused(errors.New("the changes of a solo agent are those of task 0"))
	case t != nil && t.Status.Open() && !r.state.Status.Over():
		return Undone{}, refused(fmt.Errorf("task %d is still open; remove it, which undoes its changes", task))
	case p.row != nil && task != 0:
		return Undone{}, refused(errors.New("the tasks of this row were merged together; name task 0 to undo them all"))
	}
	undone, err := cmp.Or(p.row, p.task).Undo(ctx)
	if errors.Is(err, workspace.ErrCopiedStore) {
		return Undone{}, refused(err)
	}
	if err == nil && undone.Restored > 0 {
		err = r.saveUndo(task, undone)
	}
	return Undone{undone.Restored, undone.Left}, err
}

func (r *run) saveUndo(task int, undone workspace.Undone) error {
	if err := r.pauseIfOrphaned(); err != nil {
		return err
	}
	note := fmt.Sprintf("The user has undone the changes of task %d to files. To see them: %s", task, r.undoneCommand(task, undone))
	if _, err := r.step(record.Input{Kind: record.Undone, Task: task, Text: note}); err != nil {
		return err
	}
	return r.commit()
}
