package rules

import (
	"cmp"
	"errors"
	"slices"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/support/lazy"
)

// A transcript holds only inputs, so its turns follow from what the rules of its time decided. One of
// format 1 may hold a correction for a reply that is now accepted, or lack a turn that is now called
// for. State.UseFormat1 plays it with those decisions. No real run ever calls that, and stored runs do not
// need it: their decisions are in their records.

// laterRule is a rule that came after format 1.
type laterRule uint32

const (
	askAndRanges        laterRule = 1 << iota // [task ask], ranges of ids, and spaces outside ASCII in a command
	boundedBriefs                             // what does not fit a brief comes in parts, or is cut
	compaction                                // a long conversation is shortened
	continuedAttempts                         // after the limit of steps, the next attempt has the same conversation
	failOnEmptyCutOff                         // a role that is twice cut off before it writes fails its task
	hiddenRemarks                             // a remark is not shown where the answer is reviewed
	intentChecks                              // a reply is corrected if its words do not match its command
	jsonReplies                               // a command may be written as JSON
	onlyRoleByDefault                         // a task without a role goes to the only one
	parallelCopies                            // tasks in copies take turns with those in the workspace itself
	proseAnswers                              // prose is a chat's answer before any task, and may be "use: 3"
	reopenedRuns                              // a reopened run asks for approval, and closes again if its new task goes
	repairedJSON                              // a typed result may be nearly JSON
	repeatedTasks                             // a planner may create a finished task again, after other work
	repeatWarnings                            // a preset is warned of repeated calls, and of its last step
	replacedGoalsInputs                       // a new goal gets the inputs that only the old one used
)

// UseFormat1 turns every laterRule off.
func (s *State) UseFormat1() { s.rulesOff = ^laterRule(0) }

func (s *State) has(rule laterRule) bool { return s.rulesOff&rule == 0 }

// laterSlips are the ways of writing a command that format 1 corrected: ranges, and spaces outside ASCII.
var laterSlips = lazy.Regexp(`(?i)after\W*:[\d\s,#]*\d\s*(-|–|—|\.\.|to |through )|^[^\]|]*[^\P{Zs} ]`)

func (s *State) correctionInFormat1(reading parser.Reading) *correction {
	if s.has(askAndRanges) {
		return nil
	}
	later := func(c parser.Command) bool { return c.Verb == parser.Ask || laterSlips().MatchString(c.Source) }
	if i := slices.IndexFunc(reading.Commands, later); i >= 0 {
		return correctionFor(reading.Commands[i], "format 1 has no such command")
	}
	return nil
}

// conform is Shape.Conform, which in format 1 took only exact JSON.
func (s *State) conform(shape *checks.Shape, product string) (string, error) {
	conformed, err := shape.Conform(product)
	switch {
	case s.has(repairedJSON) || shape == nil:
		return conformed, err
	case !shape.Exact(product):
		return "", errors.New("it must be one JSON object that fits the shape, and nothing else")
	default:
		return cmp.Or(conformed, product), nil // it may give a key twice
	}
}
