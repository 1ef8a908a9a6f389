package rules

import (
	"slices"

	"github.com/baton/baton/config"
	"github.com/baton/baton/parser"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// Fill returns the values of the placeholders for an outstanding call.
func (s *State) Fill(c Call) func(string) string { return s.values(s.wakings[c.Task]) }

// Request builds an outstanding model call. The caller adds the preset's own tools.
func (s *State) Request(c Call) presets.Request {
	w := s.wakings[c.Task]
	request := presets.Request{
		Preset: c.Preset, Task: c.Task, System: w.system.String(), Messages: w.allMessages(), Tools: s.boardTools(w),
	}
	if shape := s.standardOf(w.task).shape; shape != nil && s.repliesBare(w) {
		request.Schema = shape.Schema
	} else if w.preset.Protocol == config.ProtocolTags && w.seat != Solo {
		request.Legal = s.legal(w)
	}
	return request
}

// legal lists the commands that would be accepted from a preset, and that could be of use to it.
func (s *State) legal(w *waking) *presets.Legal {
	legal := &presets.Legal{}
	allow := func(verb parser.Verb, ids ...int) {
		legal.Forms = append(legal.Forms, presets.Form{Verb: string(verb), IDs: ids})
	}
	if len(w.leftOut) > 0 {
		allow(parser.Show, w.leftOut...)
	}
	if w.seat != Planner {
		for _, verb := range seatVerbs[w.seat] {
			allow(verb, w.task)
		}
		return legal
	}
	legal.Roles, legal.NextID, legal.Room = s.roleNames, w.nextID, s.Limits.Tasks-s.work.planned
	if s.work.rounds < s.Limits.Rounds {
		recent := s.recentTasks(w.nextID)
		if legal.Room > 0 {
			allow(parser.Create, idsWhere(recent, (*tasks.Task).Awaitable)...)
		}
		for _, edit := range plannerEdits {
			if ids := idsWhere(recent, edit.suits); len(ids) > 0 {
				allow(edit.verb, ids...)
			}
		}
	}
	switch {
	case s.untouched() && len(s.Chat) == 0 && len(legal.Forms) > 0:
		// Offered the chance, a small model finishes at once, and no role or validator ever runs.
	case s.Board.Counts().Open == 0:
		allow(parser.Finish)
	case s.canGoOn() || len(legal.Forms) == 0:
		allow(parser.Commit)
	}
	return legal
}

var plannerEdits = []struct {
	verb  parser.Verb
	suits func(*tasks.Task) bool
}{
	{parser.Assign, func(t *tasks.Task) bool { return t.Status == tasks.Pending && t.Role == "" }},
	{parser.Retry, (*tasks.Task).Retriable},
	{parser.Skip, func(t *tasks.Task) bool {
		return t.Status == tasks.Pending && t.Origin == tasks.FromAgent || t.Status == tasks.Failed && !t.Waived
	}},
}

// recentTasks picks the tasks below an id that a planner is likely to name: the first open ones,
// the failed ones and the newest outcomes.
func (s *State) recentTasks(below int) []*tasks.Task {
	recent := slices.Concat(firstOf(s.Board.Active()), firstOf(s.Board.Blockers()), firstOf(s.Board.OutcomesBefore(below)))
	return slices.DeleteFunc(byID(recent), func(t *tasks.Task) bool { return t.ID >= below })
}

func idsWhere(list []*tasks.Task, holds func(*tasks.Task) bool) []int {
	var ids []int
	for _, t := range list {
		if holds(t) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}
