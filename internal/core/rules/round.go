package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file is the job of a planning round.

// plan applies a planner's reply: its edits to the plan, then its answer if it gives one.
func (j *job) plan(commands []parser.Command, prose string) *correction {
	r := round{job: j, commands: commands, shift: j.run.Board.NextID() - j.nextID}
	changes, err := j.run.Board.Plan(tasks.Model, r.edit)
	switch {
	case err != nil && j.stale:
		j.run.planAfresh()
		return nil
	case err != nil:
		return correctionFor(r.current, "%v", err)
	case len(changes) > 0 && j.run.goal.rounds >= j.run.Limits.Rounds:
		detail := fmt.Sprintf("%s reached the limit of %d rounds", j.author.name(), j.run.Limits.Rounds)
		j.run.end(runtype.Failed, &runtype.Stop{Kind: runtype.StopPlanner, Limit: runtype.LimitRounds, Detail: detail})
		return nil
	case r.finish != nil:
		return j.finish(*r.finish, changes)
	}
	j.run.changePlan(changes)
	// In a chat, prose before any task is the planner's reply to the user.
	chatting := j.run.Start.Chat && len(commands) == 0 && prose != "" && j.run.untouched() && j.run.has(proseAnswers)
	switch {
	case r.created > 0 && j.run.Agent.ApprovePlan:
		j.review(0)
	case len(changes) > 0 || j.run.canGoOn() || j.stale:
		if chatting && !j.stale {
			j.tellUser(record.Remarked, prose)
		}
		j.emit(record.Event{Kind: record.RoundEnded})
	case len(commands) > 0 || prose == "" || j.run.Board.Counts().Open > 0 || j.run.untouched() && !chatting:
		return j.run.deadlock(len(commands) == 0 && prose == "")
	default:
		return j.finishInProse(prose)
	}
	return nil
}

// finishInProse takes a planner's reply without commands for its answer.
func (j *job) finishInProse(prose string) *correction {
	if use, _ := parser.CutUse(prose); use != nil && !j.run.untouched() && j.run.has(proseAnswers) {
		return j.finish(parser.Command{Verb: parser.Finish, Source: prose, Use: use}, nil)
	}
	if f := j.slipInBare(prose); f != nil {
		return f
	}
	return j.propose(prose)
}

func (j *job) finish(finish parser.Command, changes []tasks.Change) *correction {
	answer, f := j.run.answerOf(finish)
	if f == nil {
		_, _, f = j.checkAnswerText(answer)
	}
	if f != nil {
		return f
	}
	j.run.changePlan(changes)
	return j.propose(answer)
}

func (s *State) changePlan(changes []tasks.Change) {
	if len(changes) > 0 {
		s.change(changes...)
		s.emit(record.Event{Kind: record.Planned})
	}
}

// planAfresh starts another round because the board changed under this one. That is no fault of the
// planner's, so it spends no correction.
func (s *State) planAfresh() {
	s.emit(record.Event{Kind: record.RoundEnded})
	s.callPlanner()
}

// deadlock is the fault of a reply that neither changes the plan nor ends the run when nothing can run.
func (s *State) deadlock(empty bool) *correction {
	if empty {
		return emptyReply()
	}
	for t := range s.Board.Active() {
		if t.Role == "" {
			return correctionFor(parser.Command{Verb: parser.Assign}, "nothing can run until task %d has a role", t.ID)
		}
	}
	if s.untouched() {
		return correctionFor(parser.Command{Verb: parser.Create}, "it neither creates a task nor finishes with an answer")
	}
	return correctionFor(parser.Command{Verb: parser.Finish}, "every task is over, and it gives no answer")
}

// round translates one reply of the planner into edits of the board.
type round struct {
	job      *job
	commands []parser.Command
	// shift is how many tasks the user has added since the planner was told the next id.
	shift int

	created int
	finish  *parser.Command
	current parser.Command
}

func (r *round) edit(d *tasks.Draft) error {
	for _, c := range r.commands {
		r.current = c
		if err := r.apply(d, c); err != nil {
			return err
		}
	}
	if r.finish != nil && d.Counts().Open > 0 {
		r.current = *r.finish
		return errors.New("you cannot finish while tasks are open: you will be told their results")
	}
	return nil
}

func (r *round) apply(d *tasks.Draft, c parser.Command) error {
	switch c.Verb {
	case parser.Commit:
		return nil
	case parser.Create:
		return r.create(d, c)
	case parser.Finish:
		if r.finish != nil {
			return errors.New("give one answer, not two that differ")
		}
		r.finish = &c
		return nil
	}
	if !c.HasID {
		return errors.New("the task's id is missing")
	}
	if c.Verb == parser.Skip {
		return d.Skip(r.actual(c.ID), c.Text)
	}
	if c.Verb == parser.Retry && c.Role == "" {
		return d.Retry(r.actual(c.ID), "", c.Text)
	}
	role, err := r.job.run.roleNamed(c.Role)
	switch {
	case err != nil:
		return err
	case role == "":
		return errors.New("role: is missing")
	case c.Verb == parser.Retry:
		return d.Retry(r.actual(c.ID), role, c.Text)
	default:
		return d.Assign(r.actual(c.ID), role)
	}
}

// actual maps an id as the planner knows it to the board's.
func (r *round) actual(id int) int {
	if id >= r.job.nextID {
		return id + r.shift
	}
	return id
}

func (r *round) create(d *tasks.Draft, c parser.Command) error {
	s := r.job.run
	role, err := s.roleNamed(c.Role)
	earlier := d.Get(s.goal.created[signature{c.Title, role, c.Text}])
	switch {
	case err != nil:
		return err
	case c.HasID && r.actual(c.ID) != d.NextID():
		return errors.New("a new task starts with its title, not with an id")
	case isBlank(parser.Command{Verb: c.Verb, Text: c.Title}):
		return errors.New("the title is missing")
	case earlier != nil && !r.mayRepeat(earlier):
		return fmt.Errorf("you created this task already: it is task %d, and %s", earlier.ID, earlier.Status)
	case s.goal.planned+r.created >= s.Limits.Tasks:
		return fmt.Errorf("the limit of %d tasks is reached", s.Limits.Tasks)
	}
	after := slices.Clone(c.After)
	for i, id := range after {
		after[i] = r.actual(id)
	}
	r.created++
	_, err = d.Add(tasks.New{
		Title: c.Title, Description: c.Text, Role: role, Group: cmp.Or(c.Group, s.goal.group), After: after, Unapproved: s.Agent.ApprovePlan,
	})
	return err
}

// mayRepeat allows a task that is over to be created again behind other work: a new task ahead of it
// in this reply, or one that was done since. Work that this reply repeats too does not count, or a
// planner could go through the same plan until its rounds are spent.
func (r *round) mayRepeat(earlier *tasks.Task) bool {
	s := r.job.run
	if earlier.Status.Open() || !s.has(repeatedTasks) {
		return false
	}
	between := s.Board.Get(s.goal.lastDone)
	return r.created > 0 || between != nil && between.ID > earlier.ID && !slices.ContainsFunc(r.commands, func(c parser.Command) bool {
		return c.Verb == parser.Create && c.Title == between.Title && c.Text == between.Description
	})
}
