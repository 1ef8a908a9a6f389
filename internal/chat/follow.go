package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/tasks"
)

// follower turns the events of one run into updates. Every saved event comes to it through the
// View, so each is told once and in order, whichever process caused it.
type follower struct {
	run   string
	agent *config.Agent
	view  *orchestrator.View
	show  func(Update)

	seq     int // of the last event told
	past    bool
	draft   draft
	planned bool   // a task was created for this ask
	said    string // a solo agent's last reply, until it is known whether that is the answer
}

// catchUp tells what has been saved since it was last called.
func (f *follower) catchUp(ctx context.Context) error {
	events, err := f.view.Advance(ctx)
	f.retell(events)
	return err
}

func (f *follower) retell(events []orchestrator.Event) {
	if len(events) == 0 {
		return
	}
	for _, e := range events {
		f.seq = e.Seq
		f.saved(e)
	}
	standing := &Standing{Summary: f.view.Summary()}
	if standing.Questions > 0 {
		standing.Waiting = f.view.Result().Questions
	}
	f.show(Update{Kind: Stands, Standing: standing})
}

func (f *follower) tell(kind Kind, text string) { f.show(Update{Kind: kind, Text: text, Past: f.past}) }

func (f *follower) saved(e orchestrator.Event) {
	switch {
	case e.Kind == orchestrator.EventChange:
		f.planned = f.planned || e.Change.Op == tasks.Create
		f.show(Update{Kind: Changed, Change: e.Change})
		if e.Change.Op == tasks.Create && !f.agent.Solo() {
			f.tell(Draft, "") // what the planner wrote ahead of it was no answer
		}
	case e.Kind == orchestrator.EventAsk:
		f.planned = false
		if text := strings.TrimSpace(e.Text); text != "" {
			f.tell(Asked, text)
		}
	case e.Kind == orchestrator.EventAnswer && e.Text != "":
		f.said = ""
		f.tell(Answer, e.Text)
	case e.Kind == orchestrator.EventEdit && editVerbs[e.Edit.Op] != "":
		f.tell(Notice, describeEdit(e))
	case e.Task != 0:
	case e.Kind == orchestrator.EventReply:
		if f.draft.end(e.Text); f.agent.Solo() && !e.Failed {
			f.said = parser.Parse(e.Text).Text
		}
	case e.Kind == orchestrator.EventToolCall, e.Kind == orchestrator.EventQuestion:
		f.endDraft(Remark, f.said)
	case e.Kind == orchestrator.EventCorrection, e.Kind == orchestrator.EventCall, e.Kind == orchestrator.EventStatus:
		f.endDraft(Draft, "")
	}
	if line := term.Notice(e); line != "" {
		f.tell(Notice, line)
	}
}

var editVerbs = map[string]string{
	orchestrator.EditAdd: "added", orchestrator.EditRemove: "removed", orchestrator.EditSkip: "skipped",
	orchestrator.EditRetry: "retried", orchestrator.EditApprove: "approved", orchestrator.EditReject: "rejected",
}

// describeEdit keeps a record, in the conversation, of what the user did here or elsewhere.
func describeEdit(e orchestrator.Event) string {
	line := "👤 You " + editVerbs[e.Edit.Op]
	if e.Task != 0 {
		line += fmt.Sprintf(" task %d", e.Task)
	}
	return strings.TrimSuffix(line+": "+term.Line(cmp.Or(e.Edit.Title, e.Title), 200), ": ")
}

func (f *follower) endDraft(kind Kind, text string) {
	if text == "" {
		kind = Draft
	}
	f.draft.reset()
	f.said = ""
	f.tell(kind, text)
}

// streamed takes an event that is not saved.
func (f *follower) streamed(e orchestrator.Event) {
	// An answer that has a shape or checks to pass is shown once it has passed them.
	vetted := orchestrator.AnswerOutput(f.agent) != nil || len(f.agent.Checks) > 0
	switch {
	case e.Kind == orchestrator.EventRetry:
		if e.Task == 0 {
			f.endDraft(Draft, "")
		}
		f.tell(Notice, term.Notice(e))
	case e.Task != 0 || vetted || !f.draft.add(e.Text):
	case f.agent.Solo():
		f.tell(Draft, f.draft.ofSolo())
	case f.view.Summary().OpenTasks == 0:
		f.tell(Draft, f.draft.ofPlanner(f.planned))
	}
}
