package record

import (
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// EventKind says what an Event is. The values are stored.
type EventKind string

// The kinds of event.
const (
	Changed   EventKind = ""          // the board changed
	Began     EventKind = "began"     // work on a goal began; Text is a chat's ask
	Briefed   EventKind = "woke"      // a preset took a Seat in a new conversation, and its first call is due
	Called    EventKind = "call"      // a further Call is due; Text is the question of an AskCall
	Told      EventKind = "told"      // the preset got Text and the tasks in TaskIDs, and is called again
	Corrected EventKind = "corrected" // as Told, for a faulty reply
	Reminded  EventKind = "reminded"  // as Told, for a solo agent's open steps
	Returned  EventKind = "returned"  // the first unanswered tool call gave Text
	Stalled   EventKind = "stalled"   // a validator gives no verdict, for the reason in Stop

	Overflowed  EventKind = "overflowed"  // the server found the conversation too long, and its call is due again
	Cleared     EventKind = "cleared"     // the long tool results among its first Count messages gave way
	Summarizing EventKind = "summarizing" // the call that is due asks for a summary
	Summarized  EventKind = "summarized"  // Text took the place of its earlier messages, and the preset is called again
	Trimmed     EventKind = "trimmed"     // the preset's own long replies and arguments gave way
	Forgot      EventKind = "forgot"      // its first Count messages were dropped
	CompactNext EventKind = "compact"     // a chat's next conversation starts with a summary
	Carried     EventKind = "carried"     // the role's conversation is kept for its next attempt
	Continued   EventKind = "continued"   // that attempt goes on with it, and is told Text

	ItemsExpanded EventKind = "listed" // a task with for_each has the items in TaskIDs, which are created next; 0 stands for one left out

	PlannerDue EventKind = "summoned" // the planner is to be called; Text is a person's objection to its tasks
	Planned    EventKind = "planned"  // a round changed the plan
	RoundEnded EventKind = "rested"   // the planner's job is over

	Proposed EventKind = "proposed" // Text is an answer, which is now under review
	Rejected EventKind = "rejected" // a validator turned that answer down, with the feedback in Text
	Answered EventKind = "answered" // Text is the run's answer; empty clears it
	Remarked EventKind = "remarked" // Text is a reply to the user that is not the answer

	Noted         EventKind = "noted"  // the user is to be told Note
	StatusChanged EventKind = "became" // the run has a new Status, for the reason in Stop
)

// Event is a decided fact. Folding events never runs the parser or the rules again, so a stored
// run means the same to every later version. Its JSON is a stored format.
type Event struct {
	Kind EventKind `json:"is,omitempty"`
	// In names the child run that it is about, by the tasks that lead there, as in 2.1.
	In     string       `json:"in,omitempty"`
	Change tasks.Change `json:"board,omitzero"`
	Task   int          `json:"task,omitempty"`
	Seat   Seat         `json:"seat,omitempty"`
	Call   CallKind     `json:"call,omitempty"`
	Stage  int          `json:"stage,omitempty"` // of a review: its checks, then its validators
	Count  int          `json:"count,omitempty"`
	Text   string       `json:"text,omitempty"`
	// Keyed, when set, is what turn keys see in place of the event's text, which is baton's own
	// wording round it.
	Keyed  string `json:"keyed,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// TaskIDs are the tasks that a preset asked to see. In its brief, they are the results that it requires and
	// that no after: names. For a task with for_each, they are its items.
	TaskIDs []int          `json:"show,omitempty"`
	Part    *Part          `json:"part,omitempty"`
	Status  runtype.Status `json:"status,omitempty"`
	// Stop is why the run has its Status or, beside a task's last failure, would have.
	Stop *runtype.Stop `json:"stop,omitempty"`
	Note *runtype.Note `json:"note,omitempty"`
	// Span stands for the event's text in storage: its start and end in the input's text.
	Span [2]int `json:"span,omitzero"`
}

// UserAnswer is what the user replied to a question, in the Told event that passes it on.
func (e *Event) UserAnswer() string { return e.Keyed }

// InOwnWords reports feedback that is a validator's or a check's own text, with no wording of baton's round it.
func (e *Event) InOwnWords() bool { return e.Keyed == "" }

// Content is the text of the event, or of its change.
func (e *Event) Content() string { return *e.text() }

func (e *Event) text() *string {
	if e.Kind == Changed {
		return &e.Change.Text
	}
	return &e.Text
}

// Part is one share of what a task requires, when all of that does not fit its context. Its brief has
// the results in TaskIDs, and the draft so far in Text.
type Part struct {
	Number int `json:"number"` // from 1
	// From is where the part starts in its first result. Until is where it ends in its last, or 0 at the end.
	From  int  `json:"from,omitempty"`
	Until int  `json:"until,omitempty"`
	Last  bool `json:"last,omitempty"`
}

// Seat is the part that a preset plays in a conversation. The values are stored.
type Seat string

// The seats.
const (
	Planner   Seat = "planner"
	Solo      Seat = "solo"
	Role      Seat = "role"
	Validator Seat = "validator"
)

// CallKind says who a call is for. The values are stored.
type CallKind string

// The calls that the engine makes.
const (
	ModelCall   CallKind = "model"
	CommandCall CallKind = "command"
	ToolCall    CallKind = "tool"
	CheckCall   CallKind = "check"
	DiffCall    CallKind = "diff"  // what the job has changed in the workspace
	MergeCall   CallKind = "merge" // makes those changes stand
)

// ChildCall is a child run, which the rules carry out themselves. The engine makes that run's calls.
const ChildCall CallKind = "child"

// The questions to a person, which an edit answers.
const (
	ResultCall  CallKind = "result"  // a verdict on a result or the answer
	PlanCall    CallKind = "plan"    // the approval of new tasks
	ShellCall   CallKind = "shell"   // the approval of a shell command
	AskCall     CallKind = "ask"     // a preset's own question
	StalledCall CallKind = "stalled" // the verdict that a validator did not give
)

// ForPerson reports whether the call is a question to a person.
func (k CallKind) ForPerson() bool {
	return k == ResultCall || k == PlanCall || k == ShellCall || k == AskCall || k == StalledCall
}
