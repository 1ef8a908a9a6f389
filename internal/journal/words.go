package journal

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// This file keeps the words by which runs and pages are found. Nothing is indexed when it is committed:
// whoever searches first indexes what has changed.

// Unindexed returns up to limit runs above an N whose words may have changed, oldest first.
func (s *Store) Unindexed(ctx context.Context, after int64, limit int) ([]Run, error) {
	return s.runs(ctx, "indexed <> epoch AND n > $1 ORDER BY n LIMIT $2", after, limit)
}

// IndexRuns gives each of a few hundred runs its words. A run that someone holds stays Unindexed.
func (s *Store) IndexRuns(runs []Run, words [][]string) error {
	var all, settled []any
	for i, run := range runs {
		all = append(all, run.N, run.ID, run.Seq, spaced(words[i]))
		if holder, _ := splitOwner(run.owner); holder == "" || !run.Live {
			settled = append(settled, run.N, run.ID, run.Seq, run.epoch)
		}
	}
	// The id is compared since SQLite gives the n of a pruned run to another.
	return s.writer.do(func(tx *Tx) error {
		tx.exec(`INSERT INTO words (doc, seq, words) SELECT column1, column3, column4 FROM `+values(len(all), "BIGINT", "TEXT", "BIGINT", "TEXT")+`
			WHERE EXISTS (SELECT 1 FROM runs WHERE n = column1 AND id = column2)
			ON CONFLICT (doc) DO UPDATE SET seq = excluded.seq, words = excluded.words WHERE words.seq < excluded.seq`, all...)
		if len(settled) > 0 {
			tx.exec("UPDATE runs SET indexed = column4 FROM "+values(len(settled), "BIGINT", "TEXT", "BIGINT", "BIGINT")+
				" WHERE n = column1 AND id = column2 AND seq = column3", settled...)
		}
		return nil
	})
}

// UnindexedPages returns the first pages of a batch that have no words yet, up to limit.
func (s *Store) UnindexedPages(ctx context.Context, batch string, limit int) ([]Page, error) {
	return s.pages(ctx, `batch = $1 AND start > COALESCE((SELECT start FROM pages WHERE batch = $1
		AND EXISTS (SELECT 1 FROM words WHERE doc = -n) ORDER BY start DESC LIMIT 1), 0) ORDER BY start LIMIT $2`, batch, limit)
}

// IndexPages gives each of the UnindexedPages its words.
func (s *Store) IndexPages(pages []Page, words [][]string) error {
	var all []any
	for i, page := range slices.Backward(pages) { // SQLite indexes rising docs in one go
		all = append(all, page.N, spaced(words[i]))
	}
	return s.writer.do(func(tx *Tx) error {
		tx.exec("INSERT INTO words (doc, seq, words) SELECT -column1, 0, column2 FROM "+values(len(all), "BIGINT", "TEXT")+
			" WHERE EXISTS (SELECT 1 FROM pages WHERE n = column1) ON CONFLICT DO NOTHING", all...)
		return nil
	})
}

// PagesWith lists the Start of each indexed page of a batch that has all the words, in order.
func (s *Store) PagesWith(ctx context.Context, batch string, words []string) ([]int, error) {
	starts, err := collect(query(ctx, s, scanOne[int], "SELECT start FROM ("+s.backend.Matching("$2", "< 0")+
		") AS found CROSS JOIN pages WHERE n = -doc AND "+unindexed("batch")+" = $1", batch, strings.Join(words, " ")))
	slices.Sort(starts)
	return starts, err
}

// spaced has a space on both sides of each word.
func spaced(words []string) string { return " " + strings.Join(words, " ") + " " }

// values is a table of so many parameters, whose columns have these types and are named column1, column2 and so on.
func values(parameters int, types ...string) string {
	var rows []string
	for first := 1; first <= parameters; first += len(types) {
		row := make([]string, len(types))
		for i, name := range types {
			row[i] = "CAST($" + strconv.Itoa(first+i) + " AS " + name + ")"
		}
		rows = append(rows, "("+strings.Join(row, ",")+")")
	}
	return "(VALUES " + strings.Join(rows, ",") + ") AS given"
}
