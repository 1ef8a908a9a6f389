package rules

import (
	"fmt"
	"strings"

	"github.com/baton/baton/orchestrator/internal/record"
)

// answers says which call each kind of input is the outcome of.
var answers = map[record.InputKind]record.CallKind{
	record.Replied: record.ModelCall, record.Refused: record.ModelCall, record.ToolRan: record.ToolCall,
	record.Exited: record.CommandCall, record.Checked: record.CheckCall,
}

// take notes the facts that an input carries whatever is decided on it. An input that does not
// fit the run changes nothing.
func (s *State) take(in record.Input) error {
	if (in.Kind == record.Started && in.Start != nil) != (s.Status == "") {
		return fmt.Errorf("a run starts once and first, but this input is %q", in.Kind)
	}
	j := s.jobs[in.Task]
	if kind, isOutcome := answers[in.Kind]; isOutcome {
		if j == nil || j.call.kind != kind {
			return fmt.Errorf("task %d awaits no %s call", in.Task, kind)
		}
		s.await(j, "")
	}
	switch in.Kind {
	case record.Started:
		s.Start, s.scene.Run = *in.Start, in.Start.Run
		s.scene.SetInputs(in.Start.Inputs)
	case record.Submitted:
		if j == nil || !j.call.isDue() || in.Text == "" {
			return fmt.Errorf("task %d has no call to submit under the receipt %q", in.Task, in.Text)
		}
		j.call.receipt = in.Text
	case record.Resuming:
		limits, err := s.Limits.With(in.Limits)
		if err != nil {
			return err
		}
		s.Limits = limits
	case record.Replied:
		s.takeReply(j.speaker(), in)
	case record.Checked:
		if !in.Failed && strings.TrimSpace(in.Text) != "" {
			j.evidence = append(j.evidence, in.Text)
		}
	}
	s.count(j, in)
	s.input, s.scene.Now = in, in.At
	s.results.firstNew = s.Board.NextID()
	return nil
}

func (s *State) takeReply(c *conversation, in record.Input) {
	c.steps++
	c.lost, c.lastReply = max(c.lost, c.lastReply), len(in.Text)
	s.scene.AddReply(&c.Conversation, in)
}
