// Package runtype holds the plain facts of a run, which the engine, its store and its callers share.
// Package orchestrator has the public ones. Their JSON is a stored format.
package runtype

import (
	"math"
	"slices"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Paused    Status = "paused"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Over reports whether the run has ended. An edit can still reopen it.
func (s Status) Over() bool { return s == Done || s == Failed || s == Cancelled }

// Usage sums up the calls of a run, or of many. Reused replies count nowhere else.
type Usage struct {
	Calls  int `json:"calls"` // that gave a reply
	Reused int `json:"reused"`
	// Lost counts the calls that may be billed and gave no usable reply. The tokens and the cost include them.
	Lost         int `json:"lost,omitempty"`
	InputTokens  int `json:"input_tokens"` // those of the cache included
	OutputTokens int `json:"output_tokens"`

	CacheReadTokens  int     `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int     `json:"cache_write_tokens,omitempty"`
	Cost             float64 `json:"cost"`
}

// Plus returns u + factor × other, with the counts rounded.
func (u Usage) Plus(other Usage, factor float64) Usage {
	scaled := func(n int) int { return int(math.Round(factor * float64(n))) }
	return Usage{
		Calls: u.Calls + scaled(other.Calls), Reused: u.Reused + scaled(other.Reused), Lost: u.Lost + scaled(other.Lost),
		InputTokens: u.InputTokens + scaled(other.InputTokens), OutputTokens: u.OutputTokens + scaled(other.OutputTokens),
		CacheReadTokens: u.CacheReadTokens + scaled(other.CacheReadTokens), CacheWriteTokens: u.CacheWriteTokens + scaled(other.CacheWriteTokens),
		Cost: u.Cost + factor*other.Cost,
	}
}

// Exchange is one ask of a chat, and its answer if it got one.
type Exchange struct {
	Ask    string `json:"ask"`
	Answer string `json:"answer"`
	// Remarks are the replies to the user that came ahead of the answer.
	Remarks []string `json:"remarks,omitempty"`
	// Clarifications are the questions that the user answered on the way.
	Clarifications []Clarification `json:"clarifications,omitempty"`
}

// Clarification is what the user said to the question of a task or, for 0, of the planner.
type Clarification struct {
	Task     int    `json:"task,omitempty"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Replies are all that the user was told: the remarks, then the answer.
func (e Exchange) Replies() []string {
	replies := slices.Clone(e.Remarks)
	if e.Answer != "" && !slices.Contains(replies, e.Answer) {
		replies = append(replies, e.Answer)
	}
	return replies
}

// NoteKind says what a Note is about.
type NoteKind string

// The kinds of note.
const (
	NoteParts      NoteKind = "parts"      // a task got what it required in several parts
	NoteLeftOut    NoteKind = "left_out"   // results or messages were left out of a prompt, for length
	NoteShortened  NoteKind = "shortened"  // the middle of what a tool or command gave was cut
	NoteEstimated  NoteKind = "estimated"  // a provider reported no usage
	NotePromptCut  NoteKind = "prompt_cut" // a server counted far fewer tokens than it was sent
	NoteCleared    NoteKind = "cleared"    // old tool results gave way in a long conversation
	NoteSummarized NoteKind = "summarized" // a summary took the place of its earlier messages
	NoteFiles      NoteKind = "files"      // changes to files were undone, left alone or not tracked
	NoteFailed     NoteKind = "failed"     // a task failed, and its role has allow_failure
	NoteRepeated   NoteKind = "repeated"   // a preset lost its tools for a turn, for repeating a call
)

// Note tells the user of something that baton left out, shortened or estimated.
type Note struct {
	Kind NoteKind `json:"kind"`
	Task int      `json:"task,omitempty"`
	Text string   `json:"text"`
	// More counts the further notes of this kind, which are not listed.
	More int `json:"more,omitempty"`
}

// RowTerms are how a batch has a row's run treat its calls. They are not stored with the run.
type RowTerms struct {
	// BatchAPI leaves model calls for a Batch API where there is one, and pauses the run for them. The batch sends and collects them.
	BatchAPI bool
	// PauseOnInvalid pauses the run where a provider rejects a request for no known reason, which would else
	// fail its task. The batch sees whether other rows fare alike.
	PauseOnInvalid bool
	// NoFallback keeps each call on its own model, which is being measured.
	NoFallback bool
	// OnRetry, when set, is told why a call is tried again. Workers do not call it.
	OnRetry func(notice string)
}
