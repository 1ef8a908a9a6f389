package workspace

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/baton/baton/internal/support/ignore"
)

// A copy is the workspace with the task's draft laid over it. The ledger holds the draft, so
// a copy that is in any doubt is simply filled again.

func (s *Store) copyPath(id string) string { return filepath.Join(s.dir, "copies", id) }

func (s *Store) copySnapshotsPath(id string) string { return s.copyPath(id) + ".snapshots" }

func (s *Store) removeCopy(id string) error {
	s.snapshots.Remove(s.copySnapshotsPath(id))
	// Only a whole copy has snapshots. A lazy one is too small to be worth putting off.
	if _, err := os.Lstat(s.copySnapshotsPath(id)); err == nil {
		_ = s.discard(s.copyPath(id)) // or else it is deleted here
	}
	return errors.Join(removeAll(s.copyPath(id)), os.RemoveAll(s.copySnapshotsPath(id)))
}

func (w *work) withCopySnapshots(ctx context.Context, do func(*snapshots) error) error {
	return w.store.withSnapshots(ctx, w.store.copySnapshotsPath(w.id), do)
}

var thisBoot = sync.OnceValue(bootID)

// setting is what a copy depends on. Its files are never synced, so a restart may have emptied them.
func (w *work) setting() string { return thisBoot() + w.workspace.root }

func (w *work) copyIsUsable() bool {
	found, _, _ := w.own.stat(".")
	return w.copy.setting == w.setting() && found.isFolder()
}

// needCopy makes sure that there is a copy, and if asked that it is whole.
func (w *work) needCopy(ctx context.Context, whole bool) error {
	if w.copyIsUsable() && (w.copy.isWhole() || !whole) {
		return nil
	}
	if err := w.finishCall(ctx); err != nil {
		return err
	}
	if !whole && !w.copy.isWhole() {
		return w.fillLazily()
	}
	return w.site.scanning(ctx, func(shared *snapshots) error { return w.fill(ctx, shared, false) })
}

func (w *work) fillLazily() error {
	if err := w.emptyCopy(); err != nil {
		return err
	}
	if err := w.layDraft(); err != nil {
		return err
	}
	return w.record(event{Kind: copyFilled, Setting: w.setting()})
}

// emptyCopy keeps the folder itself, in which a server of the task may be running.
func (w *work) emptyCopy() error {
	names, err := namesIn(w.own.root)
	for _, name := range names {
		err = errors.Join(err, removeAll(w.own.full(name)))
	}
	return errors.Join(err, os.RemoveAll(w.store.copySnapshotsPath(w.id)), os.MkdirAll(w.own.root, 0o700))
}

// fill makes the copy whole and up to date. With update it writes only what differs, which
// keeps the caches that the task's commands have made. It needs the site's lock.
func (w *work) fill(ctx context.Context, shared *snapshots, update bool) error {
	source, err := w.scanSource(ctx, shared)
	if err != nil {
		return err
	}
	if err := w.site.setMark(copyMarks, w.id); err != nil {
		return err
	}
	if !update {
		if err := w.startOver(source); err != nil {
			return err
		}
	}
	return w.withCopySnapshots(ctx, func(own *snapshots) (err error) {
		var present *tree
		if update {
			if present, err = w.rescanCopy(ctx, own); err != nil {
				return err
			}
		}
		var repository sync.WaitGroup
		repository.Go(func() { makeRepository(ctx, w.own.root, w.workspace) })
		written, lent, err := w.layTree(ctx, present, source, &shared.archive)
		repository.Wait()
		if err != nil {
			return err
		}
		if err := w.layDraft(); err != nil {
			return err
		}
		hideFromGit(w.own.root, lent, "")
		options, err := w.scanOf(w.own)
		if err != nil {
			return err
		}
		options.written = written
		filled, err := own.take(ctx, options, own.newest)
		if err != nil {
			return err
		}
		return w.record(event{Kind: copyFilled, Setting: w.setting(), Tree: filled.id, Source: source.fingerprint()})
	})
}

// scanSource finds what a copy is filled from.
func (w *work) scanSource(ctx context.Context, shared *snapshots) (*tree, error) {
	return shared.take(ctx, scanOptions{folder: w.workspace, rules: ignore.Around(w.workspace.root)}, shared.newest)
}

// startOver empties the copy, and keeps what the task has seen of it.
func (w *work) startOver(source *tree) error {
	seen, err := w.reachedAndOutdated(source)
	if err != nil {
		return err
	}
	if err := w.record(event{Kind: copyOutdated, Changes: append(seen, sorted(w.copy.draft)...), Dropped: w.copy.conflicts}); err != nil {
		return err
	}
	return errors.Join(w.emptyCopy(), w.lendNeighbours())
}

// reachedAndOutdated returns the files of a lazy copy that may differ from source. They go into
// the draft as they are, since they are the base of the task's work.
func (w *work) reachedAndOutdated(source *tree) ([]change, error) {
	if !w.copyIsUsable() {
		return nil, nil
	}
	seen, err := w.own.lookAll(slices.Collect(maps.Keys(w.copy.reached)), nil)
	if err != nil {
		return nil, err
	}
	return w.own.lookAll(pathsOf(slices.DeleteFunc(seen, func(c change) bool {
		_, drafted := w.copy.draft[c.Path]
		now := source.find(c.Path)
		return drafted || c.After.isFolder() || !now.ignored && (now.isFolder() || now.state == c.After)
	})), &w.archive)
}

// layTree turns the copy from present into source, except where the draft decides. It returns
// the files that it wrote, and the ignored paths that it lent.
func (w *work) layTree(ctx context.Context, present, source *tree, from *archive) (written map[string]state, lent []string, err error) {
	written = map[string]state{}
	var files []string
	compare(".", present, source, func(name string, have, want node) bool {
		if drafted, ok := w.copy.draft[name]; ok && !drafted.After.isFolder() || err != nil {
			return false
		} else if ok && !want.isFolder() {
			want = node{state: drafted.After}
		}
		if want.ignored || !want.writable() {
			if !have.exists() {
				lent = append(lent, name)
			}
			return false
		}
		if have.ignored && !want.exists() { // the task's own
			return false
		}
		if have.exists() && (have.opaque() || !have.isFolder() || !want.isFolder()) {
			err = removeAll(w.own.full(name))
		}
		if want.isFolder() {
			err = errors.Join(err, makeFolder(w.own.full(name), want.state))
		} else if want.exists() {
			files, written[name] = append(files, name), want.state
		}
		return want.isFolder()
	})
	if err != nil {
		return nil, nil, err
	}
	workers := runtime.GOMAXPROCS(0)
	err = inParallel(ctx, workers, files, func(name string) error { return makeFile(w.own.full(name), written[name], from) })
	return written, lent, errors.Join(err, w.lendIgnored(ctx, lent))
}

// layDraft writes the task's changes into the copy.
func (w *work) layDraft() error {
	for _, c := range sorted(w.copy.draft) {
		if !c.After.writable() || slices.ContainsFunc(parents(c.Path), func(dir string) bool {
			above, drafted := w.copy.draft[dir]
			return drafted && !above.After.isFolder()
		}) {
			continue
		}
		if err := w.layChange(c); err != nil {
			return err
		}
	}
	return nil
}

func (w *work) layChange(c change) error {
	for _, dir := range parents(c.Path) {
		if err := w.unlend(dir); err != nil {
			return err
		}
		if found, _, err := w.own.stat(dir); err != nil || !found.isFolder() && !c.After.exists() {
			return err
		} else if !found.isFolder() {
			if err := errors.Join(removeAll(w.own.full(dir)), os.Mkdir(w.own.full(dir), 0o777)); err != nil {
				return err
			}
		}
	}
	have, err := w.own.read(c.Path, nil)
	if err == nil && !have.matches(c.After) {
		err = removeAll(w.own.full(c.Path))
	}
	switch {
	case err != nil || have == c.After || !c.After.exists():
		return err
	case c.After.isFolder():
		return makeFolder(w.own.full(c.Path), c.After)
	}
	return makeFile(w.own.full(c.Path), c.After, &w.archive)
}

// makeFolder leaves a folder in a copy open to its owner, so that it can be filled and deleted.
func makeFolder(name string, want state) error {
	if err := os.Mkdir(name, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return os.Chmod(name, want.fileMode()|0o700)
}

// makeFile writes a new file or link in a copy.
func makeFile(name string, want state, from *archive) error {
	if want.Kind == symlink {
		target, err := from.bytes(want.Digest)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), name)
	}
	return createFile(name, want, func(to io.Writer) error { return from.copyTo(to, want.Digest) })
}

func createFile(name string, want state, fill func(io.Writer) error) error {
	// With O_NONBLOCK, Go makes fewer system calls.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, want.fileMode().Perm())
	if err != nil {
		return err
	}
	err = fill(file)
	if info, statErr := file.Stat(); statErr != nil || info.Mode() != want.fileMode() { // asking is cheaper than setting
		err = errors.Join(err, file.Chmod(want.fileMode()))
	}
	return errors.Join(err, file.Close())
}
