package tui

import (
	"fmt"
	"slices"
	"sort"

	"github.com/charmbracelet/x/ansi"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// panel shows a mirror of the plan. It paints only the rows in sight.
type panel struct {
	board    tasks.Board
	sections []section // nil when tasks have come, gone or moved
	// chosen is the task that the user picked. Until then the panel follows the work.
	chosen int
	top    int // the first row in sight
}

// section is a group of the plan, whose heading is on the row before its tasks.
type section struct {
	tasks.Group                    // without its tasks
	place       int                // of its first task
	counts      [len(statuses)]int // of its tasks, by status
}

var statuses = [...]tasks.Status{tasks.Pending, tasks.Done, tasks.InProgress, tasks.Validating, tasks.Failed, tasks.Skipped}

func (s *section) count(t *tasks.Task, by int) { s.counts[slices.Index(statuses[:], t.Status)] += by }

func (s *section) status() tasks.Status {
	var kinds tasks.Group // a group's status depends only on which statuses occur in it
	for i, count := range s.counts {
		if count > 0 {
			kinds.Tasks = append(kinds.Tasks, tasks.Task{Status: statuses[i]})
		}
	}
	return kinds.Status()
}

func (p *panel) apply(c tasks.Change) error {
	t := p.board.Get(c.ID)
	if c.Op == tasks.Remove && t != nil && c.ID == p.chosen {
		p.choose(1)
		if p.chosen == c.ID {
			p.choose(-1)
		}
	}
	if t == nil || c.Op == tasks.Remove || c.Op == tasks.Regroup {
		p.sections = nil
	}
	if p.sections == nil {
		return p.board.Apply(c)
	}
	s := &p.sections[p.sectionOf(t)]
	s.count(t, -1)
	err := p.board.Apply(c)
	s.count(t, 1)
	return err
}

func (p *panel) layOut() {
	if p.sections != nil {
		return
	}
	var last *section
	for t := range p.board.All() {
		if last == nil || t.Group != last.Title || t.Origin != last.Origin {
			p.sections = append(p.sections, section{Group: tasks.Group{Title: t.Group, Origin: t.Origin}, place: t.Place()})
			last = &p.sections[len(p.sections)-1]
		}
		last.count(t, 1)
	}
}

func (p *panel) sectionOf(t *tasks.Task) int {
	return sort.Search(len(p.sections), func(i int) bool { return p.sections[i].place > t.Place() }) - 1
}

// focus is the task under the cursor, or nil in an empty plan.
func (p *panel) focus() *tasks.Task {
	if t := p.board.Get(p.chosen); t != nil {
		return t
	} else if t := p.board.Current(); t != nil {
		return t
	} else if total := p.board.Counts().Total; total > 0 {
		return p.board.At(total)
	}
	return nil
}

// choose moves the cursor by so many tasks.
func (p *panel) choose(by int) {
	if t := p.focus(); t != nil {
		p.chosen = p.board.At(max(1, min(t.Place()+by, p.board.Counts().Total))).ID
	}
}

func (p *panel) heading(width int, focused bool) string {
	title, c := strong.paint("Plan"), p.board.Counts()
	if focused {
		title = accent.paint("Plan")
	}
	progress := faint.paint(fmt.Sprintf("%d/%d done", c.Done, c.Total))
	if c.Total == 0 {
		return title
	} else if c.Failed > 0 {
		progress = bad.paint(fmt.Sprintf("%d failed", c.Failed)) + "  " + progress
	}
	return spread(title, progress, width)
}

func (p *panel) view(width, height int, focused bool, questions []orchestrator.Question) []string {
	rows, focus := []string{p.heading(width, focused)}, p.focus()
	height--
	if focus == nil {
		return append(rows, faint.paint("Nothing is planned yet."))
	}
	p.layOut()
	// The heading of section i is on row place-1+i.
	cursor, total, margin := focus.Place()+p.sectionOf(focus), p.board.Counts().Total+len(p.sections), min(2, (height-1)/2)
	p.top = max(0, min(max(min(p.top, cursor-margin), cursor+margin+1-height), total-height))
	for row := p.top; row < min(total, p.top+height); row++ {
		i := sort.Search(len(p.sections), func(i int) bool { return p.sections[i].place-1+i > row }) - 1
		// The first row names the group, even when its heading has scrolled away.
		if s := &p.sections[i]; row == s.place-1+i || row == p.top && row != cursor {
			_, colour := mark(s.status())
			label := s.status().Label()
			rows = append(rows, spread(strong.paint(oneLine(session.GroupTitle(s.Group), width)), colour.paint(label), width))
			continue
		}
		t := p.board.At(row - i)
		asks := slices.ContainsFunc(questions, func(q orchestrator.Question) bool { return q.Task == t.ID })
		rows = append(rows, taskRow(t, width, focused && t == focus, asks))
	}
	return rows
}

func taskRow(t *tasks.Task, width int, underCursor, asks bool) string {
	symbol, colour := mark(t.Status)
	if asks {
		symbol, colour = "?", waiting
	}
	title, role := fmt.Sprintf("%d %s", t.ID, oneLine(t.Title, width)), oneLine(t.Role, 16)
	if t.Parent != 0 {
		title = fmt.Sprintf("%d↳%s", t.Parent, title)
	}
	if t.Unneeded {
		symbol, role = "·", session.StatusLabel(t)
	}
	if role != "" && (width >= 40 || ansi.StringWidth(title+role) < width-3) {
		title = spread(title, role, width-3)
	}
	switch title = fit(title, width-3); {
	case underCursor:
		return selected.paint("›" + symbol + " " + title)
	case !t.Status.Open() && t.Status != tasks.Failed:
		title = faint.paint(title)
	}
	return " " + colour.paint(symbol) + " " + title
}

// describe is the page that tells all about a task.
func describe(t *tasks.Task) []paragraph {
	var page pager
	page.add(accent, "", fmt.Sprintf("Task %d: %s", t.ID, t.Title)+session.ItemMark(t))
	facts := session.StatusLabel(t)
	if t.Role != "" {
		facts += " · " + t.Role
	}
	if t.Attempts > 1 {
		facts += fmt.Sprintf(" · %d attempts", t.Attempts)
	}
	page.add(faint, "", facts)
	part := func(name, lead string, texts ...string) {
		if len(texts) == 0 || texts[0] == "" {
			return
		}
		page.gap()
		page.add(strong, "", name)
		for _, text := range texts {
			page.add(plain, lead, text)
		}
	}
	part("Description", "", t.Description)
	part("Result", "", t.Result)
	part("Feedback", "• ", t.Feedback...)
	if !slices.Contains(t.Feedback, t.Note) {
		part("Note", "", t.Note)
	}
	return page.paragraphs
}
