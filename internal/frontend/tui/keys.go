package tui

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

func (m *model) onKey(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "pgup":
		m.page().scroll(1 - m.page().height)
	case name == "pgdown":
		m.page().scroll(m.page().height - 1)
	case name == "up" && len(m.queued) > 0 && m.field() == &m.message && m.message.Value() == "":
		m.takeBackQueued()
	case name == "shift+up", name == "up" && m.arrowsScroll():
		m.page().scroll(-1)
	case name == "shift+down", name == "down" && m.arrowsScroll():
		m.page().scroll(1)
	case name == "esc", name == "ctrl+c":
		return m.back(name == "ctrl+c")
	case m.prompt != nil && name == "enter":
		m.answerPrompt()
	case m.prompt != nil:
		return m.typeIn(key)
	case (name == "tab" || name == "shift+tab") && m.chatting:
		m.turnTo(!m.onPlan)
	case name == "tab":
		m.reading = !m.reading
	case m.onPlan:
		return m.onPlanKey(name)
	case name == "enter":
		m.submit()
	case name == "ctrl+d" && m.message.Value() == "":
		return tea.Quit
	default:
		return m.typeIn(key)
	}
	return nil
}

// arrowsScroll reports that up and down have nothing else to do. Terminals send them for the mouse wheel.
func (m *model) arrowsScroll() bool { return m.field() != nil && m.field().Height() == 1 }

// page is the text on the left.
func (m *model) page() *pager {
	if m.details != nil {
		return m.details
	}
	return &m.talk
}

func (m *model) turnTo(plan bool) {
	m.onPlan, m.details, m.plan.chosen = plan, nil, 0
	if q := m.question(); plan && q != nil {
		m.plan.chosen = q.Task
	}
}

// back undoes one thing, the most recent first. When nothing is left, Ctrl-C leaves.
func (m *model) back(interrupt bool) tea.Cmd {
	switch {
	case m.prompt != nil:
		m.prompt = nil
	case !interrupt && m.details != nil:
		m.details = nil
	case !interrupt && m.onPlan && m.chatting:
		m.turnTo(false)
	case interrupt && !m.chatting:
		return tea.Quit
	case m.busy() && m.chatting:
		m.stop()
	case interrupt && m.message.Value() != "":
		m.message.Reset()
	case interrupt:
		return tea.Quit
	}
	return nil
}

func (m *model) typeIn(message tea.Msg) (command tea.Cmd) {
	if field := m.field(); field != nil {
		*field, command = field.Update(message)
	}
	return command
}

func (m *model) submit() {
	line := m.pastes.expand(m.message.Value())
	message, isMessage := m.session.Message(line)
	edit, err := m.session.EditOf(line)
	switch q := session.Asking(m.standing.Waiting); {
	case strings.TrimSpace(line) == "":
		return
	case err != nil:
		m.flash(bad, err.Error())
		return
	case edit != nil:
		m.edit(*edit)
	case m.session.Instant(line):
		m.jobs.Go(func() {
			if _, err := m.session.Submit(m.ctx, line); errors.Is(err, session.ErrQuit) {
				m.inbox.put(tea.QuitMsg{})
			} else if err != nil {
				m.inbox.put(session.Update{Kind: session.Trouble, Text: err.Error()})
			}
		})
	case m.busy() && isMessage && q != nil: // the run is live, so it takes edits and no message
		m.edit(q.Answer(orchestrator.Verdict{Note: message}))
	case m.busy() && isMessage && len(m.standing.Waiting) > 0:
		m.flash(waiting, "The agent waits for your verdict. To send this message first, press Esc.")
		return
	case m.busy() && isMessage:
		m.queued = append(m.queued, m.message.Value())
	case m.busy():
		m.flash(waiting, "The agent is still at work. To use this command, stop it with Esc.")
		return
	default:
		m.send(m.message.Value())
	}
	m.message.Reset()
	m.talk.top = nil
}

func (m *model) onPlanKey(name string) tea.Cmd {
	moves := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "left": -m.talk.height, "right": m.talk.height, "home": -tasks.MaxTasks, "end": tasks.MaxTasks,
	}
	switch t := m.plan.focus(); {
	case name == "q":
		return tea.Quit
	case name == "a":
		m.promptToAdd()
	case name == "g" && m.standing.Status == orchestrator.Paused:
		m.goOn()
	case name == "y", name == "n":
		m.judge(name == "y")
	case t == nil:
	case moves[name] != 0:
		m.plan.choose(moves[name])
		if m.details != nil {
			m.showDetails()
		}
	case name == "enter" && m.details != nil:
		m.details = nil
	case name == "enter":
		m.plan.choose(0)
		m.showDetails()
	case name == "x", name == "delete":
		m.promptFor(orchestrator.EditRemove, t, "Remove task %d (%s) for good?", "")
	case name == "s":
		m.promptFor(orchestrator.EditSkip, t, "Skip task %d (%s)?", "Why (optional)")
	case name == "r":
		m.promptFor(orchestrator.EditRetry, t, "Retry task %d (%s)?", "Guidance (optional)")
	}
	return nil
}

func (m *model) showDetails() {
	m.details = &pager{top: &spot{}}
	m.refreshDetails()
}
