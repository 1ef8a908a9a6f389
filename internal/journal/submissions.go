package journal

import (
	"context"
	"database/sql"
	"iter"
	"time"

	"github.com/baton/baton/internal/support/batchapi"
)

// This file keeps the calls that a batch leaves with a provider's Batch API. A call is a Line from the
// commit that submits it until the commit that gives its run the outcome.

// Lane is what the lines of a submission have in common.
type Lane struct {
	Agent string // the digest of a stored agent
	Model string // by its name there
	Route string
}

// Line is a call that waits to be sent, or for its outcome.
type Line struct {
	N            int64
	Run          string
	Task, Serial int
	Lane
	Reserved float64 // the most that it may cost
	Body     []byte  // for a new line
}

// Stage is how far the sending of a submission has got. The values are stored.
type Stage string

// The stages.
const (
	Packed   Stage = "packed"   // the provider does not have it
	Creating Stage = "creating" // the provider may have it
	Standing Stage = "standing" // the provider has it
)

// Withdrawal says why a submission is being taken back. The values are stored.
type Withdrawal string

// The withdrawals.
const (
	ByUser     Withdrawal = "user"
	Unwanted   Withdrawal = "unwanted"   // no run waits for it any more
	Straggling Withdrawal = "straggling" // its last few lines hold up the others
)

// Submission is lines that are sent together.
type Submission struct {
	Name, Batch string
	Lane
	Lines   int // that it began with
	Bytes   int
	Created time.Time

	Stage    Stage
	Remote   string    // the provider's id, once it is Standing
	Finished int       // lines, as the provider last said
	Moved    time.Time // when that changed

	Withdrawn Withdrawal
	// Wanted reports that a run still waits for one of its lines.
	Wanted bool
}

// awaitedLine picks the lines whose runs can still use an answer.
const awaitedLine = "EXISTS (SELECT 1 FROM runs WHERE runs.id = batch_lines.run AND " + unfinished + ")"

func (t *Tx) addLines(batch string, lines []Line) {
	for _, l := range lines {
		n := t.insert(`INSERT INTO batch_lines (batch, submission, run, task, serial, agent, model, route, bytes, reserved)
			VALUES ($1, '', $2, $3, $4, $5, $6, $7, $8, $9)`, batch, l.Run, l.Task, l.Serial, l.Agent, l.Model, l.Route, len(l.Body), l.Reserved)
		t.exec("INSERT INTO batch_bodies (line, body) VALUES ($1, $2)", n, l.Body)
	}
}

func (t *Tx) dropLines(lines []Line) {
	for _, l := range lines {
		t.exec("DELETE FROM batch_lines WHERE n = $1", l.N)
		t.exec("DELETE FROM batch_bodies WHERE line = $1", l.N)
	}
}

// Outstanding is what a batch has left with providers, or is about to.
type Outstanding struct {
	Lines    int
	Reserved float64
}

// Outstanding sums up the lines of a batch.
func (s *Store) Outstanding(ctx context.Context, batch string) (Outstanding, error) {
	return first(query(ctx, s, func(rows *sql.Rows) (o Outstanding, err error) {
		err = rows.Scan(&o.Lines, &o.Reserved)
		return o, err
	}, "SELECT COUNT(*), COALESCE(SUM(reserved), 0) FROM batch_lines WHERE batch = $1", batch))
}

// HasLines reports whether a call of a run waits to be sent, or for its outcome.
func (s *Store) HasLines(ctx context.Context, run string) (bool, error) {
	count, err := first(query(ctx, s, scanOne[int], "SELECT COUNT(*) FROM batch_lines WHERE run = $1", run))
	return count > 0, err
}

// UnsentLanes lists the lanes of a batch that have lines in no submission.
func (s *Store) UnsentLanes(ctx context.Context, batch string) ([]Lane, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (l Lane, err error) {
		err = rows.Scan(&l.Agent, &l.Model, &l.Route)
		return l, err
	}, "SELECT DISTINCT agent, model, route FROM batch_lines WHERE batch = $1 AND submission = '' ORDER BY agent, model, route", batch))
}

func (s *Store) lines(ctx context.Context, batch, submission, rest string, args ...any) ([]Line, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (l Line, err error) {
		err = rows.Scan(&l.N, &l.Run, &l.Task, &l.Serial, &l.Agent, &l.Model, &l.Route, &l.Reserved)
		return l, err
	}, "SELECT n, run, task, serial, agent, model, route, reserved FROM batch_lines WHERE batch = $1 AND submission = $2 AND "+rest,
		append([]any{batch, submission}, args...)...))
}

// Lines returns up to limit lines of a submission, in order, after a number. An empty name stands for the unsent ones.
func (s *Store) Lines(ctx context.Context, batch, submission string, after int64, limit int) ([]Line, error) {
	return s.lines(ctx, batch, submission, "n > $3 ORDER BY n LIMIT $4", after, limit)
}

// LinesNumbered returns those of the lines that a submission still has. There must be at least one number.
func (s *Store) LinesNumbered(ctx context.Context, batch, submission string, numbers []int64) ([]Line, error) {
	marks, args := list(3, numbers)
	return s.lines(ctx, batch, submission, "n IN ("+marks+") ORDER BY n", args...)
}

// Bodies yields the lines of a submission with only their numbers and bodies.
func (s *Store) Bodies(ctx context.Context, of Submission) iter.Seq2[Line, error] {
	scan := func(rows *sql.Rows) (l Line, err error) {
		err = rows.Scan(&l.N, &l.Body)
		return l, err
	}
	return func(yield func(Line, error) bool) {
		for last, more := int64(0), true; more; {
			more = false
			for line, err := range query(ctx, s, scan, `SELECT n, body FROM batch_lines JOIN batch_bodies ON line = n
					WHERE batch = $1 AND submission = $2 AND n > $3 ORDER BY n LIMIT 64`, of.Batch, of.Name, last) {
				if !yield(line, err) || err != nil {
					return
				}
				last, more = line.N, true
			}
		}
	}
}

// Pack makes a submission of the first unsent lines of its lane that fit the limits. It takes at least
// one if there is any, and else returns it with no Lines and stores nothing.
func (s *Store) Pack(ctx context.Context, into Submission, lines, bytes int) (Submission, error) {
	const unsent = "batch = $1 AND submission = '' AND agent = $2 AND model = $3 AND route = $4"
	lane := []any{into.Batch, into.Agent, into.Model, into.Route}
	var last int64
	for size, err := range query(ctx, s, func(rows *sql.Rows) (size [2]int64, err error) {
		err = rows.Scan(&size[0], &size[1])
		return size, err
	}, "SELECT n, bytes FROM batch_lines WHERE "+unsent+" ORDER BY n LIMIT $5", append(lane, lines)...) {
		if err != nil {
			return into, err
		} else if last > 0 && into.Bytes+int(size[1]) > bytes {
			break
		}
		last, into.Bytes = size[0], into.Bytes+int(size[1])
	}
	into.Stage, into.Created, into.Moved = Packed, time.Now(), time.Now()
	err := s.writer.do(func(tx *Tx) error {
		into.Lines = int(tx.exec("UPDATE batch_lines SET submission = $6 WHERE "+unsent+" AND n <= $5", append(lane, last, into.Name)...))
		if into.Lines > 0 {
			tx.exec(`INSERT INTO batch_submissions (batch, agent, model, route, name, lines, bytes, created, stage, remote, finished, moved, withdrawn)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, '', 0, $8, '')`, append(lane, into.Name, into.Lines, into.Bytes, into.Created.UnixMilli(), string(Packed))...)
		}
		return nil
	})
	return into, err
}

// DropUnwanted deletes the unsent lines of a batch whose runs are over or replaced.
func (s *Store) DropUnwanted(batch string) error {
	const unwanted = "FROM batch_lines WHERE batch = $1 AND submission = '' AND NOT " + awaitedLine
	return s.writer.do(func(tx *Tx) error {
		tx.exec("DELETE FROM batch_bodies WHERE line IN (SELECT n "+unwanted+")", batch)
		tx.exec("DELETE "+unwanted, batch)
		return nil
	})
}

// Submissions returns those of a batch, the oldest first.
func (s *Store) Submissions(ctx context.Context, batch string) ([]Submission, error) {
	return collect(query(ctx, s, func(rows *sql.Rows) (u Submission, err error) {
		var created, moved int64
		err = rows.Scan(&u.Name, &u.Batch, &u.Agent, &u.Model, &u.Route, &u.Lines, &u.Bytes, &created, &u.Stage, &u.Remote, &u.Finished, &moved, &u.Withdrawn, &u.Wanted)
		u.Created, u.Moved = time.UnixMilli(created), time.UnixMilli(moved)
		return u, err
	}, `SELECT name, batch, agent, model, route, lines, bytes, created, stage, remote, finished, moved, withdrawn,
			EXISTS (SELECT 1 FROM batch_lines WHERE batch = $1 AND submission = batch_submissions.name AND `+awaitedLine+`)
		FROM batch_submissions WHERE batch = $1 ORDER BY created, name`, batch))
}

// SaveSubmission saves what is known of a submission at its provider.
func (s *Store) SaveSubmission(u Submission) error {
	return s.writer.do(func(tx *Tx) error {
		if tx.exec("UPDATE batch_submissions SET stage = $1, remote = $2, finished = $3, moved = $4 WHERE name = $5",
			string(u.Stage), u.Remote, u.Finished, u.Moved.UnixMilli(), u.Name) == 0 {
			return ErrLost
		}
		return nil
	})
}

// Withdraw notes that a submission is to be taken back. Anyone may, while another process has the batch.
func (s *Store) Withdraw(u Submission, why Withdrawal) error {
	return s.writer.do(func(tx *Tx) error {
		tx.exec("UPDATE batch_submissions SET withdrawn = $1 WHERE name = $2", string(why), u.Name)
		return nil
	})
}

// Unpack forgets a submission. Any lines that it still has are unsent again.
func (s *Store) Unpack(u Submission) error {
	return s.writer.do(func(tx *Tx) error {
		tx.exec("UPDATE batch_lines SET submission = '' WHERE batch = $1 AND submission = $2", u.Batch, u.Name)
		tx.exec("DELETE FROM batch_submissions WHERE name = $1", u.Name)
		return nil
	})
}

// Collected is the outcome of a call that was left with a Batch API.
type Collected struct {
	Line Line
	batchapi.Result
}
