package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/internal/runtype"
)

// Running is the status of a run whose usage still grows, and which is therefore in no Tally.
const Running = "running"

// Summary is what a list says of a run's progress.
type Summary struct {
	Status string
	// Stop is zero for a run that has not stopped. Tallies go by its Group. A row of format 1 has only its texts.
	Stop runtype.Stop
	runtype.Usage
	Tasks, OpenTasks int
	Questions        int // that wait for a person
	// Ended, when set, is the time that the row keeps as its last update. It is not read back.
	Ended time.Time
}

// StopFacts is the column that holds all of a stop but its texts, which have columns of their own.
func (s Summary) StopFacts() string {
	if s.Stop.Kind == "" {
		return ""
	}
	facts := s.Stop
	facts.Detail, facts.Group = "", ""
	encoded, _ := json.Marshal(facts) // texts and numbers
	return string(encoded)
}

// Identity is what a run is created with.
type Identity struct {
	ID          string
	Format      int    // of its records
	Agent       string // the digest of its stored agent
	Name        string
	Fingerprint string
	Tag         string
	// Batch, Row and Position place a run in a batch. A later run of the same row replaces it.
	Batch, Row string
	Position   int
	// Copies is how many rows of the batch's current file the run stands for. Create makes it at least 1.
	Copies int
}

// Run is a run's row.
type Run struct {
	Identity
	Summary
	N                int64 // grows with each new run
	Seq              int   // of its last record, from 1
	Created, Updated time.Time
	Replaced         bool
	// Live reports that a process that is still there owns the run.
	Live bool

	owner string
	epoch int64
}

const runColumns = `n, id, format, agent, name, fingerprint, tag, batch, row_key, position, replaced, owner, epoch, seq,
	created, updated, status, cause, kind, stop, calls, reused, input_tokens, output_tokens, cost, tasks, open_tasks, questions,
	lost, cache_read, cache_write, copies`

func scanRun(rows *sql.Rows) (r Run, err error) {
	var created, updated, replaced int64
	var facts []byte
	err = rows.Scan(&r.N, &r.ID, &r.Format, &r.Agent, &r.Name, &r.Fingerprint, &r.Tag, &r.Batch, &r.Row, &r.Position,
		&replaced, &r.owner, &r.epoch, &r.Seq, &created, &updated, &r.Status, &r.Stop.Detail, &r.Stop.Group, &facts,
		&r.Calls, &r.Reused, &r.InputTokens, &r.OutputTokens, &r.Cost, &r.Tasks, &r.OpenTasks, &r.Questions, &r.Lost, &r.CacheReadTokens, &r.CacheWriteTokens, &r.Copies)
	r.Created, r.Updated, r.Replaced = time.UnixMilli(created), time.UnixMilli(updated), replaced != 0
	if err == nil && len(facts) > 0 {
		err = json.Unmarshal(facts, &r.Stop)
	}
	return r, err
}

// runs reads the rows that a condition picks, and finds out whose owners live.
func (s *Store) runs(ctx context.Context, condition string, args ...any) ([]Run, error) {
	runs, err := collect(query(ctx, s, scanRun, "SELECT "+runColumns+" FROM runs WHERE "+condition, args...))
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i].Live, err = s.alive(ctx, runs[i].owner, runs[i].ID)
	}
	return runs, err
}

// Run returns a run's row, or ErrNotFound.
func (s *Store) Run(ctx context.Context, id string) (Run, error) {
	return firstOf(s.runs(ctx, "id = $1", id))
}

// Records yields a run's records after a sequence number, in order, up to its Seq or the first that
// is missing. Each is valid until the next.
func (s *Store) Records(ctx context.Context, run Run, after int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		type record struct {
			seq  int
			body sql.RawBytes
		}
		var scanned record
		scan := func(rows *sql.Rows) (record, error) {
			err := rows.Scan(&scanned.seq, &scanned.body)
			if s.remote != nil { // all rows are read before the first is yielded
				return record{scanned.seq, slices.Clone(scanned.body)}, err
			}
			return scanned, err
		}
		next := after + 1
		for record, err := range query(ctx, s, scan,
			"SELECT seq, body FROM records WHERE run = $1 AND seq > $2 AND seq <= $3 ORDER BY seq", run.N, after, run.Seq) {
			if err == nil && record.seq != next || !yield(record.body, err) {
				return
			}
			next++
		}
	}
}

// Agent returns a stored agent.
func (s *Store) Agent(ctx context.Context, digest string) ([]byte, error) {
	return first(query(ctx, s, scanOne[[]byte], "SELECT body FROM agents WHERE digest = $1", digest))
}

// SetTag replaces a run's tag. Anyone may, since a tag is no part of the run's history.
func (s *Store) SetTag(id, tag string) error {
	return s.writer.do(func(tx *Tx) error {
		if tx.exec("UPDATE runs SET tag = $1 WHERE id = $2", tag, id) == 0 {
			return ErrNotFound
		}
		return nil
	})
}
