// Package record defines what a run is stored as: each input from outside, with the events that
// were decided on it, and their encoding. It reads every earlier format as the current one.
package record

import (
	"encoding/json"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/presets"
)

// InputKind says what an Input is. The values are stored.
type InputKind string

// The kinds of input.
const (
	Started       InputKind = "start"
	Submitted     InputKind = "submit"     // a model call was left with a Batch API, and may cost Reserved
	Unanswered    InputKind = "unanswered" // it came back from there, for the Fault in Text if any, and is due again
	Replied       InputKind = "reply"      // a model's reply
	RequestFailed InputKind = "fault"      // a fault of the request itself
	Lost          InputKind = "lost"       // a call of Model that may be billed, and that gave the run nothing
	Repriced      InputKind = "price"      // Model had no price, and its calls so far come to Cost
	ToolRan       InputKind = "tool"       // a tool's result
	Exited        InputKind = "command"    // a command preset's output
	Checked       InputKind = "check"      // a command or custom check's outcome
	Diffed        InputKind = "diff"       // Text is a job's changes to files
	Merged        InputKind = "merge"      // they stand, unless it Failed for the conflict in Text, or the files are Stale
	Undone        InputKind = "undo"       // a task's changes were dealt with, and Text is for the user
	Edited        InputKind = "edit"       // anything that a person does
	Pausing       InputKind = "pause"      // for Stop or, without one, for whatever the run waits for
	Resuming      InputKind = "resume"
)

// Input is one thing that reaches a run from outside. Its JSON is a stored format.
type Input struct {
	Kind InputKind `json:"kind"`
	At   int64     `json:"at"` // Unix milliseconds
	// Task is the job whose call this is about: a task, or 0 for the planner's.
	Task int `json:"task,omitempty"`
	// Within is set where that job is one of the task's child run. See rules.Call.
	Within string `json:"within,omitempty"`
	// Text is stored once, beside the JSON. Events refer to the parts of it that they use.
	Text    string `json:"-"`
	Failed  bool   `json:"failed,omitempty"`
	Line    string `json:"line,omitempty"`    // what a tool did, for people
	Took    int64  `json:"took,omitempty"`    // milliseconds
	Omitted int    `json:"omitted,omitempty"` // bytes that were cut from the middle of Text
	// LeftOut tells the user, a sentence each, what of an attachment a model or an expression was not given.
	LeftOut []string `json:"left_out,omitempty"`

	// Tracked marks the outcome of a call whose changes to files are followed.
	Tracked bool `json:"tracked,omitempty"`
	// Untracked is why they could not be.
	Untracked string `json:"untracked,omitempty"`
	Stale     bool   `json:"stale,omitempty"` // the files are no longer those that the checks passed on

	ToolCalls []presets.ToolCall `json:"tool_calls,omitempty"`
	Raw       json.RawMessage    `json:"raw,omitempty"`
	CutOff    bool               `json:"cut_off,omitempty"`
	Unparsed  string             `json:"unparsed,omitempty"`
	Prefix    string             `json:"prefix,omitempty"`     // of a request whose reply has a Raw, or that was submitted
	PromptCut bool               `json:"prompt_cut,omitempty"` // the server counted far fewer tokens than were sent
	Fallback  string             `json:"fallback,omitempty"`   // the model that answered or is to answer, unless that is the call's own
	Model     string             `json:"model,omitempty"`
	Key       string             `json:"key,omitempty"` // set by the rules
	Reused    bool               `json:"reused,omitempty"`
	Usage     presets.Usage      `json:"usage,omitzero"`
	Estimated bool               `json:"estimated,omitempty"` // the provider reported no usage
	Cost      float64            `json:"cost,omitempty"`
	Fault     presets.Fault      `json:"fault,omitempty"` // of a refused or unanswered request

	// BatchAPI marks an outcome that came from one or, on starting or resuming, that calls will go to one.
	BatchAPI bool    `json:"batch_api,omitempty"`
	Reserved float64 `json:"reserved,omitempty"`
	// Route and Body are a submitted call as it is to be sent. They are stored apart, until it is answered.
	Route string `json:"-"`
	Body  []byte `json:"-"`

	// Unmade are the serials of tool calls that a pause is known to have kept from running.
	Unmade []int `json:"unmade,omitempty"`

	Start  *Start            `json:"start,omitempty"`
	Edit   *runtype.Edit     `json:"edit,omitempty"`
	Stop   *runtype.Stop     `json:"stop,omitempty"`
	Limits map[string]string `json:"limits,omitempty"` // changed on resuming
}

// Start opens a run.
type Start struct {
	Run    string            `json:"run"`
	Inputs map[string]string `json:"inputs,omitempty"`
	Dir    string            `json:"dir,omitempty"` // the workspace, unless the agent names one
	// PDFs holds the text of each input that is a PDF and that an expression uses, by its name in Inputs.
	PDFs map[string]PDFText `json:"pdfs,omitempty"`
	// Unusable is why one of the run's files is of no use. The run then fails as soon as it is set going.
	Unusable string `json:"unusable,omitempty"`
	// Project is the folder that holds the store, where that is known and is not Dir.
	Project string `json:"project,omitempty"`
	// HouseRules is the AGENTS.md of the workspace.
	HouseRules string `json:"house_rules,omitempty"`
	// Untracked marks a run of format 1, which may have changed files that nothing has a record of.
	Untracked bool `json:"-"`
	// Held leaves the run paused, for whoever resumes it.
	Held bool `json:"held,omitempty"`
	// Chat gives the run no goal of its own: each ask is one.
	Chat bool `json:"chat,omitempty"`
	// Reuse is the run whose replies this one takes where their keys are unchanged.
	Reuse string `json:"reuse,omitempty"`
}

// PDFText is the text of a PDF, or why it has none.
type PDFText struct {
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
}

// OnlyCounts reports an input that changes nothing but the run's usage.
func (in Input) OnlyCounts() bool { return in.Kind == Lost || in.Kind == Repriced }

// AddTo counts what the input took.
func (in *Input) AddTo(u *runtype.Usage) {
	switch {
	case in.Reused:
		u.Reused++
	case in.Kind == Replied, in.Kind == Exited:
		u.Calls++
	case in.Kind == Lost, in.Kind == RequestFailed && in.Usage != presets.Usage{}:
		u.Lost++
	}
	u.InputTokens, u.OutputTokens, u.Cost = u.InputTokens+in.Usage.Input, u.OutputTokens+in.Usage.Output, u.Cost+in.Cost
	u.CacheReadTokens, u.CacheWriteTokens = u.CacheReadTokens+in.Usage.CacheRead, u.CacheWriteTokens+in.Usage.CacheWrite
}
