package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// folder is a workspace or a copy of one, as it is on disk.
type folder struct {
	root    string // with links followed
	lender  string // for a copy, the root of its workspace
	skipped skipList
	limits  limits
}

func (f folder) full(name string) string { return filepath.Join(f.root, name) }

// look returns a path's state, and puts its content in keep unless that is nil. A path behind a link is absent.
func (f folder) look(name string, keep *archive) (state, error) {
	switch above, err := f.above(name); {
	case err != nil || above.Kind == unreadable:
		return above, err
	case !above.isFolder():
		return state{}, nil
	}
	return f.read(name, keep)
}

// above returns the state of the first thing on the way to a path that is not a folder, or else that of a folder.
func (f folder) above(name string) (state, error) {
	for _, dir := range parents(name) {
		if found, _, err := f.stat(dir); err != nil || !found.isFolder() {
			return found, err
		}
	}
	return state{Kind: directory}, nil
}

// stat returns a state without its digest, and the size.
func (f folder) stat(name string) (state, int64, error) {
	var info unix.Stat_t
	if cause := uninterrupted(func() error { return unix.Lstat(f.full(name), &info) }); cause != nil {
		found, err := stateAfter(&fs.PathError{Op: "lstat", Path: f.full(name), Err: cause})
		return found, 0, err
	}
	return stateOf(&info), info.Size, nil
}

// read is look for a path whose parents are known to be folders.
func (f folder) read(name string, keep *archive) (state, error) {
	found, size, err := f.stat(name)
	if err != nil || !found.hasContent() {
		return found, err
	}
	if found.Kind == symlink {
		target, err := os.Readlink(f.full(name))
		if err != nil {
			return stateAfter(err)
		}
		found.Digest, err = keep.putBytes([]byte(target))
		return found, err
	}
	if keep != nil && size > f.limits.bytes {
		return found, f.tooManyBytes()
	}
	file, err := f.open(name)
	if err != nil {
		return stateAfter(err)
	}
	defer file.Close()
	// The limit ends the reading of a file that keeps growing.
	found.Digest, err = keep.put(io.LimitReader(file, size+smallBytes), size)
	return found, err
}

// open does not follow a link or wait for a pipe, should the file have just become one.
func (f folder) open(name string) (*os.File, error) {
	return os.OpenFile(f.full(name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
}

// lookAll returns an empty change for each path, which holds its present state.
func (f folder) lookAll(names []string, keep *archive) ([]change, error) {
	found := make([]change, len(names))
	for i, name := range names {
		now, err := f.look(name, keep)
		if err != nil {
			return nil, err
		}
		found[i] = change{Path: name, Before: now, After: now}
	}
	return found, nil
}

// lookAgain sets the After of each change to the path's present state.
func (f folder) lookAgain(changes []change, keep *archive) ([]change, error) {
	found, err := f.lookAll(pathsOf(changes), keep)
	for i := range found {
		found[i].Before = changes[i].Before
	}
	return found, err
}

// isLent reports whether a path in a copy is a link to the same path in the workspace.
func (f folder) isLent(name string) bool {
	if f.lender == "" {
		return false
	}
	target, _ := os.Readlink(f.full(name))
	return target == filepath.Join(f.lender, name)
}

// tracks reports whether neither a path nor a folder above it is skipped.
func (f folder) tracks(name string) bool {
	return name != "" && name != "." && !slices.ContainsFunc(append(parents(name), name), f.skipped.has)
}

func stateOf(info *unix.Stat_t) state {
	mode := uint32(info.Mode) //nolint:unconvert // 16 bits on macOS
	switch mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return state{Kind: directory, Mode: mode & 0o7777}
	case unix.S_IFLNK:
		return state{Kind: symlink}
	case unix.S_IFREG:
		if !isOwnOutput(info) {
			return state{Kind: regular, Mode: mode & 0o7777}
		}
	}
	return state{Kind: special}
}

func kindOf(mode fs.FileMode) kind {
	switch {
	case mode.IsDir():
		return directory
	case mode.IsRegular():
		return regular
	case mode&fs.ModeSymlink != 0:
		return symlink
	}
	return special
}

// stateAfter returns the state of a path that could not be read, if the error tells it.
func stateAfter(err error) (state, error) {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return state{}, nil
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ELOOP), errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.EINVAL):
		return state{Kind: unreadable}, nil
	}
	return state{}, err
}

var ownOutputs = sync.OnceValue(func() (infos [2]unix.Stat_t) {
	_, _ = unix.Fstat(unix.Stdout, &infos[0]), unix.Fstat(unix.Stderr, &infos[1])
	return infos
})

// isOwnOutput keeps the log of `baton run 2> log` from counting as a task's work.
func isOwnOutput(info *unix.Stat_t) bool {
	outputs := ownOutputs()
	return info.Ino == outputs[0].Ino && info.Dev == outputs[0].Dev || info.Ino == outputs[1].Ino && info.Dev == outputs[1].Dev
}

// resolve follows every link in a path whose end need not exist. It calls reach for each place
// on the way before it looks there, and returns "" if the links go round in a circle.
func resolve(from, name string, reach func(full string) error) (string, error) {
	const maxLinks = 255
	if filepath.IsAbs(name) {
		from = "/"
	}
	for parts, links := strings.Split(filepath.Clean(name), "/"), 0; len(parts) > 0; {
		next := filepath.Join(from, parts[0])
		parts = parts[1:]
		if err := reach(next); err != nil {
			return "", err
		}
		switch target, _ := os.Readlink(next); {
		case target == "":
			from = next
		case links == maxLinks:
			return "", nil
		default:
			links++
			if filepath.IsAbs(target) {
				from = "/"
			}
			parts = append(strings.Split(target, "/"), parts...)
		}
	}
	return from, nil
}

func realPath(name string) string {
	if resolved, _ := resolve("/", name, func(string) error { return nil }); resolved != "" {
		return resolved
	}
	return name
}

// below returns name relative to dir, or "" if it lies elsewhere.
func below(dir, name string) string {
	if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return ""
}

// removeAll also removes folders that a command has made read-only.
func removeAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}

// inParallel gives each worker a stretch of neighbouring items at a time, so that they seldom
// work in the same folder. It stops at the first error.
func inParallel[T any](ctx context.Context, workers int, items []T, do func(T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	stretch := min(len(items)/workers/4+1, 256)
	var taken atomic.Int64
	for range min(workers, len(items)) {
		group.Go(func() error {
			for {
				end := int(taken.Add(int64(stretch)))
				if end-stretch >= len(items) {
					return nil
				}
				for _, item := range items[end-stretch : min(end, len(items))] {
					if ctx.Err() != nil {
						return context.Cause(ctx)
					}
					if err := do(item); err != nil {
						return err
					}
				}
			}
		})
	}
	return group.Wait()
}
