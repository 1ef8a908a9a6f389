package batch

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/baton/baton/internal/runtype"
)

// This file holds the rows that reach the output later than their turn: those that share the run of an
// earlier row, those that wait for a person, who may answer while the batch goes on, and those that go last.

type sharing struct {
	mutex       sync.Mutex
	sharers     map[string][]row // by the key of each row under way
	parked      []parkedRow
	parkedBytes int
}

type parkedRow struct {
	row
	seq int // of its run, when it paused
}

func (s *sharing) open(key string, dedup bool) {
	if !dedup {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.sharers == nil {
		s.sharers = map[string][]row{}
	}
	if _, open := s.sharers[key]; !open {
		s.sharers[key] = nil
	}
}

// maxParkedBytes bounds the text of the parked rows. Further ones are written as they are, for the next invocation to go on with.
const maxParkedBytes = 16 << 20

// park reports whether there was room for the row.
func (s *sharing) park(r row, seq int) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.parkedBytes+r.size() > maxParkedBytes {
		return false
	}
	s.parked, s.parkedBytes = append(s.parked, parkedRow{r, seq}), s.parkedBytes+r.size()
	return true
}

// lastRows have been paused by a provider's fault before. If they are its cause, they must not keep each invocation
// from reaching the other rows, so they go after those.
type lastRows struct {
	rows        []row
	bytes       int
	afterOutage bool // so the interrupted rows were waiting for the provider too
}

func (l *lastRows) wants(r *row) bool {
	stop := r.stop()
	metFault := stop.Is(runtype.StopProvider) && stop.Fault.Passing() || stop.Is(runtype.StopInterrupted) && l.afterOutage
	return metFault && l.bytes+r.size() <= maxParkedBytes
}

func (l *lastRows) add(r row) { l.rows, l.bytes = append(l.rows, r), l.bytes+r.size() }

// inOrder starts with those that were tried longest ago, so that they do not block each other either.
func (l *lastRows) inOrder() []row {
	slices.SortStableFunc(l.rows, func(a, b row) int { return a.stored.Updated.Compare(b.stored.Updated) })
	return l.rows
}

// share takes a row to the output with the run of the first like it, once that is no longer under way.
func (j *invocation) share(ctx context.Context, r row) error {
	j.shared.mutex.Lock()
	waiting, underWay := j.shared.sharers[r.key]
	if underWay {
		j.shared.sharers[r.key] = append(waiting, r)
	}
	j.shared.mutex.Unlock()
	switch {
	case underWay:
		return nil
	case r.kept != nil && j.actionFor(&r) == actionKeep && r.position <= j.wanted():
		return j.writeStored(ctx, &r)
	default:
		return j.refreshAndWrite(ctx, r)
	}
}

func (j *invocation) refreshAndWrite(ctx context.Context, r row) error {
	before := r.stored
	if err := j.refresh(ctx, &r); err != nil {
		return err
	}
	r.fresh = r.fresh || r.stored != nil && (before == nil || before.N != r.stored.N || before.Seq != r.stored.Seq)
	return j.writeStored(ctx, &r)
}

func (j *invocation) writeSharers(ctx context.Context, key string) (err error) {
	if !j.options.Dedup {
		return nil
	}
	j.shared.mutex.Lock()
	waiting := j.shared.sharers[key]
	delete(j.shared.sharers, key)
	j.shared.mutex.Unlock()
	for _, r := range waiting {
		err = cmp.Or(err, j.refreshAndWrite(context.WithoutCancel(ctx), r))
	}
	return err
}

// revisit goes on with the parked rows that have been answered meanwhile, and writes the others as they are.
func (j *invocation) revisit(reading, running context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, p := range j.shared.parked {
		j.meter.unparked()
		if err := j.refresh(reading, &p.row); err != nil {
			return err
		}
		p.fresh, p.rejected = true, true // nothing would follow to settle a rejection
		admitted := false
		if answered := p.stored.Seq != p.seq && !p.status().Over(); answered {
			admitted = j.throttle.acquire(&p.row, j.order.flush)
		}
		if admitted {
			workers.Go(func() { j.runRowAndRetries(running, p.row, false) })
		} else if err := cmp.Or(j.writeStored(reading, &p.row), j.writeSharers(reading, p.key)); err != nil {
			return err
		}
	}
	return nil
}
