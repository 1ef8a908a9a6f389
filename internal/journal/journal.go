// Package journal stores runs as append-only lists of opaque records. It holds all of baton's SQL,
// written once for every Backend. SQLite and PostgreSQL are subpackages.
//
// Only the holder of a run's Lease appends to it. Everyone else leaves edits in the inbox.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("that id is taken")
	ErrOwned    = errors.New("another process is working on it")
	// ErrLost is returned to a writer whose run has been taken over.
	ErrLost = errors.New("another process has taken it over")
	// ErrNotQueued is returned for a ticket that is no longer a run's.
	ErrNotQueued = errors.New("it has left the queue")
	// ErrFull is returned when the store's disk has no room, or only its reserve.
	ErrFull = errors.New("the disk is full")
	// ErrNoStore is returned for a store that was expected to exist.
	ErrNoStore = errors.New("no run has been stored")
)

// Backend is what differs from one database to another.
type Backend interface {
	// Connections returns a pool for reading, and one for the single writer.
	Connections() (reader, writer *sql.DB)
	// Rebind adapts a statement whose parameters are written $1, $2 and so on.
	Rebind(statement string) string
	// Owner returns the mark that this process leaves on what it owns.
	Owner(ctx context.Context) (string, error)
	// Alive reports whether another process, known by its mark, is still there. It is false for
	// this process's own mark.
	Alive(ctx context.Context, owner string) (bool, error)
	// Matching is a query for each doc that has all the words in a parameter, and whose number meets a comparison.
	Matching(parameter, comparison string) string
	// Shrink gives the space of deleted rows back.
	Shrink(ctx context.Context) error
	// Explain adds the store's name and the likely fix to a database error.
	Explain(err error) error
	Close() error
}

// Reserver is a Backend that holds some of its disk back.
type Reserver interface {
	// Committed is called after each commit.
	Committed()
	// SpendReserve gives the space up, and reports whether there was any.
	SpendReserve() bool
	// HasRoom is false from then until there is enough again.
	HasRoom() bool
}

// Store is an open journal. It is safe for concurrent use, and many processes may share one.
type Store struct {
	backend  Backend
	remote   Remote   // the backend again, if it is one
	reserver Reserver // likewise
	reader   *sql.DB
	writer   *writer
	// held names the runs and batches that this process owns. The database may still say so of
	// others, after a write has failed.
	held       sync.Map
	leases     atomic.Int64               // how many of those are runs, or are about to be
	statements *lru.Cache[string, string] // as written, to as rebound
}

// New makes a Store of a Backend whose schema is current.
func New(backend Backend) *Store {
	reader, writing := backend.Connections()
	s := &Store{backend: backend, reader: reader}
	s.statements, _ = lru.New[string, string](256) // it fails only for a size below 1
	s.remote, _ = backend.(Remote)
	s.reserver, _ = backend.(Reserver)
	s.writer = startWriter(s, writing)
	return s
}

// Backend returns what the store was made of.
func (s *Store) Backend() Backend { return s.backend }

// CheckRoom returns ErrFull while the store lives on its reserve, which is for work that is under way.
func (s *Store) CheckRoom() error {
	if s.reserver != nil && !s.reserver.HasRoom() {
		return s.backend.Explain(ErrFull)
	}
	return nil
}

// Close waits for the writes under way. Whatever this process still owns becomes free.
func (s *Store) Close() error {
	s.writer.stop()
	return s.backend.Close()
}

// hold reports false for a run that this process has already.
func (s *Store) hold(run string) bool {
	_, taken := s.held.LoadOrStore(run, true)
	if !taken {
		s.leases.Add(1)
	}
	return !taken
}

func (s *Store) letGo(run string) {
	s.held.Delete(run)
	s.leases.Add(-1)
}

func (s *Store) rebind(statement string) string {
	rebound, ok := s.statements.Get(statement)
	if !ok {
		rebound = s.backend.Rebind(statement)
		s.statements.Add(statement, rebound)
	}
	return rebound
}

// alive reports whether the owner of what is held under a key is still at work on it.
func (s *Store) alive(ctx context.Context, owner string, key any) (bool, error) {
	if owner == "" {
		return false, nil
	}
	if _, ticket := splitOwner(owner); ticket != "" {
		return true, nil
	}
	if _, ok := s.held.Load(key); ok {
		return true, nil
	}
	return s.backend.Alive(ctx, owner)
}

// query yields each row as scan reads it, and ends with the first error. On a Remote, all rows
// are scanned before the first is yielded.
func query[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), statement string, args ...any) iter.Seq2[T, error] {
	read := func(yield func(T) bool) error {
		// Reads are short, and the SQLite driver starts a goroutine a row to watch a context.
		rows, err := s.reader.QueryContext(context.WithoutCancel(ctx), s.rebind(statement), s.storable(args)...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if item, err := scan(rows); err != nil || !yield(item) {
				return err
			}
		}
		return rows.Err()
	}
	return func(yield func(T, error) bool) {
		each := func(item T) bool { return yield(item, nil) }
		err := ctx.Err()
		switch {
		case err != nil:
		case s.remote != nil:
			err = s.backend.Explain(queryRemotely(ctx, s, read, each))
		default:
			err = s.backend.Explain(read(each))
		}
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

func collect[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func first[T any](rows iter.Seq2[T, error]) (T, error) {
	for item, err := range rows {
		return item, err
	}
	var none T
	return none, ErrNotFound
}

// firstOf is first for rows that have been collected.
func firstOf[T any](items []T, err error) (item T, _ error) {
	if err != nil {
		return item, err
	} else if len(items) == 0 {
		return item, ErrNotFound
	}
	return items[0], nil
}

// unindexed makes an expression of a text column, which keeps the database from choosing that column's index.
func unindexed(column string) string { return column + " || ''" }

func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// list gives the parameters of an IN, numbered from first.
func list[T any](first int, values []T) (marks string, args []any) {
	each := make([]string, len(values))
	for i, value := range values {
		each[i], args = "$"+strconv.Itoa(first+i), append(args, value)
	}
	return strings.Join(each, ","), args
}
