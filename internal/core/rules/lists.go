package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file follows a task with for_each. It is under way while its items are, and has no job or slot of its own.

type list struct {
	run   *State
	task  int
	items []int // in order, with 0 for one that the condition left out
	open  int   // how many of them
	// required is what each item is handed, and covers what the whole stands in for.
	required, covers []int
	guidance         string // from the last retry of the whole, for its items
}

func (s *State) applyItemsExpanded(e record.Event) error {
	t := s.Board.Get(e.Task)
	if t == nil {
		return fmt.Errorf("there is no task %d to have items", e.Task)
	} else if s.lists == nil {
		s.lists, s.changedLists = map[int]*list{}, map[int]bool{}
	}
	l := &list{run: s, task: e.Task, items: e.TaskIDs}
	l.required, l.covers = s.requiredBy(t)
	if t.After == nil { // or each item would pay for the whole of another list
		isList := func(id int) bool { return s.lists[id] != nil }
		l.required, l.covers = slices.DeleteFunc(slices.Clone(l.required), isList), slices.DeleteFunc(slices.Clone(l.covers), isList)
	}
	s.lists[e.Task] = l
	return nil
}

// trackLists is told of each change to a task, with whether that was open before.
func (s *State) trackLists(c tasks.Change, parent int, wasOpen bool) {
	if own := s.lists[c.ID]; own != nil {
		s.changedLists[c.ID] = true
		if c.Op == tasks.Renew {
			own.guidance = c.Text
		}
	}
	l, t := s.lists[parent], s.Board.Get(c.ID)
	if l == nil {
		return
	}
	s.changedLists[parent] = true
	if isOpen := t != nil && t.Status.Open(); isOpen && !wasOpen {
		l.open++
	} else if wasOpen && !isOpen {
		l.open--
	}
}

// blocksList reports an item that keeps its list from being done.
func (s *State) blocksList(item int) bool {
	t := s.Board.Get(item)
	return t != nil && t.Status == tasks.Failed && !t.Waived
}

// settleLists has each task follow its items, and the items of one that is gone follow that. It reports whether any changed.
func (s *State) settleLists() (changed bool) {
	for _, id := range slices.Sorted(maps.Keys(s.changedLists)) {
		delete(s.changedLists, id)
		switch l, t := s.lists[id], s.Board.Get(id); {
		case l.open == 0 && t != nil && t.Status == tasks.InProgress:
			l.gather()
		case l.open > 0 && (t == nil || t.Status == tasks.Skipped && t.BlockedBy == 0):
			for _, item := range l.items {
				if each := s.Board.Get(item); each != nil && each.Status.Open() {
					s.change(tasks.Change{Op: tasks.Remove, ID: item})
				}
			}
		case s.blocksList(id) && (l.open > 0 || !slices.ContainsFunc(l.items, s.blocksList)): // its failed items were retried or given up
			_ = s.editBoard(tasks.User, func(d *tasks.Draft) error { return d.Retry(id, "", "") }) // a failed task can be retried
		default:
			continue
		}
		changed = true
	}
	return changed
}

// gather ends the task, now that its items have ended.
func (l *list) gather() {
	s := l.run
	values := make([]json.RawMessage, len(l.items))
	for i, id := range l.items {
		if item := s.Board.Get(id); s.blocksList(id) {
			reason := fmt.Sprintf("item %d of %d, task %d (%s), failed: %s", i+1, len(l.items), id, text.Headline(item.Title), item.Note)
			blame := *cmp.Or(s.goal.failures[id], &runtype.Stop{})
			blame.Group = cmp.Or(blame.Group, record.Gist(item.Note))
			s.failForGood(l.task, reason, "an item failed", &blame)
			return
		}
		values[i] = s.valueOf(id)
	}
	s.complete(l.task, string(encode(values)))
}

// restart keeps the items that are done. Unless one has been given fresh attempts by itself, all that failed get them.
func (l *list) restart() {
	s := l.run
	s.change(tasks.Change{Op: tasks.Start, ID: l.task})
	if l.open > 0 {
		return
	}
	for _, id := range l.items {
		if s.blocksList(id) {
			_ = s.editBoard(tasks.User, func(d *tasks.Draft) error { return d.Retry(id, "", l.guidance) }) // a failed task can be retried
		}
	}
}
