package term

import (
	"strings"

	"github.com/baton/baton/orchestrator"
)

// Diff is a unified diff, or the start of one. Its text is not yet Safe.
type Diff struct {
	Text string
	// Cut reports that there is more, which Command prints.
	Cut     bool
	Command string
}

// DiffOf is the diff that a question comes with. Its Text is empty if there is none.
func DiffOf(q orchestrator.Question) Diff { return Diff{Text: q.Diff, Command: q.DiffCommand} }

// How many lines of a diff are shown.
const (
	// Screenfuls is for where more would push the question out of sight.
	Screenfuls = 100
	// Scrollable is for a conversation that scrolls. It ends ahead of the gap in a very long Question.Diff.
	Scrollable = 1500
	// Page is for a diff that has a page to itself.
	Page = 5000
)

// lineBytes is what a line counts for at most, so that a few very long ones cannot flood a screen either.
const lineBytes = 100

// First returns at most so many lines of a diff.
func (d Diff) First(lines int) Diff {
	head, end := d.Text[:min(len(d.Text), lines*lineBytes)], 0
	for line := range strings.Lines(head) {
		lines--
		if lines < 0 {
			break
		}
		end += len(line)
	}
	if end < len(d.Text) {
		d.Text, d.Cut = strings.ToValidUTF8(head[:end], ""), true
	}
	return d
}

// Rest says how to see what was cut, if anything was.
func (d Diff) Rest() string {
	if !d.Cut {
		return ""
	}
	return "The diff goes on. To see all of it: " + d.Command
}

// Excerpt is the first screenfuls of a diff under a heading, made Safe. It is empty if the diff is.
func (d Diff) Excerpt() string {
	if d.Text == "" {
		return ""
	}
	d = d.First(Screenfuls)
	return strings.TrimSuffix("Changes to files:\n"+Indent("  │ ", d.Text)+"\n"+Safe(d.Rest()), "\n") + "\n"
}

// LineKind says what a line of a diff is.
type LineKind string

// The kinds of line.
const (
	FileLine    LineKind = "file"   // begins what is said of a file
	DetailLine  LineKind = "detail" // its names and modes, or a remark
	HunkLine    LineKind = "hunk"   // begins a stretch of the three kinds below
	KeptLine    LineKind = "kept"
	AddedLine   LineKind = "added"
	RemovedLine LineKind = "removed"
)

// DiffLine is a line of a diff, with its sign and without its line break.
type DiffLine struct {
	Kind LineKind
	Text string
}

var signs = map[byte]LineKind{' ': KeptLine, '+': AddedLine, '-': RemovedLine}

// Lines tells the lines of a diff apart. Only in a hunk is "--- a" a line that was removed.
func (d Diff) Lines() (lines []DiffLine) {
	inHunk := false
	for text := range strings.Lines(d.Text) {
		kind := DetailLine
		switch {
		case strings.HasPrefix(text, "diff --git "):
			kind, inHunk = FileLine, false
		case strings.HasPrefix(text, "@@ "):
			kind, inHunk = HunkLine, true
		case inHunk && signs[text[0]] != "":
			kind = signs[text[0]]
		}
		lines = append(lines, DiffLine{kind, strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")})
	}
	return lines
}
