package journal

import (
	"context"
	"database/sql"
	"errors"
)

// InboxItem is an edit for a run that another process owns or, in a Commit, the verdict on one.
type InboxItem struct {
	N    int64
	Run  string
	Body []byte
}

// Post leaves an edit in the inbox and returns its number.
func (s *Store) Post(run string, body []byte) (n int64, err error) {
	err = s.writer.do(func(tx *Tx) error {
		n = tx.insert("INSERT INTO inbox (run, body) VALUES ($1, $2)", run, body)
		return nil
	})
	return n, err
}

// Inbox returns the edits without a verdict, for all runs, oldest first.
func (s *Store) Inbox(ctx context.Context) ([]InboxItem, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (item InboxItem, err error) {
		err = rows.Scan(&item.N, &item.Run, &item.Body)
		return item, err
	}, "SELECT n, run, body FROM inbox WHERE verdict IS NULL ORDER BY n"))
}

// Verdict returns the verdict on an edit, or nil while there is none.
func (s *Store) Verdict(ctx context.Context, n int64) ([]byte, error) {
	verdict, err := first(query(ctx, s, scanOne[[]byte], "SELECT verdict FROM inbox WHERE n = $1", n))
	if errors.Is(err, ErrNotFound) {
		err = errors.New("the edit has gone from the inbox, with its run")
	}
	return verdict, err
}

// Discard takes an edit out of the inbox, with or without a verdict.
func (s *Store) Discard(n int64) error {
	return s.writer.do(func(tx *Tx) error {
		tx.exec("DELETE FROM inbox WHERE n = $1", n)
		return nil
	})
}
