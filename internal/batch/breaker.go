package batch

import (
	"sync"
	"time"

	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
)

const (
	// One refusal may be about one row, as from a firewall that dislikes its text. So many with no
	// success between them are about all.
	maxRefusals = 3
)

// CircuitBreaker tells a fault of one row from one that every row of a batch would meet. Its zero value is
// ready, and it is safe for concurrent use.
type CircuitBreaker struct {
	mutex    sync.Mutex
	answered time.Time // when a row last ended without a fault
	refusals int       // since then
}

// ShouldPause is shown each row as it ends, and reports whether the batch should pause.
func (j *CircuitBreaker) ShouldPause(result *orchestrator.Result, began time.Time) bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	switch stop := result.Stop; {
	case stop.Is(runtype.StopInterrupted), stop.Is(runtype.StopQueued), isRejected(stop):
		return false
	case stop.Err() == nil:
		j.answered, j.refusals = time.Now(), 0
		return false
	case stop.Is(runtype.StopStore):
		return true
	case stop.Is(runtype.StopBudget):
		return stop.Shared // else it is the row's own limit
	case stop.ProviderIsDown():
		return time.Since(j.answered) > time.Since(began)/2 // no other row got through while it waited
	}
	j.refusals++
	return j.refusals >= maxRefusals
}
