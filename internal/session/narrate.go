package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// narrator turns the events of one run into a conversation. Only task 0 speaks to the user: all
// else, child runs included, is progress.
type narrator struct {
	agent *config.Agent
	show  func(Update)
	past  bool

	begun     bool // the run has had a goal or a message
	openTasks int
	draft     draft
	planned   bool   // a task was created for this ask
	said      string // a solo agent's last reply, until it is known whether that is the answer

	messageSeq int      // of the user's last message
	remarks    []string // since then
	asked      int      // the id of the last question told
}

func (n *narrator) tell(kind Kind, text string) { n.show(Update{Kind: kind, Text: text, Past: n.past}) }

func (n *narrator) saved(e orchestrator.Event) {
	switch {
	case e.Kind == orchestrator.EventChange:
		n.planned = n.planned || e.Change.Op == tasks.Create
		n.show(Update{Kind: Changed, Change: e.Change})
		if e.Change.Op == tasks.Create && !n.agent.Solo() {
			n.tell(Draft, "") // what the planner wrote ahead of it was no answer
		}
	case e.Kind == orchestrator.EventEdit && (e.Edit.Op == runtype.EditAsk || e.Edit.Op == orchestrator.EditAnswer):
		n.messageSeq, n.remarks = e.Seq, nil
		n.tell(Asked, strings.TrimSpace(e.Edit.Text))
	case e.Kind == orchestrator.EventAsk:
		n.begun, n.planned = true, false
		if goal := strings.TrimSpace(e.Text); goal != "" && e.Seq != n.messageSeq {
			n.tell(Asked, goal)
		}
	case e.Kind == orchestrator.EventRemark:
		n.remarks = append(n.remarks, e.Text)
		n.endDraft(Remark, e.Text)
	case e.Kind == orchestrator.EventAnswer && slices.Contains(n.remarks, e.Text):
		n.endDraft(Draft, "")
	case e.Kind == orchestrator.EventAnswer && e.Text != "":
		n.endDraft(Answer, e.Text)
	case e.Kind == orchestrator.EventQuestion:
		n.question(*e.Question)
	case e.Task != 0:
	case e.Kind == orchestrator.EventReply && e.Seat != orchestrator.SeatValidator:
		n.draft.end(e.Text)
		if n.agent.Solo() && !e.Failed {
			n.said = soloProse(e.Text)
		}
	case e.Kind == orchestrator.EventToolCall:
		n.endDraft(Aside, n.said)
	case e.Kind == orchestrator.EventCorrection, e.Kind == orchestrator.EventCall, e.Kind == orchestrator.EventStatus:
		n.endDraft(Draft, "")
	}
	n.progress(e)
}

func (n *narrator) progress(e orchestrator.Event) {
	n.show(Update{Kind: Progress, Text: progressLine(e), Event: &e, Past: n.past})
}

// streamed takes an event that is not saved.
func (n *narrator) streamed(e orchestrator.Event) {
	switch {
	case e.Kind == orchestrator.EventRetry:
		if e.Task == 0 {
			n.endDraft(Draft, "")
		}
		n.progress(e)
	case e.Task != 0 || Vetted(n.agent) || !n.draft.add(e.Text, e.Time):
	case n.agent.Solo():
		n.tell(Draft, n.draft.ofSolo())
	case n.openTasks == 0:
		n.tell(Draft, n.draft.ofPlanner(n.planned))
	}
}

func (n *narrator) stands(now Standing) {
	n.openTasks = now.OpenTasks
	// Of several questions, the last in sight must be the one that the next message answers.
	if q := Asking(now.Waiting); q != nil && q.ID != n.asked {
		n.ask(*q)
	}
	n.show(Update{Kind: Stands, Standing: &now})
}

// question tells of a preset's own. Those that take a verdict are in the Standing.
func (n *narrator) question(q orchestrator.Question) {
	if q.Kind == orchestrator.AboutAnswer {
		n.said = "" // it is not approved yet
	}
	if q.Task == 0 && q.Kind == orchestrator.AboutAsk && !n.past {
		n.endDraft(Remark, n.said) // the question may refer to it
	} else if q.Task == 0 {
		n.endDraft(Aside, n.said)
	}
	if q.Kind == orchestrator.AboutAsk {
		n.ask(q)
	}
}

func (n *narrator) ask(q orchestrator.Question) {
	n.asked = q.ID
	n.show(Update{Kind: Remark, Text: Wording(q), Question: &q, Past: n.past})
}

func (n *narrator) endDraft(kind Kind, text string) {
	if text == "" {
		kind = Draft
	}
	n.draft.reset()
	n.said = ""
	n.tell(kind, text)
}

var editVerbs = map[orchestrator.EditOp]string{
	orchestrator.EditAdd: "added", orchestrator.EditRemove: "removed", orchestrator.EditSkip: "skipped",
	orchestrator.EditRetry: "retried", orchestrator.EditApprove: "approved", orchestrator.EditReject: "rejected",
}

// progressLine is term.Notice, and also a record of what the user did here or elsewhere.
func progressLine(e orchestrator.Event) string {
	if e.Kind != orchestrator.EventEdit || editVerbs[e.Edit.Op] == "" {
		return term.Notice(e)
	}
	line := "👤 You " + editVerbs[e.Edit.Op]
	if e.Task != 0 {
		line += fmt.Sprintf(" task %d", e.Task)
	}
	return strings.TrimSuffix(line+": "+term.Line(cmp.Or(e.Edit.Title, e.Title), 200), ": ")
}
