package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/tasks"
	_ "github.com/baton/baton/internal/testkit/seeded"
	"github.com/baton/baton/orchestrator"
)

// detached is a window with no engine behind it.
func detached(width, height int) *model {
	m := newModel(context.Background(), session.Options{Agent: &config.Agent{Name: "agent"}}, true)
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return m
}

func (m *model) receive(updates ...session.Update) {
	for _, u := range updates {
		m.inbox.put(u)
	}
	m.Update(mail{})
}

func changed(c tasks.Change) session.Update { return session.Update{Kind: session.Changed, Change: &c} }

func TestFramesFitAndTextStaysText(t *testing.T) {
	piece := rapid.SampledFrom([]string{"word ", "日本語", "🎉", "⚠️", "\t", "\n", "\r", "\x1b]0;x\a", "\x1b[2J", "\u202e", "&#27;[2J", "&#7;", "**", "`", "\n```\n", "\n|a|b|\n|-|-|\n|", "[x](http://a/", ")", "\n> ", "é", "-", strings.Repeat("x", 90)})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 12), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		m := detached(70, 14)
		t.Repeat(map[string]func(*rapid.T){
			"resize": func(t *rapid.T) {
				m.Update(tea.WindowSizeMsg{Width: rapid.IntRange(leastWidth, 90).Draw(t, "width"), Height: rapid.IntRange(leastHeight, 20).Draw(t, "height")})
			},
			"say": func(t *rapid.T) {
				m.receive(session.Update{Kind: session.Kind(rapid.IntRange(int(session.Asked), int(session.Trouble)).Draw(t, "kind")), Text: text.Draw(t, "text")})
			},
			"ask": func(t *rapid.T) {
				q := orchestrator.Question{ID: m.plan.board.NextID(), Kind: orchestrator.AboutShell, Text: text.Draw(t, "command")}
				m.receive(session.Update{Kind: session.Stands, Standing: &session.Standing{Waiting: []orchestrator.Question{q}}})
				m.onEdited(edited{Edited: session.Edited{Said: text.Draw(t, "said")}})
				m.layOut()
			},
			"create": func(t *rapid.T) {
				m.receive(changed(tasks.Change{
					Op: tasks.Create, ID: m.plan.board.NextID(), Title: text.Draw(t, "title"), Role: text.Draw(t, "role"),
					Group: rapid.SampledFrom([]string{"", "A", "\x1b[2J"}).Draw(t, "group"), ByUser: rapid.Bool().Draw(t, "mine"),
				}))
			},
			"move": func(t *rapid.T) {
				op := rapid.SampledFrom([]tasks.Op{tasks.Start, tasks.Complete, tasks.Fail, tasks.Skip, tasks.Remove}).Draw(t, "op")
				m.receive(changed(tasks.Change{Op: op, ID: rapid.IntRange(1, m.plan.board.NextID()).Draw(t, "id"), Text: text.Draw(t, "text")}))
			},
			"paste": func(t *rapid.T) { m.Update(tea.PasteMsg{Content: text.Draw(t, "text")}) },
			"press": func(t *rapid.T) {
				if key := rapid.SampledFrom([]string{"tab", "up", "down", "pgup", "esc", "x", "a", "enter"}).Draw(t, "key"); key != "enter" || m.onPlan && m.prompt == nil {
					m.press(key)
				}
			},
			"": func(t *rapid.T) {
				checkFrame(t, m)
				checkSections(t, &m.plan)
			},
		})
	})
}

func checkFrame(t *rapid.T, m *model) {
	content := m.View().Content
	rows := strings.Split(content, "\n")
	if len(rows) != m.height || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > m.width }) {
		t.Fatalf("the frame is not %d×%d:\n%s", m.width, m.height, content)
	}
	if strings.ContainsAny(content, "\a\r\t") || strings.Contains(content, "\x1b[2J") || strings.Contains(content, "\x1b]") {
		t.Fatalf("a text drives the terminal: %q", content)
	}
}

func checkSections(t *rapid.T, p *panel) {
	var plan []tasks.Task
	for task := range p.board.All() {
		plan = append(plan, *task)
	}
	p.layOut()
	if !slices.EqualFunc(p.sections, tasks.Groups(plan), func(s section, g tasks.Group) bool { return s.status() == g.Status() && s.Title == g.Title }) {
		t.Fatalf("the sections %v are not the groups %v", p.sections, tasks.Groups(plan))
	}
}

func TestScrollingBackHoldsStillWhileTextArrives(t *testing.T) {
	m := detached(80, 24)
	for i := range 100 {
		m.receive(session.Update{Kind: session.Progress, Text: fmt.Sprint("line ", i)})
	}
	m.press("pgup")
	before := m.frame()
	m.receive(session.Update{Kind: session.Draft, Text: "News"})
	if m.frame() != before || !strings.Contains(before, "more below") {
		t.Errorf("before:\n%s\nafter:\n%s", before, m.frame())
	}
	m.talk.scroll(100)
	if !strings.Contains(m.frame(), "News") {
		t.Errorf("the end is not in sight:\n%s", m.frame())
	}
}

// BenchmarkFrame takes in a change of the plan and paints the frame: for a task in the middle that
// starts or is put back, and for one that comes and goes, which has the groups laid out again.
func BenchmarkFrame(b *testing.B) {
	for _, size := range []struct{ tasks, lines int }{{50, 50}, {5000, 50}, {50, 100_000}} {
		b.Run(fmt.Sprintf("tasks=%d/lines=%d", size.tasks, size.lines), func(b *testing.B) {
			m := detached(140, 40)
			for id := 1; id <= size.tasks; id++ {
				m.onUpdate(changed(tasks.Change{Op: tasks.Create, ID: id, Title: "Write the next part", Role: "writer", Group: fmt.Sprint("Part ", id/10)}))
			}
			for range size.lines {
				m.onUpdate(session.Update{Kind: session.Progress, Text: "💾 write_file: a.txt (1 bytes)"})
			}
			b.Run("status", func(b *testing.B) {
				for b.Loop() {
					op := tasks.Start
					if m.plan.board.Counts().Working > 0 {
						op = tasks.PutBack
					}
					m.receive(changed(tasks.Change{Op: op, ID: size.tasks / 2}))
					m.View()
				}
			})
			b.Run("add", func(b *testing.B) {
				for b.Loop() {
					id := m.plan.board.NextID()
					m.receive(changed(tasks.Change{Op: tasks.Create, ID: id, Title: "Mine", ByUser: true}), changed(tasks.Change{Op: tasks.Remove, ID: id}))
					m.View()
				}
			})
		})
	}
}
