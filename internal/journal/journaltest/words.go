package journaltest

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/journal"
)

// index gives each unindexed run its words, and returns their ids.
func (s *suite) index(store *journal.Store, wordsOf func(journal.Run) []string) []string {
	s.Helper()
	runs, err := store.Unindexed(s.Context(), 0, 2000)
	for some := range slices.Chunk(runs, 256) {
		var words [][]string
		for _, run := range some {
			words = append(words, wordsOf(run))
		}
		s.ok(store.IndexRuns(some, words))
	}
	return s.ids(runs, err)
}

func (s *suite) search(store *journal.Store, limit int, words ...string) []string {
	s.Helper()
	return s.ids(store.Runs(s.Context(), journal.Filter{Words: words}, limit))
}

func indexedUntilChanged(s *suite) {
	store := s.open()
	byStatus := func(run journal.Run) []string { return []string{run.ID, run.Status} }
	s.create(store, journal.Identity{ID: "over"}, commit("done", "1"))
	held := s.create(store, journal.Identity{ID: "held"}, commit(journal.Running, "1"))
	s.equal(s.index(store, byStatus), []string{"over", "held"})
	stale := s.run(store, "held")
	s.ok(held.Append(commit("paused", "2")))
	s.ok(store.IndexRuns([]journal.Run{stale}, [][]string{{"stale"}}))
	s.equal(s.index(store, byStatus), []string{"held"})
	s.ok(store.IndexRuns([]journal.Run{stale}, [][]string{{"stale"}}))
	s.equal(s.index(store, byStatus), []string{})
	s.equal(s.search(store, 9, "paused"), []string{"held"})

	s.ok(s.claim(store, "over").Append(commit("failed", "2")))
	s.equal(s.index(store, byStatus), []string{"over"})
	s.equal([][]string{s.search(store, 9, "done"), s.search(store, 9, "failed", "over")}, [][]string{{}, {"over"}})
}

// farWords has more runs than a search reads before it turns to the index.
func farWords(s *suite) {
	store := s.open()
	s.create(store, journal.Identity{ID: "first", Batch: "b", Row: "first", Position: 2000}, commit("failed", "1"))
	var writers errgroup.Group
	for i := 1; i <= 1100; i++ {
		writers.Go(func() error {
			_, err := store.Create(s.Context(), journal.Identity{ID: fmt.Sprint(i), Agent: "d", Batch: "b", Row: fmt.Sprint(i), Position: i}, []byte("a"), commit("done", "1"))
			return err
		})
	}
	s.ok(writers.Wait())
	s.index(store, func(run journal.Run) []string { return []string{"common", run.Status, "東京", "§1"} })
	s.equal(len(s.search(store, 50, "common")), 50)
	s.equal([][]string{s.search(store, 50, "failed", "東京", "§1"), s.search(store, 50, "fail"), s.search(store, 50, "failed", "done")}, [][]string{{"first"}, {}, {}})
	inOrder := func(f journal.Filter, after int) []string {
		f.Batch = "b"
		return s.ids(store.RunsInOrder(s.Context(), f, journal.RowPosition{Position: after}, 2))
	}
	s.equal(inOrder(journal.Filter{Words: []string{"failed"}}, 0), []string{"first"})
	s.equal(inOrder(journal.Filter{Words: []string{"common"}}, 1100), []string{"1100", "first"})
	s.equal(inOrder(journal.Filter{Statuses: []string{"done"}}, 1100), []string{"1100"})
	s.equal(inOrder(journal.Filter{Statuses: []string{"failed"}}, 0), []string{"first"})

	s.ok(s.claim(store, "first").Append(commit("cancelled", "2")))
	s.index(store, func(run journal.Run) []string { return []string{run.Status} })
	s.equal([][]string{s.search(store, 50, "failed"), s.search(store, 50, "cancelled")}, [][]string{{}, {"first"}})
}

func pagesAndSpots(s *suite) {
	store := s.open()
	s.ok(store.AddPages("b", []journal.Page{{Start: 1, Body: []byte("one")}, {Start: 5, Body: []byte("five")}}))
	pages, err := store.UnindexedPages(s.Context(), "b", 9)
	s.ok(err)
	s.ok(store.IndexPages(pages, [][]string{{"one", "row"}, {"five", "row"}}))
	starts := func(batch, word string) []int {
		starts, err := store.PagesWith(s.Context(), batch, []string{word})
		s.ok(err)
		return starts
	}
	s.equal([][]int{starts("b", "row"), starts("b", "five"), starts("c", "row")}, [][]int{{1, 5}, {5}, {}})
	pages, err = store.UnindexedPages(s.Context(), "b", 9)
	s.ok(err)
	page, err := store.PageAt(s.Context(), "b", 4)
	s.ok(err)
	s.equal([]any{len(pages), string(page.Body)}, []any{0, "one"})

	gone := s.create(store, journal.Identity{ID: "gone", Batch: "b", Row: "g", Position: 1}, commit("done", "1"))
	shared := s.create(store, journal.Identity{ID: "shared", Batch: "b", Row: "s", Position: 2}, commit(journal.Running, "1"))
	s.ok(store.Move([]journal.RowPosition{{N: gone.N, Position: 1}, {N: shared.N, Position: 1, Copies: 3}}))
	s.ok(shared.Append(commit("done", "2")))
	s.equal(s.tallies(store, "b"), []journal.Tally{{Status: "done", Runs: 2, Listed: 3}})
	s.equal(s.ids(store.Runs(s.Context(), journal.Filter{Listed: true}, 9)), []string{"shared"})

	_, err = store.Prune(s.Context(), time.Now().Add(time.Hour))
	s.ok(err)
	_, err = store.PageAt(s.Context(), "b", 4)
	s.fails(err, journal.ErrNotFound)
}
