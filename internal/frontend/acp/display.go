package acp

import (
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// display turns a session's updates into those that an editor shows.
type display struct {
	send func(sdk.SessionUpdate)
	cwd  string
	// root is what the paths of file tools are relative to, if that is known.
	root  string
	typed bool // the answer is JSON
	// direct is set when replies are for the user. A team's are working turns, and an answer that
	// has yet to be checked may be turned down.
	direct bool

	board       tasks.Board
	planChanged bool
	calls       []*call // the open ones
	speech      session.Speech
	draft       *session.Update // that the next flush sends

	prompted   bool // the editor has shown the user's message itself
	inMessages bool // the last update was text, which further text must be set apart from
}

func newDisplay(cwd string) *display { return &display{send: func(sdk.SessionUpdate) {}, cwd: cwd} }

func (d *display) show(u session.Update) {
	switch u.Kind {
	case session.Switched:
		d.switchTo(u.Agent)
	case session.Asked:
		d.speech = (session.Speech{})
		if u.Past || !d.prompted {
			d.post(sdk.UpdateUserMessageText(u.Text))
		}
	case session.Draft, session.Aside:
		if d.direct {
			d.words(u)
		}
	case session.Remark, session.Answer:
		if d.typed && u.Question == nil {
			u.Text = verbatim(u.Text)
		}
		d.words(u)
	case session.Changed:
		_ = d.board.Apply(*u.Change) // the run's own board has accepted it
		d.planChanged = true
	case session.Progress:
		d.progress(*u.Event, u.Text)
	case session.Diffed:
		d.paragraph(diffText(u.Diff))
	case session.Info, session.Trouble:
		if u.Why != nil {
			d.paragraph(explanationText(*u.Why))
		} else {
			d.paragraph(fence(u.Text))
		}
	}
}

func (d *display) switchTo(agent *config.Agent) {
	d.endCalls("Another chat took its place.", anyCall)
	*d = display{
		send: d.send, cwd: d.cwd, prompted: d.prompted, inMessages: d.inMessages, planChanged: d.planChanged || d.board.Counts().Total > 0,
		typed: config.AnswerOutput(agent) != nil, direct: agent.Solo() && !session.Vetted(agent),
	}
	if agent.Workspace == "" {
		d.root = d.cwd
	}
}

// words shows what the agent says. A reply that is still arriving waits for the next flush.
func (d *display) words(u session.Update) {
	d.draft = nil
	if u.Kind == session.Draft && u.Text != "" {
		d.draft = &u
	} else {
		d.speak(d.speech.Add(u))
	}
}

func (d *display) progress(e orchestrator.Event, line string) {
	switch e.Kind {
	case orchestrator.EventAsk:
		d.endCalls("A new message came first.", anyCall)
	case orchestrator.EventChange:
		if e.Change.Op == tasks.Remove {
			d.endCalls("The task was removed.", func(c *call) bool { return c.task == e.Task })
		}
		d.notice(line)
	case orchestrator.EventToolCall:
		d.startTool(e)
	case orchestrator.EventTool:
		d.endTool(e)
	case orchestrator.EventQuestion:
		// The agent's own question comes as its words, and a stalled review with the pause.
		if q := *e.Question; q.Kind != orchestrator.AboutAsk && q.Kind != orchestrator.AboutStall {
			d.pose(q)
		}
	case orchestrator.EventEdit:
		d.decide(*e.Edit)
	case orchestrator.EventStatus:
		if e.Status != orchestrator.Running {
			d.endCalls("The work stopped here.", anyCall)
		}
	case orchestrator.EventPlan: // the editor shows the plan itself
	default:
		d.notice(line)
	}
}

func (d *display) beginTurn() { d.prompted, d.inMessages, d.speech = true, false, session.Speech{} }

func (d *display) endTurn() {
	d.flush()
	d.prompted = false
}

// flush sends what has been gathered: a reply's text so far, and the plan.
func (d *display) flush() {
	if d.draft != nil {
		d.speak(d.speech.Add(*d.draft))
		d.draft = nil
	}
	if !d.planChanged {
		return
	}
	d.planChanged = false
	entries := make([]sdk.PlanEntry, 0, d.board.Counts().Total)
	for t := range d.board.All() {
		entries = append(entries, entryOf(t))
	}
	d.send(sdk.UpdatePlan(entries...))
}

// entryOf puts into the text what the protocol's three statuses cannot say.
func entryOf(t *tasks.Task) sdk.PlanEntry {
	entry := sdk.PlanEntry{Content: term.Line(t.Title, 200) + session.ItemMark(t), Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusCompleted}
	if t.Origin == tasks.FromUser {
		entry.Content += " (added by you)"
	}
	switch {
	case t.Status.Working():
		entry.Status = sdk.PlanEntryStatusInProgress
	case t.Status.Open():
		entry.Status = sdk.PlanEntryStatusPending
	case t.Status != tasks.Done:
		entry.Content = t.Status.Icon() + " " + entry.Content + " (" + strings.TrimSuffix(session.StatusLabel(t)+": "+term.Line(t.Note, 200), ": ") + ")"
	}
	return entry
}

// post sends an update that takes a place of its own in the conversation.
func (d *display) post(update sdk.SessionUpdate) {
	d.inMessages = false
	d.send(update)
}

// notice tells of the work's progress, in the place that editors keep for thoughts.
func (d *display) notice(line string) {
	if line != "" {
		d.post(sdk.UpdateAgentThoughtText(fence(line) + "\n"))
	}
}

func (d *display) paragraph(text string) { d.speak(text, true) }

func (d *display) speak(text string, fresh bool) {
	if text == "" {
		return
	}
	if fresh && d.inMessages {
		text = "\n\n" + text
	}
	d.inMessages = true
	d.send(sdk.UpdateAgentMessageText(text))
}
