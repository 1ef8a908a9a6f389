package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/baton/baton/tasks"
)

// Step decides what an input means, and applies it. An error means that the input was refused, and
// that nothing has changed. The record must be saved before anything acts on the new state, unless
// it is Trivial.
func (s *State) Step(in Input) (Record, error) {
	if in.Kind == Replied {
		s.stamp(&in)
	}
	if in.Kind == Resuming && s.Status.Over() || in.Kind == Pausing && s.Status != Running {
		return Record{}, fmt.Errorf("the run is %s", s.Status)
	}
	if err := s.take(in); err != nil {
		return Record{}, err
	}
	s.events = make([]Event, 0, 4)
	said, err := s.decide(in)
	if err != nil {
		return Record{}, err
	}
	s.settle()
	return Record{Input: in, Events: s.events, Said: said}, nil
}

// Trivial reports a record that changed nothing, such as a look at the plan.
func (r Record) Trivial() bool { return r.Kind == Edited && len(r.Events) == 0 }

// stamp gives a reply its turn key, and an id to each tool call that came without.
func (s *State) stamp(in *Input) {
	call, ok := s.CallFor(in.Task)
	if !ok {
		return
	}
	in.Key, in.ToolCalls = s.Key(call, in.Fallback), slices.Clone(in.ToolCalls)
	for i := range in.ToolCalls {
		if in.ToolCalls[i].ID == "" {
			in.ToolCalls[i].ID = "call_" + strconv.Itoa(call.Serial) + "_" + strconv.Itoa(i)
		}
	}
}

func (s *State) decide(in Input) (said string, err error) {
	w := s.wakings[in.Task]
	switch in.Kind {
	case Started:
		s.start(*in.Start)
	case Replied:
		s.onReply(w, in)
	case Refused:
		s.onRefusal(w, in.Text)
	case ToolRan:
		s.emit(Event{Kind: Returned, Task: w.task, Text: in.Text, Failed: in.Failed})
		s.runTools(w)
	case Exited:
		s.onExit(w, in)
	case Checked:
		s.onCheck(w, in)
	case Pausing:
		s.become(Paused, in.Text)
	case Resuming:
		s.resume()
	case Edited:
		if in.Edit == nil {
			return "", errors.New("the edit is empty")
		}
		return s.edit(*in.Edit)
	default:
		return "", fmt.Errorf("unknown input %q", in.Kind)
	}
	return "", nil
}

// emit applies a decided event at once, so that the next decision builds on it.
func (s *State) emit(e Event) {
	if err := s.apply(e); err != nil {
		panic(fmt.Sprintf("the rules decided on an impossible event %+v: %v", e, err))
	}
	s.events = append(s.events, e)
}

func (s *State) change(changes ...tasks.Change) {
	for _, c := range changes {
		s.emit(Event{Change: c})
	}
}

// editBoard applies an actor's edits whole or not at all.
func (s *State) editBoard(actor tasks.Actor, edit func(*tasks.Draft) error) error {
	changes, err := s.Board.Plan(actor, edit)
	s.change(changes...)
	return err
}

func (s *State) become(status Status, cause string) {
	s.emit(Event{Kind: Became, Status: status, Text: cause})
}

func (s *State) start(start Start) {
	switch {
	case start.Chat:
		s.become(Paused, "it only holds a plan")
		return
	case start.Held:
		s.become(Paused, "it has not started")
	default:
		s.become(Running, "")
	}
	s.begin("")
}

// begin starts work on the agent's goal, or on an ask, with the fixed tasks on the board.
func (s *State) begin(ask string) {
	s.emit(Event{Kind: Began, Text: ask})
	offset := s.Board.NextID() - 1
	for i, t := range s.Agent.Tasks {
		after := slices.Clone(t.After)
		for j := range after {
			after[j] += offset
		}
		slices.Sort(after)
		role, _ := s.findRole(t.Role) // config has checked it
		s.change(tasks.Change{
			Op: tasks.Create, ID: s.Board.NextID(), Role: role, Group: s.groupOr(s.fixed[i].group.Fill(s.values(nil))), After: slices.Compact(after),
			Title: s.fillOnce(s.fixed[i].title), Text: s.fillOnce(s.fixed[i].description),
		})
	}
}

func (s *State) groupOr(group string) string {
	if group == "" {
		return s.work.group
	}
	return group
}

func (s *State) resume() {
	s.become(Running, "")
	for _, task := range slices.Sorted(maps.Keys(s.stalled)) {
		s.review(task, s.wakings[task].stage)
	}
}
