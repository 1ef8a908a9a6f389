package journal

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"time"
)

// unfinished picks the runs that pruning must leave alone.
const unfinished = "(status IN ('running', 'paused') AND replaced = 0)"

// Prune deletes the finished runs that were last changed before a time, and gives their space back.
// A batch goes whole or not at all, since a row without its run would be paid for again. It returns
// how many runs it deleted.
func (s *Store) Prune(ctx context.Context, before time.Time) (deleted int, err error) {
	// Deleting takes room until it is done, so on a full disk it goes in steps that each make room for the next.
	for most := math.MaxInt32; ; {
		some, err := s.pruneOldest(before, most)
		if errors.Is(err, ErrFull) && most > 1 {
			most = max(1, min(most, 1024)/4)
			continue
		}
		deleted += some
		if err == nil {
			err = s.backend.Explain(s.backend.Shrink(ctx))
		}
		if err != nil || some < most {
			return deleted, err
		}
		most *= 2
	}
}

func (s *Store) pruneOldest(before time.Time, most int) (int, error) {
	const kept = `SELECT batch FROM runs WHERE batch <> '' AND (` + unfinished + ` OR updated >= $1)
		UNION SELECT id FROM batches WHERE updated >= $1 OR owner <> ''
		UNION SELECT batch FROM batch_submissions`
	const old = "(SELECT n FROM runs WHERE NOT " + unfinished + " AND updated < $1 AND batch NOT IN (" + kept + ") ORDER BY n LIMIT $2)"
	var deleted int64
	err := s.writer.do(func(tx *Tx) error {
		if s.remote != nil {
			tx.err = s.remote.Exclude(tx.querier.(*sql.Tx)) // every statement must find the same runs old
		}
		cutoff := before.UnixMilli()
		tx.exec("DELETE FROM records WHERE run IN "+old, cutoff, most)
		tx.exec("DELETE FROM words WHERE doc IN "+old, cutoff, most)
		deleted = tx.exec("DELETE FROM runs WHERE n IN "+old, cutoff, most)
		tx.exec("DELETE FROM batches WHERE id NOT IN ("+kept+")", cutoff)
		tx.exec("DELETE FROM words WHERE doc IN (SELECT -n FROM pages WHERE batch NOT IN (SELECT id FROM batches))")
		tx.exec("DELETE FROM pages WHERE batch NOT IN (SELECT id FROM batches)")
		tx.exec("DELETE FROM tallies WHERE batch NOT IN (SELECT batch FROM runs)")
		tx.exec("DELETE FROM inbox WHERE run NOT IN (SELECT id FROM runs)")
		tx.exec("DELETE FROM batch_lines WHERE run NOT IN (SELECT id FROM runs)")
		tx.exec("DELETE FROM batch_bodies WHERE line NOT IN (SELECT n FROM batch_lines)")
		tx.exec("DELETE FROM blob_uses WHERE run NOT IN (SELECT id FROM runs)")
		tx.exec("DELETE FROM blobs WHERE digest NOT IN (SELECT digest FROM blob_uses)")
		// The id of a batch on another model starts with the evaluation's.
		tx.exec(`UPDATE evaluations SET report = NULL, examples = NULL WHERE NOT EXISTS
			(SELECT 1 FROM (SELECT DISTINCT batch FROM runs) AS left_over WHERE batch LIKE evaluations.id || '%')`)
		tx.agent = ""
		tx.exec("DELETE FROM agents WHERE digest NOT IN (SELECT agent FROM runs UNION SELECT agent FROM batch_lines UNION SELECT agent FROM batch_submissions)")
		return nil
	})
	return int(deleted), err
}
