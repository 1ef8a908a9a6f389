package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"time"
)

// Batch is a set of runs, one a row.
type Batch struct {
	ID     string
	Name   string // of its agent
	Source string // of its rows
	Total  int    // rows in the source
	Notes  []byte // whatever its runner keeps between invocations

	Created, Updated time.Time
	Live             bool // a process that is still there is working on it
	owner            string
}

// batchKey keeps batches apart from runs in Store.held.
type batchKey string

func (s *Store) batches(ctx context.Context, clause string, args ...any) ([]Batch, error) {
	batches, err := collect(query(ctx, s, func(rows *sql.Rows) (b Batch, err error) {
		var created, updated int64
		err = rows.Scan(&b.ID, &b.Name, &b.Source, &b.Total, &b.Notes, &b.owner, &created, &updated)
		b.Created, b.Updated = time.UnixMilli(created), time.UnixMilli(updated)
		return b, err
	}, "SELECT id, name, source, total, notes, owner, created, updated FROM batches "+clause, args...))
	for i := 0; i < len(batches) && err == nil; i++ {
		batches[i].Live, err = s.alive(ctx, batches[i].owner, batchKey(batches[i].ID))
	}
	return batches, err
}

// Batches returns up to limit batches, the last worked on first.
func (s *Store) Batches(ctx context.Context, limit int) ([]Batch, error) {
	return s.batches(ctx, "ORDER BY updated DESC LIMIT $1", limit)
}

// Batch returns a batch, or ErrNotFound.
func (s *Store) Batch(ctx context.Context, id string) (Batch, error) {
	return firstOf(s.batches(ctx, "WHERE id = $1", id))
}

// ClaimBatch takes a batch, new or not, and returns it with the Notes that it was left with. It
// returns ErrOwned while another process has it.
func (s *Store) ClaimBatch(ctx context.Context, b Batch) (Batch, error) {
	owner, err := s.backend.Owner(ctx)
	if err != nil {
		return b, err
	}
	stored, err := s.Batch(ctx, b.ID)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return b, err
	}
	if stored.Live {
		return b, ErrOwned
	}
	if _, taken := s.held.LoadOrStore(batchKey(b.ID), true); taken {
		return b, ErrOwned
	}
	err = s.writer.do(func(tx *Tx) error {
		if tx.exec(`INSERT INTO batches (id, name, source, total, owner, created, updated) VALUES ($1, $2, $3, $4, $5, $6, $6)
			ON CONFLICT (id) DO UPDATE SET name = $2, source = $3, total = $4, owner = $5, updated = $6 WHERE batches.owner = $7`,
			b.ID, b.Name, b.Source, b.Total, owner, time.Now().UnixMilli(), stored.owner) == 0 {
			return ErrOwned
		}
		return nil
	})
	if err != nil {
		s.held.Delete(batchKey(b.ID))
		return b, err
	}
	return s.Batch(ctx, b.ID)
}

// SaveBatch saves the Notes of a claimed batch.
func (s *Store) SaveBatch(b Batch) error { return s.saveBatch(b, b.owner) }

// ReleaseBatch saves the Notes of a claimed batch and gives it up.
func (s *Store) ReleaseBatch(b Batch) error {
	defer s.held.Delete(batchKey(b.ID))
	return s.saveBatch(b, "")
}

func (s *Store) saveBatch(b Batch, nextOwner string) error {
	return s.writer.do(func(tx *Tx) error {
		if tx.exec("UPDATE batches SET owner = $1, notes = $2, updated = $3 WHERE id = $4 AND owner = $5",
			nextOwner, b.Notes, time.Now().UnixMilli(), b.ID, b.owner) == 0 {
			return ErrLost
		}
		return nil
	})
}

// Rows returns the current runs of those rows of a batch that have one, in any order. A few hundred
// rows at a time is a good size.
func (s *Store) Rows(ctx context.Context, batch string, rows []string) ([]Run, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	marks, args := list(2, rows)
	// The database uses the partial index runs_by_row only if the query repeats its condition.
	return s.runs(ctx, "batch = $1 AND batch <> '' AND replaced = 0 AND row_key IN ("+marks+")", append([]any{batch}, args...)...)
}

// ReplacedRows is Rows for the runs of one fingerprint that others have replaced, the oldest first.
func (s *Store) ReplacedRows(ctx context.Context, batch, fingerprint string, rows []string) ([]Run, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	marks, args := list(3, rows)
	runs, err := s.runs(ctx, "batch = $1 AND fingerprint = $2 AND replaced = 1 AND row_key IN ("+marks+")", append([]any{batch, fingerprint}, args...)...)
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.N, b.N) }) // ORDER BY would lure SQLite off the index
	return runs, err
}

// replaceRow sets the current run of a row aside and returns its N, or 0 if there is none.
func (t *Tx) replaceRow(batch, row string) int64 {
	run := t.number("SELECT n FROM runs WHERE batch = $1 AND batch <> '' AND replaced = 0 AND row_key = $2", batch, row)
	if run != 0 {
		t.setReplaced(run, 1)
	}
	return run
}

// KeyChange is the row and the fingerprint of a run, by its N.
type KeyChange struct {
	N                int64
	Row, Fingerprint string
}

// ChangeKeys gives runs other rows and fingerprints, all at once.
func (s *Store) ChangeKeys(placings []KeyChange) error {
	return s.writer.do(func(tx *Tx) error {
		for _, p := range placings { // one may take the row that another leaves
			tx.exec("UPDATE runs SET row_key = $1 WHERE n = $2", "~"+strconv.FormatInt(p.N, 10), p.N)
		}
		for _, p := range placings {
			tx.exec("UPDATE runs SET row_key = $1, fingerprint = $2 WHERE n = $3", p.Row, p.Fingerprint, p.N)
		}
		return nil
	})
}

// Reinstate brings back, for each row of a batch, its last replaced run of a fingerprint, if that has one of
// the statuses. A row keeps a current run that has the fingerprint too, or that is under way.
func (s *Store) Reinstate(ctx context.Context, batch, fingerprint string, statuses ...string) error {
	marks, args := list(3, statuses)
	earlier, err := s.runs(ctx, `n IN (SELECT MAX(n) FROM runs WHERE batch = $1 AND fingerprint = $2 AND replaced = 1 GROUP BY row_key)
		AND status IN (`+marks+")", append([]any{batch, fingerprint}, args...)...)
	if err != nil || len(earlier) == 0 {
		return err
	}
	return s.writer.do(func(tx *Tx) error {
		for _, run := range earlier {
			if tx.number(`SELECT n FROM runs WHERE batch = $1 AND batch <> '' AND replaced = 0
					AND row_key = $2 AND (fingerprint = $3 OR status = 'running')`, batch, run.Row, fingerprint) != 0 {
				continue
			}
			if other := tx.replaceRow(batch, run.Row); other != 0 { // the file may have changed since
				tx.move(RowPosition{run.N, int(tx.number("SELECT position FROM runs WHERE n = $1", other)), int(tx.number("SELECT copies FROM runs WHERE n = $1", other))})
			}
			tx.setReplaced(run.N, 0)
		}
		return nil
	})
}

func (t *Tx) setReplaced(run int64, replaced int) {
	t.tally(run, -1)
	t.exec("UPDATE runs SET replaced = $1 WHERE n = $2", replaced, run)
	t.tally(run, +1)
}

// Samples returns the id of one current run for each stored agent that a batch's current runs have.
func (s *Store) Samples(ctx context.Context, batch string) ([]string, error) {
	return collect(query(ctx, s, scanOne[string], "SELECT MIN(id) FROM runs WHERE batch = $1 AND replaced = 0 GROUP BY agent", batch))
}

// LastingNotes are the part of a batch's notes that pruning keeps. Their JSON is a stored format.
type LastingNotes struct {
	Cap
	// OwnCap is set while Cap is the batch's share of an evaluation's.
	OwnCap *float64 `json:"own_cap,omitempty"`
	// Aliases are the ids that the batch is also found by, since its agent file was renamed.
	Aliases []string `json:"homes,omitempty"`
}

// OwnMaxCost is the cap that was set on the batch itself, or 0.
func (n LastingNotes) OwnMaxCost() float64 { return *cmp.Or(n.OwnCap, &n.MaxCost) }

// Cap is the cost limit that stands on a batch, or 0 if none does, and what the batch has cost. That
// includes the most that its calls with a Batch API may.
type Cap struct {
	MaxCost float64 `json:"max_cost,omitempty"` // as the batch's notes have it
	Spent   float64 `json:"-"`
	// Elsewhere, added to MaxCost and to Spent, gives those of the evaluation whose share this is.
	Elsewhere float64 `json:"elsewhere,omitempty"`
	// Busy reports that an invocation or the workers are at work on the batch.
	Busy bool `json:"-"`
}

// RowOptions is a run's place in a batch.
type RowOptions struct {
	Batch, Key string
	Position   int // from 1
	Copies     int // how many rows share the run, if several do
	// Fingerprint, when set, stands for the agent's own, as it covers more. The agent is then read only
	// once for all its rows, so it must not be changed in place.
	Fingerprint string
	// OnDone, when set, is the Queued of the commit that leaves the run done.
	OnDone func()
}
