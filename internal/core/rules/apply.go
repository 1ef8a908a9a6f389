package rules

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// Replay folds a stored record into the state. After an error the state is of no use.
func (s *State) Replay(r record.Record) error {
	if err := s.take(r.Input); err != nil {
		return err
	}
	for _, e := range r.Events {
		apply := s.apply
		if e.In != "" {
			apply = s.applyWithin
		}
		if err := apply(e); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) apply(e record.Event) error {
	var call Call
	var err error
	if e.Keyed != "" {
		s.scene.KeyAs(e.Content(), e.Keyed)
	}
	switch e.Kind {
	case record.Changed:
		err = s.applyChange(e.Change, e.Stop)
	case record.Began:
		s.applyBegan(e.Text)
	case record.RoundEnded:
		s.endJob(0)
	case record.Planned:
		s.goal.rounds++
	case record.PlannerDue:
		s.goal.plannerDue, s.goal.objection = true, cmp.Or(e.Text, s.goal.objection)
		for e.Text != "" && s.goal.firstID < s.Board.NextID() && s.Board.Get(s.goal.firstID) == nil {
			s.goal.firstID++ // a plan that was turned down is no work done
		}
	case record.Answered:
		s.Answer = e.Text
		s.lastExchange().Answer = e.Text
	case record.Remarked:
		s.goal.remarks = append(s.goal.remarks, e.Text)
		s.lastExchange().Remarks = s.goal.remarks
	case record.Noted:
		err = s.applyNoted(e.Note)
	case record.ItemsExpanded:
		err = s.applyItemsExpanded(e)
	case record.CompactNext:
		s.compactNext = true
	case record.StatusChanged:
		s.applyStatusChanged(e)
	default:
		call, err = s.applyToJob(e)
	}
	// Of a child, only the calls are shown: its board and its status are not the run's.
	if root := s.root(); err == nil && root.Observe != nil && (s == root || call.Kind != "" && !call.OnBoard) {
		root.Observe(e, call)
	}
	return err
}

// lastExchange is that of a chat, and for any other run one that nobody reads.
func (s *State) lastExchange() *runtype.Exchange {
	if n := len(s.scene.Chat); n > 0 {
		return &s.scene.Chat[n-1]
	}
	return &runtype.Exchange{}
}

func (s *State) applyChange(c tasks.Change, blame *runtype.Stop) error {
	before := s.Board.Get(c.ID)
	role, parent, wasOpen := "", c.Parent, false // a change may replace these
	if before != nil {
		role, parent, wasOpen = before.Role, before.Parent, before.Status.Open()
	}
	wasWorking := before != nil && before.Status.Working()
	if err := s.Board.Apply(c); err != nil {
		return err
	}
	if round := s.jobs[0]; round != nil && (s.input.Task != 0 || s.input.Kind == record.Edited) {
		round.stale = true
	}
	t, j := s.Board.Get(c.ID), s.jobs[c.ID]
	if c.Op == tasks.Remove || c.Op == tasks.Skip || c.Op == tasks.PutBack || c.Op == tasks.Assign || c.Op == tasks.Fail && blame != nil {
		s.dropChanges(c.ID, s.Roles[role])
	}
	s.trackContinuable(c)
	if s.lists != nil {
		s.trackLists(c, parent, wasOpen)
	}
	switch l := s.lists[c.ID]; {
	case parent != 0 && (c.Op == tasks.Complete || c.Op == tasks.Create): // its list stands for it
		delete(s.results.rejections, c.ID)
	case c.Op == tasks.Complete:
		s.goal.ended, s.goal.progressed, s.goal.lastDone = append(s.goal.ended, c.ID), true, c.ID
		if l != nil {
			s.results.completed(c.ID, l.covers)
		} else if j != nil { // a solo agent's step has no result
			s.results.completed(c.ID, j.covers)
		}
	case c.Op == tasks.Fail:
		s.goal.ended, s.goal.progressed = append(s.goal.ended, c.ID), true
		if s.goal.failures == nil {
			s.goal.failures = map[int]*runtype.Stop{}
		}
		s.goal.failures[c.ID] = blame
		s.results.rejected(j, c.Text)
		s.results.failed(j)
	case c.Op == tasks.Remove && c.ByUser:
		s.goal.removed = append(s.goal.removed, before)
	case c.Op == tasks.Create && !c.ByUser && !s.Agent.Solo():
		s.results.created(c.ID)
		if s.Agent.Planner != "" {
			s.goal.created[signature{c.Title, c.Role, c.Text}] = c.ID
		}
		if s.input.Kind == record.Replied {
			s.goal.planned++
		}
	}
	if working := t != nil && t.Status.Working(); working != wasWorking {
		s.startOrEndJob(before, working)
	}
	return nil
}

// startOrEndJob follows a task that has come under way or is so no longer. A solo agent's steps have
// no role, and so no job.
func (s *State) startOrEndJob(t *tasks.Task, working bool) {
	role := s.Roles[t.Role]
	if role == nil {
		return
	}
	delta := -1
	if working {
		delta = 1
	}
	if s.lists[t.ID] != nil {
		s.listsUnderWay += delta
		return
	}
	if working {
		j := &job{run: s, task: t.ID, kind: taskJob}
		j.required, j.covers = s.requiredBy(t)
		s.jobs[t.ID] = j
	} else {
		s.endJob(t.ID)
	}
	if role.Exclusive {
		s.exclusive += delta
	} else if role.InCopy {
		s.inCopies += delta
	}
}

func (s *State) applyToJob(e record.Event) (Call, error) {
	// A plan's approval and a merge are calls of no preset, and may come when the planner has no job.
	withoutPreset := e.Call == record.PlanCall || e.Call == record.MergeCall
	briefsAuthor := e.Kind == record.Briefed && e.Seat != record.Validator
	if startsRound := e.Task == 0 && (briefsAuthor || withoutPreset && s.jobs[0] == nil); startsRound {
		s.endJob(0)
		s.jobs[0] = &job{run: s, kind: roundJob, nextID: s.Board.NextID()}
	}
	j := s.jobs[e.Task]
	needsSpeaker := e.Kind != record.Briefed && e.Kind != record.Continued && !withoutPreset
	if j == nil || needsSpeaker && j.speaker() == nil || e.Kind == record.Returned && len(j.speaker().Pending) == 0 {
		return Call{}, fmt.Errorf("nothing awaits a %q event on task %d", e.Kind, e.Task)
	}
	switch e.Kind {
	case record.Briefed:
		if err := j.applyBriefed(e); err != nil {
			return Call{}, err
		}
	case record.Called:
		j.applyCalled(e)
	case record.Returned:
		return j.applyReturned(e), nil
	case record.Told, record.Corrected, record.Reminded:
		j.applyMessage(e)
	case record.Continued:
		if err := j.applyContinued(e); err != nil {
			return Call{}, err
		}
	case record.Carried:
		if s.continuable == nil {
			s.continuable = map[int]*job{}
		}
		s.continuable[j.task] = j
		return Call{}, nil
	case record.Cleared, record.Trimmed, record.Summarizing, record.Forgot:
		j.applyCompaction(e)
		return Call{}, nil
	case record.Overflowed, record.Summarized:
		j.applyCompaction(e)
	case record.Stalled:
		j.stallFor(cmp.Or(e.Stop, &runtype.Stop{Kind: runtype.StopPerson}))
	case record.Proposed:
		j.kind, j.proposedAnswer = answerJob, e.Text
		return Call{}, nil
	case record.Rejected:
		s.results.rejected(j, e.Text)
		j.await("")
		j.reviewer = nil
		return Call{}, nil
	default:
		return Call{}, fmt.Errorf("unknown event %q", e.Kind)
	}
	if s.root().Observe == nil {
		return Call{}, nil
	}
	return j.callOf(), nil
}

func (j *job) applyCalled(e record.Event) {
	switch e.Call {
	case record.CheckCall, record.ResultCall, record.PlanCall, record.DiffCall, record.MergeCall:
		j.stage, j.reviewer = e.Stage, nil
	case record.AskCall:
		j.question = e.Text
	}
	j.await(e.Call)
}

// applyMessage tells a preset something, and calls it again.
func (j *job) applyMessage(e record.Event) {
	if j.call.kind == record.AskCall {
		j.run.scene.Clarifications = append(j.run.scene.Clarifications, runtype.Clarification{Task: j.task, Question: j.question, Answer: e.UserAnswer()})
		j.run.lastExchange().Clarifications = j.run.scene.Clarifications
	}
	c := j.speaker()
	if j.kind == answerJob && c == j.author {
		j.kind, j.evidence, j.rechecks = roundJob, nil, 0
	}
	if e.Kind == record.Corrected {
		c.corrections, c.corrected = c.corrections+1, true
	} else {
		c.corrections, c.repeats = 0, repeats{}
	}
	if e.Kind == record.Told {
		c.countQuery(e)
	}
	c.reminded = c.reminded || e.Kind == record.Reminded
	j.run.scene.Tell(&c.Conversation, e)
	j.await(record.ModelCall)
}
