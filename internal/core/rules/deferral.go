package rules

import (
	"fmt"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
)

// This file follows the calls that are left with a Batch API. Their outcomes reach a run while it is paused.

func (s *State) takeSubmitted(j *job, in record.Input) error {
	if j == nil || j.call.kind != record.ModelCall || j.call.Submitted {
		return fmt.Errorf("task %d has no call to submit", in.Task)
	}
	if j.call.Fallback != in.Fallback {
		j.call.Faults = 0
	}
	j.call.Submitted, j.call.Fallback, j.call.Reserved, j.call.Prefix = true, in.Fallback, in.Reserved, in.Prefix
	j.countCall(+1)
	return nil
}

// takeUnanswered makes a call due again. One that pauses its run starts afresh when that is resumed.
func (s *State) takeUnanswered(j *job, in record.Input) error {
	if j == nil || !j.call.Submitted {
		return fmt.Errorf("task %d has no submitted call", in.Task)
	}
	j.countCall(-1)
	next := Deferral{Fallback: in.Fallback}
	switch {
	case in.Stop != nil:
		next = Deferral{}
	case in.Fallback != j.call.Fallback:
	case in.Fault != "":
		next.Faults = j.call.Faults + 1
	default:
		next.Faults = j.call.Faults
	}
	j.call.Deferral = next
	j.issue()
	s.root().endWait()
	return nil
}

// endWait notes that a run which paused for want of a call to make has been given work.
func (s *State) endWait() {
	if s.stop.Is(runtype.StopBatchAPI) || s.stop.Is(runtype.StopPerson) {
		s.stop = &runtype.Stop{Kind: runtype.StopReady}
	}
}

// Reserved is the most that the submitted calls may cost.
func (s *State) Reserved() (sum float64) {
	for _, j := range s.jobs {
		sum += j.call.Reserved
		if j.child != nil {
			sum += j.child.Reserved()
		}
	}
	return sum
}
