package orchestrator

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/baton/baton/orchestrator/internal/rules"
)

// The kinds of Question.
const (
	AboutResult = string(rules.VerdictCall) // validator: human
	AboutPlan   = string(rules.PlanCall)    // approve_plan: true
	AboutShell  = string(rules.ShellCall)   // a call of the shell tool
)

// Question is something that waits for a person.
type Question struct {
	ID    int    `json:"id"` // within its run
	Run   string `json:"run"`
	Kind  string `json:"kind"`
	Task  int    `json:"task"` // 0 when it comes from the planner
	Title string `json:"title,omitempty"`
	// Text is the result, the round's new tasks, or the shell command.
	Text string `json:"text"`
	// ToolCall is the id of a shell call.
	ToolCall string `json:"tool_call,omitempty"`
}

// Verdict is a person's answer to a Question.
type Verdict struct {
	Approve bool
	Note    string
}

// Answer is the edit that gives a verdict on this question and no other.
func (q Question) Answer(v Verdict) Edit {
	edit := Edit{Op: EditApprove, Task: q.Task, Text: v.Note, Question: q.ID}
	if !v.Approve {
		edit.Op, edit.Text = EditReject, cmp.Or(strings.TrimSpace(v.Note), "The user gave no reason.")
	}
	return edit
}

// Subject says what the question is about, as in "the result of task 2".
func (q Question) Subject() string {
	switch {
	case q.Kind == AboutPlan:
		return "the plan"
	case q.Kind == AboutResult:
		return fmt.Sprintf("the result of task %d", q.Task)
	case q.Task == 0:
		return "a shell command"
	default:
		return fmt.Sprintf("a shell command of task %d", q.Task)
	}
}

func (v *view) question(c rules.Call) Question {
	q := Question{ID: c.Serial, Run: v.id(), Kind: string(c.Kind), Task: c.Task, Text: v.state.Subject(c), ToolCall: c.Tool.ID}
	if t := v.state.Board.Get(c.Task); t != nil {
		q.Title = t.Title
	}
	return q
}

// howToAnswer gives the exact commands that answer the first of a paused run's questions.
func (e *Engine) howToAnswer(questions []Question) string {
	q := questions[0]
	text := q.Subject() + " waits for a person"
	if q.Kind == AboutShell {
		text += fmt.Sprintf(" (%q)", q.Text)
	}
	if len(questions) > 1 {
		text += fmt.Sprintf(", and %d more", len(questions)-1)
	}
	target := q.Run + " " + strconv.Itoa(q.Task)
	if q.Kind == AboutPlan {
		target = q.Run + " plan"
	}
	return fmt.Sprintf(`%s. Answer with: %s task approve %s, or: %[2]s task reject %[3]s "why"`, text, e.options.Command, target)
}

func (e *Engine) howToResume(id, cause string) string {
	return fmt.Sprintf("%s. To go on: %s resume %s", strings.TrimRight(cause, ". \n"), e.options.Command, id)
}
