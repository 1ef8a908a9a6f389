package batch

import (
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

const (
	// One refusal may be about one row, as from a firewall that dislikes its text. So many with no
	// success between them are about all.
	maxRefusals = 3

	maxCostFlag = "--max-cost"
)

// Judge tells a fault of one row from one that every row of a batch would meet. Its zero value is
// ready, and it is safe for concurrent use.
type Judge struct {
	mutex    sync.Mutex
	answered time.Time // when a row last ended without a fault
	refusals int       // since then
}

// PausesAll is shown each row as it ends, and reports whether the batch should pause.
func (j *Judge) PausesAll(result *orchestrator.Result, began time.Time) bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	switch {
	case result.Halt == nil:
		j.answered, j.refusals = time.Now(), 0
		return false
	case errors.Is(result.Halt, orchestrator.ErrInterrupted):
		return false
	case errors.Is(result.Halt, orchestrator.ErrBudget):
		return strings.Contains(result.Cause, maxCostFlag) // else it is the row's own limit
	case isOutage(result.Halt):
		return time.Since(j.answered) > time.Since(began)/2 // no other row got through while it waited
	}
	j.refusals++
	return j.refusals >= maxRefusals
}

func isOutage(halt error) bool {
	fault, ok := errors.AsType[*presets.Error](halt)
	return ok && fault.Fault.Passing()
}
