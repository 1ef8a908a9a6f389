package cluster

import (
	"context"
	"sync"
	"sync/atomic"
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
	left   atomic.Int64

	mutex sync.Mutex
	job   postgres.Job // what the jobs have in common, once the terms are stored
}

// Rows returns a Runner for one invocation of a batch. The terms stand in for the Purse and the Wait
// that the batch passes, which could not reach a worker.
func (c *Client) Rows(terms Terms) *Rows { return &Rows{client: c, terms: terms} }

// Run implements batch.Runner.
func (r *Rows) Run(ctx context.Context, agent *config.Agent, options orchestrator.RunOptions) (*orchestrator.Result, error) {
	job, err := r.open(ctx, func() (string, error) { return options.Row.Batch, nil })
	if err != nil {
		return nil, err
	}
	id, err := r.client.create(ctx, agent, options, job)
	if err != nil {
		return nil, err
	}
	return r.follow(ctx, id, 0, options.OnEvent)
}

// Resume implements batch.Runner.
func (r *Rows) Resume(ctx context.Context, id string, options orchestrator.ResumeOptions) (*orchestrator.Result, error) {
	job, err := r.open(ctx, func() (string, error) {
		stored, err := r.client.find(ctx, id)
		return stored.Batch, err
	})
	if err != nil {
		return nil, err
	}
	job.Limits = options.Limits
	stored, err := r.client.enqueue(ctx, id, job)
	if err != nil {
		return nil, err
	}
	return r.follow(ctx, id, stored.Seq, options.OnEvent)
}

func (r *Rows) follow(ctx context.Context, id string, after int, onEvent func(orchestrator.Event)) (*orchestrator.Result, error) {
	result, err := (&follower{Client: r.client, id: id, after: after, onEvent: onEvent}).follow(ctx)
	if err != nil {
		r.left.Add(1)
	}
	return result, err
}

// Left counts the rows that were with the workers when the batch stopped following them.
func (r *Rows) Left() int { return int(r.left.Load()) }

// open stores the terms ahead of the first row, with what the batch has cost so far.
func (r *Rows) open(ctx context.Context, find func() (string, error)) (job postgres.Job, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.job.Batch != "" {
		return r.job, nil
	}
	if job.Batch, err = find(); err != nil {
		return job, err
	}
	tallies, err := r.client.engine.Store().Tallies(ctx, job.Batch)
	if err != nil {
		return job, err
	}
	var spent float64
	var underWay bool
	for _, tally := range tallies {
		spent, underWay = spent+tally.Cost, underWay || tally.Status == journal.Running
	}
	err = postgres.Change(ctx, r.client.db, postgres.BatchKey(job.Batch), func(a *account, now time.Time) {
		if !underWay {
			*a = account{}
		}
		a.Terms, a.Set, a.Spent = r.terms, now, max(a.Spent, spent)
		job.Terms = now
	})
	if err == nil {
		r.job = job
	}
	return job, err
}
