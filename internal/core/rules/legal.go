package rules

import (
	"slices"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// seatVerbs are the commands of each seat. Any seat may also list and show, and ask if its preset may.
var seatVerbs = map[record.Seat][]parser.Verb{
	record.Planner:   {parser.Create, parser.Assign, parser.Retry, parser.Skip, parser.Commit, parser.Finish},
	record.Role:      {parser.Done, parser.Fail},
	record.Validator: {parser.Approve, parser.Reject},
}

// legal lists the commands that would be accepted from a job's speaker, and that could be of use to it.
func (j *job) legal() *presets.Legal {
	c, legal := j.speaker(), &presets.Legal{}
	allow := func(verb parser.Verb, ids ...int) {
		legal.Forms = append(legal.Forms, presets.Form{Verb: string(verb), IDs: ids})
	}
	if c.Seat == record.Planner {
		legal.Roles, legal.NextID, legal.Room = j.run.RoleNames, j.nextID, j.run.Limits.Tasks-j.run.goal.planned
		j.run.allowPlanner(legal, allow)
	} else {
		for _, verb := range seatVerbs[c.Seat] {
			allow(verb, j.task)
		}
	}
	if len(c.Fetchable) > 0 {
		allow(parser.Show, c.Fetchable...)
	}
	if c.MayAsk {
		allow(parser.Ask)
	}
	return legal
}

func (s *State) allowPlanner(legal *presets.Legal, allow func(parser.Verb, ...int)) {
	recent := s.recentTasks(legal.NextID)
	mayEdit := s.goal.rounds < s.Limits.Rounds
	mayCreate := mayEdit && legal.Room > 0
	for _, edit := range plannerEdits {
		if ids := idsWhere(recent, func(t *tasks.Task) bool { return edit.suits(t) && s.concernsGoal(t) }); mayEdit && len(ids) > 0 {
			allow(edit.verb, ids...)
		}
	}
	switch {
	case s.untouched() && s.Board.Counts().Open == 0 && !s.Start.Chat && mayCreate:
		// Offered the chance, a small model finishes at once, and no role or validator ever runs.
	case s.Board.Counts().Open == 0:
		allow(parser.Finish, idsWhere(recent, func(t *tasks.Task) bool { return t.Status == tasks.Done })...)
	case s.canGoOn() || len(legal.Forms) == 0:
		allow(parser.Commit)
	}
	// It comes last: shown first, a small model adds tasks until its rounds are spent.
	if mayCreate {
		allow(parser.Create, idsWhere(recent, (*tasks.Task).Awaitable)...)
	}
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

// concernsGoal is false for a task that failed on an earlier ask of a chat.
func (s *State) concernsGoal(t *tasks.Task) bool {
	_, failedNow := s.goal.failures[t.ID]
	return t.Status != tasks.Failed || failedNow
}

// recentTasks picks the tasks below an id that a planner is likely to name: the first open ones,
// the failed ones and the newest outcomes.
func (s *State) recentTasks(below int) []*tasks.Task {
	recent := slices.Concat(tasks.FirstListed(s.Board.Active()), tasks.FirstListed(s.Board.Blockers()), tasks.FirstListed(s.Board.OutcomesBefore(below)))
	return slices.DeleteFunc(tasks.SortByID(recent), func(t *tasks.Task) bool { return t.ID >= below })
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
