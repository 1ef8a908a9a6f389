// Package rules is baton's pure core: it decides what each input means for a run, and which calls
// come next. It does no I/O and reads no clock, so the same inputs always give the same events.
//
// State.Step takes an input and returns a record of the events decided. State.Replay folds a stored
// record without deciding again. State.Next lists the calls whose outcomes are the next inputs.
//
// All work is done in jobs: a task, a planning round or the answer. Each is produced by a preset, goes
// through the stages of its standard, and is then accepted or rejected. A job waits for one call at a time.
// What concerns one job is a method of job. What concerns the whole run, such as which job starts next, is one of State.
package rules

import (
	"maps"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/tasks"
)

// State is a run, folded from its records. Only applying them changes it, so its exported fields
// are for reading, except where they say otherwise.
type State struct {
	*program.Program
	lineage
	Start  record.Start
	Status runtype.Status
	Answer string
	Usage  runtype.Usage
	Limits config.Limits
	Board  tasks.Board
	// UsesBatchAPI reports that whoever last set the run going left calls with Batch APIs where they could.
	UsesBatchAPI bool

	// Observe, when set, is called after each event is applied. The call is the one that the event
	// issues or, for a tool's result, answers.
	Observe func(record.Event, Call)
	// SkipPrompts may be set for a state that is only folded and read.
	SkipPrompts bool

	rulesOff laterRule // see format1.go

	input  record.Input   // the one being applied
	events []record.Event // decided on it so far

	scene   prompt.Scene
	goal    goal
	jobs    map[int]*job // by task, and 0 for the planning round or the answer
	calls   callLog
	results resultLog
	files   fileLog
	models  []ModelUse
	stop    *runtype.Stop
	// ending is how the run last ended. It is kept while an edit has reopened the run and nothing has run since.
	ending *ending

	exclusive, inCopies int           // tasks under way that can change the workspace, and a copy of it
	firstFixed          []int         // the id of the first fixed task on each goal
	lists               map[int]*list // by task
	changedLists        map[int]bool  // those that may have to follow their items
	listsUnderWay       int
	continuable         map[int]*job // by task: the job whose conversation its next attempt goes on with
	compactNext         bool
	isDryRun            bool // its replies are made up
}

// New returns the state of a run that has yet to take its Started input.
func New(compiled *program.Program) *State {
	s := &State{Program: compiled, Limits: compiled.Agent.Limits, jobs: map[int]*job{}}
	s.scene.Program, s.scene.Board = compiled, &s.Board
	return s
}

// Goal is what the run is working on: the agent's goal with its inputs filled in, or a chat's ask.
func (s *State) Goal() string { return s.scene.Goal }

// Chat holds the asks and answers of a conversation.
func (s *State) Chat() []runtype.Exchange { return s.scene.Chat }

// Remarks are the replies to the user on the goal at hand that are not its answer.
func (s *State) Remarks() []string { return s.goal.remarks }

// Notes say what was left out, shortened or estimated on the goal at hand.
func (s *State) Notes() []runtype.Note { return s.goal.notes }

// Unasked reports a chat that has had no message, such as a board that outside agents keep.
func (s *State) Unasked() bool { return !s.goal.begun }

// Inputs returns the run's inputs over the agent's defaults, under the names they were given by.
func (s *State) Inputs() map[string]string {
	inputs := make(map[string]string, len(s.Start.Inputs)+len(s.Agent.Inputs))
	maps.Copy(inputs, s.Start.Inputs)
	for name, value := range s.Agent.Inputs {
		if _, overridden := s.givenInput(name); !overridden {
			inputs[name] = value
		}
	}
	return inputs
}

func (s *State) givenInput(name string) (value string, given bool) {
	for other, value := range s.Start.Inputs {
		if placeholder.InputKey(other) == placeholder.InputKey(name) {
			return value, true
		}
	}
	return "", false
}
