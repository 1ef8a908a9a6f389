// Package cluster spreads runs over worker processes that share a PostgreSQL store: the worker, the
// client that queues and follows runs, and the rate limits and cost caps that hold across them.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/orchestrator"
)

// ErrNoQueue is returned for an Engine whose store is not in PostgreSQL.
var ErrNoQueue = errors.New("workers and --queue need a store in PostgreSQL: give --db postgres://USER@HOST/DATABASE, or set BATON_DB")

// Client hands runs to the workers and follows them. Ending a context leaves the run to go on.
type Client struct {
	engine   *orchestrator.Engine
	db       *postgres.DB
	watch    *watch
	admitted *semaphore.Weighted
}

// handOvers bounds the runs that are handed over at once, so that a batch's first rows start early.
const handOvers = 64

// NewClient returns a Client, which tells note what keeps runs waiting. Close it before the Engine.
func NewClient(engine *orchestrator.Engine, note func(string)) (*Client, error) {
	db := postgres.Of(engineapi.Of(engine).Store())
	if db == nil {
		return nil, ErrNoQueue
	}
	return &Client{engine: engine, db: db, watch: startWatch(db, note), admitted: semaphore.NewWeighted(handOvers)}, nil
}

// Close stops following.
func (c *Client) Close() { c.watch.close() }

// Run is Engine.Run on a worker. If the context ends first, it returns the run as it stands.
func (c *Client) Run(ctx context.Context, agent *config.Agent, options orchestrator.RunOptions) (*orchestrator.Result, error) {
	job := postgres.Job{Wait: options.Wait}
	id, err := c.create(ctx, agent, options, journal.RowOptions{}, job)
	if err != nil {
		return nil, err
	}
	return c.attend(ctx, id, 0, job, options.Attendance)
}

// Resume is Engine.Resume on a worker. A run that is queued already is only followed.
func (c *Client) Resume(ctx context.Context, id string, options orchestrator.ResumeOptions) (*orchestrator.Result, error) {
	if options.Reread != nil {
		if err := engineapi.Of(c.engine).Reread(ctx, id, *options.Reread); err != nil {
			return nil, err
		}
	}
	job := postgres.Job{Wait: options.Wait, Limits: options.Limits}
	stored, err := c.enqueue(ctx, id, job)
	if err != nil {
		return nil, err
	}
	return c.attend(ctx, stored.ID, stored.Seq, job, options.Attendance)
}

// Start queues a stored run, unless it is queued or over, and does not follow it.
func (c *Client) Start(ctx context.Context, id string, limits map[string]string) error {
	err := engineapi.Of(c.engine).Reread(ctx, id, orchestrator.Reread{})
	if err == nil {
		_, err = c.enqueue(ctx, id, postgres.Job{Limits: limits})
	}
	return err
}

func ticketOf(db *postgres.DB, job postgres.Job, priority postgres.Priority) journal.Ticket {
	return journal.Ticket{ID: job.Ticket, Enqueue: func(tx *journal.Tx, run string) error {
		job.Run = run
		db.Enqueue(tx, job, priority)
		return nil
	}}
}

func (c *Client) newTicket(job postgres.Job) journal.Ticket {
	job.Ticket = rand.Text()[:12]
	if job.Batch != "" {
		return ticketOf(c.db, job, postgres.Row)
	}
	return ticketOf(c.db, job, postgres.Single)
}

func (c *Client) create(ctx context.Context, agent *config.Agent, options orchestrator.RunOptions, row journal.RowOptions, job postgres.Job) (string, error) {
	if err := c.admitted.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer c.admitted.Release(1)
	options.Attendance = orchestrator.Attendance{}
	return engineapi.Of(c.engine).CreateQueued(ctx, agent, options, row, c.newTicket(job))
}

// find leaves it to the engine to know which run is the last, and how to say that there is none.
func (c *Client) find(ctx context.Context, id string) (journal.Run, error) {
	stored, err := engineapi.Of(c.engine).Store().Run(ctx, id)
	if !errors.Is(err, journal.ErrNotFound) {
		return stored, err
	}
	summary, err := c.engine.Summary(ctx, id)
	if err != nil {
		return stored, err
	}
	return engineapi.Of(c.engine).Store().Run(ctx, summary.Run)
}

// enqueue returns the run as it was before.
func (c *Client) enqueue(ctx context.Context, id string, job postgres.Job) (journal.Run, error) {
	if err := c.admitted.Acquire(ctx, 1); err != nil {
		return journal.Run{}, err
	}
	defer c.admitted.Release(1)
	stored, err := c.find(ctx, id)
	if err != nil || orchestrator.Status(stored.Status).Over() || stored.Ticket() != "" && len(job.Limits) == 0 {
		return stored, err
	}
	if stored.Batch != "" && job.Batch == "" {
		if job, err = c.capped(ctx, job, stored.Batch); err != nil {
			return stored, err
		}
	}
	return stored, engineapi.Of(c.engine).Enqueue(ctx, stored.ID, job.Limits, c.newTicket(job))
}

// attend follows a run from after a record. Questions are asked once the run has paused for them,
// so that no worker waits for a person.
func (c *Client) attend(ctx context.Context, id string, after int, job postgres.Job, attendance orchestrator.Attendance) (*orchestrator.Result, error) {
	f := &follower{Client: c, id: id, after: after, onEvent: attendance.OnEvent}
	postponed := map[int]bool{}
	for {
		result, err := f.follow(ctx)
		if err == nil && (result.Status != orchestrator.Paused || result.Halt != nil || attendance.Approve == nil) {
			return result, nil
		}
		var answered bool
		if err == nil {
			answered, err = c.ask(ctx, result.Questions, attendance, postponed)
		}
		if err == nil && !answered {
			return result, nil
		} else if err == nil {
			_, err = c.enqueue(ctx, id, postgres.Job{Wait: job.Wait})
		}
		if ctx.Err() != nil {
			leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			return c.engine.Show(leaving, id)
		} else if err != nil {
			return nil, err
		}
	}
}

// ask reports whether a question has been answered, here or elsewhere.
func (c *Client) ask(ctx context.Context, questions []orchestrator.Question, attendance orchestrator.Attendance, postponed map[int]bool) (bool, error) {
	for _, question := range questions {
		if postponed[question.ID] || question.Kind == orchestrator.AboutStall {
			continue
		}
		verdict, err := attendance.Approve(ctx, question)
		postponed[question.ID] = err != nil
		if err != nil {
			continue
		}
		_, err = c.engine.Edit(ctx, question.Run, question.Answer(verdict))
		if _, tooLate := errors.AsType[*orchestrator.RefusedError](err); tooLate {
			err = nil
		}
		return true, err
	}
	return false, nil
}
