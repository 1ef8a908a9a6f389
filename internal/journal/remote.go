package journal

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// Remote is a Backend behind a network: its connections can break, each statement costs a round
// trip, and other processes write while this one does.
type Remote interface {
	Backend
	// Retry calls read until it ends in anything but an outage.
	Retry(ctx context.Context, read func() error) error
	// Transact commits what apply does exactly once, calling it again as often as that takes.
	Transact(apply func(*sql.Tx) error) error
	// Advance makes many RunUpdates in one round trip, and marks those that were not fenced off.
	Advance(tx *sql.Tx, updates []*RunUpdate) error
	// Exclude keeps every other Transact waiting until tx ends.
	Exclude(tx *sql.Tx) error
}

// RunUpdate is the part that every append has: new records, and the run's row and its batch's tally to
// match. The run must not be in that tally yet.
type RunUpdate struct {
	Run, Epoch int64
	After      int // the sequence number of the run's last record so far
	Records    [][]byte
	Owner      string
	Updated    int64
	Summary
	// Claim makes it a change of owner instead, which begins the next epoch and tallies nothing.
	Claim bool

	// Made reports that the run was still at Epoch and After.
	Made bool
}

// updateFor returns the RunUpdate that takes a run's row to next, or nil for a store that is not Remote.
func (s *Store) updateFor(run, next *Run, records [][]byte) *RunUpdate {
	if s.remote == nil {
		return nil
	}
	return &RunUpdate{
		Run: run.N, Epoch: run.epoch, After: run.Seq, Records: records,
		Owner: next.owner, Updated: next.Updated.UnixMilli(), Summary: next.Summary, Claim: next.epoch != run.epoch,
	}
}

// commitRemotely takes no more writes once it has begun, as it holds locks that others wait for.
func (w *writer) commitRemotely(group []*write) ([]*write, error) {
	group = w.gather(group)
	var updates []*RunUpdate
	for _, each := range group {
		if each.update != nil {
			updates = append(updates, each.update)
		}
	}
	return group, w.store.remote.Transact(func(begun *sql.Tx) error {
		tx := &Tx{querier: begun, store: w.store}
		if len(updates) > 0 {
			tx.err = w.store.remote.Advance(begun, updates)
		}
		for i := 0; i < len(group) && tx.err == nil; i++ {
			group[i].err = group[i].apply(tx)
		}
		tx.saveTallies()
		return tx.err
	})
}

// queryRemotely reads all rows before it yields any, so that a broken read can begin again.
func queryRemotely[T any](ctx context.Context, s *Store, read func(yield func(T) bool) error, yield func(T) bool) error {
	var all []T
	err := s.remote.Retry(ctx, func() error {
		all = all[:0]
		return read(func(item T) bool {
			all = append(all, item)
			return true
		})
	})
	if err == nil {
		slices.Values(all)(yield)
	}
	return err
}

// storable replaces what a server refuses in a text, and so would fail a whole group of writes for.
func (s *Store) storable(args []any) []any {
	if s.remote == nil {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Storable(text)
		}
	}
	return args
}

// Storable returns a text as valid UTF-8 without NUL.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
