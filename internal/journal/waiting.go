package journal

import (
	"context"
	"fmt"
)

// This file goes through the runs that wait for a person: single runs from the oldest on, and then
// each batch in the order of its file.

// waiting takes a batch as $1, which is empty for all runs. It is written for the index runs_waiting.
var waiting = "questions > 0 AND replaced = 0 AND copies > 0 AND " + unindexed("status") + " IN ('paused', 'running') AND ($1 = '' OR batch = $1)"

// NextWaiting returns the waiting run after one or, backwards, before it. It goes round at the end,
// so the zero Run gives the first or the last. With none it returns ErrNotFound.
func (s *Store) NextWaiting(ctx context.Context, batch string, from Run, backwards bool) (Run, error) {
	beyond, order := ">", "ORDER BY batch, position, n LIMIT 1"
	if backwards {
		beyond, order = "<", "ORDER BY batch DESC, position DESC, n DESC LIMIT 1"
	}
	runs, err := s.runs(ctx, fmt.Sprintf("%s AND (batch, position, n) %s ($2, $3, $4) %s", waiting, beyond, order), batch, from.Batch, from.Position, from.N)
	if err == nil && len(runs) == 0 {
		runs, err = s.runs(ctx, waiting+" "+order, batch)
	}
	return firstOf(runs, err)
}

// CountQuestions counts the questions of at most so many waiting runs.
func (s *Store) CountQuestions(ctx context.Context, batch string, most int) (int, error) {
	return first(query(ctx, s, scanOne[int],
		"SELECT COALESCE(SUM(questions), 0) FROM (SELECT questions FROM runs WHERE "+waiting+" LIMIT $2) AS counted", batch, most))
}
