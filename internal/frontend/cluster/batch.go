package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
)

// Terms are what a batch's last invocation asks of the workers. They also apply to the rows that an
// earlier one queued, unless those have begun.
type Terms struct {
	MaxCost float64       `json:"max_cost,omitempty"`
	Wait    time.Duration `json:"wait,omitempty"`
	// Elsewhere is as in orchestrator.Cap.
	Elsewhere float64 `json:"elsewhere,omitempty"`
	// BatchAPI has the workers leave calls in the store, for the batch's command to submit.
	BatchAPI bool `json:"batch_api,omitempty"`
}

// Rows is the engineapi.Runner that hands the rows of one batch to the workers.
type Rows struct {
	client *Client
	wait   time.Duration
	left   atomic.Int64

	mutex sync.Mutex
	job   postgres.Job       // what the jobs have in common, once the terms are stored
	purse orchestrator.Purse // that came with the first of them
}

// Rows returns a Runner for one invocation of a batch. The workers get the wait, and the cap that is
// stored with the batch, in place of the Attendance that it passes.
func (c *Client) Rows(wait time.Duration) *Rows { return &Rows{client: c, wait: wait} }

// RunRow implements engineapi.Runner.
func (r *Rows) RunRow(ctx context.Context, agent *config.Agent, options orchestrator.RunOptions, row journal.RowOptions, terms runtype.RowTerms) (*orchestrator.Result, error) {
	job, err := r.open(ctx, options.Purse, terms.BatchAPI, func() (string, error) { return row.Batch, nil })
	if err != nil {
		return nil, err
	}
	job.PauseOnInvalid, job.NoFallback = terms.PauseOnInvalid, terms.NoFallback
	id, err := r.client.create(ctx, agent, options, row, job)
	if err != nil {
		return nil, err
	}
	return r.follow(ctx, id, 0, options.OnEvent)
}

// ResumeRow implements engineapi.Runner.
func (r *Rows) ResumeRow(ctx context.Context, id string, options orchestrator.ResumeOptions, terms runtype.RowTerms) (*orchestrator.Result, error) {
	job, err := r.open(ctx, options.Purse, terms.BatchAPI, func() (string, error) {
		stored, err := r.client.find(ctx, id)
		return stored.Batch, err
	})
	if err != nil {
		return nil, err
	}
	job.Limits, job.PauseOnInvalid, job.NoFallback = options.Limits, terms.PauseOnInvalid, terms.NoFallback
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

// open stores the terms ahead of the first row. Each wave of a capped batch has a new purse, and then
// the workers must learn what the last one has cost.
func (r *Rows) open(ctx context.Context, purse orchestrator.Purse, batchAPI bool, find func() (string, error)) (job postgres.Job, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.job.Batch != "" && r.purse == purse {
		return r.job, nil
	}
	if job.Batch, err = find(); err != nil {
		return job, err
	}
	limit, err := engineapi.Of(r.client.engine).CapOf(ctx, job.Batch)
	if err != nil {
		return job, err
	}
	if job.Terms, err = r.client.setTerms(ctx, job.Batch, func(terms *Terms) { *terms = Terms{limit.MaxCost, r.wait, limit.Elsewhere, batchAPI} }); err == nil {
		r.job, r.purse = job, purse
	}
	return job, err
}

// capped holds the job of a row that is queued by itself to the cap of its batch.
func (c *Client) capped(ctx context.Context, job postgres.Job, batchID string) (postgres.Job, error) {
	limit, err := engineapi.Of(c.engine).CapOf(ctx, batchID)
	if err != nil || limit.MaxCost == 0 {
		return job, err
	}
	job.Batch, job.Alone = batchID, true
	job.Terms, err = c.setTerms(ctx, batchID, func(terms *Terms) { terms.MaxCost, terms.Elsewhere = limit.MaxCost, limit.Elsewhere })
	return job, err
}

// setTerms also stores what the batch has cost so far, and returns the time of the change.
func (c *Client) setTerms(ctx context.Context, batchID string, change func(*Terms)) (set time.Time, err error) {
	tallies, err := engineapi.Of(c.engine).Store().Tallies(ctx, batchID)
	if err != nil {
		return set, err
	}
	outstanding, err := engineapi.Of(c.engine).Store().Outstanding(ctx, batchID)
	if err != nil {
		return set, err
	}
	spent, underWay := outstanding.Reserved, false
	for _, tally := range tallies {
		spent, underWay = spent+tally.Cost, underWay || tally.Status == journal.Running
	}
	err = postgres.Change(ctx, c.db, postgres.BatchKey(batchID), func(a *account, now time.Time) {
		if !underWay {
			*a = account{Terms: Terms{BatchAPI: a.BatchAPI}} // a wave may be between two rows
		}
		change(&a.Terms)
		a.Set, a.Spent, set = now, max(a.Spent, spent), now
	})
	return set, err
}
