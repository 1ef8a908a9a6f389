package postgres

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"
)

// DefaultLease is how long a process that has fallen silent keeps what it owns.
const DefaultLease = 10 * time.Second

// renewals is how many times a lease is renewed within its length.
const renewals = 5

// ErrLeaseLost is the cause that ends a Term.
var ErrLeaseLost = errors.New("this worker was silent for too long, and its runs have gone to others")

// lease shows other processes that this one lives. It is taken when first needed.
type lease struct {
	mark string
	pool *sql.DB       // of its own, so that no busy statement delays a renewal
	turn chan struct{} // held while renewing

	mutex   sync.Mutex
	worker  bool
	renewed time.Time // when the last renewal that succeeded was begun
	steady  time.Time // since when renewals have had no gap
	term    context.Context
	endTerm context.CancelCauseFunc
	stop    context.CancelFunc
	keeper  sync.WaitGroup
}

// Owner implements journal.Backend.
func (db *DB) Owner(ctx context.Context) (string, error) {
	_, err := db.Term(ctx)
	return db.lease.mark, err
}

// Term makes sure that this process's lease is in force, and returns a context that ends if a
// worker takes that lease away. A later call then begins a new term.
func (db *DB) Term(ctx context.Context) (context.Context, error) {
	if term := db.freshTerm(db.options.Lease / 2); term != nil {
		return term, nil
	}
	if err := db.Retry(ctx, func() error { return db.renew(ctx, db.options.Lease/2) }); err != nil {
		return nil, db.Explain(err)
	}
	db.lease.mutex.Lock()
	defer db.lease.mutex.Unlock()
	return db.lease.term, nil
}

func (db *DB) freshTerm(age time.Duration) context.Context {
	l := &db.lease
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if time.Since(l.renewed) < age {
		return l.term
	}
	return nil
}

// renew renews the lease, unless it is younger than age.
func (db *DB) renew(ctx context.Context, age time.Duration) error {
	l := &db.lease
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if db.freshTerm(age) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), db.options.Lease/2)
	defer cancel()
	l.mutex.Lock()
	began, worker := time.Now(), l.worker
	l.mutex.Unlock()
	kept, err := changed(l.pool.ExecContext(ctx, noteRecovery+"UPDATE leases SET renewed = now(), worker = $2, backend = pg_backend_pid() WHERE mark = $1", l.mark, worker))
	if err == nil && kept == 0 {
		l.beginTerm()
		_, err = l.pool.ExecContext(ctx, "INSERT INTO leases VALUES ($1, now(), $2, pg_backend_pid()) ON CONFLICT DO NOTHING", l.mark, worker)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err != nil {
		l.steady = time.Time{}
		return err
	}
	if l.steady.IsZero() || time.Since(l.renewed) > db.options.Lease/2 {
		l.steady = time.Now()
	}
	l.renewed = began
	if l.stop == nil {
		var kept context.Context
		kept, l.stop = context.WithCancel(context.Background())
		l.keeper.Go(func() { db.keepLease(kept) })
	}
	return nil
}

func (l *lease) beginTerm() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.endTerm != nil {
		l.endTerm(ErrLeaseLost)
	}
	l.term, l.endTerm = context.WithCancelCause(context.Background())
}

func (db *DB) keepLease(ctx context.Context) {
	for ticks := time.Tick(db.options.Lease / renewals); ; {
		select {
		case <-ticks:
			_ = db.Retry(ctx, func() error { return db.renew(ctx, 0) }) // whoever needs the lease meets the fault too
		case <-ctx.Done():
			return
		}
	}
}

// mayJudge reports that this process has reached the server for a whole lease. Until then, the
// silence of others may be the server's fault.
func (db *DB) mayJudge() bool {
	l := &db.lease
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return !l.steady.IsZero() && l.renewed.Sub(l.steady) >= db.options.Lease && time.Since(l.renewed) < db.options.Lease/2
}

const (
	// serverBack is when the server last came back. After a crash, the first statement that begins
	// with noteRecovery takes that time.
	serverBack = "GREATEST(pg_postmaster_start_time(), COALESCE((SELECT ended FROM recovery), now()))"
	// inForce holds of a lease whose length in seconds is $1. Each starts afresh with the server. A
	// command's also ends with its connection, so that one that was killed can be run again at once.
	// A worker's does not, or a proxy's restart would have all calls in flight made again.
	inForce = "(GREATEST(renewed, " + serverBack + ") > now() - make_interval(secs => $1) AND " +
		"(worker OR renewed <= " + serverBack + " OR EXISTS (SELECT FROM pg_stat_get_activity(backend))))"
	noteRecovery = "WITH noted AS (INSERT INTO recovery (ended) VALUES (now()) ON CONFLICT DO NOTHING) "
)

// Alive implements journal.Backend.
func (db *DB) Alive(ctx context.Context, owner string) (alive bool, err error) {
	if owner == db.lease.mark {
		return false, nil
	}
	err = db.Retry(ctx, func() error {
		return db.reader.QueryRowContext(context.WithoutCancel(ctx), noteRecovery+"SELECT EXISTS (SELECT FROM leases WHERE mark = $2 AND "+inForce+")",
			db.options.Lease.Seconds(), owner).Scan(&alive)
	})
	return alive, db.Explain(err)
}

func (db *DB) endLease() {
	l := &db.lease
	l.mutex.Lock()
	stop := l.stop
	l.mutex.Unlock()
	if stop == nil && db.serial == 0 {
		return
	}
	if stop != nil {
		stop()
		l.keeper.Wait()
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	// Should this fail, the lease runs out by itself.
	_, _ = l.pool.ExecContext(ctx, "WITH gone AS (DELETE FROM leases WHERE mark = $1) DELETE FROM receipts WHERE mark = $1", l.mark)
}
