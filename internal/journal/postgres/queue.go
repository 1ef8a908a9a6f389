package postgres

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/rs/zerolog"

	"github.com/baton/baton/internal/journal"
)

// Job asks a worker to work on one run. Its JSON is a stored format.
//
// Jobs are not unique, so that no successor is ever dropped. A spare one does no harm: it needs the
// run's ticket and then its lease.
type Job struct {
	Run    string            `json:"run"`
	Ticket string            `json:"ticket"`
	Batch  string            `json:"batch,omitempty"` // whose terms apply,
	Terms  time.Time         `json:"terms,omitzero"`  // as they were set at this time or later
	Limits map[string]string `json:"limits,omitempty"`
	Wait   time.Duration     `json:"wait,omitempty"`
	// Alone marks a row that was queued by itself, so that no batch command would submit its calls.
	Alone bool `json:"alone,omitempty"`
	// These are as in runtype.RowTerms.
	PauseOnInvalid bool `json:"pause_on_invalid,omitempty"`
	NoFallback     bool `json:"no_fallback,omitempty"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "baton_run" }

// Priority orders jobs, the lowest first.
type Priority int

// The priorities. A run that has begun does not go to the back, nor does a single one wait for a batch.
const (
	Begun Priority = iota + 1
	Single
	Row
)

const (
	// jobTimeout is finite because River rescues no other job. A run that outlasts it is handed on.
	jobTimeout = 7 * 24 * time.Hour
	// River also tells workers of new jobs at most this often.
	fetchCooldown = 10 * time.Millisecond
	fetchPoll     = 200 * time.Millisecond
	// A finished job says nothing that the journal does not.
	jobRetention = time.Minute
)

func (db *DB) riverConfig() *river.Config {
	// River reports every broken connection as an error, and Retry says that once.
	logger := zerolog.Nop()
	if db.options.Logger.GetLevel() <= zerolog.DebugLevel {
		logger = db.options.Logger.Level(zerolog.WarnLevel)
	}
	return &river.Config{
		ID: db.lease.mark, Logger: slog.New(zerolog.NewSlogHandler(logger)),
		JobTimeout: jobTimeout, FetchCooldown: fetchCooldown, FetchPollInterval: fetchPoll,
		CompletedJobRetentionPeriod: jobRetention, CancelledJobRetentionPeriod: jobRetention,
	}
}

// Enqueue adds a job to the journal's transaction under way, for a Commit's Also. The jobs of one
// transaction are inserted together as it ends.
func (db *DB) Enqueue(_ *journal.Tx, job Job, priority Priority) {
	db.pending = append(db.pending, job.at(priority))
}

func (j Job) at(priority Priority) river.InsertManyParams {
	return river.InsertManyParams{Args: j, InsertOpts: &river.InsertOpts{Priority: int(priority)}}
}

func (db *DB) insert(tx *sql.Tx, jobs []river.InsertManyParams) error {
	if len(jobs) == 0 {
		return nil
	}
	client, err := db.inserter()
	if err == nil {
		_, err = client.InsertManyFastTx(context.Background(), tx, jobs)
	}
	return err
}

func (db *DB) newInserter() (*river.Client[*sql.Tx], error) {
	return river.NewClient(riverdatabasesql.New(db.reader), db.riverConfig())
}

// Handler works on a job. It returns how soon the job is to be offered again, or 0 for never.
type Handler func(context.Context, Job) (again time.Duration)

type worker struct {
	river.WorkerDefaults[Job]
	db     *DB
	handle Handler
	active sync.Map // by the id of the job
}

func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	w.active.Store(job.ID, true)
	defer w.active.Delete(job.ID)
	term, err := w.db.Term(ctx)
	if err != nil {
		return river.JobSnooze(fetchPoll)
	}
	// The term is the parent, so that its end reaches every call before Term returns again.
	working, cancel := context.WithCancel(term)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if again := w.handle(working, job.Args); again > 0 {
		return river.JobSnooze(again)
	}
	return nil
}

// Work hands up to so many jobs at once to handle, until the context ends. That, or the loss of this
// process's lease, ends the handlers' contexts. Meanwhile it rescues the jobs of dead workers.
func (db *DB) Work(ctx context.Context, concurrency int, handle Handler) error {
	db.lease.mutex.Lock()
	db.lease.worker = true
	db.lease.mutex.Unlock()
	if err := db.Retry(ctx, func() error { return db.renew(ctx, 0) }); err != nil {
		return db.Explain(err)
	}
	listening, err := pgxpool.ParseConfig(db.config.ConnString())
	if err != nil {
		return errAddress
	}
	listening.ConnConfig, listening.MaxConns = db.config, 1
	listener, err := pgxpool.NewWithConfig(ctx, listening)
	if err != nil {
		return db.Explain(err)
	}
	defer listener.Close()

	w, config := &worker{db: db, handle: handle}, db.riverConfig()
	config.Workers, config.Queues = river.NewWorkers(), map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: concurrency}}
	river.AddWorker(config.Workers, w)
	client, err := river.NewClient(riverdatabasesql.NewWithPgxListener(db.reader, listener), config)
	if err != nil {
		return err
	}
	if err := db.Retry(ctx, func() error { return client.Start(ctx) }); err != nil {
		return db.Explain(err)
	}
	w.keepRescuing(ctx)
	<-client.Stopped()
	return nil
}
