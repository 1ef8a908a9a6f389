package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/words"
	"github.com/baton/baton/orchestrator"
)

// This file finds the rows of a Sheet that a filter picks. Each way of finding them yields in the order of the file.

// found is a row of the current file, and its run if it has one.
type found struct {
	entry
	position int
	run      *journal.Run
}

type finder = iter.Seq2[found, error]

// Narrows reports whether a filter may leave out rows of a Sheet.
func Narrows(f orchestrator.Filter) bool { return f.Search != "" || asksOfRuns(f) }

func asksOfRuns(f orchestrator.Filter) bool {
	return f.Status != "" || f.Group != "" || f.Waiting || f.Noted || len(f.Fields) > 0 || !f.Since.IsZero() || !f.Until.IsZero()
}

func (s *Sheet) find(ctx context.Context, filter orchestrator.Filter, after int) finder {
	filter.Batch = s.stored.ID
	searched := words.Wanted(filter.Search)
	switch {
	case s.listing == nil:
		return s.byRuns(ctx, filter, after)
	case asksOfRuns(filter):
		return s.withRuns(ctx, s.withEntries(ctx, filter, after))
	case len(searched) > 0:
		return s.withRuns(ctx, merge(s.withEntries(ctx, filter, after), s.byCells(ctx, searched, after)))
	}
	return s.withRuns(ctx, s.entries(ctx, after, math.MaxInt))
}

// byRuns finds each run once, at the first row that it stands for.
func (s *Sheet) byRuns(ctx context.Context, filter orchestrator.Filter, after int) finder {
	stored, err := engineapi.Of(s.engine).StoreFilter(ctx, filter)
	if err != nil {
		return failing(err)
	} else if len(stored.Statuses) < 2 {
		return s.inOrder(ctx, filter, stored, after)
	}
	paused, running := stored, stored
	paused.Statuses, running.Statuses = stored.Statuses[:1], stored.Statuses[1:]
	return merge(s.inOrder(ctx, filter, paused, after), s.inOrder(ctx, filter, running, after))
}

// inOrder checks each run's summary too, since only that knows whether its process has died.
func (s *Sheet) inOrder(ctx context.Context, filter orchestrator.Filter, stored journal.Filter, after int) finder {
	return func(yield func(found, error) bool) {
		for last := (journal.RowPosition{Position: after, N: math.MaxInt64}); ; {
			runs, err := engineapi.Of(s.engine).Store().RunsInOrder(ctx, stored, last, chunkRows)
			if err != nil {
				yield(found{}, err)
				return
			}
			for i, run := range runs {
				last = journal.RowPosition{Position: run.Position, N: run.N}
				if engineapi.Of(s.engine).Admits(filter, run) && !yield(found{position: run.Position, run: &runs[i]}, nil) {
					return
				}
			}
			if len(runs) < chunkRows {
				return
			}
		}
	}
}

// withEntries finds every row of the runs that a filter picks.
func (s *Sheet) withEntries(ctx context.Context, filter orchestrator.Filter, after int) finder {
	if s.listing.Repeats {
		return s.withRepeats(ctx, filter, after)
	}
	return func(yield func(found, error) bool) {
		for f, err := range s.byRuns(ctx, filter, after) {
			if err == nil {
				f.entry, err = s.entryAt(ctx, f.position)
			}
			if !yield(f, err) || err != nil {
				return
			}
		}
	}
}

// withRepeats goes down the file, since no index has the later rows that share a run.
func (s *Sheet) withRepeats(ctx context.Context, filter orchestrator.Filter, after int) finder {
	picked := map[string]bool{}
	for f, err := range s.byRuns(ctx, filter, 0) {
		if err != nil {
			return failing(err)
		}
		picked[f.run.Row] = true
	}
	return only(s.entries(ctx, after, math.MaxInt), func(f found) bool { return picked[f.Key] })
}

// byCells finds the rows that no run speaks for: those not started, those that share one, and those whose other columns have changed.
func (s *Sheet) byCells(ctx context.Context, wanted []string, after int) finder {
	if err := s.indexPages(ctx); err != nil {
		return failing(err)
	}
	starts, err := engineapi.Of(s.engine).Store().PagesWith(ctx, s.stored.ID, wanted)
	if err != nil {
		return failing(err)
	}
	return only(func(yield func(found, error) bool) {
		seen := after
		for _, start := range starts {
			for f, err := range s.entries(ctx, max(seen, start-1), start+pageRows-1) {
				seen = f.position
				if !yield(f, err) {
					return
				}
			}
		}
	}, func(f found) bool { return f.addWords(words.Set{}).HasAll(wanted) })
}

func (e entry) addWords(set words.Set) words.Set {
	for _, value := range e.Values {
		set.Add(value)
	}
	return set
}

func (s *Sheet) indexPages(ctx context.Context) error {
	for {
		pages, err := engineapi.Of(s.engine).Store().UnindexedPages(ctx, s.stored.ID, chunkRows)
		if err != nil || len(pages) == 0 {
			return err
		}
		all := make([][]string, len(pages))
		for i, stored := range pages {
			set := words.Set{}
			for line := range bytes.Lines(stored.Body) {
				var e entry
				_ = json.Unmarshal(line, &e) // reading the row reports the damage
				e.addWords(set)
			}
			all[i] = set.List()
		}
		if err := engineapi.Of(s.engine).Store().IndexPages(pages, all); err != nil {
			return err
		}
	}
}

// entries yields the rows after one position and up to another.
func (s *Sheet) entries(ctx context.Context, after, last int) finder {
	return func(yield func(found, error) bool) {
		for position := after; position < min(last, s.listing.Rows); {
			position++
			e, err := s.entryAt(ctx, position)
			if !yield(found{entry: e, position: position}, err) || err != nil {
				return
			}
		}
	}
}

// page is a stored page, split into its entries.
type page struct {
	start int
	lines [][]byte
}

func (p page) has(position int) bool { return p.start <= position && position < p.start+len(p.lines) }

// ErrRelisted is returned when a batch takes on another file while its Sheet is read.
var ErrRelisted = errors.New("the batch has just taken on another file; try again")

func (s *Sheet) entryAt(ctx context.Context, position int) (e entry, err error) {
	if !s.page.has(position) {
		stored, err := engineapi.Of(s.engine).Store().PageAt(ctx, s.stored.ID, position)
		if err != nil && !errors.Is(err, journal.ErrNotFound) {
			return e, err
		}
		if s.page = (page{stored.Start, slices.Collect(bytes.Lines(stored.Body))}); !s.page.has(position) {
			return e, ErrRelisted
		}
	}
	if err := json.Unmarshal(s.page.lines[position-s.page.start], &e); err != nil {
		return e, fmt.Errorf("row %d of batch %s is damaged: %w", position, s.stored.ID, err)
	} else if e.Names == nil {
		e.Names = s.listing.Columns
	}
	if len(e.Names) != len(e.Values) {
		return e, ErrRelisted
	}
	return e, nil
}

// withRuns looks up the runs that rows lack, a chunk at a time.
func (s *Sheet) withRuns(ctx context.Context, rows finder) finder {
	return func(yield func(found, error) bool) {
		var chunk []found
		var size int
		flush := func() bool {
			err := s.lookUp(ctx, chunk)
			for _, f := range chunk {
				if !yield(f, err) || err != nil {
					return false
				}
			}
			chunk, size = chunk[:0], 0
			return true
		}
		for f, err := range rows {
			if err != nil {
				yield(f, err)
				return
			}
			for _, value := range f.Values {
				size += len(value)
			}
			chunk = append(chunk, f)
			if len(chunk) < chunkRows && size < chunkBytes {
				continue
			}
			if more := flush(); !more {
				return
			}
		}
		flush()
	}
}

func (s *Sheet) lookUp(ctx context.Context, chunk []found) error {
	var keys []string
	for _, f := range chunk {
		if f.run == nil {
			keys = append(keys, f.Key)
		}
	}
	runs, err := engineapi.Of(s.engine).Store().Rows(ctx, s.stored.ID, keys)
	for i, f := range chunk {
		if at := slices.IndexFunc(runs, func(run journal.Run) bool { return run.Row == f.Key }); at >= 0 {
			chunk[i].run = &runs[at]
		}
	}
	return err
}

func failing(err error) finder {
	return func(yield func(found, error) bool) { yield(found{}, err) }
}

func only(rows finder, wanted func(found) bool) finder {
	return func(yield func(found, error) bool) {
		for f, err := range rows {
			if (err != nil || wanted(f)) && !yield(f, err) {
				return
			}
		}
	}
}

// merge yields once a row that both find.
func merge(first, second finder) finder {
	return func(yield func(found, error) bool) {
		next, stop := iter.Pull2(second)
		defer stop()
		other, otherErr, more := next()
		for f, err := range first {
			for ; more && otherErr == nil && other.position <= f.position; other, otherErr, more = next() {
				same := other.position == f.position && other.Key != ""
				if !same && !yield(other, nil) {
					return
				}
			}
			if err = cmp.Or(err, otherErr); !yield(f, err) || err != nil {
				return
			}
		}
		for more {
			if !yield(other, otherErr) || otherErr != nil {
				return
			}
			other, otherErr, more = next()
		}
	}
}
