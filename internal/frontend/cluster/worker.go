package cluster

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/pause"
	"github.com/baton/baton/orchestrator"
)

const (
	// retrySoon is when a job comes back whose run was held by another process, or was lost.
	retrySoon = 100 * time.Millisecond
	// A worker that cannot take a run rests, so as not to race through the queue, and then leaves
	// the job to others for a while.
	declineRest = 250 * time.Millisecond
	declineFor  = time.Second
)

type worker struct {
	engine  *orchestrator.Engine
	db      *postgres.DB
	logger  zerolog.Logger
	host    string
	keys    keyring
	batches sync.Map // of *batchShare, by the batch's id
	said    sync.Map // the reasons for declining that have been logged
}

// batchShare is what the rows of one batch share on a worker.
type batchShare struct {
	purse   sharedPurse
	breaker batch.CircuitBreaker

	mutex   sync.Mutex
	account account
	read    time.Time
}

// termsPoll is how late rows that are queued already may learn of a later invocation's terms.
const termsPoll = 250 * time.Millisecond

func (s *batchShare) terms(ctx context.Context, since time.Time) (Terms, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.account.Set.Before(since) || time.Since(s.read) > termsPoll {
		account, _, err := postgres.Read[account](ctx, s.purse.db, s.purse.key)
		if err != nil {
			return Terms{}, err
		}
		s.account, s.read = account, time.Now()
	}
	return s.account.Terms, nil
}

// Work takes up to so many runs at once from the queue, until the context ends. Then it hands those
// under way to the other workers.
func Work(ctx context.Context, engine *orchestrator.Engine, concurrency int, logger zerolog.Logger) error {
	w := &worker{engine: engine, db: postgres.Of(engineapi.Of(engine).Store()), logger: logger}
	if w.db == nil {
		return ErrNoQueue
	}
	w.keys.db = w.db
	w.host, _ = os.Hostname() // it only names the worker in messages
	if err := w.db.Work(ctx, concurrency, w.work); ctx.Err() == nil {
		return err
	}
	return nil
}

func (w *worker) work(ctx context.Context, job postgres.Job) (again time.Duration) {
	began := time.Now()
	options, terms, share, err := w.optionsFor(ctx, job)
	var result *orchestrator.Result
	if err == nil {
		watched, stop := w.keys.watching(ctx)
		defer stop()
		accept := func(agent *config.Agent, dir, workspace string) error {
			return errors.Join(lacks(agent, dir, workspace), w.keys.refuses(ctx, agent))
		}
		result, err = engineapi.Of(w.engine).Redeem(watched, job.Run, ticketOf(w.db, job, postgres.Begun), accept, options, terms)
	}
	switch {
	case errors.Is(err, journal.ErrNotQueued):
	case errors.Is(err, journal.ErrLost):
		w.logger.Warn().Str("run", job.Run).Msg("the run was taken over while this worker was silent")
		return retrySoon
	case err == nil:
		w.logger.Debug().Str("run", job.Run).Str("status", string(result.Status)).Msg("run released")
		// In a wave, the rows behind one that met the cap may need no more money to finish.
		if share != nil && share.breaker.ShouldPause(result, began) && (!terms.BatchAPI || !result.Stop.Shared) {
			w.pauseBatch(ctx, job, result.Cause)
		}
	case errors.Is(err, orchestrator.ErrOwned) || ctx.Err() != nil:
		return retrySoon
	default:
		w.decline(ctx, job, err)
		return declineFor
	}
	return 0
}

func (w *worker) optionsFor(ctx context.Context, job postgres.Job) (options orchestrator.ResumeOptions, row runtype.RowTerms, share *batchShare, err error) {
	options.Limits, options.Wait = job.Limits, job.Wait
	row.PauseOnInvalid, row.NoFallback = job.PauseOnInvalid, job.NoFallback
	if job.Batch == "" {
		return options, row, nil, nil
	}
	key := postgres.BatchKey(job.Batch)
	known, _ := w.batches.LoadOrStore(job.Batch, &batchShare{purse: sharedPurse{db: w.db, key: key, turn: make(chan struct{}, 1)}})
	share = known.(*batchShare)
	terms, err := share.terms(ctx, job.Terms)
	row.BatchAPI = terms.BatchAPI && !job.Alone
	options.Wait = cmp.Or(job.Wait, terms.Wait)
	if terms.MaxCost > 0 {
		options.Purse = &share.purse
	}
	return options, row, share, err
}

// pauseBatch needs no command to attend the batch. Should it fail, the next row meets the same fault.
func (w *worker) pauseBatch(ctx context.Context, job postgres.Job, cause string) {
	if n, err := w.db.Withdraw(ctx, job); err != nil && ctx.Err() == nil {
		w.logger.Warn().Str("batch", job.Batch).Msgf("the batch could not be paused: %v", err)
	} else if n > 0 {
		w.logger.Warn().Str("batch", job.Batch).Int("rows", n).Msgf("paused the batch: %q", cause)
	}
}

func (w *worker) decline(ctx context.Context, job postgres.Job, why error) {
	if _, said := w.said.LoadOrStore(why.Error(), true); !said {
		w.logger.Warn().Str("run", job.Run).Msgf("leaving runs to other workers: %q", why)
	}
	_ = w.db.Decline(ctx, job, "the one on "+w.host+" cannot take it: "+why.Error()) // the log has it too
	pause.For(ctx, declineRest)
}
