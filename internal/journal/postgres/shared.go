package postgres

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Key names a small state that processes share.
type Key string

const batchPrefix = "batch/"

// BatchKey is the key of a state that is pruned with its batch.
func BatchKey(batch string) Key { return Key(batchPrefix + batch) }

// Read returns a shared state, which is zero until it is first changed, and the server's time.
func Read[State any](ctx context.Context, db *DB, key Key) (state State, now time.Time, err error) {
	var body []byte
	err = db.Retry(ctx, func() error {
		return db.reader.QueryRowContext(context.WithoutCancel(ctx),
			"SELECT (SELECT state FROM shared WHERE key = $1), clock_timestamp()", string(key)).Scan(&body, &now)
	})
	if err == nil && body != nil {
		err = json.Unmarshal(body, &state)
	}
	return state, now, db.Explain(err)
}

// Change changes a shared state while no other process can. change is given the server's time. If
// a commit is cut off it is called again, perhaps on its own result.
func Change[State any](ctx context.Context, db *DB, key Key, change func(state *State, now time.Time)) error {
	// Waiting here rather than for the row leaves the connections to others.
	turn, _ := db.turns.LoadOrStore(key, make(chan struct{}, 1))
	select {
	case turn.(chan struct{}) <- struct{}{}:
		defer func() { <-turn.(chan struct{}) }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return db.Explain(db.transact(ctx, db.reader, func(tx *sql.Tx) error {
		ctx := context.WithoutCancel(ctx)
		var body []byte
		var now time.Time
		var state State
		err := tx.QueryRowContext(ctx, `INSERT INTO shared (key) VALUES ($1) ON CONFLICT (key) DO UPDATE SET state = shared.state
			RETURNING state, clock_timestamp()`, string(key)).Scan(&body, &now)
		if err == nil && body != nil {
			err = json.Unmarshal(body, &state)
		}
		if err != nil {
			return err
		}
		change(&state, now)
		if body, err = json.Marshal(state); err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE shared SET state = $2 WHERE key = $1", string(key), body)
		}
		return err
	}))
}
