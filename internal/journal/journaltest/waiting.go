package journaltest

import (
	"strings"

	"github.com/baton/baton/internal/journal"
)

func waitingInOrder(s *suite) {
	store := s.open()
	_, err := store.NextWaiting(s.Context(), "", journal.Run{}, false)
	s.fails(err, journal.ErrNotFound)
	asks, cancelled := commit("paused", "1"), commit("cancelled", "1")
	asks.Summary.Questions, cancelled.Summary.Questions = 2, 1
	s.create(store, journal.Identity{ID: "replaced", Batch: "rows", Row: "b", Position: 2}, asks)
	s.create(store, journal.Identity{ID: "second", Batch: "rows", Row: "b", Position: 2}, asks)
	s.create(store, journal.Identity{ID: "first", Batch: "rows", Row: "a", Position: 1}, asks)
	s.create(store, journal.Identity{ID: "single"}, asks)
	s.create(store, journal.Identity{ID: "cancelled"}, cancelled)
	s.create(store, journal.Identity{ID: "silent"}, commit("paused", "1"))
	for _, each := range []struct {
		batch     string
		backwards bool
		want      string
		questions int
	}{
		{"", false, "single first second single", 6},
		{"", true, "second first single second", 6},
		{"rows", false, "first second first", 4},
	} {
		var run journal.Run
		for want := range strings.FieldsSeq(each.want) {
			run, err = store.NextWaiting(s.Context(), each.batch, run, each.backwards)
			s.ok(err)
			s.equal(run.ID, want)
		}
		questions, err := store.CountQuestions(s.Context(), each.batch, 10)
		s.ok(err)
		s.equal(questions, each.questions)
	}
}

func noticeHolds(s *suite) {
	store, other := s.open(), s.open()
	lease := s.create(store, journal.Identity{ID: "r"}, commit(journal.Running, "1"))
	s.ok(store.SetNotice("r", "overloaded"))
	for _, want := range []string{"overloaded", ""} {
		notice, err := other.Notice(s.Context(), "r")
		s.ok(err)
		s.equal(notice, want)
		s.ok(lease.Append(commit(journal.Running, "more")))
	}
}
