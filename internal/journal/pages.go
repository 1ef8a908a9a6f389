package journal

import (
	"context"
	"database/sql"
	"slices"
)

// This file keeps the current file of a batch, and where each run stands in it.

// Page is some consecutive rows of a batch's current file.
type Page struct {
	Start int // the position of the first
	Body  []byte
	N     int64 // is never used again
}

// DropPages forgets the file of a batch.
func (s *Store) DropPages(batch string) error {
	return s.writer.do(func(tx *Tx) error {
		tx.exec("DELETE FROM words WHERE doc IN (SELECT -n FROM pages WHERE batch = $1)", batch)
		tx.exec("DELETE FROM pages WHERE batch = $1", batch)
		return nil
	})
}

// AddPages takes the pages of a batch in order.
func (s *Store) AddPages(batch string, pages []Page) error {
	return s.writer.do(func(tx *Tx) error {
		for _, page := range pages {
			tx.exec("INSERT INTO pages (batch, start, body) VALUES ($1, $2, $3)", batch, page.Start, page.Body)
		}
		return nil
	})
}

func (s *Store) pages(ctx context.Context, condition string, args ...any) ([]Page, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (p Page, err error) {
		err = rows.Scan(&p.N, &p.Start, &p.Body)
		return p, err
	}, "SELECT n, start, body FROM pages WHERE "+condition, args...))
}

// PageAt returns the last page of a batch that starts at a position or before it, or ErrNotFound.
func (s *Store) PageAt(ctx context.Context, batch string, position int) (Page, error) {
	return firstOf(s.pages(ctx, "batch = $1 AND start <= $2 ORDER BY start DESC LIMIT 1", batch, position))
}

// RowPosition is where a run stands in the current file of its batch.
type RowPosition struct {
	N                int64
	Position, Copies int
}

// Spots returns that of each current run of a batch, by its row.
func (s *Store) Spots(ctx context.Context, batch string) (map[string]RowPosition, error) {
	all := map[string]RowPosition{}
	_, err := collect(query(ctx, s, func(rows *sql.Rows) (none struct{}, err error) {
		var row string
		var spot RowPosition
		err = rows.Scan(&row, &spot.N, &spot.Position, &spot.Copies)
		all[row] = spot
		return none, err
	}, "SELECT row_key, n, position, copies FROM runs WHERE batch = $1 AND replaced = 0", batch))
	return all, err
}

// Move gives runs other spots.
func (s *Store) Move(spots []RowPosition) error {
	for some := range slices.Chunk(spots, maxGroup) {
		if err := s.writer.do(func(tx *Tx) error {
			for _, spot := range some {
				tx.move(spot)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) move(to RowPosition) {
	if t.exec("UPDATE runs SET position = $1 WHERE n = $2 AND copies = $3", to.Position, to.N, to.Copies) > 0 {
		return
	}
	// This locks the run's row, so that its owner cannot change it between the two tallies.
	if t.exec("UPDATE runs SET position = $1 WHERE n = $2", to.Position, to.N) > 0 {
		t.tally(to.N, -1)
		t.exec("UPDATE runs SET copies = $1 WHERE n = $2", to.Copies, to.N)
		t.tally(to.N, +1)
	}
}
