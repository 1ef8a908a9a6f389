package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/baton/baton/internal/support/ignore"
)

// scanOptions say what a scan covers.
type scanOptions struct {
	folder
	rules *ignore.Rules // from outside the folder
	// patterns stand in for the .gitignore of some folders.
	patterns map[string]string
	// keepRules applies the old tree's .gitignore files, so that a command cannot hide what it did.
	keepRules bool
	// written are files that the caller has just written, which need not be read.
	written map[string]state
}

type scanner struct {
	scanOptions
	ctx     context.Context
	fail    context.CancelCauseFunc
	started time.Time
	helpers chan struct{} // one place for each further goroutine

	files, bytes atomic.Int64

	mu     sync.Mutex
	unread []unreadNode
}

type unreadNode struct {
	*node
	path string
}

// scan first finds what may have changed since old, and reads it only once the whole is known to
// be within the limits.
func scan(ctx context.Context, options scanOptions, old *tree, keep *archive) (*tree, error) {
	s := &scanner{scanOptions: options, started: time.Now(), helpers: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	defer s.fail(nil)
	var info unix.Stat_t
	if err := unix.Stat(s.root, &info); errors.Is(err, fs.ErrNotExist) {
		return &tree{}, nil
	}
	found, err := s.walk(unix.AT_FDCWD, s.root, ".", s.stampOf(&info), old, s.rules.With(".", s.skipped.key()))
	if err = cmp.Or(context.Cause(s.ctx), err); err != nil {
		return nil, err
	}
	return found, inParallel(ctx, runtime.GOMAXPROCS(0), s.unread, func(n unreadNode) (err error) {
		if known, ok := s.written[n.path]; ok {
			n.state = known
		} else if n.Kind == symlink && s.isLent(n.path) {
			n.ignored, n.followed = true, false
		} else {
			n.state, err = s.read(n.path, keep)
		}
		return err
	})
}

// walk scans dir, which is name in the open folder parent. It returns old itself if nothing in
// it may have changed.
func (s *scanner) walk(parent int, name, dir string, now stamp, old *tree, rules *ignore.Rules) (*tree, error) {
	var fd int
	if err := uninterrupted(func() (err error) {
		fd, err = unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	}); err != nil {
		return nil, &fs.PathError{Op: "open", Path: s.full(dir), Err: err}
	}
	defer unix.Close(fd)

	found := &tree{listing: listing{stamp: now}}
	sameNames := old != nil && old.stamp.vouchesFor(now)
	if !sameNames || s.keepRules || s.patterns[dir] != "" || old.child(ignore.FileName).exists() {
		found.patterns = s.patternsOf(dir, old)
	}
	rules = rules.With(dir, found.patterns)
	found.rulesKey = rules.Key()
	if sameNames && found.listing == old.listing {
		found.nodes = slices.Clone(old.nodes)
	} else if err := s.list(dir, found, old, rules); err != nil {
		return nil, err
	}
	if s.files.Add(int64(len(found.nodes))) > s.limits.files {
		s.fail(s.tooManyFiles())
	}

	// A large folder is shared out in parts, and so is each folder inside it.
	const partSize = 256
	var group sync.WaitGroup
	for part := range slices.Chunk(found.nodes, partSize) {
		if s.ctx.Err() != nil {
			break
		}
		if len(found.nodes) > partSize {
			s.share(&group, func() { s.update(fd, dir, part, rules, &group) })
		} else {
			s.update(fd, dir, part, rules, &group)
		}
	}
	group.Wait()
	if old != nil && found.listing == old.listing && slices.Equal(found.nodes, old.nodes) {
		return old, nil
	}
	return found, nil
}

// share gives work to another goroutine if a processor is free.
func (s *scanner) share(group *sync.WaitGroup, work func()) {
	select {
	case s.helpers <- struct{}{}:
		group.Go(func() {
			work()
			<-s.helpers
		})
	default:
		work()
	}
}

func (s *scanner) patternsOf(dir string, old *tree) string {
	if s.keepRules && old != nil {
		return old.patterns
	}
	if text, ok := s.patterns[dir]; ok {
		return text
	}
	text := ignore.Read(s.full(dir))
	if s.keepRules && !ignore.HidesItself(text) { // a new folder is the task's work, unless it is a tool's cache
		return ""
	}
	return text
}

// list reads a folder's names, and gives each what the old tree knew about it.
func (s *scanner) list(dir string, found, old *tree, rules *ignore.Rules) error {
	entries, err := os.ReadDir(s.full(dir))
	found.nodes = make([]node, 0, len(entries))
	follow := s.lender != "" && !isCache(s.full(dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		n := old.child(entry.Name())
		if s.skipped.has(name) {
			continue
		} else if n.opaque() {
			n = node{}
		}
		n.name, n.ignored = entry.Name(), rules.Ignores(name, entry.IsDir())
		n.followed = n.ignored && follow && (!entry.IsDir() || !isCache(s.full(name)))
		if n.opaque() {
			n = node{name: n.name, state: state{Kind: kindOf(entry.Type())}, ignored: true, stamp: stamp{inode: inodeOf(s.full(name))}}
		}
		found.nodes = append(found.nodes, n)
	}
	return err
}

// isCache reports a folder that a tool makes again when it is missing.
func isCache(dir string) bool {
	return path.Base(dir) == "__pycache__" || inodeOf(path.Join(dir, "CACHEDIR.TAG")) != 0
}

// inodeOf is zero for a missing file.
func inodeOf(name string) int64 {
	var info unix.Stat_t
	_ = uninterrupted(func() error { return unix.Lstat(name, &info) })
	return int64(info.Ino)
}

// update brings nodes up to date, except for the contents of files, which it puts on the list to be read.
func (s *scanner) update(fd int, dir string, nodes []node, rules *ignore.Rules, group *sync.WaitGroup) {
	var info unix.Stat_t
	var bytes int64
	for i := range nodes {
		n := &nodes[i]
		if n.opaque() {
			continue
		}
		if err := uninterrupted(func() error { return unix.Fstatat(fd, n.name, &info, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
			s.cannotRead(n, err)
			continue
		}
		found, now := stateOf(&info), s.stampOf(&info)
		if found.hasContent() {
			bytes += info.Size
		}
		switch {
		case found.isFolder():
			old := n.inside
			n.state, n.stamp, n.inside = found, stamp{}, nil
			s.share(group, func() {
				var err error
				if n.inside, err = s.walk(fd, n.name, path.Join(dir, n.name), now, old, rules); err != nil {
					s.cannotRead(n, err)
				}
			})
		case !found.hasContent():
			n.state, n.stamp, n.inside = found, stamp{}, nil
		case !n.stamp.vouchesFor(now):
			n.state, n.stamp, n.inside = found, now, nil
			s.mu.Lock()
			s.unread = append(s.unread, unreadNode{n, path.Join(dir, n.name)})
			s.mu.Unlock()
		}
	}
	if s.bytes.Add(bytes) > s.limits.bytes {
		s.fail(s.tooManyBytes())
	}
}

func (s *scanner) cannotRead(n *node, cause error) {
	found, err := stateAfter(cause)
	n.state, n.stamp, n.inside = found, (stamp{}), nil
	if err != nil {
		s.fail(err)
	}
}

func (s *scanner) stampOf(info *unix.Stat_t) stamp {
	found := stamp{int64(info.Ino), info.Size, info.Mtim.Nano(), info.Ctim.Nano()}
	tick := 30 * time.Millisecond // the kernel's clock for files moves in steps of up to 10 ms
	if info.Ctim.Nsec == 0 {
		tick = 3 * time.Second // some file systems count in whole seconds, or in twos
	}
	if found.changed > s.started.Add(-tick).UnixNano() {
		found.changed = 0
	}
	return found
}

func (f folder) tooManyFiles() error {
	return f.tooLarge(fmt.Sprintf("%d files and folders", f.limits.files))
}

func (f folder) tooManyBytes() error { return f.tooLarge(fmt.Sprintf("%d MiB", f.limits.bytes>>20)) }

func (f folder) tooLarge(limit string) error {
	if f.lender != "" {
		return fmt.Errorf("%w: the task's copy of %s holds more than %s, with the ignored files that it wrote. %s", ErrTooLarge, f.lender, limit,
			"Delete the large ones from "+f.root+", and have them written outside the workspace")
	}
	return fmt.Errorf("%w: %s holds more than %s that are not ignored. %s", ErrTooLarge, f.root, limit,
		"List the large ones in a .gitignore there, or set the agent's workspace to a smaller folder")
}

// skipList names what is never scanned, copied or tracked.
type skipList struct {
	prefixes []string
}

func (l skipList) has(name string) bool {
	name += "/"
	base := path.Base(name)
	return base == ".git" || isDraftName(base) ||
		slices.ContainsFunc(l.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isBelow reports whether something on the list lies in a folder.
func (l skipList) isBelow(dir string) bool {
	return slices.ContainsFunc(l.prefixes, func(prefix string) bool { return strings.HasPrefix(prefix, dir+"/") })
}

// key is a comment line, which makes rules differ when the lists do.
func (l skipList) key() string { return fmt.Sprintf("#%q", l.prefixes) }
