package runtype

import (
	"errors"

	"github.com/baton/baton/presets"
)

// StopKind says why a run is not done.
type StopKind string

// The stops of a run that can go on.
const (
	StopPerson      StopKind = "person"      // a question waits; with a Limit, a validator reached it and gave no verdict
	StopBudget      StopKind = "budget"      // Limit is spent
	StopProvider    StopKind = "provider"    // a model's provider failed with Fault
	StopSetup       StopKind = "setup"       // something must be mended first, such as a model's name or a missing program
	StopStore       StopKind = "store"       // the store could not be written
	StopInterrupted StopKind = "interrupted" // by a signal or a context
	StopDied        StopKind = "died"        // its process was killed
	StopQueued      StopKind = "queued"      // it waits for a worker
	StopBatchAPI    StopKind = "batch_api"   // its calls are with a provider, to be collected
	StopOpenSteps   StopKind = "open_steps"  // a solo agent answered with steps still open
	StopReady       StopKind = "ready"       // nothing holds it: it has only to be resumed
)

// The stops of a run that is over.
const (
	StopTask      StopKind = "task"    // Task failed for good
	StopPlanner   StopKind = "planner" // the planner or solo agent broke down, or its request was refused
	StopAnswer    StopKind = "answer"  // there is no answer, or none was approved
	StopInput     StopKind = "input"   // one of its files cannot be used
	StopCancelled StopKind = "cancelled"
)

// Limit names a limit as the agent file does.
type Limit string

// The limits that can stop a run.
const (
	LimitCalls       Limit = "calls"
	LimitTokens      Limit = "tokens"
	LimitCost        Limit = "cost"
	LimitSteps       Limit = "steps"
	LimitRounds      Limit = "rounds"
	LimitCorrections Limit = "corrections"
	LimitAttempts    Limit = "max_attempts"
	LimitRetries     Limit = "retries" // of a call that times out or breaks off
)

// Stop is why a run is not done. Act on its Kind, Limit and Fault: its texts are for people, and may
// be reworded.
type Stop struct {
	Kind  StopKind `json:"kind"`
	Limit Limit    `json:"limit,omitempty"`
	// Shared marks a budget that the run shares with others, such as its batch's cap.
	Shared bool          `json:"shared,omitempty"`
	Task   int           `json:"task,omitempty"` // that is to blame
	Fault  presets.Fault `json:"fault,omitempty"`
	Model  string        `json:"model,omitempty"` // that met the Fault, as PROVIDER/MODEL, if that paused the run
	// Detail holds the particulars, such as a provider's message, and no advice on how to go on.
	Detail string `json:"detail,omitempty"`
	// Group is a short cause that runs which stopped alike have in common. Empty means Detail.
	Group string `json:"group,omitempty"`
}

// Is reports whether there is a stop, and of that kind.
func (s *Stop) Is(kind StopKind) bool { return s != nil && s.Kind == kind }

// ProviderIsDown reports a fault that other calls would meet too, and that may pass by itself.
func (s *Stop) ProviderIsDown() bool {
	return s.Is(StopProvider) && s.Fault.Passing() && s.Limit != LimitRetries
}

// ValidatorStalled reports that a person is asked only because a validator gave no verdict.
func (s *Stop) ValidatorStalled() bool { return s.Is(StopPerson) && s.Limit != "" }

var (
	// ErrBudget is wrapped by the error of a cost budget that cannot pay for a call.
	ErrBudget = errors.New("the cost budget is spent")
	// ErrInterrupted is the error of a run whose context ended.
	ErrInterrupted = errors.New("it was interrupted")
)

// Err is a pause as an error, if a fault, a cost budget or a signal caused it, and nil for any other
// stop or none. It wraps ErrBudget, ErrInterrupted or a *presets.Error where one applies.
func (s *Stop) Err() error {
	switch {
	case s.Is(StopInterrupted):
		return ErrInterrupted
	case s.Is(StopBudget) && s.Limit == LimitCost:
		return budgetError(s.Detail)
	case !s.Is(StopProvider) && !s.Is(StopSetup) && !s.Is(StopStore):
		return nil
	case s.Fault != "":
		return &presets.Error{Fault: s.Fault, Message: s.Detail}
	default:
		return errors.New(s.Detail)
	}
}

type budgetError string

func (e budgetError) Error() string { return string(e) }
func (budgetError) Unwrap() error   { return ErrBudget }
