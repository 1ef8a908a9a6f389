package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// outage is how a DB waits for its server.
type outage struct {
	reported    atomic.Bool
	impatient   context.Context
	stopWaiting context.CancelFunc
}

// StopWaiting makes reads and writes fail while the server is away, for a process that has been
// told to end.
func (db *DB) StopWaiting() { db.outage.stopWaiting() }

// lastTries is how often a DB that has stopped waiting still tries, which gets it past a deadlock
// or a stale connection.
const lastTries = 3

// Retry implements journal.Remote.
func (db *DB) Retry(ctx context.Context, try func() error) error {
	delays := backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 500 * time.Millisecond}
	for tries := 1; ; tries++ {
		err := try()
		if err == nil && tries > 1 && db.outage.reported.CompareAndSwap(true, false) {
			db.options.Logger.Info().Msg("the database is back")
		}
		if err == nil || !passing(err) || tries >= lastTries && db.outage.impatient.Err() != nil {
			return err
		}
		if tries == lastTries && db.outage.reported.CompareAndSwap(false, true) {
			db.options.Logger.Warn().Msgf("waiting for the database: %v", db.Explain(err))
		}
		select {
		case <-time.After(delays.NextBackOff()):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// passing reports an error that says nothing about the statement, which may well succeed later.
func passing(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case "40001", "40P01", // a conflict with another transaction
			"25P03", "57P05", // a session that was idle too long
			"57P01", "57P02", "57P03", // a server that stops or starts
			"53100", "53300": // no disk space or connection to spare
			return true
		}
		return strings.HasPrefix(refusal.Code, "08") && refusal.Code != "08P01"
	}
	if errors.Is(err, context.Canceled) {
		return false
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// firstLine leaves out the same fault for each further address and TLS mode.
func firstLine(err error) string {
	line, _, _ := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	return line
}
