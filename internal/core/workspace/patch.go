package workspace

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Selection says which changes go into a patch.
type Selection struct {
	Run   string
	Tasks []int // none stands for all whose changes were not undone
	// Undone is the Number of a change that was undone. With 0, a task that is named gives its
	// present change, or else the one that was undone last.
	Undone int
	Folder string // goes ahead of each path
}

// ErrNoSuchUndo is the error for a Selection.Undone that is too high.
var ErrNoSuchUndo = errors.New("the task's changes were not undone that many times")

// PatchFolder is the workspace as `git apply` names it when run in dir: from the top of its
// repository, or without one from dir.
func PatchFolder(workspace, dir string) string {
	workspace = realPath(workspace)
	for top := workspace; top != filepath.Dir(top); top = filepath.Dir(top) {
		if inodeOf(filepath.Join(top, ".git")) != 0 {
			return below(top, workspace)
		}
	}
	return below(realPath(dir), workspace)
}

// Patch is the tasks' changes, in the order in which they were made, as one patch that `git apply` takes
// (binary files, modes, links, renames). It needs no workspace, and git only if there is a change.
func (s *Store) Patch(ctx context.Context, to io.Writer, of Selection) error {
	tasks := of.Tasks
	if len(tasks) == 0 {
		var err error
		if tasks, err = s.tasksOf(of.Run); err != nil || len(tasks) == 0 {
			return err
		}
	}
	dir, err := os.MkdirTemp("", "baton-patch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var all ledger
	if err := all.open(ctx, filepath.Join(dir, "changes"), createAndWait, &all.progress); err != nil {
		return err
	}
	defer all.close()
	var timed []timedChange
	for _, number := range tasks {
		more, err := s.changesOf(ctx, s.Task(Spec{Run: of.Run, Task: number}).id, of, &all.archive)
		if err != nil {
			return err
		}
		timed = append(timed, more...)
	}
	if of.Undone > 0 && len(timed) == 0 {
		return ErrNoSuchUndo
	}
	slices.SortStableFunc(timed, func(a, b timedChange) int { return cmp.Compare(a.at, b.at) })
	for _, c := range timed {
		c.Path = path.Join(of.Folder, c.Path)
		all.made.add(c.change)
	}
	changes, err := all.netChanges(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	return writePatch(ctx, to, dir, changes, &all.archive)
}

func (s *Store) tasksOf(run string) ([]int, error) {
	prefix := hashName(run) + "-"
	ids, err := namesIn(filepath.Dir(s.ledgerPath(prefix)))
	var tasks []int
	for _, id := range ids {
		if suffix, ok := strings.CutPrefix(id, prefix); ok {
			if number, err := strconv.Atoi(suffix); err == nil {
				tasks = append(tasks, number)
			}
		}
	}
	slices.Sort(tasks)
	return tasks, err
}

type timedChange struct {
	change
	at int64
}

// changesOf puts the contents in keep. It does not wait for a task that is at work, and then leaves out its present call.
func (s *Store) changesOf(ctx context.Context, id string, of Selection, keep *archive) ([]timedChange, error) {
	l, err := s.openLedger(ctx, id, onlyIfFree)
	atWork := errors.Is(err, errBusy)
	if atWork {
		l, err = s.openLedger(ctx, id, withoutLock)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer l.close()
	if !atWork && l.call != nil {
		if _, err := os.Stat(l.spec.Workspace); err == nil {
			if err := s.Task(*l.spec).newWork(l).finishCall(ctx); err != nil {
				return nil, err
			}
		}
	}
	changes := l.current().all()
	switch {
	case of.Undone > len(l.undone):
		return nil, nil
	case of.Undone > 0:
		changes = l.undone[of.Undone-1]
	case len(changes) == 0 && len(of.Tasks) > 0 && len(l.undone) > 0:
		changes = l.undone[len(l.undone)-1]
	}
	timed := make([]timedChange, len(changes))
	for i, c := range changes {
		// What is still in a copy comes last.
		timed[i] = timedChange{c, cmp.Or(l.madeAt[outcome{c.Path, c.After}], math.MaxInt64)}
	}
	// A path that got to one state twice has only the later time.
	for i := len(timed) - 2; i >= 0; i-- {
		if timed[i].Path == timed[i+1].Path {
			timed[i].at = min(timed[i].at, timed[i+1].at)
		}
	}
	return timed, keep.adopt(changes, &l.archive)
}

// netChanges gives one change for each file, since `git apply` gets several wrong. What someone else did
// between two of them is left out where that merges cleanly.
func (l *ledger) netChanges(ctx context.Context) ([]change, error) {
	var net []change
	for _, changes := range l.made {
		whole := changes[0]
		for _, next := range changes[1:] {
			merged, clean, err := l.mergeStates(ctx, next.Before, whole.After, next.After)
			if err != nil {
				return nil, err
			}
			whole.After = next.After
			if clean {
				whole.After = merged
			}
		}
		if whole.Before.Kind != unreadable && whole.After.Kind != unreadable && (whole.Before.hasContent() || whole.After.hasContent()) {
			net = append(net, whole)
		}
	}
	return sortByPath(withoutEmpty(net)), nil
}

// writePatch has git compare two commits in a new repository at dir.
func writePatch(ctx context.Context, to io.Writer, dir string, changes []change, from *archive) error {
	if _, err := git(ctx, dir, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	stream, err := os.Create(filepath.Join(dir, "stream"))
	if err != nil {
		return err
	}
	defer stream.Close()
	out := bufio.NewWriter(stream)
	for _, side := range []string{"before", "after"} {
		fmt.Fprintf(out, "commit refs/%s\ncommitter baton <> 0 +0000\ndata 0\n", side)
		for _, c := range changes {
			file := c.Before
			if side == "after" {
				file = c.After
			}
			if file.hasContent() {
				fmt.Fprintf(out, "M %s inline %s\ndata %d\n", gitMode(file), quoteForGit(c.Path), from.size(file.Digest))
				if err := from.copyTo(out, file.Digest); err != nil {
					return err
				}
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if _, err := stream.Seek(0, io.SeekStart); err != nil {
		return err
	}
	load := gitCommand(ctx, dir, "fast-import", "--quiet")
	load.Stdin = stream
	if err := run(load); err != nil {
		return err
	}
	renames := "--find-renames"
	if slices.ContainsFunc(changes, func(c change) bool { return c.Before.Kind == symlink && c.After.isFolder() }) {
		renames = "--no-renames" // git apply does not see that a renamed link is out of the folder's way
	}
	diff := gitCommand(ctx, dir, "diff-tree", "-r", "--patch", "--binary", renames, "refs/before", "refs/after")
	diff.Stdout = to
	return run(diff)
}

// quoteForGit writes every byte in octal, which suits any name.
func quoteForGit(name string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		quoted = fmt.Appendf(quoted, `\%03o`, b)
	}
	return string(append(quoted, '"'))
}
