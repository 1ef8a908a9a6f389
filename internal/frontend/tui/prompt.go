package tui

import (
	"errors"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/orchestrator"
)

// prompt asks for the rest of an edit. It is bound to its task, however the plan moves meanwhile.
type prompt struct {
	label string
	field *textarea.Model // nil when there is only something to confirm
	edit  func(typed string) (orchestrator.Edit, error)
}

func newField(placeholder string) textarea.Model {
	field := textarea.New()
	field.Placeholder, field.ShowLineNumbers, field.Prompt = placeholder, false, ""
	field.DynamicHeight, field.MinHeight = true, 1
	field.MaxWidth, field.MaxContentHeight = 0, sizes.MaxReplyBytes
	field.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	field.KeyMap.Paste.Unbind() // the terminal pastes
	field.KeyMap.CopySelection.Unbind()
	var styles textarea.Styles
	styles.Focused.Placeholder = styles.Focused.Placeholder.Faint(true)
	styles.Focused.Selection = styles.Focused.Selection.Reverse(true)
	field.SetStyles(styles)
	field.SetVirtualCursor(false)
	field.SetHeight(1)
	field.Focus()
	return field
}

// field is where typing goes, or nil.
func (m *model) field() *textarea.Model {
	if m.prompt != nil {
		return m.prompt.field
	} else if m.onPlan {
		return nil
	}
	return &m.message
}

func (m *model) ask(label, placeholder string, edit func(string) (orchestrator.Edit, error)) {
	m.prompt = (&prompt{label: label, edit: edit})
	if placeholder != "" {
		m.prompt.field = new(newField(placeholder))
	}
}

func (m *model) answerPrompt() {
	typed := ""
	if m.prompt.field != nil {
		typed = strings.TrimSpace(m.pastes.expand(m.prompt.field.Value()))
	}
	edit, err := m.prompt.edit(typed)
	if err != nil {
		m.flash(bad, err.Error())
		return
	}
	m.prompt = nil
	m.edit(edit)
}

func (m *model) promptFor(op orchestrator.EditOp, t *tasks.Task, label, placeholder string) {
	id := t.ID
	m.ask(fmt.Sprintf(label, id, oneLine(t.Title, 40)), placeholder, func(typed string) (orchestrator.Edit, error) {
		return orchestrator.Edit{Op: op, Task: id, Text: typed}, nil
	})
}

func (m *model) promptToAdd() {
	if !m.chatting && m.standing.Run == "" {
		return
	}
	m.ask("Add a task of your own", "Title, or: Title | role: NAME | Description", session.ReadTask)
}

// judge answers the question in sight, and never one that the user has not seen.
func (m *model) judge(approve bool) {
	switch q := m.question(); {
	case q == nil:
		m.flash(faint, "Nothing waits for your verdict.")
	case q.Kind == orchestrator.AboutAsk:
		m.ask(session.Wording(*q), "Your answer", func(typed string) (orchestrator.Edit, error) {
			if typed == "" {
				return orchestrator.Edit{}, errors.New("the answer is empty")
			}
			return q.Answer(orchestrator.Verdict{Note: typed}), nil
		})
	case approve:
		m.edit(q.Answer(orchestrator.Verdict{Approve: true}))
	default:
		m.ask("Reject "+q.Subject(), "What should change?", func(typed string) (orchestrator.Edit, error) {
			return q.Answer(orchestrator.Verdict{Note: typed}), nil
		})
	}
}
