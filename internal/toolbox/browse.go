package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/ignore"
)

// excerptBytes bounds one line of a search's result.
const excerptBytes = 300

// leftOut is what a walk did not visit.
type leftOut struct {
	unread  []string // too large or unreadable
	ignored int
}

// walk visits what file tools may reach below start, nearest first, until visit returns false.
// It enters no link, and follows .gitignore unless start itself is ignored.
func (w *workspace) walk(ctx context.Context, start string, visit func(name string, kind fs.FileMode) bool) (left leftOut, err error) {
	info, err := w.root.Lstat(start)
	if err != nil {
		return left, err
	}
	if !info.IsDir() {
		visit(start, info.Mode().Type())
		return left, nil
	}
	type folder struct {
		name  string
		rules *ignore.Rules // of the folders above it
	}
	above := ignore.Around(w.real).Above(w.real, start)
	showsAll := start != "." && (above.Ignores(start, true) || ignore.HidesItself(ignore.Read(path.Join(w.real, start))))
	for folders := []folder{{start, above}}; len(folders) > 0; folders = folders[1:] {
		dir := folders[0].name
		entries, err := fs.ReadDir(w.root.FS(), dir)
		if err != nil {
			left.unread = append(left.unread, dir+"/")
		}
		rules := folders[0].rules.With(dir, ignore.Read(path.Join(w.real, dir)))
		for _, entry := range entries {
			if ctx.Err() != nil {
				return leftOut{}, context.Cause(ctx)
			}
			name := path.Join(dir, entry.Name())
			switch {
			case w.allow(name) != nil:
			case !showsAll && rules.Ignores(name, entry.IsDir()):
				left.ignored++
			case !visit(name, entry.Type()):
				return left, nil
			case entry.IsDir():
				folders = append(folders, folder{name, rules})
			}
		}
	}
	return left, nil
}

// page collects the lines of a result until it is full.
type page struct {
	lines []string
	room  int
	skip  int // lines that earlier pages showed
	seen  int
	full  bool
}

func (p *page) add(line string) bool {
	if p.seen >= p.skip {
		p.room -= len(line) + 1
		if p.room < 0 && len(p.lines) > 0 {
			p.full = true
			return false
		}
		p.lines = append(p.lines, line)
	}
	p.seen++
	return true
}

func (p *page) text(ifEmpty string, left leftOut) string {
	text := strings.Join(p.lines, "\n")
	if text == "" {
		text = ifEmpty
	}
	if p.full {
		text += fmt.Sprintf("\n[There is more. Narrow the call, or repeat it with skip %d.]", p.seen)
	}
	if left.ignored > 0 {
		text += fmt.Sprintf("\n[%d left out by .gitignore. To see an ignored file or folder, give it as path.]", left.ignored)
	}
	if unread := left.unread; len(unread) > 0 {
		text += fmt.Sprintf("\n[%d left out as too large or unreadable: %s]", len(unread), shorten(strings.Join(unread, ", "), 150))
	}
	return text
}

type listArgs struct {
	Path string `json:"path,omitempty" jsonschema:"The folder; the whole workspace if left out"`
	Skip int    `json:"skip,omitempty" jsonschema:"Entries to pass over, to go on with a long list"`
}

func (a listArgs) target() string { return a.Path }

func (f *fileTools) list(ctx context.Context, w *workspace, start string, args listArgs) (string, string, error) {
	found := page{room: f.limit, skip: args.Skip}
	left, err := w.walk(ctx, start, func(name string, kind fs.FileMode) bool {
		if kind.IsDir() {
			name += "/"
		}
		return found.add(name)
	})
	slices.Sort(found.lines)
	return found.text("(no files)", left), fmt.Sprintf("%d entries", len(found.lines)), err
}

type searchArgs struct {
	Pattern string `json:"pattern" jsonschema:"Text or a regular expression; start with (?i) to ignore case"`
	Path    string `json:"path,omitempty" jsonschema:"The file or folder; the whole workspace if left out"`
	Glob    string `json:"glob,omitempty" jsonschema:"Only files with such a name, as in *.go"`
	Skip    int    `json:"skip,omitempty" jsonschema:"Matches to pass over, to go on with a long list"`
}

func (a searchArgs) target() string { return a.Path }

func (f *fileTools) search(ctx context.Context, w *workspace, start string, args searchArgs) (string, string, error) {
	find, err := finder(args.Pattern)
	if err != nil {
		return "", "", err
	}
	glob := strings.TrimPrefix(args.Glob, "**/")
	if _, err := path.Match(glob, ""); err != nil || strings.ContainsAny(glob, "/{") {
		return "", "", errors.New("glob must be one pattern for file names, such as *.go; give a folder as path")
	}
	found := page{room: f.limit, skip: args.Skip}
	var skipped []string
	var startErr error
	left, err := w.walk(ctx, start, func(name string, kind fs.FileMode) bool {
		if matched, _ := path.Match(glob, path.Base(name)); name != start && (!kind.IsRegular() || glob != "" && !matched) {
			return true
		}
		text, err := w.loadText(name)
		if name == start {
			startErr = err
		} else if err != nil && !errors.Is(err, errBinary) {
			skipped = append(skipped, name)
		}
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimRight(line, "\r\n")
			if at := find(line); at >= 0 && !found.add(fmt.Sprintf("%s:%d: %s", name, number, excerpt(line, at))) {
				return false
			}
		}
		return true
	})
	outcome := fmt.Sprintf("%d matches for %s", len(found.lines), args.Pattern)
	left.unread = append(left.unread, skipped...)
	return found.text("(no matches)", left), outcome, errors.Join(err, startErr)
}

// finder returns a function that gives the offset of a match in a line, or -1. Models write
// both "f(x)" and "f\(.*\)", so a pattern matches as plain text and as a regular expression.
func finder(pattern string) (func(line string) int, error) {
	if pattern == "" {
		return nil, errors.New("pattern is empty")
	}
	var expression *regexp.Regexp
	if regexp.QuoteMeta(pattern) != pattern {
		expression, _ = regexp.Compile(pattern) // nil if it can only be plain text
	}
	return func(line string) int {
		at := strings.Index(line, pattern)
		if at < 0 && expression != nil {
			if match := expression.FindStringIndex(line); match != nil {
				return match[0]
			}
		}
		return at
	}, nil
}

// excerpt shortens a long line to the part around an offset.
func excerpt(line string, at int) string {
	if from := at - excerptBytes/3; from > 0 && len(line) > excerptBytes {
		return "…" + shorten(tail(line, len(line)-from), excerptBytes)
	}
	return shorten(line, excerptBytes)
}
