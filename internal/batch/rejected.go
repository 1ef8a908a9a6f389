package batch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// This file holds the rows whose request a provider rejected for no known reason. The fault may be the
// account's, so such a row only pauses. Once its model has answered a later row it is tried again, to fail alone.

// maxConsecutiveRejections is how many rows, started one after another, pause the batch.
const maxConsecutiveRejections = 8

type rejections struct {
	mutex    sync.Mutex
	started  int
	held     []rejection
	turns    map[int]bool    // of those held
	answered map[string]bool // by model
}

type rejection struct {
	row
	turn  int
	ended time.Time
	stop  *orchestrator.Stop
}

func isRejected(stop *orchestrator.Stop) bool {
	return stop.Is(runtype.StopProvider) && stop.Fault == presets.Invalid
}

func allRejected(cause string) error {
	return option.Errorf("one row after another was rejected: %s. If those rows are at fault, add --keep-going to have them fail", strings.TrimRight(cause, ". "))
}

// nextTurn numbers the rows as they start. One that was rejected before gets no number, or a stretch of bad rows
// would keep a batch from ever reaching the good ones.
func (s *rejections) nextTurn(r *row) int {
	if stop := r.stop(); stop != nil && stop.Fault == presets.Invalid {
		r.rejected = r.status().Over() // it has been shown to be at fault itself
		return 0
	}
	s.started++
	return s.started
}

// hold returns an error if the batch is to pause.
func (s *rejections) hold(r row, stop *orchestrator.Stop) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	r.fresh, r.rejected = true, true
	s.held = append(s.held, rejection{r, r.turn, time.Now(), stop})
	if r.turn == 0 {
		return nil
	} else if s.turns == nil {
		s.turns = map[int]bool{}
	}
	s.turns[r.turn] = true
	first, last := r.turn, r.turn
	for s.turns[first-1] && last-first < maxConsecutiveRejections {
		first--
	}
	for s.turns[last+1] && last-first < maxConsecutiveRejections {
		last++
	}
	if last-first+1 >= maxConsecutiveRejections {
		return allRejected(stop.Detail)
	}
	return nil
}

// release is shown a row that has ended, and returns those that it shows to be at fault themselves.
func (s *rejections) release(result *orchestrator.Result, began time.Time) (alone []row) {
	if result.Stop.Err() != nil || result.Stop != nil && result.Stop.Fault != "" || result.Usage.Calls == 0 {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.answered == nil {
		s.answered = map[string]bool{}
	}
	for _, model := range result.Models {
		s.answered[model] = true
	}
	s.held = slices.DeleteFunc(s.held, func(h rejection) bool {
		if began.Before(h.ended) || !slices.Contains(result.Models, h.stop.Model) {
			return false
		}
		delete(s.turns, h.turn)
		alone = append(alone, h.row)
		return true
	})
	return alone
}

// rest returns the rows that no later one has spoken for. They are to fail alone too, unless they are several
// whose model has answered nobody, or the last several that were started.
func (s *rejections) rest() (rows []row, pause error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	unanswered, last := 0, 0
	for s.turns[s.started-last] {
		last++
	}
	for _, h := range s.held {
		rows = append(rows, h.row)
		if !s.answered[h.stop.Model] {
			unanswered++
		}
		if max(unanswered, last) >= maxRefusals {
			pause = allRejected(h.stop.Detail)
		}
	}
	s.held, s.turns = nil, nil
	return rows, pause
}

// blameAccount turns the rejections in a submission into pauses, if they are most of its lines or several in a row.
func blameAccount(rejected []batchapi.Result, lines int) {
	slices.SortFunc(rejected, func(a, b batchapi.Result) int { return cmp.Compare(a.Number, b.Number) })
	many := len(rejected) >= max(maxRefusals, (lines+1)/2+1)
	for i := maxConsecutiveRejections - 1; i < len(rejected) && !many; i++ {
		many = rejected[i].Number-rejected[i-maxConsecutiveRejections+1].Number < maxConsecutiveRejections
	}
	for i := 0; i < len(rejected) && many; i++ {
		rejected[i].Err = &presets.Error{Fault: presets.Setup, Message: allRejected(rejected[i].Err.Error()).Error()}
	}
}

// settleRejected ends a pass through the rows. It gives each row that is still held to retry or, if the batch
// has paused, to leave.
func (j *invocation) settleRejected(ctx context.Context, t *throttle, retry func(row), leave func(row) error) error {
	rows, pause := j.rejections.rest()
	if pause != nil {
		t.halt(pause)
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, r := range rows {
		if err := j.refresh(ctx, &r); err != nil {
			return err
		} else if t.acquire(&r, func() error { return nil }) {
			workers.Go(func() { retry(r) })
		} else if err := leave(r); err != nil {
			return err
		}
	}
	return nil
}

// review shows a row's result to the throttle and the rejections. It reports whether the row is held, and
// returns the held rows that are to be tried again now.
func (j *invocation) review(ctx context.Context, t *throttle, r *row, result *orchestrator.Result, began time.Time, pinned bool) (held bool, retry []row) {
	if isRejected(result.Stop) && !r.rejected {
		if pause := j.rejections.hold(*r, result.Stop); pause != nil {
			t.halt(pause)
		}
		return true, nil
	}
	t.review(result, began, pinned)
	if t.cause() == nil {
		retry = j.rejections.release(result, began)
	}
	for i := range retry {
		if err := j.refresh(context.WithoutCancel(ctx), &retry[i]); err != nil {
			t.halt(err)
		}
	}
	return false, retry
}
