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
	// What is being written, kept here to spare each turn their allocation.
	next   Run
	commit Commit
}

// Commit is what one append writes, whole or not at all.
type Commit struct {
	Records  [][]byte
	Summary  Summary
	Verdicts []InboxItem // edits from the inbox that these records deal with
	Blobs    []Blob      // that these records refer to
	// Submitted are calls that these records leave to a Batch API, and Collected those whose outcomes they hold.
	Submitted, Collected []Line
	// Release gives the run up in the same transaction.
	Release bool
	// Ticket, with Release, leaves an unfinished run to a queue. One that has a ticket keeps it.
	Ticket string
	// Also, when set, runs last in the transaction. Its error fails every write that shares it.
	Also func(*Tx) error
	// Queued, when set, is called as soon as no later write of this process can reach the disk first.
	Queued func()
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
	if !s.hold(id) {
		return nil, ErrOwned
	}
	next := run
	next.owner, next.epoch, next.Live = owner, run.epoch+1, true
	update := s.updateFor(&run, &next, nil)
	err = s.writer.await(&write{update: update, apply: func(tx *Tx) error {
		claimed := update != nil && update.Made
		if update == nil {
			claimed = tx.exec("UPDATE runs SET owner = $1, epoch = epoch + 1 WHERE n = $2 AND id = $3 AND epoch = $4 AND seq = $5",
				owner, run.N, id, run.epoch, run.Seq) > 0
		}
		if !claimed {
			return ErrOwned
		}
		return nil
	}})
	if err != nil {
		s.letGo(id)
		return nil, err
	}
	return &Lease{Run: next, store: s}, nil
}

// Append returns once the commit is on disk.
func (l *Lease) Append(c Commit) error {
	if c.Release && l.BeforeRelease != nil {
		c = l.BeforeRelease(c)
	}
	l.next, l.commit = l.after(c), c
	var update *RunUpdate
	if !l.tallied() {
		update = l.store.updateFor(&l.Run, &l.next, c.Records)
	}
	err := l.store.writer.await(&write{update: update, queued: c.Queued, apply: func(tx *Tx) error {
		if owned := l.writeRun(tx, update); !owned {
			return ErrLost
		}
		tx.writeExtras(&l.Run, l.commit)
		return nil
	}})
	if err == nil {
		l.moveTo(l.next, c)
	}
	return err
}

// writeRun writes the run's row and records, unless a Remote has done so. It reports false if the run has been taken over.
func (l *Lease) writeRun(tx *Tx, update *RunUpdate) bool {
	if update != nil {
		return update.Made
	}
	if l.tallied() {
		if owned := l.untally(tx); !owned {
			return false
		}
	}
	return l.advance(tx, &l.next, l.commit.Records)
}

// tallied reports a run that is in its batch's sums.
func (r *Run) tallied() bool { return r.Batch != "" && r.Status != Running }

// after returns the run's row as a commit leaves it.
func (l *Lease) after(c Commit) Run {
	next := l.Run
	next.Seq, next.Summary = l.Seq+len(c.Records), c.Summary
	if !c.Summary.Ended.IsZero() {
		next.Updated = c.Summary.Ended
	} else if len(c.Records) > 0 {
		next.Updated = time.Now()
	}
	if c.Release {
		next.owner, next.Summary = l.released(c)
	}
	return next
}

func (l *Lease) moveTo(next Run, c Commit) {
	l.Run = next
	if c.Release {
		l.forget()
	}
}

// untally takes the run out of its batch's sums, while its row still says what it added to them. It
// reports false if the run has been taken over.
func (l *Lease) untally(tx *Tx) bool {
	if tx.exec("UPDATE runs SET seq = seq"+ifOwned, l.N, l.epoch, l.Seq) == 0 {
		return false
	}
	tx.tally(l.N, -1)
	return true
}

const (
	setTurn   = "UPDATE runs SET seq = $4, updated = $5, calls = $6, input_tokens = $7, output_tokens = $8, cost = $9, open_tasks = $10"
	andCounts = ", owner = $11, reused = $12, lost = $13, cache_read = $14, cache_write = $15, tasks = $16, questions = $17"
	andStatus = ", status = $18, cause = $19, kind = $20, stop = $21"
	ifOwned   = " WHERE n = $1 AND epoch = $2 AND seq = $3"
)

// advance makes a RunUpdate by itself, and reports false if the run has been taken over.
func (l *Lease) advance(tx *Tx, next *Run, records [][]byte) bool {
	// Each column costs time, so most turns take a statement without those that they leave alone.
	statement, values := setTurn+ifOwned, append(tx.values[:0], l.N, l.epoch, l.Seq, next.Seq, next.Updated.UnixMilli(), next.Calls, next.InputTokens, next.OutputTokens, next.Cost, next.OpenTasks)
	stopped := l.Status != next.Status || l.Stop != next.Stop
	if counts := next.rareCounts(); stopped || counts != l.rareCounts() || next.owner != l.owner {
		statement, values = setTurn+andCounts+ifOwned, append(values, next.owner, counts[0], counts[1], counts[2], counts[3], counts[4], counts[5])
	}
	if stopped {
		statement, values = setTurn+andCounts+andStatus+ifOwned, append(values, next.Status, next.Stop.Detail, next.Stop.Group, next.StopFacts())
	}
	tx.values = values
	if changed := tx.exec(statement, values...); changed == 0 {
		return false
	}
	tx.record(next, records)
	return true
}

// record adds the records that have brought a run to its row, and tallies it.
func (t *Tx) record(run *Run, records [][]byte) {
	for i, record := range records {
		t.exec("INSERT INTO records (run, seq, body) VALUES ($1, $2, $3)", run.N, run.Seq-len(records)+i+1, record)
	}
	if run.tallied() {
		t.tally(run.N, +1)
	}
}

// writeExtras writes the rest of a commit, once the run's row and records stand.
func (t *Tx) writeExtras(run *Run, c Commit) {
	t.keepBlobs(run.ID, c.Blobs)
	t.addLines(run.Batch, c.Submitted)
	t.dropLines(c.Collected)
	for _, posted := range c.Verdicts {
		t.exec("UPDATE inbox SET verdict = $1 WHERE n = $2", posted.Body, posted.N)
	}
	if c.Also != nil && t.err == nil {
		t.err = c.Also(t)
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
		l.store.letGo(l.ID)
	}
}

func (r *Run) rareCounts() [6]int {
	return [...]int{r.Reused, r.Lost, r.CacheReadTokens, r.CacheWriteTokens, r.Tasks, r.Questions}
}
