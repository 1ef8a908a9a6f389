// Package parser reads the bracket commands in a model's reply, in time linear in its length.
//
// It recovers whatever has one meaning and reports a Problem for whatever has two. It knows
// nothing of tasks or roles: whether a command is allowed is for the caller to say.
package parser

import (
	"fmt"
	"slices"
	"strings"
)

// Verb names a command.
type Verb string

// The commands. Create is written without a verb: [task]…[/task].
const (
	Create  Verb = "create"
	Assign  Verb = "assign"
	Retry   Verb = "retry"
	Skip    Verb = "skip"
	Commit  Verb = "commit"
	Finish  Verb = "finish"
	Ask     Verb = "ask"
	Done    Verb = "done"
	Fail    Verb = "fail"
	Approve Verb = "approve"
	Reject  Verb = "reject"
	List    Verb = "list"
	Show    Verb = "show"
)

// Passive reports whether the command changes nothing by itself.
func (v Verb) Passive() bool { return v == List || v == Show || v == Commit }

// Command is one bracket command. Its texts are slices of the reply.
type Command struct {
	Verb   Verb
	Source string // the command as written

	ID    int
	HasID bool
	// MaybeID is a number that opens Text and may have been meant as an id, as in "1: text".
	MaybeID int

	// Text is the description, result, reason, notes, guidance, answer or question, or the filter of a list.
	Text  string
	Title string
	Role  string
	Group string
	After []int // nil when not given, empty for "after: none"
	Use   []int // the tasks whose results a Finish gives as the answer, in place of Text
}

// Problem is the reason why a reply cannot be read.
type Problem struct {
	Verb   Verb   // of the command at fault, if known
	Source string // the text at fault
	Reason string
}

// Reading is what a reply says.
type Reading struct {
	Commands []Command // empty when there is a Problem
	Problem  *Problem
	// Text is the reply without its reasoning and outer white space.
	Text string
	// Outside is how many bytes of Text stand outside its commands.
	Outside int
	// StillThinking reports reasoning that never ends. There is a Problem too.
	StillThinking bool
}

// Prose is Text without its commands.
func (r Reading) Prose() string {
	var prose strings.Builder
	rest := r.Text
	for _, c := range r.Commands {
		if before, after, found := strings.Cut(rest, c.Source); found {
			prose.WriteString(before)
			rest = after
		}
	}
	return strings.TrimSpace(prose.String() + rest)
}

// Parse reads a reply.
func Parse(reply string) Reading {
	layout := locate(reply)
	reading := Reading{Text: layout.visibleText(), StillThinking: layout.stillThinking}
	if layout.stillThinking {
		reading.Problem = &Problem{Reason: "the reasoning never ends, so there is no reply"}
		return reading
	}
	meant := layout.meant()
	reading.Outside = len(reading.Text)
	if len(meant) == 0 {
		return reading
	}
	if closer := layout.mentionedCloser; closer.start >= meant[0].end() {
		reading.Problem = &Problem{
			Source: layout.text[closer.start:closer.end],
			Reason: "it is unclear whether the command ahead of this tag is only reasoning (to mention a tag, put it between backticks)",
		}
		return reading
	}
	idsLeft := maxRangeIDs
	commands := make([]Command, 0, min(len(meant), 64))
	for _, found := range meant {
		command, reason := found.read(layout.text, &idsLeft)
		if reason != "" {
			reading.Problem = &Problem{Verb: command.Verb, Source: command.Source, Reason: reason}
			return reading
		}
		commands, reading.Outside = append(commands, command), reading.Outside-len(command.Source)
	}
	reading.Commands = WithoutRepeats(commands)
	return reading
}

// WithoutRepeats makes the same command twice over count once, in place. Equal creations are
// separate tasks, and stay.
func WithoutRepeats(commands []Command) []Command {
	if len(commands) < 2 {
		return commands
	}
	type meaning struct {
		verb       Verb
		id         int
		role, text string
	}
	seen := map[meaning]bool{}
	return slices.DeleteFunc(commands, func(c Command) bool {
		if c.Verb == Create {
			return false
		}
		key := meaning{c.Verb, c.ID, strings.ToLower(c.Role), c.Text}
		if c.Use != nil {
			key.text = fmt.Sprint(c.Use)
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
