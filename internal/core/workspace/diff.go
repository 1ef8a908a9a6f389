package workspace

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// manyFiles is the most files of a new folder that a diff shows one by one. More are most likely installed packages.
const manyFiles = 200

// Diff is the task's change so far for a model or a person to read: a unified diff with no times
// or machine paths, the same for the same change, with one line for a binary or very large file.
func (t *Task) Diff(ctx context.Context) (diff string, err error) {
	err = t.with(ctx, waitIfExists, func(w *work) error {
		if err := w.finishCall(ctx); err != nil {
			return err
		}
		// Doubt matters only to Undo, so changes that differ in nothing else are joined.
		joined := history{}
		for _, c := range w.current().all() {
			c.Doubtful = false
			if !c.Ignored {
				joined.add(c)
			}
		}
		diff, err = w.describe(joined.all())
		return err
	})
	return diff, err
}

func (l *ledger) describe(changes []change) (string, error) {
	var text strings.Builder
	changes = describeLargeFolders(&text, slices.Clone(changes))
	changes = l.describeRenames(&text, changes)
	for _, c := range changes {
		if err := l.describeFile(&text, c); err != nil {
			return "", err
		}
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD"), nil
}

// describeLargeFolders returns the changes that it has not covered.
func describeLargeFolders(text *strings.Builder, changes []change) []change {
	files := map[string]int{} // in each new folder
	outermost := func(c change) string {
		for _, dir := range parents(c.Path) {
			if _, isNew := files[dir]; isNew {
				return dir
			}
		}
		return ""
	}
	for _, c := range changes {
		if dir := outermost(c); dir != "" && c.After.hasContent() {
			files[dir]++
		} else if dir == "" && !c.Before.exists() && c.After.isFolder() {
			files[c.Path] = 0
		}
	}
	for _, c := range changes {
		if files[c.Path] > manyFiles {
			fmt.Fprintf(text, "New folder %s with %d files, which are not shown\n", quote(c.Path), files[c.Path])
		}
	}
	return slices.DeleteFunc(changes, func(c change) bool { return files[outermost(c)] > manyFiles })
}

// describeRenames covers files that were moved unchanged, and returns the other changes.
func (l *ledger) describeRenames(text *strings.Builder, changes []change) []change {
	deleted := map[state][]change{}
	for _, c := range changes {
		if !c.After.exists() && l.size(c.Before.Digest) > 0 {
			deleted[c.Before] = append(deleted[c.Before], c)
		}
	}
	covered := map[change]bool{}
	for _, c := range changes {
		if sources := deleted[c.After]; !c.Before.exists() && len(sources) > 0 && sources[0].Path != c.Path {
			from := sources[0].Path
			fmt.Fprintf(text, "diff --git %s %s\nrename from %s\nrename to %s\n", quote("a/"+from), quote("b/"+c.Path), quote(from), quote(c.Path))
			covered[c], covered[sources[0]], deleted[c.After] = true, true, sources[1:]
		}
	}
	return slices.DeleteFunc(changes, func(c change) bool { return covered[c] })
}

func (l *ledger) describeFile(text *strings.Builder, c change) error {
	before, after := c.Before, c.After
	if !before.writable() || !after.writable() {
		fmt.Fprintf(text, "Changed %s, which is or was not a readable file\n", quote(c.Path))
		return nil
	}
	if !before.hasContent() && !after.hasContent() {
		return nil
	}
	from, to := quote("a/"+c.Path), quote("b/"+c.Path)
	fmt.Fprintf(text, "diff --git %s %s\n", from, to)
	switch {
	case !before.hasContent():
		from = "/dev/null"
		fmt.Fprintf(text, "new file mode %s\n", gitMode(after))
	case !after.hasContent():
		to = "/dev/null"
		fmt.Fprintf(text, "deleted file mode %s\n", gitMode(before))
	case before.Kind != after.Kind:
		fmt.Fprintf(text, "old mode %s\nnew mode %s\n", gitMode(before), gitMode(after))
	case before.Mode != after.Mode:
		fmt.Fprintf(text, "old mode 10%04o\nnew mode 10%04o\n", before.Mode, after.Mode)
	}
	if before.Digest == after.Digest {
		return nil
	}
	if max(l.size(before.Digest), l.size(after.Digest)) > smallBytes {
		fmt.Fprintf(text, "Files %s and %s differ, and are too large to show\n", from, to)
		return nil
	}
	var contents [2][]byte
	for i, side := range []state{before, after} {
		if side.hasContent() {
			var err error
			if contents[i], err = l.bytes(side.Digest); err != nil {
				return err
			}
		}
	}
	if isBinary(contents[0]) || isBinary(contents[1]) {
		fmt.Fprintf(text, "Binary files %s and %s differ\n", from, to)
		return nil
	}
	hunks, err := udiff.ToUnified(from, to, string(contents[0]), udiff.Lines(string(contents[0]), string(contents[1])), udiff.DefaultContextLines)
	text.WriteString(hunks)
	return err
}

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }

// gitMode keeps of a mode only what git does, so that a diff does not depend on the umask.
func gitMode(s state) string {
	switch {
	case s.Kind == symlink:
		return "120000"
	case s.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// quote keeps an odd name on one line.
func quote(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}
