// Package batch makes one run of each row of a file, and writes the results in the file's order.
//
// A batch is everything that one agent file has done in one store. A row is known by what the agent
// sees of it, so running a batch again does only the rows that are new, edited or unfinished.
package batch

import (
	"context"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/orchestrator"
)

type (
	// Options describe a batch. They have a field for each flag of baton batch, such as Rows, Out, First and MaxCost.
	Options = batch.Options
	// Policy says what becomes of the rows that have finished before.
	Policy = batch.Policy
	// Estimate is the calls, tokens and cost of a batch in which every row goes well at the first attempt.
	Estimate = batch.Estimate
	// Progress counts the rows that are Done, Failed, Paused and Running.
	Progress = batch.Progress
	// Report is how a Run went: its Progress, its Usage, the Causes of its failed rows, and in Pause why it stopped short.
	Report = batch.Report
	// ChangedError stops a batch whose finished rows are those of an agent that has changed since.
	ChangedError = batch.ChangedError
)

// The policies. The zero Policy keeps finished rows, unless the agent has changed since: then Run returns a *ChangedError.
const (
	Keep  = batch.Keep  // whatever agent they finished under
	Rerun = batch.Rerun // those of a changed agent run again, and reuse their unchanged turns
	Fresh = batch.Fresh // every row runs anew
)

// The errors that a Report's Pause may wrap, besides those of a Result's Halt.
var (
	ErrAllAlike  = batch.ErrAllAlike  // the first rows all failed or stalled for one cause
	ErrDetached  = batch.ErrDetached  // the calls are with a Batch API, as Options.Detach asks
	ErrWithdrawn = batch.ErrWithdrawn // someone else has cancelled the submission
	// ErrNothingSubmitted is the error of Withdraw for a batch that has nothing with a Batch API.
	ErrNothingSubmitted = batch.ErrNothingSubmitted
)

// Batch is an agent and its rows, checked and ready to run.
type Batch struct{ prepared *batch.Batch }

// Prepare checks the options and reads every row. It needs no store, and calls nothing.
func Prepare(ctx context.Context, agent *config.Agent, options Options) (*Batch, error) {
	prepared, err := batch.Prepare(ctx, agent, options)
	if err != nil {
		return nil, err
	}
	return &Batch{prepared}, nil
}

// Estimate sizes every wanted row. It needs no store, and calls nothing.
func (b *Batch) Estimate(ctx context.Context) (Estimate, error) { return b.prepared.Estimate(ctx) }

// Run works on the rows until each is over or paused, the batch pauses, or the context ends. Then it
// writes every row that the store has a run of.
//
// How the rows went is in the Report, and is no error. An error without a Report means that no row was started.
func (b *Batch) Run(ctx context.Context, engine *orchestrator.Engine) (*Report, error) {
	return b.prepared.Run(ctx, engine)
}

// Progress may be called at any time, from any goroutine.
func (b *Batch) Progress() Progress { return b.prepared.Progress() }

// Withdraw cancels all that an agent's batch has with Batch APIs, and returns how many submissions that was.
func Withdraw(ctx context.Context, engine *orchestrator.Engine, agent *config.Agent) (int, error) {
	return batch.Withdraw(ctx, engine, agent)
}
