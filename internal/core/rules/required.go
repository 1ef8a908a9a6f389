package rules

import (
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/tasks"
)

// This file works out which results a task requires, and hands them over: at once, or in parts.

// resultLog follows what becomes of results.
type resultLog struct {
	// unread has the sorted ids of the done tasks whose results are still unused. An id leaves it once a later task
	// is done that has no after:, and so was given that result.
	unread []int
	// plans are the first and last ids of each fixed plan and round, in order.
	plans    [][2]int
	firstNew int // the id of the first task that the input being applied creates
	// rejections are by task, and 0 for the answer.
	rejections map[int][]prompt.Rejection
	// discardedBytes has, by task, that field of the conversation of its failed attempt.
	discardedBytes map[int]int
}

func (l *resultLog) created(id int) {
	if id == l.firstNew || len(l.plans) == 0 {
		l.plans = append(l.plans, [2]int{id, id})
	}
	l.plans[len(l.plans)-1][1] = id
}

func (l *resultLog) completed(id int, covers []int) {
	if len(covers) > 0 {
		end, _ := slices.BinarySearch(l.unread, id)
		kept := slices.DeleteFunc(l.unread[:end], func(read int) bool {
			_, covered := slices.BinarySearch(covers, read)
			return covered
		})
		l.unread = append(kept, l.unread[end:]...)
	}
	at, _ := slices.BinarySearch(l.unread, id)
	l.unread = slices.Insert(l.unread, at, id)
	delete(l.rejections, id)
	delete(l.discardedBytes, id)
}

// failed remembers how long the discarded reply was, so that the next attempt is corrected too if it says only "see above".
func (l *resultLog) failed(j *job) {
	if j == nil || j.author == nil || j.author.corrections == 0 {
		return
	}
	if l.discardedBytes == nil {
		l.discardedBytes = map[int]int{}
	}
	l.discardedBytes[j.task] = j.author.discardedBytes
}

// rejected keeps the feedback on a job's product, if a validator gave it or it is about the answer.
func (l *resultLog) rejected(j *job, feedback string) {
	if j == nil || j.reviewer == nil && j.task != 0 {
		return
	}
	rejection := prompt.Rejection{Feedback: feedback}
	if j.reviewer != nil {
		rejection.Validator = j.reviewer.Preset.Name
	}
	if l.rejections == nil {
		l.rejections = map[int][]prompt.Rejection{}
	}
	l.rejections[j.task] = append(l.rejections[j.task], rejection)
}

// requiredBy returns the outcomes that a task must be handed, sorted: those that its after: names, or else
// each earlier result that no done task was handed. Only earlier tasks count as having been handed one,
// so that the order in which parallel tasks end makes no difference.
func (s *State) requiredBy(t *tasks.Task) (required, covers []int) {
	if l := s.lists[t.Parent]; l != nil {
		return l.required, nil
	} else if fixed, first := s.fixedOf(t.ID); fixed != nil && (len(fixed.Uses) > 0 || s.onlyGetsInputs(t.ID)) { // its texts place what it needs
		return waitsFor(config.Task{After: s.Agent.Tasks[t.ID-first].After}, first-1), nil
	} else if t.After != nil {
		return t.After, nil
	}
	end, _ := slices.BinarySearch(s.results.unread, t.ID)
	covers = slices.Clone(s.results.unread[:end])
	first := s.firstRequiredOfPlan(t)
	var named []int
	for _, id := range covers {
		named = append(named, s.Board.Get(id).After...)
	}
	slices.Sort(named)
	for _, id := range covers {
		if _, handed := slices.BinarySearch(named, id); !handed && id < first {
			required = append(required, id)
		}
	}
	for id := first; id < t.ID; id++ {
		if earlier := s.Board.Get(id); earlier != nil && earlier.Status == tasks.Done {
			required = append(required, id)
		}
	}
	return required, covers
}

// firstRequiredOfPlan is the first id of the plan or round that a task is the last of, and else its own.
func (s *State) firstRequiredOfPlan(t *tasks.Task) int {
	plans := s.results.plans
	i, _ := slices.BinarySearchFunc(plans, t.ID, func(plan [2]int, id int) int { return plan[1] - id })
	if i == len(plans) || plans[i][0] > t.ID {
		return t.ID
	}
	for id := t.ID + 1; id <= plans[i][1]; id++ {
		if later := s.Board.Get(id); later != nil && later.Status != tasks.Skipped {
			return t.ID
		}
	}
	return plans[i][0]
}

// briefRole starts an attempt.
func (j *job) briefRole() {
	e := record.Event{Seat: record.Role, Task: j.task}
	switch {
	case j.canContinue():
		j.continueAttempt()
		return
	case !j.run.has(boundedBriefs) || len(j.required) == 0:
	case !j.run.scene.Fits(&j.conversationFor(record.Role, 0).Conversation, j.required):
		j.briefPart("")
		return
	case j.onBoard().After == nil:
		e.TaskIDs = j.required
	}
	j.run.brief(e)
}

// inParts reports a task that has further parts to get.
func (j *job) inParts() bool { return j.part.Number > 0 && !j.part.Last }

// briefPart hands a role the next part of what it requires, with its draft so far.
func (j *job) briefPart(draft string) {
	next, found := slices.BinarySearch(j.required, j.partEnds)
	if found && j.part.Until == 0 {
		next++
	}
	ids, part := j.run.scene.NextPart(&j.conversationFor(record.Role, 0).Conversation, j.required[next:], j.part.Until, draft)
	part.Number = j.part.Number + 1
	j.run.brief(record.Event{Seat: record.Role, Task: j.task, TaskIDs: ids, Part: &part, Text: draft})
}

// trackHanded follows a role's brief. The journal says what was required, whatever these rules would make of it.
func (j *job) trackHanded(e record.Event) {
	switch {
	case e.Part != nil:
		j.part = *e.Part
		if len(e.TaskIDs) > 0 {
			j.partEnds = e.TaskIDs[len(e.TaskIDs)-1]
		}
	case j.onBoard().After == nil:
		j.required = e.TaskIDs
	}
}
