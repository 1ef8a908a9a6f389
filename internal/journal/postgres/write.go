package postgres

import (
	"context"
	"database/sql"

	"github.com/baton/baton/internal/journal"
)

// Transact implements journal.Remote. Each transaction first raises this process's receipt. If an
// earlier try was cut off, that waits for its fate, and changes nothing if it has committed.
func (db *DB) Transact(apply func(*sql.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	db.serial++
	return db.transact(context.Background(), db.writer, func(tx *sql.Tx) error {
		raised, err := changed(tx.ExecContext(context.Background(), `INSERT INTO receipts (mark, serial, written) VALUES ($1, $2, now())
			ON CONFLICT (mark) DO UPDATE SET serial = $2, written = now() WHERE receipts.serial < $2`, db.lease.mark, db.serial))
		if err != nil || raised == 0 {
			return err
		}
		db.pending = nil
		if err := apply(tx); err != nil {
			return err
		}
		return db.insert(tx, db.pending)
	})
}

// transact commits what apply does at least once.
func (db *DB) transact(ctx context.Context, pool *sql.DB, apply func(*sql.Tx) error) error {
	return db.Retry(ctx, func() error {
		tx, err := pool.BeginTx(context.WithoutCancel(ctx), nil)
		if err != nil {
			return err
		}
		if err := apply(tx); err != nil {
			_ = tx.Rollback() // the failed statement says more
			return err
		}
		return tx.Commit()
	})
}

func changed(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Exclude implements journal.Remote. It also makes room for the large sets that pruning compares.
func (db *DB) Exclude(tx *sql.Tx) error {
	_, err := tx.ExecContext(context.Background(), "LOCK TABLE receipts IN EXCLUSIVE MODE; SET LOCAL work_mem = '256MB'; SET LOCAL enable_seqscan = on")
	return err
}

// addToTallies adds the runs in "tallied" to their batches' sums.
const addToTallies = journal.InsertTally + `
	SELECT batch, status, kind, replaced, count(*), sum(copies), sum(calls), sum(reused), sum(input_tokens), sum(output_tokens), sum(cost),
			sum(lost), sum(cache_read), sum(cache_write)
		FROM tallied GROUP BY batch, status, kind, replaced
	` + journal.OrAddToTally

const advance = `WITH made AS (
		UPDATE runs SET epoch = s.epoch + s.claim, seq = s.after + s.added, updated = s.updated, calls = s.calls, reused = s.reused,
			input_tokens = s.input_tokens, output_tokens = s.output_tokens, tasks = s.tasks, open_tasks = s.open_tasks,
			lost = s.lost, cache_read = s.cache_read, cache_write = s.cache_write,
			questions = s.questions, owner = s.owner, status = s.status, cause = s.cause, kind = s.kind, stop = s.stop, cost = s.cost
		FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bigint[],
				$9::bigint[], $10::bigint[], $11::bigint[], $12::bigint[], $13::bigint[], $14::bigint[], $15::bigint[], $16::bigint[],
				$17::text[], $18::text[], $19::text[], $20::text[], $21::text[], $22::float8[]) WITH ORDINALITY
			AS s (n, epoch, claim, after, added, updated, calls, reused, input_tokens, output_tokens, tasks, open_tasks, questions,
				lost, cache_read, cache_write, owner, status, cause, kind, stop, cost, step)
		WHERE runs.n = ANY ($1) AND runs.n = s.n AND runs.epoch = s.epoch AND runs.seq = s.after
		RETURNING s.*, runs.batch, runs.replaced, runs.copies
	), written AS (
		INSERT INTO records (run, seq, body)
		SELECT made.n, r.seq, r.body FROM unnest($23::bigint[], $24::bigint[], $25::bytea[]) AS r (step, seq, body) JOIN made USING (step)
	), tallied AS (
		SELECT * FROM made WHERE claim = 0 AND batch <> '' AND status <> 'running'
	), summed AS (` + addToTallies + `)
	SELECT step FROM made`

// Advance implements journal.Remote.
func (db *DB) Advance(tx *sql.Tx, steps []*journal.RunUpdate) error {
	var numbers [16][]int64
	var texts [5][]string
	var costs []float64
	var ofStep, seqs []int64
	var bodies [][]byte
	for i, s := range steps {
		var claim int64
		if s.Claim {
			claim = 1
		}
		for column, n := range [len(numbers)]int64{
			s.Run, s.Epoch, claim, int64(s.After), int64(len(s.Records)), s.Updated, int64(s.Calls), int64(s.Reused),
			int64(s.InputTokens), int64(s.OutputTokens), int64(s.Tasks), int64(s.OpenTasks), int64(s.Questions),
			int64(s.Lost), int64(s.CacheReadTokens), int64(s.CacheWriteTokens),
		} {
			numbers[column] = append(numbers[column], n)
		}
		for column, text := range [len(texts)]string{s.Owner, s.Status, s.Stop.Detail, s.Stop.Group, s.StopFacts()} {
			texts[column] = append(texts[column], journal.Storable(text))
		}
		costs, s.Made = append(costs, s.Cost), false
		for j, record := range s.Records {
			ofStep, seqs, bodies = append(ofStep, int64(i+1)), append(seqs, int64(s.After+j+1)), append(bodies, record)
		}
	}
	var args []any
	for _, column := range numbers {
		args = append(args, column)
	}
	for _, column := range texts {
		args = append(args, column)
	}
	return eachRow(context.Background(), tx, advance, append(args, costs, ofStep, seqs, bodies), func(rows *sql.Rows) error {
		var step int
		err := rows.Scan(&step)
		if err == nil {
			steps[step-1].Made = true
		}
		return err
	})
}

type querier interface {
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

func eachRow(ctx context.Context, from querier, statement string, args []any, scan func(*sql.Rows) error) error {
	rows, err := from.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
