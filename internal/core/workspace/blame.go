package workspace

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
)

// A scan cannot tell who changed a file. So whoever writes to a workspace tells the commands
// that are running there, through their marks. All of this needs the site's lock.

// announce tells other tasks' commands of changes that they did not make.
func (w *work) announce(ctx context.Context, changes []change) error {
	others, err := w.otherCommands(ctx)
	if len(changes) == 0 || err != nil {
		return err
	}
	for _, id := range others {
		var mark ledger
		if err := mark.open(ctx, w.site.mark(commandMarks, id), createAndWait, &mark.progress); err != nil {
			return err
		}
		err := mark.commitEvent(event{Kind: changedInPlace, Changes: changes})
		mark.close()
		if err != nil {
			return err
		}
	}
	return nil
}

// otherCommands lists the tasks whose commands are running. One that was killed no longer holds its ledger.
func (w *work) otherCommands(ctx context.Context) ([]string, error) {
	ids, err := w.site.marked(commandMarks)
	return slices.DeleteFunc(ids, func(id string) bool {
		file, err := openLocked(ctx, w.store.ledgerPath(id), onlyIfFree)
		if err == nil {
			unlock(file)
		}
		return id == w.id || !errors.Is(err, errBusy)
	}), err
}

// withoutOthers takes what other tasks did out of the changes found after a command, and marks
// those as doubtful that cannot be told apart.
func (w *work) withoutOthers(ctx context.Context, changes []change) ([]change, error) {
	var mark ledger
	if err := mark.open(ctx, w.site.mark(commandMarks, w.id), waitIfExists, &mark.progress); err == nil {
		mark.close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	others, err := w.otherCommands(ctx)
	var own []change
	for _, c := range changes {
		if theirs := mark.made[c.Path]; len(theirs) != 1 || theirs[0] != c {
			c.Doubtful = len(others) > 0 || len(theirs) > 0
			own = append(own, c)
		}
	}
	return own, err
}

// doubtMovedIn marks the files that a command has moved in from an ignored place, or from
// outside. They look new, but undoing them would delete the only copy.
func (w *work) doubtMovedIn(changes []change, before, after *tree) {
	began := birthTime(w.site.mark(commandMarks, w.id))
	tracked := sync.OnceValue(func() map[int64]bool {
		inodes := map[int64]bool{}
		compare(".", before, nil, func(_ string, n, _ node) bool {
			if !n.ignored {
				inodes[n.stamp.inode] = true
			}
			return true
		})
		return inodes
	})
	for i, c := range changes {
		now := after.find(c.Path)
		if c.After.hasContent() && !now.ignored && now.stamp.inode != before.find(c.Path).stamp.inode &&
			birthTime(w.workspace.full(c.Path)).Before(began) && !tracked()[now.stamp.inode] {
			changes[i].Doubtful = true
		}
	}
}

func doubtAll(changes []change) {
	for i := range changes {
		changes[i].Doubtful = true
	}
}
