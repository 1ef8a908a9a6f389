package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/tasks"
)

// This file works out a fixed task once those that it refers to have ended: its condition, its texts and its items.

// fixedOf returns what the agent file says of a task, and the id that its first fixed task has on the same goal.
func (s *State) fixedOf(task int) (fixed *program.FixedTask, first int) {
	i, found := slices.BinarySearch(s.firstFixed, task)
	if !found {
		i--
	}
	if i < 0 || task-s.firstFixed[i] >= len(s.Fixed) {
		return nil, 0
	}
	return &s.Fixed[task-s.firstFixed[i]], s.firstFixed[i]
}

// valueOf is a task's result as JSON, and null unless it is done.
func (s *State) valueOf(task int) json.RawMessage {
	t := s.Board.Get(task)
	if t == nil || t.Status != tasks.Done {
		return json.RawMessage("null")
	} else if role := s.Roles[t.Role]; s.lists[task] != nil || role != nil && role.Typed {
		return json.RawMessage(t.Result)
	}
	return encode(t.Result)
}

func encode(value any) json.RawMessage {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return nil
	}
	return json.RawMessage(strings.TrimSuffix(encoded.String(), "\n"))
}

// Named returns the values of the fixed tasks that have a name, on the goal at hand.
func (s *State) Named() map[string]json.RawMessage {
	if len(s.Names) == 0 || !s.goal.begun {
		return nil
	}
	values := make(map[string]json.RawMessage, len(s.Names))
	for name, index := range s.Names {
		values[name] = s.valueOf(s.firstFixed[len(s.firstFixed)-1] + index)
	}
	return values
}

// startTask starts a task that is ready, unless its condition skips it.
func (s *State) startTask(t *tasks.Task) {
	fixed, first := s.fixedOf(t.ID)
	var err error
	switch list := s.lists[t.ID]; {
	case list != nil:
		list.restart()
		return
	case fixed != nil && fixed.Late:
		var goesOn bool
		if goesOn, err = s.expandFixedTask(t, fixed, s.scopeOf(fixed, first)); err == nil && !goesOn {
			return
		}
	}
	s.change(tasks.Change{Op: tasks.Start, ID: t.ID})
	if err != nil {
		s.giveUp(t.ID, failure{reason: err.Error(), keyed: "cannot be worked out"}, &runtype.Stop{Group: record.Gist(err.Error())}, false) // allow_failure is for the role's work
	} else {
		s.jobs[t.ID].briefRole()
	}
}

// expandFixedTask changes nothing if it fails. It reports whether the task is now one for its role to do.
func (s *State) expandFixedTask(t *tasks.Task, fixed *program.FixedTask, in *scope) (bool, error) {
	ofItems := fixed.When.Uses(expression.Item)
	in.load(fixed.When)
	if !ofItems && !in.holds(gjson.Result{}) {
		if in.err == nil {
			s.change(tasks.Change{Op: tasks.Skip, ID: t.ID, Text: "its when is false", Unneeded: true})
		}
		return false, in.err
	}
	if fixed.ForEach == nil {
		c := in.filled(gjson.Result{})
		c.Op, c.ID, c.Group = tasks.Fill, t.ID, cmp.Or(c.Group, t.Group)
		if in.err == nil && t.Attempts == 0 {
			s.change(c)
		}
		return true, in.err
	}
	items := in.items()
	if s.Board.NextID()+len(items) > tasks.MaxTasks+1 {
		return false, errors.Join(in.err, fmt.Errorf("its for_each gave %d items, and a run holds at most %d tasks; run them as the rows of a batch", len(items), tasks.MaxTasks))
	}
	var creations []tasks.Change
	ids := make([]int, len(items))
	for i := 0; i < len(items) && in.err == nil; i++ {
		if !ofItems || in.holds(items[i]) {
			c := in.filled(items[i])
			ids[i] = s.Board.NextID() + len(creations)
			c.Op, c.ID, c.Role, c.Parent, c.After, c.Group = tasks.Create, ids[i], t.Role, t.ID, []int{}, cmp.Or(c.Group, t.Group)
			creations = append(creations, c)
		}
	}
	if in.err == nil {
		s.emit(record.Event{Kind: record.ItemsExpanded, Task: t.ID, TaskIDs: ids})
		s.change(tasks.Change{Op: tasks.Start, ID: t.ID})
		s.change(creations...)
	}
	return false, in.err
}

// waitsFor is the After of a fixed task on the board: what it names there, and what it refers to.
func waitsFor(t config.Task, offset int) []int {
	after := slices.Clone(t.After)
	after = append(after, t.Uses...)
	for i := range after {
		after[i] += offset
	}
	slices.Sort(after)
	return slices.Compact(after)
}

// lastResult is the answer of a run without a planner: that of the last fixed task that its condition did not skip.
func (s *State) lastResult() string {
	for id := s.goal.lastFixed; id >= s.goal.firstID; id-- {
		if t := s.Board.Get(id); t != nil && t.Status == tasks.Done {
			return t.Result
		} else if t == nil || !t.Unneeded {
			break
		}
	}
	return ""
}
