package workspace

import (
	"context"
	"os"
)

func (w *work) fileInPlace(ctx context.Context, path string, do func()) error {
	return w.site.locked(ctx, func() error {
		full, _ := resolve(w.workspace.root, path, func(string) error { return nil })
		name := below(w.workspace.root, full)
		if !w.workspace.tracks(name) {
			do()
			return nil
		}
		watched, err := w.watch(w.workspace, name)
		if err != nil {
			return err
		}
		if err := w.recordDurably(event{Kind: callBegan, Changes: watched}); err != nil {
			return err
		}
		do()
		return unrecorded(w.endFileInPlace(context.WithoutCancel(ctx), atOnce))
	})
}

func (w *work) endFileInPlace(ctx context.Context, how ending) error {
	changes, err := w.workspace.lookAgain(w.call.Changes, &w.archive)
	if err != nil {
		return err
	}
	changes = withoutEmpty(changes)
	if how == afterKill {
		doubtAll(changes)
	} else if err := w.announce(ctx, changes); err != nil {
		return err
	}
	// If a power cut loses this, the call only looks as if it had been killed.
	return w.record(event{Kind: changedInPlace, Changes: changes})
}

func (w *work) commandInPlace(ctx context.Context, why purpose, do func()) error {
	var before *tree
	err := w.site.scanning(ctx, func(s *snapshots) (err error) {
		if before, err = w.scanWorkspace(ctx, s); err != nil {
			return err
		}
		watched, err := w.workspace.lookAll(w.hiddenIn(w.workspace, before), &w.archive)
		if err != nil {
			return err
		}
		if err := s.sync(); err != nil {
			return err
		}
		if err := w.site.setMark(commandMarks, w.id); err != nil {
			return err
		}
		return w.recordDurably(event{Kind: callBegan, Changes: watched, Tree: before.id})
	})
	if err != nil {
		return err
	}
	how := atOnce
	// Only a check can do without proof. Should a change go unnoticed, Merge finds it and the check
	// runs again, and Undo would leave it anyway.
	if why != checking {
		do()
	} else if staysQuiet(w.workspace, before, w.store.watchFrom, do) {
		how = quietly
	}
	// A command that was interrupted has changed files too.
	return unrecorded(w.endCommandInPlace(context.WithoutCancel(ctx), why, how))
}

func (w *work) scanWorkspace(ctx context.Context, s *snapshots) (*tree, error) {
	options, err := w.scanOf(w.workspace)
	if err != nil {
		return nil, err
	}
	return s.take(ctx, options, s.newest)
}

func (w *work) endCommandInPlace(ctx context.Context, why purpose, how ending) error {
	return w.site.scanning(ctx, func(s *snapshots) error {
		if s.section(w.call.Tree) == nil { // the workspace has been moved, and its snapshots are under the old name
			return w.record(event{Kind: changedInPlace})
		}
		before, err := s.tree(w.call.Tree)
		if err != nil {
			return err
		}
		after, err := w.scanAfter(ctx, s, before, how)
		if err != nil {
			return err
		}
		changes, err := w.changesBetween(w.workspace, before, after, w.call.Changes)
		if err != nil {
			return err
		}
		if changes, err = w.withoutOthers(ctx, withoutEmpty(changes)); err != nil {
			return err
		}
		w.doubtMovedIn(changes, before, after)
		if how != afterKill {
			if err := w.announce(ctx, changes); err != nil {
				return err
			}
		}
		if how == afterKill || why.judges() {
			doubtAll(changes)
		}
		if err := w.recordChanges(event{Kind: changedInPlace, Changes: changes, Moves: movesBetween(before, after, changes)}, &s.archive); err != nil {
			return err
		}
		_ = os.Remove(w.site.mark(commandMarks, w.id)) // one that stays behind does no harm
		if why == checking {
			return w.recordCheck(w.workspace, after)
		}
		return nil
	})
}

func (w *work) scanAfter(ctx context.Context, s *snapshots, before *tree, how ending) (*tree, error) {
	if how == quietly {
		return before, nil
	}
	options, err := w.scanOf(w.workspace)
	if err != nil {
		return nil, err
	}
	// After a failure, the user may have mended .gitignore.
	options.keepRules = how == atOnce
	return s.take(ctx, options, before.id)
}

// recordChanges takes over the contents that an event names. It spares the sync if there are none.
func (w *work) recordChanges(e event, from ...*archive) error {
	if len(e.Changes) == 0 {
		return w.record(e)
	}
	if err := w.adopt(e.Changes, from...); err != nil {
		return err
	}
	return w.recordDurably(e)
}
