package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/journal"
	"github.com/baton/baton/orchestrator/journal/postgres"
)

// Terms are what a batch's last invocation asks of the workers. They also apply to the rows that an
// earlier one queued, unless those have begun.
type Terms struct {
	MaxCost float64       `json:"max_cost,omitempty"`
	Wait    time.Duration `json:"wait,omitempty"`
}

// Rows is the batch.Runner that hands the rows of one batch to the workers.
type Rows struct {
	client *Client
	terms  Terms

	mutex sync.Mutex
	batch string // once the terms are stored
}

// Rows returns a Runner for one invocation of a batch. The terms stand in for the Purse and the Wait
// that the batch passes, which could not reach a worker.
func (c *Client) Rows(terms Terms) *Rows { return &Rows{client: c, terms: terms} }

// Run implements batch.Runner.
func (r *Rows) Run(ctx context.Context, agent *config.Agent, options orchestrator.RunOptions) (*orchestrator.Result, error) {
	batch, err := r.open(ctx, func() (string, error) { return options.Row.Batch, nil })
	if err != nil {
		return nil, err
	}
	id, err := r.client.create(ctx, agent, options, postgres.Job{Batch: batch})
	if err != nil {
		return nil, err
	}
	return (&follower{Client: r.client, id: id, onEvent: options.OnEvent}).follow(ctx)
}

// Resume implements batch.Runner.
func (r *Rows) Resume(ctx context.Context, id string, options orchestrator.ResumeOptions) (*orchestrator.Result, error) {
	batch, err := r.open(ctx, func() (string, error) {
		stored, err := r.client.find(ctx, id)
		return stored.Batch, err
	})
	if err != nil {
		return nil, err
	}
	stored, err := r.client.enqueue(ctx, id, postgres.Job{Batch: batch, Limits: options.Limits})
	if err != nil {
		return nil, err
	}
	return (&follower{Client: r.client, id: id, after: stored.Seq, onEvent: options.OnEvent}).follow(ctx)
}

// open stores the terms ahead of the first row, with what the batch has cost so far.
func (r *Rows) open(ctx context.Context, find func() (string, error)) (string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.batch != "" {
		return r.batch, nil
	}
	batch, err := find()
	if err != nil {
		return "", err
	}
	tallies, err := r.client.engine.Store().Tallies(ctx, batch)
	if err != nil {
		return "", err
	}
	var spent float64
	var underWay bool
	for _, tally := range tallies {
		spent, underWay = spent+tally.Cost, underWay || tally.Status == journal.Running
	}
	err = postgres.Change(ctx, r.client.db, postgres.BatchKey(batch), func(a *account, _ time.Time) {
		if !underWay {
			*a = account{}
		}
		a.Terms, a.Spent = r.terms, max(a.Spent, spent)
	})
	if err == nil {
		r.batch = batch
	}
	return batch, err
}
