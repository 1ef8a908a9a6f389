package rules

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// This file decides whether a job's changes to files are merged or undone. The engine keeps the changes. The rules know only which jobs may
// have any, and so a job that has touched no file takes no further call.

// fileLog follows the jobs whose calls the engine has tracked. The changes of a child run count as those of its parent's task.
type fileLog struct {
	open   map[int]bool // by task: its changes are not yet merged or undone
	undone map[int]bool
	toUndo []Dropped
	// unmerged is set from any job's first change until the merge that ends the goal.
	unmerged bool
}

// Tracks reports whether the run's changes to files are followed.
func (s *State) Tracks() bool { return s.TracksFiles && !s.Start.Untracked }

// maxRechecks bounds how often a job's checks run again, where files never stop changing.
const maxRechecks = 3

func (s *State) takeFiles(j *job, in record.Input) {
	l := &s.files
	switch {
	case in.Kind == record.Undone:
		l.toUndo = slices.DeleteFunc(l.toUndo, func(d Dropped) bool { return d.Task == in.Task })
		if s.Start.Chat && in.Text != "" {
			s.scene.News = append(s.scene.News, in.Text)
		}
	case j == nil:
	case in.Kind == record.Diffed:
		j.changes, j.diffed = in.Text, true
	case in.Kind == record.Merged && in.Stale:
		j.rechecks++
	case in.Kind == record.Merged && !in.Failed:
		for _, other := range s.jobs { // the run's own merges come to an end, so they do not count
			other.rechecks = min(other.rechecks, 1)
		}
		delete(l.open, in.Task)
		l.unmerged = l.unmerged && in.Task != 0
	case in.Tracked:
		l.open = with(l.open, in.Task)
		l.unmerged = s.parent == nil
		j.diffed = false
		delete(l.undone, in.Task)
	}
}

func with(set map[int]bool, task int) map[int]bool {
	if set == nil {
		set = map[int]bool{}
	}
	set[task] = true
	return set
}

// dropChanges has the changes of a task undone, unless its role keeps them. A call under way may be making its first.
func (s *State) dropChanges(task int, role *program.Role) {
	l, j := &s.files, s.jobs[task]
	working := j != nil && s.Tracks() && (j.call.kind == record.ToolCall || j.call.kind == record.CommandCall || j.call.kind == record.CheckCall || j.child != nil)
	if role == nil || s.parent != nil || !l.open[task] && !working {
		return
	}
	keep := role.OnFail == config.Keep
	delete(l.open, task)
	if !keep {
		l.undone = with(l.undone, task)
	}
	l.toUndo = append(l.toUndo, Dropped{Task: task, InCopy: role.InCopy, Keep: keep})
}

// Dropped is a task whose changes are not to stand, unless its role says to Keep them.
type Dropped struct {
	Task         int
	InCopy, Keep bool
}

// dropUnfinishedChanges follows the end of a run.
func (s *State) dropUnfinishedChanges() {
	for _, task := range slices.Sorted(maps.Keys(s.files.open)) {
		if t := s.Board.Get(task); t != nil && t.Status != tasks.Done {
			s.dropChanges(task, s.roleOf(task))
		}
	}
}

// ToUndo lists the tasks whose changes must be undone before any further call is made.
func (s *State) ToUndo() []Dropped { return s.files.toUndo }

// Changes is the diff that a job's validators are shown.
func (s *State) Changes(c Call) string {
	return s.jobOf(c).changes
}

// Rechecks reports whether a merge is to wait for the job's checks, if the files have changed since they passed.
func (s *State) Rechecks(c Call) bool {
	j := s.jobs[c.Task]
	return j.rechecks < maxRechecks && slices.ContainsFunc(j.standard().Checks, func(check config.Check) bool { return check.Command != nil })
}

// EndsWork reports a merge after which the run is to change nothing more.
func (s *State) EndsWork(c Call) bool {
	return c.Task == 0 || s.Agent.Planner == "" && s.Board.Counts().Open == 1
}

func (j *job) needsDiff() bool {
	return j.run.files.open[j.task] && !j.diffed && j.kind != roundJob
}

func (j *job) needsMerge() bool {
	return j.kind == taskJob && j.run.files.open[j.task] && j.run.parent == nil || j.kind == answerJob && j.run.files.unmerged
}

func (j *job) onMerge(in record.Input) {
	switch {
	case j.author == nil && in.Failed: // the last of a run without a planner
		j.run.end(runtype.Failed, &runtype.Stop{Kind: runtype.StopAnswer, Detail: in.Text, Group: conflictGroup})
	case j.author == nil:
		j.emit(record.Event{Kind: record.RoundEnded})
	case in.Stale:
		j.review(0)
	case in.Failed && j.kind == taskJob:
		j.failAttempt(failure{reason: in.Text, keyed: "conflict", group: conflictGroup})
	case in.Failed:
		j.callAgain(record.Event{Kind: record.Told, Keyed: "conflict", Text: in.Text})
	default:
		if j.rechecks >= maxRechecks {
			j.note(runtype.NoteFiles, "The files kept changing, so the checks of %s may have passed on earlier ones.", j.describeProduct())
		}
		j.review(j.standard().Stages())
	}
}

const conflictGroup = "its changes to files conflict with others"

// earlierFiles tells a role what has become of the changes of its earlier attempts.
func (s *State) earlierFiles(task int) string {
	switch {
	case s.files.undone[task]:
		return "The changes that earlier attempts made to files were undone."
	case s.files.open[task]:
		return "The files are as your last attempt left them."
	}
	return ""
}
