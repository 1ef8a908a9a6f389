package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

const (
	leastWidth, leastHeight = 30, 10
	// twoPanesFrom is the width below which only the pane that has the keys is shown.
	twoPanesFrom = 64
	// frameRows are those of the header, the two rules and the key hints.
	frameRows = 4
)

func (m *model) planWidth() int {
	if m.width < twoPanesFrom {
		return m.width - 2
	}
	return min(m.width*3/8, 56)
}

// layOut gives each part its size.
func (m *model) layOut() {
	if m.width < leastWidth || m.height < leastHeight {
		return
	}
	width := m.width - 2
	if m.width >= twoPanesFrom {
		width -= m.planWidth() + 3
	}
	tallest := max(1, min(5, m.height-leastHeight))
	if field := m.field(); field != nil && (field.Width() != m.width-4 || field.MaxHeight != tallest) {
		field.MaxHeight = tallest
		field.SetWidth(m.width - 4)
	}
	m.footer, m.fieldRow = m.paintFooter()
	m.talk.width, m.talk.height = width, max(1, m.height-frameRows-len(m.footer))
	m.page().width, m.page().height = m.talk.width, m.talk.height
}

// View implements tea.Model.
func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.width < leastWidth || m.height < leastHeight {
		view.Content = ansi.Wrap(fmt.Sprintf("The window needs %d×%d at least.", leastWidth, leastHeight), max(m.width, 1), "")
		return view
	}
	left, more := m.page().view()
	right := m.plan.view(m.planWidth(), m.talk.height, m.onPlan, m.standing.Waiting)
	twoPanes, divider := m.width >= twoPanesFrom, faint.paint(" │ ")
	if !twoPanes && m.onPlan && m.details == nil && !m.reading {
		left, more = right, false
	}
	rows := []string{" " + m.header(), m.rule("┬", "")}
	for i := range m.talk.height {
		row := " " + fit(rowAt(left, i), m.talk.width)
		if twoPanes {
			row += divider + fit(rowAt(right, i), m.planWidth())
		}
		rows = append(rows, row)
	}
	if more {
		rows = append(rows, m.rule("┴", " more below: PgDn "))
	} else {
		rows = append(rows, m.rule("┴", ""))
	}
	if field := m.field(); field != nil {
		view.Cursor = field.Cursor()
		view.Cursor.X += 3
		view.Cursor.Y += len(rows) + m.fieldRow
	}
	rows = append(append(rows, m.footer...), " "+m.hints())
	view.Content = strings.Join(rows, "\n")
	return view
}

func rowAt(rows []string, i int) string {
	if i < len(rows) {
		return rows[i]
	}
	return ""
}

func (m *model) rule(joint, label string) string {
	if m.width < twoPanesFrom {
		joint = "─"
	}
	before := m.talk.width + 2
	line := "──" + label + strings.Repeat("─", max(0, before-2-len(label))) + joint + strings.Repeat("─", max(0, m.width-before-1))
	return faint.paint(ansi.Truncate(line, m.width, ""))
}

func (m *model) header() string {
	state := faint.paint("ready")
	switch status := m.standing.Status; {
	case len(m.standing.Waiting) > 0:
		state = waiting.paint("waiting for you")
	case m.busy():
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		state = accent.paint(string(spinner[m.beat%len(spinner)]) + " working")
	case status == orchestrator.Running:
		state = faint.paint("running elsewhere")
	case status == orchestrator.Done && !m.chatting:
		state = good.paint("done")
	case status == orchestrator.Paused:
		state = waiting.paint("paused")
	case status == orchestrator.Failed, status == orchestrator.Cancelled:
		state = bad.paint(string(status))
	}
	if m.standing.Usage.Calls > 0 && m.width >= twoPanesFrom {
		state = faint.paint(term.Usage(m.standing.Usage)+" · ") + state
	}
	return spread(strong.paint(oneLine(cmp.Or(m.standing.Agent, m.agent), 30))+" "+faint.paint(m.standing.Run), state, m.width-2)
}

// paintFooter returns the rows between the panes and the hints, and the one where the field starts.
func (m *model) paintFooter() (rows []string, fieldRow int) {
	width := m.width - 2
	if m.flashText != "" {
		for _, row := range strings.SplitN(ansi.Wrap(oneLine(m.flashText, 2*width), width, ""), "\n", 2) {
			rows = append(rows, " "+m.flashTone.paint(oneLine(row, width)))
		}
	}
	if len(m.queued) > 0 && len(rows) == 0 { // the smallest window has no room for both
		rows = append(rows, " "+faint.paint(oneLine(m.queueLine(), width)))
	}
	if q := m.question(); m.prompt != nil {
		rows = append(rows, " "+accent.paint(oneLine(m.prompt.label, width)))
	} else if q != nil {
		rows = append(rows, " "+waiting.paint(oneLine(m.howToAnswer(*q), width)))
		if q.Kind == orchestrator.AboutShell { // several may wait, and the conversation may show another
			rows = append(rows, " "+oneLine("$ "+q.Text, width))
		}
	}
	fieldRow = len(rows)
	if field := m.field(); field != nil {
		lead := accent.paint(" › ")
		for row := range strings.SplitSeq(field.View(), "\n") {
			rows, lead = append(rows, lead+row), "   "
		}
	} else if m.chatting && m.prompt == nil {
		rows = append(rows, faint.paint(" › "+oneLine(cmp.Or(m.message.Value(), "Tab goes back to the message"), width-2)))
	}
	return rows, fieldRow
}

func (m *model) howToAnswer(q orchestrator.Question) string {
	asks, review := q.Kind == orchestrator.AboutAsk, "Review "+q.Subject()+": "
	switch {
	case asks && m.onPlan:
		return "Press y to answer " + q.Subject()
	case asks:
		return "Your next message answers " + q.Subject()
	case !m.onPlan:
		return review + "Tab, then y or n"
	case q.Kind == orchestrator.AboutStall && !m.busy():
		return review + "y approves, n rejects, g asks the validator again"
	default:
		return review + "y approves, n rejects"
	}
}

// hints names the keys that matter now, as many as fit, the first ones first.
func (m *model) hints() string {
	var keys []string
	switch {
	case m.prompt != nil:
		keys = []string{"enter confirm", "esc cancel"}
	case !m.onPlan && m.busy() && session.Asking(m.standing.Waiting) == nil:
		keys = []string{"esc stop", "enter queue", "tab edit the plan", "pgup scroll"}
	case !m.onPlan:
		keys = []string{"enter send", "tab edit the plan", "pgup scroll", "ctrl+c leave", "ctrl+j new line"}
	default:
		keys = []string{"q leave"}
		if m.standing.Status == orchestrator.Paused && !m.busy() {
			keys = append(keys, "g go on")
		}
		if m.width < twoPanesFrom && !m.chatting {
			keys = append(keys, "tab other pane")
		}
		if m.details != nil {
			keys = append(keys, "esc close")
		} else {
			keys = append(keys, "enter details")
		}
		keys = append(keys, "a add", "x remove", "s skip", "r retry", "↑↓ select", "pgup scroll")
	}
	line := ""
	for _, hint := range keys {
		key, effect, _ := strings.Cut(hint, " ")
		if ansi.StringWidth(line+hint) > m.width-2 {
			break
		}
		line += key + " " + faint.paint(effect) + "  "
	}
	return strings.TrimRight(line, " ")
}
