package journaltest

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
)

func recordsComeBack(s *suite) {
	store := s.open()
	identity := journal.Identity{ID: "r", Format: 3, Agent: "d", Name: "n", Fingerprint: "f", Tag: "t", Batch: "b", Row: "k", Position: 7, Copies: 2}
	records := []string{"first", "\x00\xff", strings.Repeat("large", 1<<20), "last"}
	lease := s.create(store, identity, commit(journal.Running, records[0]))
	last := commit("failed", records[1:]...)
	last.Summary = journal.Summary{
		Status: "failed", Stop: runtype.Stop{Kind: runtype.StopTask, Task: 3, Limit: runtype.LimitAttempts, Detail: "why 🙂", Group: "why"}, Tasks: 5, OpenTasks: 4, Questions: 6,
		Usage: runtype.Usage{Calls: 1, Reused: 2, Lost: 4, CacheReadTokens: 5, CacheWriteTokens: 6, InputTokens: 1 << 40, OutputTokens: 3, Cost: 0.1234567890123},
	}
	s.ok(lease.Append(last))
	s.ok(store.Close())

	store = s.open()
	run := s.run(store, "r")
	s.equal([]any{run.Identity, run.Summary, run.Seq, run.Live}, []any{identity, last.Summary, 4, false})
	s.equal(s.records(store, "r", 0), records)
	s.equal(s.records(store, "r", 3), records[3:])
	agent, err := store.Agent(s.Context(), "d")
	s.ok(err)
	s.equal(string(agent), "agent d")
	_, err = store.Run(s.Context(), "R")
	s.fails(err, journal.ErrNotFound)
}

func idIsTakenOnce(s *suite) {
	first, second := s.open(), s.open()
	s.create(first, journal.Identity{ID: "r"}, commit("done", "mine"))
	for _, store := range []*journal.Store{first, second} {
		_, err := store.Create(s.Context(), journal.Identity{ID: "r"}, []byte("a"), commit("done", "theirs"))
		s.fails(err, journal.ErrExists)
	}
	s.equal(s.records(second, "r", 0), []string{"mine"})
}

func oneOwner(s *suite) {
	first, second := s.open(), s.open()
	lease := s.create(first, journal.Identity{ID: "r"}, commit(journal.Running, "1"))
	for _, store := range []*journal.Store{first, second} {
		_, err := store.Claim(s.Context(), "r")
		s.fails(err, journal.ErrOwned)
		s.equal(s.run(store, "r").Live, true)
	}
	lease.Release()
	s.ok(s.claim(second, "r").Append(commit(journal.Running, "2")))
	s.ok(second.Close())
	s.equal(s.run(first, "r").Live, false)
	s.ok(s.claim(first, "r").Append(commit("done", "3")))
	s.equal(s.records(first, "r", 0), []string{"1", "2", "3"})
}

func oneClaimWins(s *suite) {
	stores := []*journal.Store{s.open(), s.open(), s.open()}
	s.create(stores[0], journal.Identity{ID: "r"}, commit("paused", "1"))
	var claims errgroup.Group
	var won atomic.Int64
	for i := range 12 {
		claims.Go(func() error {
			_, err := stores[i%len(stores)].Claim(s.Context(), "r")
			if err == nil {
				won.Add(1)
			} else if errors.Is(err, journal.ErrOwned) {
				return nil
			}
			return err
		})
	}
	s.ok(claims.Wait())
	s.equal(won.Load(), int64(1))
}

func replacedOwner(s *suite) {
	first, second := s.open(), s.open()
	lease := s.create(first, journal.Identity{ID: "r"}, commit(journal.Running, "1"))
	behind := *lease
	s.ok(lease.Append(commit(journal.Running, "2")))
	s.fails(behind.Append(commit(journal.Running, "an old sequence number")), journal.ErrLost)

	replaced := *lease
	lease.Release()
	successor := s.claim(second, "r")
	late := commit("done", "an old epoch")
	late.Also = func(*journal.Tx) error { return errors.New("it must not be reached") }
	s.fails(replaced.Append(late), journal.ErrLost)
	s.ok(successor.Append(commit(journal.Running, "3")))
	s.equal([]any{s.records(first, "r", 0), s.run(first, "r").Status}, []any{[]string{"1", "2", "3"}, journal.Running})
}

func wholeOrAbsent(s *suite) {
	store := s.open()
	lease := s.create(store, journal.Identity{ID: "r", Batch: "b", Row: "k"}, commit(journal.Running, "1"))
	refused, doomed := errors.New("refused"), commit("done", "2", "3")
	doomed.Also = func(*journal.Tx) error { return refused }
	s.fails(lease.Append(doomed), refused)
	s.equal(s.tallies(store, "b"), []journal.Tally{{Status: journal.Running, Runs: 1, Listed: 1}})
	s.ok(lease.Append(commit("done", "again")))
	s.equal(s.records(store, "r", 0), []string{"1", "again"})
}

func concurrentFirstUse(s *suite) {
	var processes errgroup.Group
	for i := range 4 {
		processes.Go(func() error {
			store, err := s.opener()
			if err != nil {
				return err
			}
			_, err = store.Create(s.Context(), journal.Identity{ID: fmt.Sprint(i), Agent: "d"}, []byte("a"), commit("done", "1"))
			return errors.Join(err, store.Close())
		})
	}
	s.ok(processes.Wait())
	s.equal(len(s.ids(s.open().Runs(s.Context(), journal.Filter{}, 10))), 4)
}

func anyText(s *suite) {
	const odd = "a\x00b\xff'; --"
	store := s.open()
	c := commit("failed", "1")
	c.Summary.Stop.Detail = odd
	s.create(store, journal.Identity{ID: "r", Name: odd, Tag: odd}, c)
	s.equal(s.ids(store.Runs(s.Context(), journal.Filter{Tag: odd}, 10)), []string{"r"})
	_, err := store.Run(s.Context(), odd)
	s.fails(err, journal.ErrNotFound)
}

func ticketOutlastsHolders(s *suite) {
	store, editor := s.open(), s.open()
	stands := func(want ...any) {
		s.Helper()
		run := s.run(store, "r")
		s.equal([]any{run.Status, run.Stop.Group, run.Ticket(), run.Live}, want)
	}
	queued := commit("paused", "1")
	queued.Ticket = "T"
	s.create(store, journal.Identity{ID: "r"}, queued)
	stands(journal.Running, journal.Queued.Group, "T", true)

	s.ok(s.claim(editor, "r").Append(commit("paused", "an edit")))
	stands(journal.Running, journal.Queued.Group, "T", true)
	s.claim(editor, "r")
	_, err := store.Claim(s.Context(), "r")
	s.fails(err, journal.ErrOwned)
	s.ok(editor.Close())
	stands(journal.Running, journal.Queued.Group, "T", true)

	lease := s.claim(store, "r")
	lease.LeaveQueue()
	s.ok(lease.Append(commit("paused", "2")))
	stands("paused", "", "", false)
	s.ok(s.claim(store, "r").Append(queued))
	s.ok(s.claim(store, "r").Append(commit("cancelled", "3")))
	stands("cancelled", "", "", false)
}

func lists(s *suite) {
	store := s.open()
	waiting := commit("paused", "1")
	waiting.Summary.Questions, waiting.Summary.Stop.Group = 1, "person"
	s.create(store, journal.Identity{ID: "a", Name: "x", Tag: "t"}, commit("done", "1"))
	s.create(store, journal.Identity{ID: "b", Name: "y"}, waiting)
	last := s.create(store, journal.Identity{ID: "c", Name: "x", Batch: "rows", Row: "k"}, commit(journal.Running, "1"))
	for _, each := range []struct {
		filter journal.Filter
		want   string
	}{
		{journal.Filter{}, "c b"},
		{journal.Filter{Before: last.N}, "b a"},
		{journal.Filter{Name: "x"}, "c a"},
		{journal.Filter{Tag: "t"}, "a"},
		{journal.Filter{Group: "person"}, "b"},
		{journal.Filter{Waiting: true}, "b"},
		{journal.Filter{Statuses: []string{"done", journal.Running}}, "c a"},
		{journal.Filter{Batch: "rows"}, "c"},
		{journal.Filter{Single: true}, "b a"},
	} {
		s.equal(s.ids(store.Runs(s.Context(), each.filter, 2)), strings.Fields(each.want))
	}
}

func inbox(s *suite) {
	owner, editor := s.open(), s.open()
	lease := s.create(owner, journal.Identity{ID: "r"}, commit(journal.Running, "1"))
	var posted []journal.InboxItem
	for _, body := range []string{"first", "second"} {
		n, err := editor.Post("r", []byte(body))
		s.ok(err)
		posted = append(posted, journal.InboxItem{N: n, Run: "r", Body: []byte(body)})
	}
	holds := func(items []journal.InboxItem, verdict []byte) {
		s.Helper()
		waiting, err := owner.Inbox(s.Context())
		s.ok(err)
		given, err := editor.Verdict(s.Context(), posted[0].N)
		s.ok(err)
		s.equal([]any{waiting, given, given == nil}, []any{items, verdict, verdict == nil})
	}
	holds(posted, nil)
	answer := commit(journal.Running, "2")
	answer.Verdicts = []journal.InboxItem{{N: posted[0].N, Body: []byte("yes")}}
	s.ok(lease.Append(answer))
	holds(posted[1:], []byte("yes"))
	s.ok(editor.Discard(posted[1].N))
	holds(nil, []byte("yes"))
}
