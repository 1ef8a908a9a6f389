package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
)

// CallKind says who a call is for. The values are stored.
type CallKind string

// The kinds of call. The last three are questions to a person, which an Edit answers.
const (
	ModelCall   CallKind = "model"
	CommandCall CallKind = "command"
	ToolCall    CallKind = "tool"
	CheckCall   CallKind = "check"
	VerdictCall CallKind = "result"
	PlanCall    CallKind = "plan"
	ShellCall   CallKind = "shell"
)

// ForPerson reports whether the call is a question to a person.
func (k CallKind) ForPerson() bool { return k == VerdictCall || k == PlanCall || k == ShellCall }

// Call is something that the run waits for. A task has at most one at a time.
type Call struct {
	Kind   CallKind
	Serial int // from 1 within the run, and the same after a crash
	Task   int
	Seat   Seat
	Preset string

	Ordinal int              // of a model call among its preset's, from 0
	Tool    presets.ToolCall // of a tool or shell call
	OnBoard bool             // the tool is one that the rules carry out themselves
	Check   *config.Check
}

type dueCall struct{ task, serial int }

// await makes a call of that kind the one that a waking waits for. An empty kind clears it.
func (s *State) await(w *waking, kind CallKind) {
	if w.task != 0 && w.awaits.ForPerson() {
		s.awaitingPerson--
	}
	if w.awaits = kind; kind == "" {
		return
	}
	if w.task != 0 && kind.ForPerson() {
		s.awaitingPerson++
	}
	if kind == ModelCall {
		w.ordinal = s.asked[w.preset.name]
		s.asked[w.preset.name]++
	}
	s.serial++
	w.serial, w.begun = s.serial, s.Status == Running
	s.due = append(s.due, dueCall{w.task, w.serial})
}

func (s *State) callOf(w *waking) Call {
	c := Call{Kind: w.awaits, Serial: w.serial, Task: w.task, Seat: w.seat, Preset: w.preset.name, Ordinal: w.ordinal}
	if (c.Kind == ToolCall || c.Kind == ShellCall) && len(w.pending) > 0 {
		c.Tool = w.pending[0]
	}
	if c.Kind == CheckCall {
		if list := s.standardOf(w.task).checks; w.stage < len(list) {
			c.Check = &list[w.stage]
		}
	}
	return c
}

// Next returns the calls that have become due since it was last called, or since the run was
// resumed. They may be made once the records that led to them are saved.
func (s *State) Next() []Call {
	var calls []Call
	for _, due := range s.due {
		if c, ok := s.CallFor(due.task); ok && c.Serial == due.serial && s.Status == Running {
			calls = append(calls, c)
		}
	}
	s.due = s.due[:0]
	return calls
}

// CallFor returns the call that a task, or for 0 the planner, waits for.
func (s *State) CallFor(task int) (Call, bool) {
	if w := s.wakings[task]; w != nil && w.awaits != "" && !s.Status.Over() {
		return s.callOf(w), true
	}
	return Call{}, false
}

// Awaits reports whether the run still waits for a call. An edit may have made it pointless.
func (s *State) Awaits(c Call) bool {
	w := s.wakings[c.Task]
	return w != nil && w.awaits != "" && w.serial == c.Serial && !s.Status.Over()
}

// Outstanding lists every call that the run waits for, by task.
func (s *State) Outstanding() []Call {
	var calls []Call
	for _, task := range slices.Sorted(maps.Keys(s.wakings)) {
		if c, ok := s.CallFor(task); ok {
			calls = append(calls, c)
		}
	}
	return calls
}

// Questions counts the outstanding calls that are for a person.
func (s *State) Questions() int {
	if s.Status.Over() {
		return 0
	}
	if planner := s.wakings[0]; planner != nil && planner.awaits.ForPerson() {
		return s.awaitingPerson + 1
	}
	return s.awaitingPerson
}

// MayHaveRun reports whether an earlier owner of the run may have made an outstanding call.
func (s *State) MayHaveRun(c Call) bool { return s.wakings[c.Task].begun }

// Stalled reports that a validator will give no verdict until the run is resumed.
func (s *State) Stalled() bool { return len(s.stalled) > 0 }

// Hold says why no further preset may be called while that many calls of presets are in flight,
// or is empty.
func (s *State) Hold(inFlight int) string {
	const spent = "its budget of %d %s is spent; raise it with --limit %[2]s=N"
	switch limits := s.Limits; {
	case s.Stalled():
		return s.stalled[slices.Min(slices.Collect(maps.Keys(s.stalled)))]
	case limits.Calls > 0 && s.Usage.Calls+inFlight >= limits.Calls:
		return fmt.Sprintf(spent, limits.Calls, "calls")
	case limits.Tokens > 0 && s.Usage.InputTokens+s.Usage.OutputTokens+inFlight*presets.LongReply >= limits.Tokens:
		return fmt.Sprintf(spent, limits.Tokens, "tokens")
	}
	return ""
}

// Subject is the text that a command, a check or a person is given for an outstanding call.
func (s *State) Subject(c Call) string {
	w := s.wakings[c.Task]
	switch {
	case c.Kind == ShellCall:
		return shellCommand(c.Tool)
	case c.Kind == PlanCall:
		return s.describeRound(w)
	case c.Kind == CommandCall && c.Seat == Worker:
		return joinText(w.system.String(), w.opening.String())
	case c.Task == 0:
		return w.draft
	default:
		return s.Board.Get(c.Task).Result
	}
}

// Inputs returns the run's inputs over the agent's defaults, under the names they were given by.
func (s *State) Inputs() map[string]string {
	inputs := make(map[string]string, len(s.inputs))
	maps.Copy(inputs, s.Start.Inputs)
	for name, value := range s.Agent.Inputs {
		overridden := false
		for given := range s.Start.Inputs {
			overridden = overridden || presets.InputKey(given) == presets.InputKey(name)
		}
		if !overridden {
			inputs[name] = value
		}
	}
	return inputs
}

// Goal is what the run is working on: the agent's goal with its inputs filled in, or a chat's ask.
func (s *State) Goal() string { return s.work.goal }

// Unasked reports a chat that has had no message, such as a board that outside agents keep. Resuming
// it would do nothing.
func (s *State) Unasked() bool { return !s.work.begun }
