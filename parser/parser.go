// Package parser reads the bracket commands in a model's reply, in time linear in its length.
//
// It recovers whatever has one meaning and reports a Problem for whatever has two. It knows
// nothing of tasks or roles: whether a command is allowed is for the caller to say.
package parser

import (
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

	// Text is the description, result, reason, notes, guidance or answer, or the filter of a list.
	Text  string
	Title string
	Role  string
	Group string
	After []int // nil when not given, empty for "after: none"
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
	// StillThinking reports reasoning that never ends. There is a Problem too.
	StillThinking bool
}

// Parse reads a reply.
func Parse(reply string) Reading {
	layout := locate(reply)
	reading := Reading{Text: layout.visibleText(), StillThinking: layout.stillThinking}
	if layout.stillThinking {
		reading.Problem = &Problem{Source: "<think>", Reason: "the reasoning never ends, so there is no reply"}
		return reading
	}
	meant := layout.meant()
	if len(meant) == 0 {
		return reading
	}
	commands := make([]Command, 0, min(len(meant), 64))
	for _, found := range meant {
		command, reason := found.read(layout.text)
		if reason != "" {
			reading.Problem = &Problem{Verb: command.Verb, Source: command.Source, Reason: reason}
			return reading
		}
		commands = append(commands, command)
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
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
