package orchestrator

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
)

// QuestionKind says what a Question is about.
type QuestionKind string

// The kinds of Question.
const (
	AboutResult QuestionKind = "result" // validator: human, on a role
	AboutAnswer QuestionKind = "answer" // validator: human, at the top level
	AboutPlan   QuestionKind = "plan"   // approve_plan: true
	AboutShell  QuestionKind = "shell"  // a call of the shell tool
	// AboutAsk is a preset's own question, which takes words and no verdict.
	AboutAsk QuestionKind = "ask"
	// AboutStall is a result or the answer on which a validator gave no valid verdict. The run pauses
	// for it rather than call Attendance.Approve, and resuming asks the validator again.
	AboutStall QuestionKind = "stalled"
)

// Question is something that waits for a person.
type Question struct {
	ID   int          `json:"id"` // within its run
	Run  string       `json:"run"`
	Kind QuestionKind `json:"kind"`
	Task int          `json:"task"` // 0 when it comes from the planner, or is about the answer
	// Within is set for a question of the task's child run, as in Event.
	Within string `json:"within,omitempty"`
	Title  string `json:"title,omitempty"`
	// Text is the result, the answer, the unapproved tasks, the shell command or the question.
	Text string `json:"text"`
	// Diff is what the task, or the agent that gives the answer, has changed in the workspace.
	Diff string `json:"diff,omitempty"`
	// DiffCommand is the command that prints those changes, if there are any.
	DiffCommand string `json:"-"`
	// ToolCall is the id of a shell call.
	ToolCall string `json:"tool_call,omitempty"`
}

// Verdict is a person's answer to a Question. For AboutAsk it is the Note alone.
type Verdict struct {
	Approve bool
	Note    string
	// Result, when set, is approved in the place of the result or the answer.
	Result string
}

// Answer is the edit that gives a verdict on this question and no other.
func (q Question) Answer(v Verdict) Edit {
	edit := Edit{Op: EditApprove, Task: q.Task, Text: v.Note, Result: v.Result, Question: q.ID}
	if q.Kind == AboutAsk {
		edit.Op, edit.Text = EditAnswer, cmp.Or(strings.TrimSpace(v.Note), "(They gave no answer. Go on as you think best, and say what you assumed.)")
	} else if !v.Approve {
		edit.Op, edit.Text = EditReject, cmp.Or(strings.TrimSpace(v.Note), "The user gave no reason.")
	}
	return edit
}

// Subject says what the question is about, as in "the result of task 2".
func (q Question) Subject() string {
	var subject string
	switch {
	case q.Kind == AboutPlan:
		subject = "the plan"
	case q.Kind == AboutShell:
		subject = "a shell command"
	case q.Kind == AboutAsk:
		subject = "a question"
	case q.Task == 0:
		return "the answer"
	default:
		subject = "the result"
	}
	if q.Task == 0 {
		return subject
	}
	if q.Within != "" {
		return fmt.Sprintf("%s in the agent of task %d", strings.Replace(subject, "the result", "a result", 1), q.Task)
	}
	return fmt.Sprintf("%s of task %d", subject, q.Task)
}

// Target is how baton task names what the question is about.
func (q Question) Target() string {
	switch {
	case q.Task != 0 || q.Kind == AboutShell:
		return strconv.Itoa(q.Task)
	case q.Kind == AboutPlan || q.Kind == AboutAsk:
		return "plan"
	default:
		return "answer"
	}
}

// questions are those that wait for a person.
func (v *foldedRun) questions() (waiting []Question) {
	if v.state.Questions() == 0 {
		return nil
	}
	for _, c := range v.state.Outstanding() {
		if c.Kind.ForPerson() {
			waiting = append(waiting, v.question(c))
		}
	}
	return waiting
}

func (v *foldedRun) question(c rules.Call) Question {
	q := Question{ID: c.Serial, Run: v.id(), Kind: QuestionKind(c.Kind), Task: c.Task, Within: c.Within, Text: v.state.Subject(c), ToolCall: c.Tool.ID}
	if c.Kind == record.ResultCall || c.Kind == record.StalledCall {
		if q.Diff = v.state.Changes(c); q.Diff != "" {
			q.DiffCommand = v.engine.internal().DiffCommand(q.Run, c.Task)
		}
	}
	q.Title = v.state.TitleOf(c)
	if c.Task == 0 && c.Kind == record.ResultCall {
		q.Kind = AboutAnswer
	}
	return q
}

// DiffCommand is the command that prints what Diff writes.
func (e internal) DiffCommand(run string, only ...int) string {
	words := []string{e.options.Command, "diff", run}
	for _, task := range only {
		words = append(words, strconv.Itoa(task))
	}
	return strings.Join(words, " ")
}

// howToAnswer gives the exact commands that answer the first of a paused run's questions.
func (e *Engine) howToAnswer(questions []Question) string {
	q := questions[0]
	waits := q.Subject() + " waits for a person"
	if q.Kind == AboutShell || q.Kind == AboutAsk {
		waits += fmt.Sprintf(" (%q)", q.Text)
	}
	if len(questions) > 1 {
		waits += fmt.Sprintf(", and %d more", len(questions)-1)
	}
	if q.Diff != "" {
		waits += ". To see the changes to files: " + q.DiffCommand
	}
	commands := `%s. Answer with: %s task approve %s, or: %[2]s task reject %[3]s "why"`
	if q.Kind == AboutAsk {
		commands = `%s. Answer with: %s task answer %s "TEXT"`
	}
	return fmt.Sprintf(commands, waits, e.options.Command, q.Run+" "+q.Target())
}
