package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
)

// Undone is the outcome of Undo.
type Undone struct {
	Restored int      // files
	Left     []string // paths that someone else has changed meanwhile, or that cannot be told to be the task's
	Number   int      // what Store.Patch calls the change, or 0 if the task never had one
}

// Undo takes the task's changes back, or drops its copy if that was never merged. The changes
// stay available from Store.Patch. The task may work again afterwards, and then starts a new change.
// It waits for a File or Command under way. Calling it again finishes the job, tries the files
// that were left once more, and otherwise does nothing.
func (t *Task) Undo(ctx context.Context) (undone Undone, err error) {
	err = t.with(ctx, waitIfExists, func(w *work) error {
		if err := w.refuseCopiedStore(); err != nil {
			return err
		}
		// A copy is dropped even if its last command's changes cannot be read.
		if err := w.finishCall(ctx); err != nil && w.copy.setting == "" {
			return err
		}
		if len(w.merging) > 0 {
			if err := w.record(event{Kind: mergeEnded}); err != nil {
				return err
			}
		}
		if err := w.recordDurably(event{Kind: undoBegan}); err != nil {
			return err
		}
		if undone, err = w.finishUndo(ctx); err != nil {
			return err
		}
		undone.Number = len(w.undone)
		return w.cleanUp()
	})
	return undone, err
}

// refuseCopiedStore keeps a copy of a project, with the store in it, from changing the original.
func (w *work) refuseCopiedStore() error {
	first, firstErr := os.Stat(w.firstPath)
	this, err := w.file.Stat()
	if firstErr != nil || err != nil || os.SameFile(first, this) || realPath(w.spec.Workspace) != w.workspace.root {
		return err
	}
	return fmt.Errorf("%w, and its run changed the files in %s. Undo it there, or reverse its patch here with git apply -R", ErrCopiedStore, w.workspace.root)
}

func (w *work) finishUndo(ctx context.Context) (undone Undone, err error) {
	if len(w.left) == 0 && len(w.leftMoved) == 0 {
		return undone, w.record(event{Kind: undoEnded})
	}
	err = w.site.locked(ctx, func() error {
		steps, err := w.undoSteps()
		if err != nil {
			return err
		}
		if undone.Restored, err = w.write(ctx, steps); err != nil {
			return err
		}
		moved, unmoved := w.moveBack()
		undone.Restored += moved
		if moved > 0 {
			if _, err := w.write(ctx, steps); err != nil { // for the folders that are empty now
				return err
			}
		}
		left, err := w.stillInWorkspace()
		if err != nil {
			return err
		}
		undone.Left = slices.Compact(pathsOf(left))
		for _, m := range unmoved {
			undone.Left = append(undone.Left, m.To)
		}
		slices.Sort(undone.Left)
		return w.recordDurably(event{Kind: undoEnded, Changes: left, Moves: unmoved})
	})
	return undone, err
}

// undoSteps reverses the last change to each path. An earlier one lies under someone else's edit,
// and stays. So does a moved file that cannot go back, since it would otherwise be lost.
func (w *work) undoSteps() ([]change, error) {
	steps, present := plan{}, map[string]state{}
	for name, changes := range w.left {
		if c := changes[len(changes)-1]; !c.Doubtful && c.Before.writable() && c.After.Kind != unreadable {
			steps[name] = c.reversed()
		}
		var err error
		if present[name], err = w.workspace.look(name, nil); err != nil {
			return nil, err
		}
	}
	for {
		stranded, err := w.stranded(steps, present)
		if err != nil {
			return nil, err
		}
		count := len(steps)
		maps.DeleteFunc(steps, func(_ string, c change) bool { return stranded[c.Before.Digest] && c.Before.Digest != c.After.Digest })
		if len(steps) == count {
			return sorted(steps), nil
		}
	}
}

// stranded returns the contents that the task has replaced or removed, and that steps will not put back.
func (w *work) stranded(steps plan, present map[string]state) (map[digest]bool, error) {
	possible := maps.Clone(steps)
	maps.DeleteFunc(possible, func(name string, c change) bool { return !c.canStartFrom(present[name]) })
	if _, err := possible.dropBlocked(w.workspace); err != nil {
		return nil, err
	}
	found := map[digest]bool{}
	for _, c := range w.left.all() {
		if c.Before != present[c.Path] && c.Before != possible[c.Path].After && w.size(c.Before.Digest) > 0 {
			found[c.Before.Digest] = true
		}
	}
	return found, nil
}

// stillInWorkspace returns the changes to those paths that are not as the task found them.
func (w *work) stillInWorkspace() ([]change, error) {
	var left []change
	for name, changes := range w.left {
		now, err := w.workspace.look(name, nil)
		if err != nil {
			return nil, err
		}
		last := len(changes) - 1
		if back := (change{Before: changes[last].After, After: changes[0].Before}); now == back.After || back.isMade(now) && back.Before.writable() {
			continue
		}
		if last > 0 && now == changes[last].Before {
			changes = changes[:last]
		}
		left = append(left, changes...)
	}
	return sortByPath(left), nil
}
