package tui

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

var diffTones = map[term.LineKind]tone{
	term.FileLine: strong, term.DetailLine: faint, term.HunkLine: accent, term.AddedLine: good, term.RemovedLine: bad,
}

// addDiff appends a diff in colour, under the command that prints it.
func (p *pager) addDiff(diff term.Diff) {
	diff = diff.First(term.Scrollable)
	p.gap()
	p.add(faint, "", "Changes to files ("+diff.Command+"):")
	p.addLines(diff.Lines())
	if diff.Cut {
		p.add(waiting, "", diff.Rest())
	}
}

func (p *pager) addLines(lines []term.DiffLine) {
	for _, line := range lines {
		sign := 0
		if line.Kind == term.KeptLine || line.Kind == term.AddedLine || line.Kind == term.RemovedLine {
			sign = 1 // as the lead, so that no wrapped row seems to have a sign of its own
		}
		p.add(diffTones[line.Kind], "  "+line.Text[:sign], line.Text[sign:])
	}
}

// editLines is how much of one tool call's change is shown.
const editLines = 20

// diffOfCall is what a call of edit_file has replaced, or what one of write_file has written. It is empty for any other event.
func diffOfCall(e *orchestrator.Event) term.Diff {
	if e == nil || e.Kind != orchestrator.EventTool || e.Failed {
		return term.Diff{}
	}
	text := func(name string) string {
		if value := gjson.Get(e.Tool.Args, name).Str; value != "" {
			return strings.TrimSuffix(value, "\n") + "\n"
		}
		return ""
	}
	switch e.Tool.Name {
	case config.EditFile:
		return term.Diff{Text: udiff.Unified("", "", text("old"), text("new"))}
	case config.WriteFile:
		return term.Diff{Text: udiff.Unified("", "", "", text("content"))}
	}
	return term.Diff{}
}

// addEdit appends the start of a tool call's diff, without headers: their line numbers are not those of the file.
func (p *pager) addEdit(diff term.Diff) {
	const headers = 3
	diff = diff.First(headers + editLines)
	lines := diff.Lines()
	lines = lines[min(headers, len(lines)):]
	for i := range lines {
		if lines[i].Kind == term.HunkLine {
			lines[i].Text = "…"
		}
	}
	p.addLines(lines)
	if diff.Cut {
		p.add(faint, "  ", "… and more")
	}
}
