package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/record"
)

// callKindOf says which call each kind of input is the outcome of.
var callKindOf = map[record.InputKind]record.CallKind{
	record.Replied: record.ModelCall, record.RequestFailed: record.ModelCall, record.ToolRan: record.ToolCall,
	record.Exited: record.CommandCall, record.Checked: record.CheckCall, record.Diffed: record.DiffCall, record.Merged: record.MergeCall,
}

// take notes the facts that an input carries whatever is decided on it. An input that does not
// fit the run changes nothing.
func (s *State) take(in record.Input) error {
	if in.Within != "" {
		return s.takeWithin(in)
	}
	return s.takeOwn(in)
}

func (s *State) takeOwn(in record.Input) error {
	if (in.Kind == record.Started && in.Start != nil) != (s.Status == "") {
		return fmt.Errorf("a run starts once and first, but this input is %q", in.Kind)
	}
	j := s.jobs[in.Task]
	if kind, isOutcome := callKindOf[in.Kind]; isOutcome {
		if j == nil || j.call.kind != kind {
			return fmt.Errorf("task %d awaits no %s call", in.Task, kind)
		}
		if j.call.Submitted {
			s.root().endWait()
		}
		j.await("")
	}
	switch in.Kind {
	case record.Started:
		s.Start, s.scene.Run, s.UsesBatchAPI = *in.Start, in.Start.Run, in.BatchAPI
		s.scene.HouseRules = in.Start.HouseRules
		s.scene.Inputs = s.InputValues(in.Start.Inputs)
	case record.Submitted:
		if err := s.takeSubmitted(j, in); err != nil {
			return err
		}
	case record.Unanswered:
		if err := s.takeUnanswered(j, in); err != nil {
			return err
		}
	case record.Pausing:
		for held := range s.allJobs() {
			held.call.mayHaveRun = held.call.mayHaveRun && !slices.Contains(in.Unmade, held.call.serial)
		}
	case record.Resuming:
		limits, err := s.Limits.With(in.Limits)
		if err != nil {
			return err
		}
		s.Limits, s.UsesBatchAPI = limits, in.BatchAPI
	case record.Replied:
		j.takeReply(in)
	case record.Checked:
		if !in.Failed && strings.TrimSpace(in.Text) != "" {
			j.evidence = append(j.evidence, in.Text)
		}
	}
	s.takeFiles(j, in)
	s.count(j, in)
	s.noteTime(in)
	return nil
}

// noteTime makes an input the one that events are decided on.
func (s *State) noteTime(in record.Input) {
	s.input, s.scene.Now = in, in.At
	s.results.firstNew = s.Board.NextID()
}

func (j *job) takeReply(in record.Input) {
	c := j.speaker()
	if c.Summarizing {
		c.summaries++
	} else {
		c.steps++
		c.discardedBytes, c.lastReplyBytes = max(c.discardedBytes, c.lastReplyBytes), len(in.Text)
	}
	j.run.scene.AddReply(&c.Conversation, in)
}
