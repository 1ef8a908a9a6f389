package tui

import (
	"context"
	"slices"
	"sync"
	"time"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// model is the window's state.
type model struct {
	ctx      context.Context
	leave    context.CancelFunc
	session  *session.Session
	chatting bool // as opposed to following one run
	agent    string
	typed    bool // its answer is JSON

	inbox inbox
	edits chan orchestrator.Edit
	jobs  sync.WaitGroup
	stop  context.CancelFunc // of the work under way, or nil
	last  workEnded
	// resumeNext is set by an edit that is to resume the run once the work under way has ended.
	resumeNext bool

	standing session.Standing
	talk     pager
	draft    string // the reply so far, which follows the settled paragraphs of talk
	settled  int
	plan     panel
	details  *pager // of the task under the cursor, shown in place of talk

	width, height int
	onPlan        bool // the keys go to the plan
	reading       bool // in a narrow window on a run, the conversation is shown and not the plan
	message       textarea.Model
	sent          string   // the last message, which comes back if it could not be sent
	queued        []string // messages to send after the reply
	footer        []string
	fieldRow      int // of footer
	prompt        *prompt
	pastes        pastes
	flashText     string // what came of the last key
	flashTone     tone
	beat          int
	beating       bool
}

func newModel(ctx context.Context, options session.Options, chatting bool) *model {
	m := &model{
		chatting: chatting, onPlan: !chatting, agent: options.Agent.Name, typed: config.AnswerOutput(options.Agent) != nil,
		message: newField("Type a message, or /help"),
		inbox:   inbox{bell: make(chan struct{}, 1)}, edits: make(chan orchestrator.Edit, 64),
	}
	m.ctx, m.leave = context.WithCancel(ctx)
	options.Run.Approve, options.Run.WaitForPeople = nil, true
	m.session = session.New(options, func(u session.Update) { m.inbox.put(u) })
	return m
}

func (m *model) greet(options session.Options) {
	if note := term.Scripted(options.Agent); note != "" {
		m.say(faint, "", note)
	}
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return m.inbox.await(m.ctx) }

// beat moves the spinner on.
type beat struct{}

// Update implements tea.Model.
func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var commands []tea.Cmd
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case beat:
		m.beat, m.beating = m.beat+1, false
	case mail:
		for _, posted := range m.inbox.take() {
			commands = append(commands, m.onPosted(posted))
		}
		commands = append(commands, m.inbox.await(m.ctx))
		m.refreshDetails()
	case tea.KeyPressMsg:
		m.flashText = ""
		commands = append(commands, m.onKey(message))
	case tea.PasteMsg:
		commands = append(commands, m.typeIn(tea.PasteMsg{Content: m.pastes.add(message.Content)}))
	}
	if m.busy() && !m.beating {
		m.beating = true
		commands = append(commands, tea.Tick(120*time.Millisecond, func(time.Time) tea.Msg { return beat{} }))
	}
	m.layOut()
	return m, tea.Batch(commands...)
}

func (m *model) onPosted(posted tea.Msg) tea.Cmd {
	switch posted := posted.(type) {
	case session.Update:
		m.onUpdate(posted)
	case edited:
		m.onEdited(posted)
	case workEnded:
		return m.onWorkEnded(posted)
	case tea.QuitMsg:
		return tea.Quit
	}
	return nil
}

func (m *model) onUpdate(u session.Update) {
	switch u.Kind {
	case session.Switched:
		m.talk, m.draft, m.settled, m.typed = pager{}, "", 0, config.AnswerOutput(u.Agent) != nil
		m.plan, m.details, m.standing, m.prompt = panel{}, nil, session.Standing{}, nil
	case session.Changed:
		if err := m.plan.apply(*u.Change); err != nil {
			m.say(bad, "", "The plan shown is out of step: "+err.Error())
		}
	case session.Stands:
		m.onStanding(*u.Standing)
	case session.Draft:
		m.draft = u.Text
		m.redraft()
	case session.Asked:
		m.say(accent, "› ", u.Text)
	case session.Answer, session.Remark, session.Aside:
		m.draft = ""
		m.write(func() { m.talk.addReply(u.Text, m.typed) })
	case session.Progress:
		m.say(faint, "  ", u.Text)
		if diff := diffOfCall(u.Event); diff.Text != "" {
			m.write(func() { m.talk.addEdit(diff) })
		}
	case session.Info:
		m.say(faint, "", u.Text)
	case session.Diffed:
		m.present(func() { m.talk.addDiff(u.Diff) })
	case session.Trouble:
		m.say(bad, "", u.Text)
	}
}

// onStanding puts all that newly waits for a verdict into the conversation, whole.
func (m *model) onStanding(now session.Standing) {
	if slices.ContainsFunc(m.standing.Waiting, func(q orchestrator.Question) bool { return !holds(now.Waiting, q) }) {
		m.talk.top = nil // what was being read has its verdict
	}
	for _, q := range now.Waiting {
		if !holds(m.standing.Waiting, q) && q.Kind != orchestrator.AboutAsk { // that comes as the agent's words
			m.present(func() { m.addReview(q) })
		}
	}
	m.standing = now
}

func holds(questions []orchestrator.Question, q orchestrator.Question) bool {
	return slices.ContainsFunc(questions, func(other orchestrator.Question) bool { return other.ID == q.ID })
}

func (m *model) addReview(q orchestrator.Question) {
	m.talk.gap()
	m.talk.add(waiting, "", reviewHeading(q))
	m.talk.add(plain, "  ", q.Text)
	if q.Diff != "" {
		m.talk.addDiff(term.DiffOf(q))
	}
}

// present adds what is to be read from its start, and goes there unless the user is reading something else.
func (m *model) present(add func()) {
	start := &spot{paragraph: m.settled}
	m.write(add)
	if m.talk.top == nil {
		m.talk.top = start
		m.talk.scroll(0) // which keeps to the end if all of it is in sight
	}
}

func reviewHeading(q orchestrator.Question) string {
	if q.Kind == orchestrator.AboutStall {
		return session.NoVerdict(q) + " Please review it:"
	}
	return "Please review " + q.Subject() + ":"
}

// write adds to the conversation, ahead of any reply that is still arriving.
func (m *model) write(add func()) {
	m.talk.cut(m.settled)
	add()
	m.settled = len(m.talk.paragraphs)
	m.redraft()
}

// say writes a text as it is. Notices keep together.
func (m *model) say(t tone, lead, text string) {
	if text == "" {
		return
	}
	m.write(func() {
		if m.settled == 0 || t != faint || lead == "" || m.talk.paragraphs[m.settled-1].tone != t || m.talk.paragraphs[m.settled-1].lead != lead {
			m.talk.gap()
		}
		m.talk.add(t, lead, text)
	})
}

func (m *model) redraft() {
	before := slices.Clone(m.talk.paragraphs[m.settled:])
	m.talk.cut(m.settled)
	if m.draft != "" {
		m.talk.addReply(m.draft, false)
	}
	// Only the end of a reply changes, and the rest need not be rendered again.
	for i, now := range m.talk.paragraphs[m.settled:] {
		if i < len(before) && before[i].text == now.text && before[i].markdown == now.markdown {
			m.talk.paragraphs[m.settled+i] = before[i]
		}
	}
}

func (m *model) flash(t tone, text string) { m.flashTone, m.flashText = t, text }

func (m *model) refreshDetails() {
	if t := m.plan.focus(); m.details != nil && t != nil {
		m.details.paragraphs = describe(t)
	} else {
		m.details = nil
	}
}

// question is the one that the keys answer: in the message a preset's own, else that of the task
// under the cursor, else the first.
func (m *model) question() *orchestrator.Question {
	open := m.standing.Waiting
	if len(open) == 0 {
		return nil
	} else if q := session.Asking(open); q != nil && !m.onPlan {
		return q
	}
	t := m.plan.focus()
	return &open[max(0, slices.IndexFunc(open, func(q orchestrator.Question) bool { return t != nil && q.Task == t.ID }))]
}
