// Package engineapi is what baton's own packages may ask of an Engine beyond its public methods.
package engineapi

import (
	"context"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/enginehook"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/orchestrator"
)

// Engine has the methods of orchestrator's type internal, which documents each of them.
type Engine interface {
	// What the Engine was opened with.
	Store() *journal.Store
	Check(name string) orchestrator.Check

	// Agents.
	Fingerprint(*config.Agent) (string, error)
	Redactor(*config.Agent) (func(string) string, error)

	// Reading runs.
	About(ctx context.Context, id string) string
	Admits(orchestrator.Filter, journal.Run) bool
	CostOfReused(context.Context, *orchestrator.Result) (all, inReview float64, err error)
	DiffCommand(id string, only ...int) string
	History(ctx context.Context, id string) (record.History, *orchestrator.Result, error)
	Outcome(context.Context, journal.Run) (*orchestrator.Result, error)
	StoreFilter(context.Context, orchestrator.Filter) (journal.Filter, error)
	Summarize(journal.Run) orchestrator.Summary
	TracksFiles(ctx context.Context, id string) (bool, error)

	// Changing stored runs.
	Reconfigure(ctx context.Context, id string, agent *config.Agent) error
	Recount(ctx context.Context, stored journal.Run, current *config.Agent) error
	Reread(ctx context.Context, id string, options orchestrator.Reread) error
	SetTag(id, tag string) error

	// Batches.
	Runner
	BatchAPI(context.Context, journal.Lane) (config.Model, batchapi.API, error)
	CapOf(ctx context.Context, batch string) (journal.Cap, error)
	Collect(ctx context.Context, id string, outcomes []journal.Collected) error

	// The workers' queue.
	CreateQueued(context.Context, *config.Agent, orchestrator.RunOptions, journal.RowOptions, journal.Ticket) (string, error)
	Enqueue(ctx context.Context, id string, limits map[string]string, ticket journal.Ticket) error
	Redeem(ctx context.Context, id string, ticket journal.Ticket, accept func(agent *config.Agent, dir, workspace string) error,
		options orchestrator.ResumeOptions, terms runtype.RowTerms) (*orchestrator.Result, error)
}

// Runner works on the rows of a batch. An Engine does so itself, and a queue's client has workers do it.
type Runner interface {
	RunRow(context.Context, *config.Agent, orchestrator.RunOptions, journal.RowOptions, runtype.RowTerms) (*orchestrator.Result, error)
	ResumeRow(ctx context.Context, id string, options orchestrator.ResumeOptions, terms runtype.RowTerms) (*orchestrator.Result, error)
}

// Of returns the internal methods of an Engine.
func Of(engine *orchestrator.Engine) Engine { return enginehook.Internals(engine).(Engine) }

// Open is orchestrator.Open on a store that is open already, in place of Options.DB. The Engine closes it.
func Open(store *journal.Store, options orchestrator.Options) (*orchestrator.Engine, error) {
	return enginehook.OpenOn.(func(*journal.Store, orchestrator.Options) (*orchestrator.Engine, error))(store, options)
}
