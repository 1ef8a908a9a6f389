package journal

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/baton/baton/orchestrator/runtype"
)

// Tally sums up the runs of a batch that have one status, and stops of one group.
type Tally struct {
	Status, Group string
	Replaced      bool
	Runs          int
	runtype.Usage
}

// Tallies sums up every run that a batch has had. Its cost does not grow with the batch.
func (s *Store) Tallies(ctx context.Context, batch string) ([]Tally, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (t Tally, err error) {
		var replaced int
		err = rows.Scan(&t.Status, &t.Group, &replaced, &t.Runs, &t.Calls, &t.Reused, &t.InputTokens, &t.OutputTokens, &t.Cost)
		t.Replaced = replaced != 0
		return t, err
	}, `SELECT status, kind, replaced, runs, calls, reused, input_tokens, output_tokens, cost
			FROM tallies WHERE batch = $1 AND runs > 0
		UNION ALL
		SELECT status, kind, replaced, COUNT(*), SUM(calls), SUM(reused), SUM(input_tokens), SUM(output_tokens), SUM(cost)
			FROM runs WHERE batch = $1 AND status = 'running' GROUP BY status, kind, replaced`, batch))
}

type tallyKey struct {
	batch, status, kind string
	replaced            int
}

// tally adds a run that is not running to its batch's sums, or with -1 takes it out.
func (t *Tx) tally(run int64, sign int) {
	var key tallyKey
	var used runtype.Usage
	if t.err == nil {
		t.err = t.QueryRowContext(context.Background(), t.store.rebind(
			"SELECT batch, status, kind, replaced, calls, reused, input_tokens, output_tokens, cost FROM runs WHERE n = $1"), run).
			Scan(&key.batch, &key.status, &key.kind, &key.replaced, &used.Calls, &used.Reused, &used.InputTokens, &used.OutputTokens, &used.Cost)
	}
	if t.err != nil || key.status == Running {
		return
	}
	if t.tallies == nil {
		t.tallies = map[tallyKey]*Tally{}
	}
	sum := cmp.Or(t.tallies[key], &Tally{})
	t.tallies[key], sum.Runs, sum.Cost = sum, sum.Runs+sign, sum.Cost+float64(sign)*used.Cost
	sum.Calls, sum.Reused = sum.Calls+sign*used.Calls, sum.Reused+sign*used.Reused
	sum.InputTokens, sum.OutputTokens = sum.InputTokens+sign*used.InputTokens, sum.OutputTokens+sign*used.OutputTokens
}

// saveTallies goes in one order, so that processes do not lock each other out.
func (t *Tx) saveTallies() {
	for _, key := range slices.SortedFunc(maps.Keys(t.tallies), func(a, b tallyKey) int {
		return cmp.Or(cmp.Compare(a.batch, b.batch), cmp.Compare(a.status, b.status), cmp.Compare(a.kind, b.kind), a.replaced-b.replaced)
	}) {
		sum := t.tallies[key]
		t.exec(`INSERT INTO tallies (batch, status, kind, replaced, runs, calls, reused, input_tokens, output_tokens, cost)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
			ON CONFLICT (batch, status, kind, replaced) DO UPDATE SET runs = tallies.runs + excluded.runs,
				calls = tallies.calls + excluded.calls, reused = tallies.reused + excluded.reused,
				input_tokens = tallies.input_tokens + excluded.input_tokens,
				output_tokens = tallies.output_tokens + excluded.output_tokens, cost = tallies.cost + excluded.cost`,
			key.batch, key.status, key.kind, key.replaced, sum.Runs, sum.Calls, sum.Reused, sum.InputTokens, sum.OutputTokens, sum.Cost)
	}
}
