package journal

import (
	"context"
	"time"
)

// Lease is the right to append to a run. Each append checks the epoch under which the run was
// claimed and the next sequence number, so an owner that has been replaced can write nothing.
// A Lease is for one goroutine at a time.
type Lease struct {
	Run // as of the last append
	// BeforeRelease, when set, may add to the commit that gives the run up.
	BeforeRelease func(Commit) Commit
	store         *Store
}

// Commit is what one append writes, whole or not at all.
type Commit struct {
	Records  [][]byte
	Summary  Summary
	Verdicts []Letter // edits from the inbox that these records deal with
	// Release gives the run up in the same transaction.
	Release bool
	// Ticket, with Release, leaves an unfinished run to a queue. One that has a ticket keeps it.
	Ticket string
	// Also, when set, runs last in the transaction. Its error fails every write that shares it.
	Also func(*Tx) error
}

// Create stores a new run with its agent and first records, and returns ErrExists if its id is taken.
func (s *Store) Create(ctx context.Context, identity Identity, agent []byte, c Commit) (*Lease, error) {
	owner, err := s.backend.Owner(ctx)
	if err != nil {
		return nil, err
	}
	if _, taken := s.held.LoadOrStore(identity.ID, true); taken {
		return nil, ErrExists
	}
	now := time.Now()
	l := &Lease{store: s, Run: Run{Identity: identity, Created: now, Live: true, owner: owner, epoch: 1}}
	l.Status = Running
	err = l.append(c, func(tx *Tx) error {
		if tx.number("SELECT n FROM runs WHERE id = $1", l.ID) != 0 {
			return ErrExists
		}
		if tx.number("SELECT 1 FROM agents WHERE digest = $1", l.Agent) == 0 {
			tx.exec("INSERT INTO agents (digest, body) VALUES ($1, $2) ON CONFLICT DO NOTHING", l.Agent, agent)
		}
		if l.Batch != "" {
			tx.replaceRow(l.Batch, l.Row)
		}
		l.N = tx.number(`INSERT INTO runs (id, format, agent, name, fingerprint, tag, batch, row_key, position,
				owner, epoch, seq, created, updated, status, cause, kind)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 1, 0, $11, $11, 'running', '', '')
			ON CONFLICT (id) DO NOTHING RETURNING n`,
			l.ID, l.Format, l.Agent, l.Name, l.Fingerprint, l.Tag, l.Batch, l.Row, l.Position, owner, now.UnixMilli())
		if l.N == 0 {
			return ErrExists
		}
		return nil
	})
	if err != nil {
		s.held.Delete(identity.ID)
		return nil, err
	}
	return l, nil
}

// Claim takes a run that nobody owns, or whose owner has died. Otherwise it returns ErrOwned.
func (s *Store) Claim(ctx context.Context, id string) (*Lease, error) {
	owner, err := s.backend.Owner(ctx)
	if err != nil {
		return nil, err
	}
	run, err := s.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	holder, ticket := splitOwner(run.owner)
	if ticket != "" {
		if run.Live, err = s.alive(ctx, holder, id); err != nil {
			return nil, err
		}
	}
	if run.Live {
		return nil, ErrOwned
	}
	owner = joinOwner(owner, ticket)
	if _, taken := s.held.LoadOrStore(id, true); taken {
		return nil, ErrOwned
	}
	err = s.writer.do(func(tx *Tx) error {
		if tx.exec("UPDATE runs SET owner = $1, epoch = epoch + 1 WHERE n = $2 AND id = $3 AND epoch = $4 AND seq = $5",
			owner, run.N, id, run.epoch, run.Seq) == 0 {
			return ErrOwned
		}
		return nil
	})
	if err != nil {
		s.held.Delete(id)
		return nil, err
	}
	run.owner, run.epoch, run.Live = owner, run.epoch+1, true
	return &Lease{Run: run, store: s}, nil
}

// Append returns once the commit is on disk.
func (l *Lease) Append(c Commit) error {
	if l.Batch != "" && l.Status != Running {
		return l.append(c, l.untally)
	}
	return l.append(c, nil)
}

func (l *Lease) append(c Commit, before func(*Tx) error) error {
	now, owner, next := time.Now(), l.owner, c.Summary
	if c.Release {
		if l.BeforeRelease != nil {
			c = l.BeforeRelease(c)
		}
		owner, next = l.released(c)
	}
	if len(c.Records) == 0 {
		now = l.Updated
	}
	var step *Step
	if l.store.remote != nil && before == nil {
		step = &Step{Run: l.N, Epoch: l.epoch, After: l.Seq, Records: c.Records, Owner: owner, Updated: now.UnixMilli(), Summary: next}
	}
	err := l.store.writer.doAfter(step, func(tx *Tx) error {
		if before != nil {
			if err := before(tx); err != nil {
				return err
			}
		}
		if step != nil && !step.Made || step == nil && !l.advance(tx, c.Records, owner, now, next) {
			return ErrLost
		}
		l.writeStatus(tx, next)
		for _, letter := range c.Verdicts {
			tx.exec("UPDATE inbox SET verdict = $1 WHERE n = $2", letter.Body, letter.N)
		}
		if c.Also != nil && tx.err == nil {
			tx.err = c.Also(tx)
		}
		return nil
	})
	if err != nil {
		return err
	}
	l.Seq, l.Summary, l.Updated = l.Seq+len(c.Records), next, now
	if c.Release {
		l.owner = owner
		l.forget()
	}
	return nil
}

// advance reports false if the run has been taken over. It leaves the indexed columns to another
// statement, which most turns do not need.
func (l *Lease) advance(tx *Tx, records [][]byte, owner string, now time.Time, next Summary) bool {
	if tx.exec(`UPDATE runs SET seq = $1, owner = $2, updated = $3, calls = $4, reused = $5, input_tokens = $6,
			output_tokens = $7, cost = $8, tasks = $9, open_tasks = $10, questions = $11
		WHERE n = $12 AND epoch = $13 AND seq = $14`,
		l.Seq+len(records), owner, now.UnixMilli(), next.Calls, next.Reused, next.InputTokens,
		next.OutputTokens, next.Cost, next.Tasks, next.OpenTasks, next.Questions, l.N, l.epoch, l.Seq) == 0 {
		return false
	}
	for i, record := range records {
		tx.exec("INSERT INTO records (run, seq, body) VALUES ($1, $2, $3)", l.N, l.Seq+i+1, record)
	}
	return true
}

// untally takes the run out of its batch's sums, while its row still says what it added to them.
func (l *Lease) untally(tx *Tx) error {
	if tx.exec("UPDATE runs SET seq = seq WHERE n = $1 AND epoch = $2 AND seq = $3", l.N, l.epoch, l.Seq) == 0 {
		return ErrLost
	}
	tx.tally(l.N, -1)
	return nil
}

func (l *Lease) writeStatus(tx *Tx, next Summary) {
	if l.Status != next.Status || l.Cause != next.Cause || l.Kind != next.Kind {
		tx.exec("UPDATE runs SET status = $1, cause = $2, kind = $3 WHERE n = $4", next.Status, next.Cause, next.Kind, l.N)
	}
	if l.Batch != "" && next.Status != Running {
		tx.tally(l.N, +1)
	}
}

// Release gives the run up, unless a commit has already. If even that write fails, the run is free
// for this process at once, and for others when this one has gone.
func (l *Lease) Release() {
	if l.Live {
		_ = l.Append(Commit{Summary: l.Summary, Release: true})
		l.forget()
	}
}

func (l *Lease) forget() {
	if l.Live {
		l.Live = false
		l.store.held.Delete(l.ID)
	}
}
