// Package rules is baton's pure core: it decides what each input means for a run, and which calls
// come next. It does no I/O and reads no clock, so the same inputs always give the same events.
//
// State.Step takes an Input and returns a Record of the events decided. State.Replay folds a stored
// Record without deciding again. State.Next lists the calls whose outcomes are the next inputs.
package rules

import (
	"encoding/json"

	"github.com/baton/baton/presets"
)

// InputKind says what an Input is. The values are stored.
type InputKind string

// The kinds of input.
const (
	Started  InputKind = "start"
	Replied  InputKind = "reply"   // a model's reply
	Refused  InputKind = "fault"   // a fault of the request itself
	ToolRan  InputKind = "tool"    // a tool's result
	Exited   InputKind = "command" // a command preset's output
	Checked  InputKind = "check"   // a command or custom check's outcome
	Edited   InputKind = "edit"    // anything that a person does
	Pausing  InputKind = "pause"   // Text is the cause, or empty when only people are awaited
	Resuming InputKind = "resume"
)

// Input is one thing that reaches a run from outside. Its JSON is a stored format.
type Input struct {
	Kind InputKind `json:"kind"`
	At   int64     `json:"at"` // Unix milliseconds
	// Task is the task whose call this answers, or 0 for the planner's.
	Task int `json:"task,omitempty"`
	// Text is stored once, beside the JSON. Events refer to the parts of it that they use.
	Text   string `json:"-"`
	Failed bool   `json:"failed,omitempty"`
	Line   string `json:"line,omitempty"` // what a tool did, for people
	Took   int64  `json:"took,omitempty"` // milliseconds

	ToolCalls []presets.ToolCall `json:"tool_calls,omitempty"`
	Raw       json.RawMessage    `json:"raw,omitempty"`
	CutOff    bool               `json:"cut_off,omitempty"`
	Fallback  string             `json:"fallback,omitempty"` // the model that answered, unless the preset's own did
	Key       string             `json:"key,omitempty"`      // set by Step
	Reused    bool               `json:"reused,omitempty"`
	Usage     presets.Usage      `json:"usage,omitzero"`
	Estimated bool               `json:"estimated,omitempty"` // the provider reported no usage
	Cost      float64            `json:"cost,omitempty"`

	Start  *Start            `json:"start,omitempty"`
	Edit   *Edit             `json:"edit,omitempty"`
	Limits map[string]string `json:"limits,omitempty"` // changed on resuming
}

// Start opens a run.
type Start struct {
	Run    string            `json:"run"`
	Inputs map[string]string `json:"inputs,omitempty"`
	Dir    string            `json:"dir,omitempty"` // the workspace, unless the agent names one
	// Held leaves the run paused, for whoever resumes it.
	Held bool `json:"held,omitempty"`
	// Chat gives the run no goal of its own: each Ask is one.
	Chat bool `json:"chat,omitempty"`
	// Reuse is the run whose replies this one takes where their keys are unchanged.
	Reuse string `json:"reuse,omitempty"`
}

// The edits.
const (
	EditAdd     = "add"
	EditRemove  = "remove"
	EditSkip    = "skip"
	EditRetry   = "retry"
	EditApprove = "approve"
	EditReject  = "reject"
	EditCancel  = "cancel"
	EditAsk     = "ask"
	EditTool    = "tool" // an outside agent's call of a plan or todo tool
)

// Edit is something that a person does to a run. Its JSON is a stored format.
type Edit struct {
	Op    string `json:"op"`
	Task  int    `json:"task,omitempty"`
	Title string `json:"title,omitempty"`
	Role  string `json:"role,omitempty"`
	Tool  string `json:"tool,omitempty"`
	Text  string `json:"text,omitempty"`
	// Question, when set, is the serial of the call that an approval or rejection answers.
	Question int `json:"question,omitempty"`
}
