package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/parser"
	"github.com/baton/baton/tasks"
)

// plannerActs applies a planner's reply: its edits to the plan, then its answer if it gives one.
func (s *State) plannerActs(w *waking, commands []parser.Command, prose string) *fault {
	r := round{state: s, waking: w, shift: s.Board.NextID() - w.nextID}
	changes, err := s.Board.Plan(tasks.Model, func(d *tasks.Draft) error { return r.plan(d, commands) })
	if err != nil && w.stale {
		s.wakeAfresh()
		return nil
	} else if err != nil {
		return problemWith(r.current, "%v", err)
	}
	if len(changes) > 0 && s.work.rounds >= s.Limits.Rounds {
		s.end(Failed, fmt.Sprintf("planner %q reached the limit of %d rounds", w.preset.name, s.Limits.Rounds))
		return nil
	}
	answer := prose
	if r.finish != nil {
		if answer = r.finish.Text; isBlank(*r.finish) {
			return problemWith(*r.finish, "the answer is missing")
		}
		if _, problem := s.vetAnswer(answer, 0); problem != nil {
			return problem
		}
	}
	if len(changes) > 0 {
		s.change(changes...)
		s.emit(Event{Kind: Planned})
	}
	switch {
	case r.finish != nil:
	case r.created > 0 && s.Agent.ApprovePlan:
		s.emit(Event{Kind: Called, Call: PlanCall})
		return nil
	case len(changes) > 0 || s.canGoOn() || w.stale:
		s.emit(Event{Kind: Rested})
		return nil
	case len(commands) > 0 || prose == "" || s.Board.Counts().Open > 0 || s.untouched():
		return s.deadlock()
	}
	return s.checkAnswer(w, answer, 0)
}

// wakeAfresh asks the planner again because the board changed under its reply. That is no fault
// of the planner's, so it spends no correction.
func (s *State) wakeAfresh() {
	s.emit(Event{Kind: Rested})
	s.summon()
}

// untouched reports that no task has been created or has ended for the goal at hand.
func (s *State) untouched() bool { return s.Board.NextID() == s.work.firstID && !s.work.progressed }

// deadlock is the fault of a reply that neither changes the plan nor ends the run when nothing can run.
func (s *State) deadlock() *fault {
	for t := range s.Board.Active() {
		if t.Role == "" {
			return problemWith(parser.Command{Verb: parser.Assign}, "nothing can run until task %d has a role", t.ID)
		}
	}
	if s.untouched() {
		return problemWith(parser.Command{Verb: parser.Create}, "it neither creates a task nor finishes with an answer")
	}
	return problemWith(parser.Command{Verb: parser.Finish}, "every task is over, and it gives no answer")
}

// vetAnswer holds an answer to its shape and to the text checks from a stage on.
func (s *State) vetAnswer(answer string, stage int) (vetted, *fault) {
	answer, err := s.answer.shape.Conform(answer)
	keyed := ""
	if err == nil {
		if stage, err = s.answer.test(answer, stage); err == nil {
			return vetted{answer, stage}, nil
		}
		keyed = "check " + digestOf(s.answer.checks[stage])
	}
	return vetted{}, &fault{parser.Problem{Verb: parser.Finish, Reason: "the answer will not do: " + err.Error()}, keyed}
}

// vetted is an answer that has passed every check before stage.
type vetted struct {
	answer string
	stage  int
}

// checkAnswer ends the run with an answer once it has passed its checks.
func (s *State) checkAnswer(w *waking, answer string, stage int) *fault {
	if w.stale && (w.seat == Planner || s.Board.Counts().Open > 0) {
		s.wakeAfresh()
		return nil
	}
	v, problem := s.vetAnswer(answer, stage)
	switch {
	case problem != nil:
	case v.stage < len(s.answer.checks):
		s.emit(Event{Kind: Called, Call: CheckCall, Stage: v.stage, Text: v.answer})
	default:
		s.conclude(v.answer)
	}
	return problem
}

// round translates one reply of the planner into edits of the board.
type round struct {
	state  *State
	waking *waking
	// shift is how many tasks the user has added since the planner was told the next id.
	shift   int
	created int
	finish  *parser.Command
	current parser.Command
}

func (r *round) plan(d *tasks.Draft, commands []parser.Command) error {
	for _, c := range commands {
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
	role, err := r.state.findRole(c.Role)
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
	if id >= r.waking.nextID {
		return id + r.shift
	}
	return id
}

func (r *round) create(d *tasks.Draft, c parser.Command) error {
	s := r.state
	role, err := s.findRole(c.Role)
	earlier := s.work.created[signature{c.Title, role, c.Text}]
	switch {
	case err != nil:
		return err
	case c.HasID && r.actual(c.ID) != d.NextID():
		return errors.New("a new task starts with its title, not with an id")
	case isBlank(parser.Command{Verb: c.Verb, Text: c.Title}):
		return errors.New("the title is missing")
	case d.Get(earlier) != nil:
		return fmt.Errorf("you created this task already: it is task %d, and %s", earlier, d.Get(earlier).Status)
	case s.work.planned+r.created >= s.Limits.Tasks:
		return fmt.Errorf("the limit of %d tasks is reached", s.Limits.Tasks)
	}
	after := slices.Clone(c.After)
	for i, id := range after {
		after[i] = r.actual(id)
	}
	r.created++
	_, err = d.Add(tasks.New{Title: c.Title, Description: c.Text, Role: role, Group: s.groupOr(c.Group), After: after})
	return err
}

// roundTasks lists the tasks that the planner has created since it was woken.
func (s *State) roundTasks(w *waking) []*tasks.Task {
	var created []*tasks.Task
	for id := w.nextID; id < s.Board.NextID(); id++ {
		if t := s.Board.Get(id); t != nil && t.Origin == tasks.FromAgent {
			created = append(created, t)
		}
	}
	return created
}

func (s *State) describeRound(w *waking) string {
	var lines []string
	for _, t := range s.roundTasks(w) {
		lines = append(lines, strings.TrimSuffix(t.Line()+": "+t.Description, ": "))
	}
	return strings.Join(lines, "\n")
}
