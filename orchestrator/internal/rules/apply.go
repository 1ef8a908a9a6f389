package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// Replay folds a stored record into the state. After an error the state is of no use.
func (s *State) Replay(r Record) error {
	if err := s.take(r.Input); err != nil {
		return err
	}
	for _, e := range r.Events {
		if err := s.apply(e); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) apply(e Event) error {
	var call Call
	var err error
	if e.Keyed != "" {
		s.keyAs(*e.text(), e.Keyed)
	}
	switch e.Kind {
	case Changed:
		err = s.applyChange(e.Change)
	case Began:
		s.applyBegan(e.Text)
	case Woke:
		if err = s.applyWoke(e); err == nil && s.Observe != nil {
			call = s.callOf(s.wakings[e.Task])
		}
	case Rested:
		s.drop(0)
	case Planned:
		s.work.rounds++
	case Summoned:
		s.work.summoned, s.work.objection = true, cmp.Or(e.Text, s.work.objection)
		for e.Text != "" && s.work.firstID < s.Board.NextID() && s.Board.Get(s.work.firstID) == nil {
			s.work.firstID++ // a plan that was turned down is no work done
		}
	case Answered:
		s.Answer = e.Text
		if len(s.Chat) > 0 {
			s.Chat[len(s.Chat)-1].Answer = e.Text
		}
	case Became:
		s.applyBecame(e)
	default:
		call, err = s.applyToWaking(e)
	}
	if err == nil && s.Observe != nil {
		s.Observe(e, call)
	}
	return err
}

func (s *State) applyChange(c tasks.Change) error {
	before := s.Board.Get(c.ID)
	wasWorking := before != nil && before.Status.Working()
	if err := s.Board.Apply(c); err != nil {
		return err
	}
	if planner := s.wakings[0]; planner != nil && (s.input.Task != 0 || s.input.Kind == Edited) {
		planner.stale = true
	}
	t := s.Board.Get(c.ID)
	if working := t != nil && t.Status.Working(); working != wasWorking {
		delta := 1
		if !working {
			delta = -1
			s.drop(c.ID)
		}
		if r := s.roles[before.Role]; r != nil && r.exclusive {
			s.exclusive += delta
		}
	}
	switch {
	case c.Op == tasks.Complete || c.Op == tasks.Fail:
		s.work.news, s.work.progressed = append(s.work.news, c.ID), true
		if c.Op == tasks.Fail {
			s.work.failed = append(s.work.failed, c.ID)
		}
	case c.Op == tasks.Remove && c.ByUser:
		s.work.dropped = append(s.work.dropped, before)
	case c.Op == tasks.Create && !c.ByUser && s.Agent.Planner != "" && !s.Agent.Solo():
		s.work.created[signature{c.Title, c.Role, c.Text}] = c.ID
		if s.input.Kind == Replied {
			s.work.planned++
		}
	}
	return nil
}

func (s *State) applyBegan(ask string) {
	s.drop(0)
	s.Answer = ""
	s.work = assignment{
		begun: true, summoned: s.Agent.Planner != "", created: map[signature]int{},
		firstID: s.Board.NextID(), lastFixed: s.Board.NextID() + len(s.fixed) - 1,
	}
	if ask != "" {
		s.work.goal, s.work.group = ask, headline(ask)
		s.Chat = append(s.Chat, Exchange{Ask: ask})
	} else {
		s.work.goal = s.fillOnce(s.goal)
	}
	for _, t := range s.fixed {
		s.noteNeutral(t.title)
		s.noteNeutral(t.description)
	}
}

func (s *State) applyWoke(e Event) error {
	w := &waking{task: e.Task, seat: e.Seat, stage: e.Stage, at: s.input.At, nextID: s.Board.NextID()}
	if w.preset = s.presets[s.seated(e)]; w.preset == nil {
		return fmt.Errorf("no preset is the %s of task %d", e.Seat, e.Task)
	}
	if previous := s.wakings[e.Task]; previous != nil {
		w.evidence = previous.evidence
		s.drop(e.Task)
	}
	s.wakings[e.Task] = w
	if !s.Unspoken {
		s.brief(w)
	}
	if e.Task == 0 {
		s.work.summoned, s.work.objection, s.work.news = false, "", nil
	}
	if len(w.preset.Command) > 0 {
		s.await(w, CommandCall)
	} else {
		s.await(w, ModelCall)
	}
	return nil
}

// seated names the preset that a Woke event is about, or is empty.
func (s *State) seated(e Event) string {
	if e.Task == 0 {
		return s.Agent.Planner
	}
	t := s.Board.Get(e.Task)
	if t == nil || s.roles[t.Role] == nil {
		return ""
	}
	r := s.roles[t.Role]
	if i := e.Stage - len(r.checks); e.Seat == Validator && i >= 0 && i < len(r.Validators) {
		return r.Validators[i]
	}
	return r.Preset
}

func (s *State) applyBecame(e Event) {
	s.Status, s.Cause = e.Status, e.Text
	if e.Status != Running {
		return
	}
	// Whoever ran it before is gone, and so are the calls that they were handed.
	s.due = s.due[:0]
	for _, task := range slices.Sorted(maps.Keys(s.wakings)) {
		w := s.wakings[task]
		w.begun, s.due = true, append(s.due, dueCall{task, w.serial})
	}
}

func (s *State) applyToWaking(e Event) (Call, error) {
	w := s.wakings[e.Task]
	if w == nil || e.Kind == Returned && len(w.pending) == 0 {
		return Call{}, fmt.Errorf("nothing awaits a %q event on task %d", e.Kind, e.Task)
	}
	switch e.Kind {
	case Called:
		if e.Call == CheckCall || e.Call == VerdictCall {
			w.stage, w.draft = e.Stage, cmp.Or(e.Text, w.draft)
			delete(s.stalled, e.Task)
		}
		s.await(w, e.Call)
	case Returned:
		return s.applyReturned(w, e), nil
	case Told, Corrected, Reminded:
		w.corrections++
		if e.Kind != Corrected {
			w.corrections = 0
		}
		w.reminded = w.reminded || e.Kind == Reminded
		s.addAnswer(w, e)
		s.await(w, ModelCall)
	case Stalled:
		if s.stalled == nil {
			s.stalled = map[int]string{}
		}
		s.stalled[e.Task] = e.Text
	default:
		return Call{}, fmt.Errorf("unknown event %q", e.Kind)
	}
	return s.callOf(w), nil
}

func (s *State) applyReturned(w *waking, e Event) Call {
	tool := w.pending[0]
	w.pending, w.corrections = w.pending[1:], 0
	s.await(w, "")
	if !e.Failed || tool.Name != w.badCall.Name || tool.Args != w.badCall.Args {
		w.badCall, w.badCalls = tool, 0
	}
	if e.Failed {
		w.badCalls++
	}
	message := presets.Message{
		Speaker: presets.ToolResult, Text: e.Text, CallID: tool.ID, Tool: tool.Name, Failed: e.Failed,
	}
	onBoard := s.isBoardTool(w, tool.Name)
	if onBoard {
		w.add(message) // the live board, which the turn key leaves out
		w.stale = w.stale && w.seat != Solo
	} else {
		w.add(message, s.neutralOf(e.Text))
	}
	return Call{Kind: ToolCall, Task: w.task, Seat: w.seat, Preset: w.preset.name, Tool: tool, OnBoard: onBoard}
}

// drop ends a waking, and with it any call that it awaits.
func (s *State) drop(task int) {
	if w := s.wakings[task]; w != nil {
		s.await(w, "")
		delete(s.wakings, task)
		delete(s.stalled, task)
	}
}
