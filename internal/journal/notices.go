package journal

import "context"

// SetNotice leaves a notice on a run for those who follow it from another process. It is no part of the
// run's history, and holds until the next record.
func (s *Store) SetNotice(id, notice string) error {
	return s.writer.do(func(tx *Tx) error {
		tx.exec("UPDATE runs SET notice = $1, noticed = seq WHERE id = $2", Storable(notice), id)
		return nil
	})
}

// Notice returns what Tell has left on a run since its last record, if anything.
func (s *Store) Notice(ctx context.Context, id string) (string, error) {
	return first(query(ctx, s, scanOne[string], "SELECT CASE WHEN noticed = seq THEN notice ELSE '' END FROM runs WHERE id = $1", id))
}
