package cluster

import (
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// judge tells a fault of one row from one that every row of a batch would meet.
type judge struct {
	mutex    sync.Mutex
	answered time.Time // when a row that made calls last ended
}

func (j *judge) PausesAll(result *orchestrator.Result, began time.Time) bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	fault, ofProvider := errors.AsType[*presets.Error](result.Halt)
	switch {
	case result.Halt == nil && result.Usage.Calls > 0:
		j.answered = time.Now()
		return false
	case result.Halt == nil || errors.Is(result.Halt, orchestrator.ErrInterrupted):
		return false
	case errors.Is(result.Halt, orchestrator.ErrBudget):
		return strings.Contains(result.Cause, "--max-cost") // else it is the row's own limit
	}
	return !ofProvider || !fault.Fault.Passing() || time.Since(j.answered) >= time.Since(began)/2
}
