package journaltest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
)

func (s *suite) tallies(store *journal.Store, batch string) []journal.Tally {
	s.Helper()
	tallies, err := store.Tallies(s.Context(), batch)
	s.ok(err)
	slices.SortFunc(tallies, func(a, b journal.Tally) int { return cmp.Compare(a.Status, b.Status) })
	return tallies
}

func costing(c journal.Commit, calls int) journal.Commit {
	c.Summary.Usage = runtype.Usage{Calls: calls, Cost: float64(calls) / 4}
	return c
}

func batchOwner(s *suite) {
	first, second := s.open(), s.open()
	batch, err := first.ClaimBatch(s.Context(), journal.Batch{ID: "b", Name: "n", Source: "rows.csv", Total: 2})
	s.ok(err)
	_, err = second.ClaimBatch(s.Context(), journal.Batch{ID: "b"})
	s.fails(err, journal.ErrOwned)
	batch.Notes = []byte("notes")
	s.ok(first.SaveBatch(batch))
	s.ok(first.ReleaseBatch(batch))
	s.fails(first.SaveBatch(batch), journal.ErrLost)

	batch, err = second.ClaimBatch(s.Context(), journal.Batch{ID: "b", Total: 3})
	s.ok(err)
	s.equal([]any{string(batch.Notes), batch.Total, batch.Live}, []any{"notes", 3, true})
	s.ok(second.Close())
	batches, err := first.Batches(s.Context(), 10)
	s.ok(err)
	s.equal([]any{len(batches), batches[0].Live}, []any{1, false})
}

func replacedRows(s *suite) {
	store := s.open()
	s.create(store, journal.Identity{ID: "old", Batch: "b", Row: "k"}, costing(commit("failed", "1"), 1))
	s.create(store, journal.Identity{ID: "new", Batch: "b", Row: "k"}, costing(commit(journal.Running, "1"), 2))
	s.create(store, journal.Identity{ID: "other", Batch: "c", Row: "k"}, commit("done", "1"))
	s.equal(s.ids(store.Rows(s.Context(), "b", []string{"k", "absent"})), []string{"new"})
	s.equal(s.run(store, "old").Replaced, true)
	s.equal(s.tallies(store, "b"), []journal.Tally{
		{Status: "failed", Replaced: true, Runs: 1, Listed: 1, Usage: runtype.Usage{Calls: 1, Cost: 0.25}},
		{Status: journal.Running, Runs: 1, Listed: 1, Usage: runtype.Usage{Calls: 2, Cost: 0.5}},
	})
}

// talliesUnderContention has every process change the same tallies, in opposite orders.
func talliesUnderContention(s *suite) {
	const runs = 120
	stores, statuses := []*journal.Store{s.open(), s.open(), s.open()}, []string{"done", "failed"}
	var writers errgroup.Group
	for i := range runs {
		writers.Go(func() error {
			id := fmt.Sprint(i)
			identity := journal.Identity{ID: id, Agent: "d", Batch: "b", Row: id}
			if _, err := stores[i%3].Create(s.Context(), identity, []byte("a"), costing(commit(statuses[(i+1)%2], "1"), 1)); err != nil {
				return err
			}
			lease, err := stores[(i+1)%3].Claim(s.Context(), id)
			if err != nil {
				return err
			}
			if err := lease.Append(costing(commit(journal.Running, "2"), 2)); err != nil {
				return err
			}
			return lease.Append(costing(commit(statuses[i%2], "3"), 4))
		})
	}
	s.ok(writers.Wait())
	half := runtype.Usage{Calls: 4 * runs / 2, Cost: runs / 2}
	s.equal(s.tallies(stores[0], "b"), []journal.Tally{{Status: "done", Runs: runs / 2, Listed: runs / 2, Usage: half}, {Status: "failed", Runs: runs / 2, Listed: runs / 2, Usage: half}})
}

func pruning(s *suite) {
	store := s.open()
	s.create(store, journal.Identity{ID: "over", Agent: "unused"}, commit("done", "1"))
	s.create(store, journal.Identity{ID: "paused"}, commit("paused", "1"))
	s.create(store, journal.Identity{ID: "row", Batch: "finished", Row: "1"}, commit("done", "1"))
	s.create(store, journal.Identity{ID: "done row", Batch: "b", Row: "1"}, commit("done", "1"))
	s.create(store, journal.Identity{ID: "open row", Batch: "b", Row: "2"}, commit("paused", "1"))
	for age, want := range []int{0, 2} {
		deleted, err := store.Prune(s.Context(), time.Now().Add(time.Duration(2*age-1)*time.Hour))
		s.ok(err)
		s.equal(deleted, want)
	}
	s.equal(s.ids(store.Runs(s.Context(), journal.Filter{}, 10)), []string{"open row", "done row", "paused"})
	s.equal(s.records(store, "done row", 0), []string{"1"})
	s.equal(len(s.tallies(store, "finished")), 0)
	_, err := store.Agent(s.Context(), "unused")
	s.fails(err, journal.ErrNotFound)
}

func placedAndReinstated(s *suite) {
	store := s.open()
	for _, run := range [][3]string{{"a1", "a", "first"}, {"a2", "a", "second"}, {"b2", "b", "second"}} {
		s.create(store, journal.Identity{ID: run[0], Batch: "b", Row: run[1], Fingerprint: run[2]}, costing(commit("done", "1"), 1))
	}
	s.ok(store.ChangeKeys([]journal.KeyChange{
		{N: s.run(store, "a1").N, Row: "b", Fingerprint: "first"},
		{N: s.run(store, "a2").N, Row: "b", Fingerprint: "second"},
		{N: s.run(store, "b2").N, Row: "a", Fingerprint: "second"},
	}))
	s.equal(s.ids(store.Rows(s.Context(), "b", []string{"b"})), []string{"a2"})
	s.ok(store.Reinstate(s.Context(), "b", "first", "failed"))
	s.equal(s.run(store, "a1").Replaced, true)
	s.ok(store.Reinstate(s.Context(), "b", "first", "done"))
	s.equal(s.ids(store.Rows(s.Context(), "b", []string{"b"})), []string{"a1"})
	for _, tally := range s.tallies(store, "b") {
		s.equal(tally.Runs, map[bool]int{true: 1, false: 2}[tally.Replaced])
	}
	samples, err := store.Samples(s.Context(), "b")
	s.ok(err)
	s.equal(samples, []string{"a1"})
}
