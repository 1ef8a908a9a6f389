package orchestrator

import "github.com/baton/baton/internal/runtype"

type (
	// Status is where a run stands.
	Status = runtype.Status
	// Stop is why a run is not done. Act on its Kind, its Limit, its Task and its Fault, which is a
	// presets.Fault. Its Detail is for people, and may be reworded.
	Stop = runtype.Stop
	// StopKind is the Kind of a Stop.
	StopKind = runtype.StopKind
	// Usage sums up the Calls, InputTokens, OutputTokens and Cost of a run.
	Usage = runtype.Usage
	// Note tells, in its Text, of something that was left out, shortened or estimated.
	Note = runtype.Note
	// Exchange is one Ask of a chat, and its Answer.
	Exchange = runtype.Exchange
	// Edit is something that a person does to a run. Its Op decides which other fields are read.
	Edit = runtype.Edit
	// EditOp is the Op of an Edit.
	EditOp = runtype.EditOp
)

// The statuses of a run.
const (
	Running   = runtype.Running
	Paused    = runtype.Paused
	Done      = runtype.Done
	Failed    = runtype.Failed
	Cancelled = runtype.Cancelled
)

// The stops of a run that can go on.
const (
	StopPerson      = runtype.StopPerson      // a question waits
	StopBudget      = runtype.StopBudget      // Limit is spent
	StopProvider    = runtype.StopProvider    // a model's provider failed with Fault
	StopSetup       = runtype.StopSetup       // something must be mended first, such as a model's name
	StopStore       = runtype.StopStore       // the store could not be written
	StopInterrupted = runtype.StopInterrupted // by a signal or a context
	StopDied        = runtype.StopDied        // its process was killed
	StopQueued      = runtype.StopQueued      // it waits for a worker
	StopBatchAPI    = runtype.StopBatchAPI    // its calls are with a provider, to be collected
	StopOpenSteps   = runtype.StopOpenSteps   // a solo agent answered with steps still open
	StopReady       = runtype.StopReady       // it has only to be resumed
)

// The stops of a run that is over.
const (
	StopTask      = runtype.StopTask    // Task failed for good
	StopPlanner   = runtype.StopPlanner // the planner or solo agent broke down
	StopAnswer    = runtype.StopAnswer  // there is no answer, or none was approved
	StopInput     = runtype.StopInput   // one of its files cannot be used
	StopCancelled = runtype.StopCancelled
)

// The limits that a Stop may name.
const (
	LimitCalls       = runtype.LimitCalls
	LimitTokens      = runtype.LimitTokens
	LimitCost        = runtype.LimitCost
	LimitSteps       = runtype.LimitSteps
	LimitRounds      = runtype.LimitRounds
	LimitCorrections = runtype.LimitCorrections
	LimitAttempts    = runtype.LimitAttempts
	LimitRetries     = runtype.LimitRetries
)

// The operations of an Edit, with the fields that each reads.
const (
	EditAdd     = runtype.EditAdd     // Title, Role, and a description in Text
	EditRemove  = runtype.EditRemove  // Task
	EditSkip    = runtype.EditSkip    // Task, and why in Text
	EditRetry   = runtype.EditRetry   // Task, Role, and guidance in Text
	EditApprove = runtype.EditApprove // Task (0 for the plan or the answer), a note in Text, and any Result
	EditReject  = runtype.EditReject  // Task, and the feedback in Text
	EditAnswer  = runtype.EditAnswer  // Task (0 for the planner), and the answer to its question in Text
	EditCancel  = runtype.EditCancel  // ends the run
	EditCompact = runtype.EditCompact // has a chat summarised ahead of its next reply
	EditTool    = runtype.EditTool    // one of PlanTools in Tool, and its JSON arguments in Text
)

// The errors that a Result's Halt may wrap, besides a *presets.Error.
var (
	ErrBudget      = runtype.ErrBudget
	ErrInterrupted = runtype.ErrInterrupted
)
