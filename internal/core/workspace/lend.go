package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

// A copy borrows what is not tracked, such as node_modules or .env. A command can write through a
// link to the user's files, so whatever is cheap to copy is copied.
const (
	maxCopiedBytes   = 64 << 10 // of a file in a folder that is too large to copy
	maxOpenedEntries = 2000
	// lentLevels is how many folders above the workspace a copy has.
	lentLevels = 3
)

// lending says how much of an ignored folder becomes the copy's own.
type lending uint8

const (
	linked  lending = iota
	shallow         // the folder itself, so that emptying it or adding to it leaves the user's alone
	copied
)

// lendIgnored gives the copy ignored files and folders, and copies them as far as there is room.
func (w *work) lendIgnored(ctx context.Context, names []string) error {
	room, how := w.store.copiedIgnored, map[string]lending{}
	for _, name := range names {
		how[name] = shallow
		if left, fits := room.without(w.workspace.full(name)); fits && !isCache(w.workspace.full(name)) {
			room, how[name] = left, copied
		}
	}
	return inParallel(ctx, runtime.GOMAXPROCS(0), names, func(name string) error { return w.lend(name, how[name]) })
}

// without returns the room that a file or folder leaves.
func (l limits) without(name string) (left limits, fits bool) {
	err := filepath.WalkDir(name, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			l.bytes -= info.Size()
		}
		l.files--
		if l.files < 0 || l.bytes < 0 {
			return ErrTooLarge
		}
		return nil
	})
	return l, err == nil
}

func (w *work) lend(name string, how lending) error {
	found, size, err := w.workspace.stat(name)
	switch {
	case err != nil || !found.exists() || w.own.skipped.has(name):
		return err
	case found.Kind == regular && (how == copied || size <= maxCopiedBytes):
		return w.bringFile(name, found)
	case found.Kind == symlink:
		if target := w.workspace.innerTarget(name); target != "" {
			return os.Symlink(target, w.own.full(name))
		}
	case found.isFolder():
		inside, err := os.ReadDir(w.workspace.full(name))
		// Behind a link, a package's link to the project's sources would lead to the user's.
		leadsBack := func(entry fs.DirEntry) bool {
			return entry.Type() == fs.ModeSymlink && w.workspace.innerTarget(path.Join(name, entry.Name())) != ""
		}
		if w.own.skipped.isBelow(name) || err == nil && (how == copied || how == shallow && len(inside) <= maxOpenedEntries || slices.ContainsFunc(inside, leadsBack)) {
			return w.lendEach(name, inside, how)
		}
	}
	return os.Symlink(w.workspace.full(name), w.own.full(name))
}

// innerTarget returns the relative target of a link that stays in the folder, or else "".
func (f folder) innerTarget(name string) string {
	target, err := os.Readlink(f.full(name))
	dir := filepath.Dir(f.full(name))
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	if err != nil || below(f.root, target) == "" {
		return ""
	}
	target, _ = filepath.Rel(dir, target) // both are absolute
	return target
}

// lendEach brings a path, and lends what is inside it.
func (w *work) lendEach(name string, inside []fs.DirEntry, how lending) error {
	if how == shallow {
		how = linked
	}
	err := w.bring(name)
	for _, entry := range inside {
		err = errors.Join(err, w.lend(path.Join(name, entry.Name()), how))
	}
	return err
}

// lendNeighbours links what lies round the workspace, so that a path such as ../lib works in the copy.
func (w *work) lendNeighbours() (err error) {
	own, theirs, top := w.own.root, w.workspace.root, realPath(w.store.copyPath(w.id))
	for own != top && below(top, own) != "" {
		own, theirs = filepath.Dir(own), filepath.Dir(theirs)
		names, _ := namesIn(theirs) // the copy goes without those that cannot be listed
		if len(names) > maxOpenedEntries {
			continue
		}
		for _, name := range names {
			if name == ".git" { // git in the copy must not find the user's repository
				continue
			}
			if cause := os.Symlink(filepath.Join(theirs, name), filepath.Join(own, name)); !errors.Is(cause, fs.ErrExist) {
				err = errors.Join(err, cause)
			}
		}
	}
	return err
}

// throughLentLinks puts the user's file in place of a lent link that a command has replaced or moved.
func (w *work) throughLentLinks(c change, before *tree) (_ change, err error) {
	wasLent := func(name string) bool { n := before.find(name); return n.opaque() && n.Kind == symlink }
	if _, drafted := w.copy.draft[c.Path]; !drafted && wasLent(c.Path) {
		if c.Before, err = w.workspace.look(c.Path, &w.archive); err != nil {
			return c, err
		}
	}
	if c.After.Kind != symlink {
		return c, nil
	}
	target, _ := os.Readlink(w.own.full(c.Path))
	from := below(w.workspace.root, target)
	if from == "" || !wasLent(from) || w.own.isLent(from) {
		return c, nil
	}
	moved, err := w.workspace.look(from, &w.archive)
	if err != nil || moved.Kind != regular {
		return c, err
	}
	c.After = moved
	return c, w.layChange(c)
}

// unlendAndRemember keeps the files that unlend brings as the base of the task's work, since no scan has seen them.
func (w *work) unlendAndRemember(name string) error {
	if !w.own.isLent(name) {
		return nil
	}
	if err := w.unlend(name); err != nil {
		return err
	}
	var brought []string
	err := filepath.WalkDir(w.own.full(name), func(full string, entry fs.DirEntry, err error) error {
		if name := below(w.own.root, full); err == nil && !entry.IsDir() && !w.own.isLent(name) {
			brought = append(brought, name)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	seen, err := w.own.lookAll(brought, &w.archive)
	if err != nil {
		return err
	}
	return w.record(event{Kind: changedInCopy, Changes: seen})
}

// unlend replaces a link to the workspace with the task's own file or folder, since file tools
// follow no link out of the copy.
func (w *work) unlend(name string) error {
	if !w.own.isLent(name) {
		return nil
	}
	found, _, err := w.workspace.stat(name)
	if err != nil || !found.writable() {
		return err
	}
	var inside []fs.DirEntry
	if found.isFolder() {
		if inside, err = os.ReadDir(w.workspace.full(name)); err != nil {
			_, err = stateAfter(err)
			return err
		}
	}
	if err := os.Remove(w.own.full(name)); err != nil {
		return err
	}
	return w.lendEach(name, inside, linked)
}
