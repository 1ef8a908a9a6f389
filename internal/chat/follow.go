package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/runtype"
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

	messageSeq int      // of the user's last message
	remarks    []string // since then
	asked      int      // the id of the last question told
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
	for _, e := range notesLast(events) {
		f.seq = e.Seq
		f.saved(e)
	}
	standing := &Standing{Summary: f.view.Summary()}
	if standing.Questions > 0 {
		standing.Waiting = f.view.Result().Questions
	}
	// Of several questions, the last in sight must be the one that the next message answers.
	if q := Asking(standing.Waiting); q != nil && q.ID != f.asked {
		f.ask(*q)
	}
	f.show(Update{Kind: Stands, Standing: standing})
}

// notesLast moves notes to the end of their record, so that none lands in the middle of a reply.
func notesLast(events []orchestrator.Event) []orchestrator.Event {
	place := func(e orchestrator.Event) int {
		if e.Kind == orchestrator.EventNote {
			return 2*e.Seq + 1
		}
		return 2 * e.Seq
	}
	slices.SortStableFunc(events, func(a, b orchestrator.Event) int { return place(a) - place(b) })
	return events
}

// IsMessage reports an event whose Edit is the user's words to the agent: an ask, or an answer.
func IsMessage(e orchestrator.Event) bool {
	return e.Kind == orchestrator.EventEdit && (e.Edit.Op == runtype.EditAsk || e.Edit.Op == orchestrator.EditAnswer)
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
	case IsMessage(e):
		f.messageSeq, f.remarks = e.Seq, nil
		f.tell(Asked, strings.TrimSpace(e.Edit.Text))
	case e.Kind == orchestrator.EventAsk:
		f.planned = false
		if goal := strings.TrimSpace(e.Text); goal != "" && e.Seq != f.messageSeq {
			f.tell(Asked, goal)
		}
	case e.Kind == orchestrator.EventRemark:
		f.remarks = append(f.remarks, e.Text)
		f.endDraft(Remark, e.Text)
	case e.Kind == orchestrator.EventAnswer && slices.Contains(f.remarks, e.Text):
		f.endDraft(Draft, "")
	case e.Kind == orchestrator.EventAnswer && e.Text != "":
		f.endDraft(Answer, e.Text)
	case e.Kind == orchestrator.EventQuestion:
		f.question(*e.Question)
	case e.Kind == orchestrator.EventEdit && editVerbs[e.Edit.Op] != "":
		f.tell(Notice, describeEdit(e))
	case e.Task != 0:
	case e.Kind == orchestrator.EventReply && e.Seat != orchestrator.SeatValidator:
		if f.draft.end(e.Text); f.agent.Solo() && !e.Failed {
			f.said = soloProse(e.Text)
		}
	case e.Kind == orchestrator.EventToolCall:
		f.endDraft(Aside, f.said)
	case e.Kind == orchestrator.EventCorrection, e.Kind == orchestrator.EventCall, e.Kind == orchestrator.EventStatus:
		f.endDraft(Draft, "")
	}
	if line := term.Notice(e); line != "" {
		f.tell(Notice, line)
	}
}

// question tells of a preset's own. Those that take a verdict are in the Standing.
func (f *follower) question(q orchestrator.Question) {
	if q.Kind == orchestrator.AboutAnswer {
		f.said = "" // it is not approved yet
	}
	if q.Task == 0 && q.Kind == orchestrator.AboutAsk && !f.past {
		f.endDraft(Remark, f.said) // the question may refer to it
	} else if q.Task == 0 {
		f.endDraft(Aside, f.said)
	}
	if q.Kind == orchestrator.AboutAsk {
		f.ask(q)
	}
}

func (f *follower) ask(q orchestrator.Question) {
	f.asked = q.ID
	f.tell(Remark, Wording(q))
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
	switch {
	case e.Kind == orchestrator.EventRetry:
		if e.Task == 0 {
			f.endDraft(Draft, "")
		}
		f.tell(Notice, term.Notice(e))
	case e.Task != 0 || Vetted(f.agent) || !f.draft.add(e.Text):
	case f.agent.Solo():
		f.tell(Draft, f.draft.ofSolo())
	case f.view.Summary().OpenTasks == 0:
		f.tell(Draft, f.draft.ofPlanner(f.planned))
	}
}
