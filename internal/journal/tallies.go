package journal

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/baton/baton/internal/runtype"
)

// Tally sums up the runs of a batch that have one status, and stops of one group.
type Tally struct {
	Status, Group string
	Replaced      bool
	Runs          int
	Listed        int // the rows of the current file that they stand for
	runtype.Usage
}

const usageColumns = "calls, reused, input_tokens, output_tokens, cost, lost, cache_read, cache_write"

// usageFields are where usageColumns are read into.
func usageFields(u *runtype.Usage) []any {
	return []any{&u.Calls, &u.Reused, &u.InputTokens, &u.OutputTokens, &u.Cost, &u.Lost, &u.CacheReadTokens, &u.CacheWriteTokens}
}

// Tallies sums up every run that a batch has had. Its cost does not grow with the batch.
func (s *Store) Tallies(ctx context.Context, batch string) ([]Tally, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (t Tally, err error) {
		var replaced int
		err = rows.Scan(append([]any{&t.Status, &t.Group, &replaced, &t.Runs, &t.Listed}, usageFields(&t.Usage)...)...)
		t.Replaced = replaced != 0
		return t, err
	}, `SELECT status, kind, replaced, runs, listed, `+usageColumns+`
			FROM tallies WHERE batch = $1 AND runs > 0
		UNION ALL
		SELECT status, kind, replaced, COUNT(*), SUM(copies), SUM(calls), SUM(reused), SUM(input_tokens), SUM(output_tokens), SUM(cost),
				SUM(lost), SUM(cache_read), SUM(cache_write)
			FROM runs WHERE batch = $1 AND status = 'running' GROUP BY status, kind, replaced`, batch))
}

type tallyKey struct {
	batch, status, kind string
	replaced            int
}

// tally adds a run that is not running to its batch's sums, or with -1 takes it out.
func (t *Tx) tally(run int64, sign int) {
	var key tallyKey
	var copies int
	var used runtype.Usage
	if t.err == nil {
		t.err = t.QueryRowContext(context.Background(), t.store.rebind(
			"SELECT batch, status, kind, replaced, copies, "+usageColumns+" FROM runs WHERE n = $1"), run).
			Scan(append([]any{&key.batch, &key.status, &key.kind, &key.replaced, &copies}, usageFields(&used)...)...)
	}
	if t.err != nil || key.status == Running {
		return
	}
	if t.tallies == nil {
		t.tallies = map[tallyKey]*Tally{}
	}
	sum := cmp.Or(t.tallies[key], &Tally{})
	sum.Runs += sign
	sum.Listed += sign * copies
	sum.Usage = sum.Plus(used, float64(sign))
	t.tallies[key] = sum
}

// saveTallies goes in one order, so that processes do not lock each other out.
func (t *Tx) saveTallies() {
	for _, key := range slices.SortedFunc(maps.Keys(t.tallies), func(a, b tallyKey) int {
		return cmp.Or(cmp.Compare(a.batch, b.batch), cmp.Compare(a.status, b.status), cmp.Compare(a.kind, b.kind), a.replaced-b.replaced)
	}) {
		sum := t.tallies[key]
		t.exec(InsertTally+" VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) "+OrAddToTally,
			key.batch, key.status, key.kind, key.replaced, sum.Runs, sum.Listed, sum.Calls, sum.Reused, sum.InputTokens, sum.OutputTokens, sum.Cost,
			sum.Lost, sum.CacheReadTokens, sum.CacheWriteTokens)
	}
}

// InsertTally and OrAddToTally go round the values that a statement adds to the sums of a batch.
const (
	InsertTally  = "INSERT INTO tallies (batch, status, kind, replaced, runs, listed, " + usageColumns + ")"
	OrAddToTally = `ON CONFLICT (batch, status, kind, replaced) DO UPDATE SET runs = tallies.runs + excluded.runs, listed = tallies.listed + excluded.listed,
		calls = tallies.calls + excluded.calls, reused = tallies.reused + excluded.reused, cost = tallies.cost + excluded.cost,
		input_tokens = tallies.input_tokens + excluded.input_tokens, output_tokens = tallies.output_tokens + excluded.output_tokens,
		lost = tallies.lost + excluded.lost, cache_read = tallies.cache_read + excluded.cache_read,
		cache_write = tallies.cache_write + excluded.cache_write`
)
