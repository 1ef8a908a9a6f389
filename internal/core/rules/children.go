package rules

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file has a child run do a task. The child is a State of its own inside its parent's job. Its events go in the
// outermost run's records, and its calls are numbered, counted and handed out with that run's, so it needs no budget, owner or
// journal of its own.

// lineage is a child's place. It is zero for the outermost run.
type lineage struct {
	parent *State
	task   int    // of the parent
	path   string // the tasks that lead to it from the outermost run, as in 2.1
}

func (s *State) root() *State {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

func (s *State) pathTo(task int) string { return text.Join(s.path, ".", strconv.Itoa(task)) }

// outerName names one of its jobs as the outermost run does.
func (s *State) outerName(task int) (outer int, within string) {
	if s.parent == nil {
		return task, ""
	}
	first, within, _ := strings.Cut(s.pathTo(task), ".")
	outer, _ = strconv.Atoi(first)
	return outer, within
}

// findChild finds the run that such a name is of, if that is still under way.
func (s *State) findChild(task int, within string) (*State, int) {
	for within != "" {
		j := s.jobs[task]
		if j == nil || j.child == nil {
			return nil, 0
		}
		var next string
		next, within, _ = strings.Cut(within, ".")
		task, _ = strconv.Atoi(next) // a hand-written transcript may have anything, which then names the planner
		s = j.child
	}
	return s, task
}

// jobOf returns the job that a call is for, or nil.
func (s *State) jobOf(c Call) *job {
	if in, task := s.findChild(c.Task, c.Within); in != nil {
		return in.jobs[task]
	}
	return nil
}

// allJobs yields, in order, the jobs that make calls: its own, and those of children in the place of theirs.
func (s *State) allJobs() iter.Seq[*job] {
	return func(yield func(*job) bool) { s.yieldJobs(yield) }
}

func (s *State) yieldJobs(yield func(*job) bool) bool {
	for _, j := range slices.SortedFunc(maps.Values(s.jobs), func(a, b *job) int { return a.task - b.task }) {
		if j.child == nil && !yield(j) || j.child != nil && !j.child.yieldJobs(yield) {
			return false
		}
	}
	return true
}

// onlyGetsInputs reports a task whose agent has a goal of its own, and is given the inputs for that.
func (s *State) onlyGetsInputs(task int) bool {
	t := s.Board.Get(task)
	role := s.Roles[t.Role]
	if role == nil || s.Presets[role.Preset].Child == nil {
		return false
	}
	fixed, _ := s.fixedOf(cmp.Or(t.Parent, t.ID))
	return s.Presets[role.Preset].Child.Agent.Goal != "" && fixed != nil && len(fixed.With) > 0
}

// newChild follows the brief of a job whose preset is an agent.
func (j *job) newChild() error {
	child, t := New(j.author.Preset.Child), j.onBoard()
	child.lineage, child.SkipPrompts = lineage{parent: j.run, task: j.task, path: j.run.pathTo(j.task)}, j.run.SkipPrompts
	j.await(record.ChildCall)
	j.child = child
	return child.takeOwn(record.Input{Kind: record.Started, At: j.run.input.At, Start: &record.Start{Run: j.run.Start.Run, Inputs: t.Inputs, HouseRules: j.run.Start.HouseRules}})
}

func (j *job) startChild() {
	if missing := j.child.Missing(j.child.Start.Inputs, false); len(missing) > 0 {
		reason := fmt.Sprintf("its agent needs a value for the input %s, which only the with of a fixed task can give", strings.Join(missing, ", "))
		j.run.failForGood(j.task, reason, "no input", &runtype.Stop{})
		return
	}
	j.child.start(j.child.Start)
	j.run.followChild(j.child)
}

// endChild drops whatever the child of a job still waits for.
func (j *job) endChild() {
	for task := range j.child.jobs {
		j.child.endJob(task)
	}
	j.child, j.lastChild = nil, j.child
}

// takeWithin takes the outcome of a child's call. What it cost and what it changed are also its parents'.
func (s *State) takeWithin(in record.Input) error {
	at, task := s.findChild(in.Task, in.Within)
	if at == nil {
		return fmt.Errorf("task %d has no child run with the task %s", in.Task, in.Within)
	}
	j := at.jobs[task]
	in.Task, in.Within = task, ""
	if j == nil {
		return fmt.Errorf("task %s awaits no call", at.pathTo(task))
	} else if err := at.takeOwn(in); err != nil {
		return err
	}
	for ; at.parent != nil; at = at.parent {
		in.Task = at.task
		if in.Tracked {
			at.parent.takeFiles(at.parent.jobs[at.task], in)
		}
		at.parent.count(j, in)
		at.parent.noteTime(in)
	}
	return nil
}

// applyWithin applies a stored event of a child.
func (s *State) applyWithin(e record.Event) error {
	first, rest, _ := strings.Cut(e.In+".0", ".")
	task, _ := strconv.Atoi(first)
	child, _ := s.findChild(task, rest)
	if child == nil {
		return fmt.Errorf("task %s has no child run", e.In)
	}
	return child.apply(e)
}

// advance has a run go on, and then each that it is a child of.
func (s *State) advance() {
	for ; s.parent != nil; s = s.parent {
		s.parent.followChild(s)
	}
	s.schedule()
}

// followChild hands in the answer of a child that is done. One that has failed has had its own attempts, and gets no more.
func (s *State) followChild(child *State) {
	j := s.jobs[child.task]
	if j == nil || j.child != child {
		return
	}
	child.schedule()
	switch stop := cmp.Or(child.Stop(), child.ownBudget()); {
	case child.Status == runtype.Done:
		j.onExit(record.Input{Text: child.Answer})
	case stop != nil:
		if child.Status == runtype.Failed && slices.ContainsFunc(child.failedTasks(false), (*tasks.Task).Retriable) {
			j.emit(record.Event{Kind: record.Carried})
		}
		s.failForGood(j.task, "its agent did not finish: "+stop.Detail, "its agent failed", &runtype.Stop{Fault: stop.Fault, Limit: stop.Limit, Group: stop.Group})
	}
}

// parallelTasks is how many tasks may be under way. A child with a budget of its own takes one at a time, as it learns
// what a call costs only from the reply.
func (s *State) parallelTasks() int {
	if s.parent == nil {
		return s.Limits.ParallelTasks
	} else if s.Limits.Calls+s.Limits.Tokens > 0 || s.Limits.Cost > 0 {
		return 1
	}
	return min(s.Limits.ParallelTasks, s.parent.parallelTasks())
}

// continueChild has a child that failed for some of its tasks try those again, and keep the others.
func (j *job) continueChild(guidance string) {
	j.emit(record.Event{Kind: record.Continued})
	child := j.child
	for _, t := range child.failedTasks(false) {
		_ = child.editBoard(tasks.User, func(d *tasks.Draft) error { return d.Retry(t.ID, "", guidance) }) // one that its planner gave up stays so
	}
	child.emit(record.Event{Kind: record.Answered})
	child.setStatus(runtype.Running, nil)
	j.run.followChild(child)
}

// ownBudget says which budget of a child's own file is spent, or is nil.
func (s *State) ownBudget() *runtype.Stop {
	if s.Limits.Cost > 0 && s.Usage.Cost >= s.Limits.Cost {
		return &runtype.Stop{Limit: runtype.LimitCost, Detail: fmt.Sprintf("its cost budget of %g is spent", s.Limits.Cost)}
	}
	return s.spentBudget(0)
}

// ofChild words something of a child's for the user.
func (s *State) ofChild(said string) string {
	return fmt.Sprintf("In the agent of task %s: %s", s.path, said)
}
