package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/presets"
)

// answers says which call each kind of input is the outcome of.
var answers = map[InputKind]CallKind{
	Replied: ModelCall, Refused: ModelCall, ToolRan: ToolCall, Exited: CommandCall, Checked: CheckCall,
}

// take notes the facts that an input carries whatever is decided on it. An input that does not
// fit the run changes nothing.
func (s *State) take(in Input) error {
	if (in.Kind == Started && in.Start != nil) != (s.Status == "") {
		return fmt.Errorf("a run starts once and first, but this input is %q", in.Kind)
	}
	w := s.wakings[in.Task]
	if kind, isOutcome := answers[in.Kind]; isOutcome {
		if w == nil || w.awaits != kind {
			return fmt.Errorf("task %d awaits no %s call", in.Task, kind)
		}
		s.await(w, "")
	}
	switch in.Kind {
	case Started:
		s.takeStart(*in.Start)
	case Resuming:
		limits, err := s.Limits.With(in.Limits)
		if err != nil {
			return err
		}
		s.Limits = limits
	case Replied:
		s.takeReply(w, in)
	case Exited:
		s.Usage.Calls++
	case Checked:
		if !in.Failed && strings.TrimSpace(in.Text) != "" {
			w.evidence = append(w.evidence, in.Text)
		}
	}
	s.Usage.InputTokens += in.Usage.Input
	s.Usage.OutputTokens += in.Usage.Output
	s.Usage.Cost += in.Cost
	s.input = in
	return nil
}

func (s *State) takeStart(start Start) {
	s.Start, s.inputs = start, make(map[string]string, len(s.Agent.Inputs)+len(start.Inputs))
	for _, layer := range []map[string]string{s.Agent.Inputs, start.Inputs} {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			s.inputs[presets.InputKey(name)] = layer[name]
		}
	}
}

func (s *State) takeReply(w *waking, in Input) {
	if in.Reused {
		s.Usage.Reused++
	} else {
		s.Usage.Calls++
	}
	request, _, _ := strings.Cut(in.Key, occurrenceMark)
	s.seen[request]++
	w.steps++
	message := presets.Message{Speaker: presets.Assistant, Text: in.Text}
	if !in.CutOff {
		message.ToolCalls, message.Raw, w.pending = in.ToolCalls, in.Raw, in.ToolCalls
	}
	w.addReply(message)
}
