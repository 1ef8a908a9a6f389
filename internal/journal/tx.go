package journal

import (
	"context"
	"database/sql"
	"errors"
)

// Tx is the transaction of a write. After a statement has failed, the rest do nothing, and the
// whole group of writes fails.
type Tx struct {
	querier
	store *Store
	err   error

	values  []any               // room for the parameters of a statement
	agent   string              // the digest of one that is known to be stored
	tallies map[tallyKey]*Tally // what the writes add to their batches' sums, saved once for all
}

type querier interface {
	ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error)
	QueryRowContext(ctx context.Context, statement string, args ...any) *sql.Row
}

// exec returns the number of rows that a statement changed.
func (t *Tx) exec(statement string, args ...any) int64 {
	changed, _ := t.execute(statement, args)
	return changed
}

func (t *Tx) execute(statement string, args []any) (changed int64, result sql.Result) {
	if t.err != nil {
		return 0, nil
	}
	if result, t.err = t.ExecContext(context.Background(), t.store.rebind(statement), t.store.storable(args)...); t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed, result
}

// insert returns the n of the row that a statement adds, or 0 if it adds none.
func (t *Tx) insert(statement string, args ...any) (n int64) {
	if t.store.remote != nil {
		return t.number(statement+" RETURNING n", args...)
	}
	// In SQLite, RETURNING costs several times what the insertion does.
	if changed, result := t.execute(statement, args); changed > 0 {
		n, t.err = result.LastInsertId()
	}
	return n
}

// number returns the one number that a statement gives, or 0 when it gives no row.
func (t *Tx) number(statement string, args ...any) (n int64) {
	if t.err != nil {
		return 0
	}
	if err := t.QueryRowContext(context.Background(), t.store.rebind(statement), t.store.storable(args)...).Scan(&n); !errors.Is(err, sql.ErrNoRows) {
		t.err = err
	}
	return n
}
