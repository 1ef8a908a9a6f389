package rules

import (
	"cmp"

	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/tasks"
)

// jobKind says what a job produces.
type jobKind uint8

const (
	taskJob jobKind = iota // a result, in one attempt at a task
	// roundJob gives new tasks. Where the planner or solo agent answers instead, it becomes an answerJob,
	// and turns back if that answer is not accepted.
	roundJob
	answerJob
)

// job is one piece of work on its way from its author through its review. A task has one exactly while
// it is under way.
type job struct {
	run   *State // which may be a child run
	task  int    // 0 for a round or the answer
	kind  jobKind
	stage int // of its review
	call  call

	author   *conversation // nil for a round whose tasks only wait for approval
	reviewer *conversation // set while a validator has the job
	// child is set while a child run does it, and lastChild afterwards.
	child, lastChild *State

	proposedAnswer string   // the answer under review
	evidence       []string // what command checks printed
	question       string   // of an AskCall
	stall          *runtype.Stop
	noted          []runtype.NoteKind

	changes  string // to files, if diffed since the last
	diffed   bool
	rechecks int // since its validators approved it

	// For a task: the outcomes that it must be handed, and how far it has got through them.
	required []int
	covers   []int // the results that later tasks do not require once this one is done
	part     record.Part
	partEnds int    // the last task of that part
	guidance string // for the attempt that goes on with its conversation

	// For a round.
	nextID int  // as the planner was told
	stale  bool // someone else has changed the board since
}

// conversation is a preset's turns on a job, with what the rules count of them.
type conversation struct {
	prompt.Conversation
	steps       int
	summaries   int  // replies to the request for one
	corrections int  // in a row
	corrected   bool // ever, after which it is held to a schema
	reminded    bool
	// discardedBytes is the size of the longest text of its own that was not kept: an earlier reply, or its draft.
	discardedBytes, lastReplyBytes int
	draftBytes                     int            // the size of the draft that it was handed
	queries                        map[string]int // how often each list or show has been answered
	repeats                        repeats
}

// onBoard is the job's task, and nil for a round or the answer.
func (j *job) onBoard() *tasks.Task { return j.run.Board.Get(j.task) }

// role is that of a taskJob.
func (j *job) role() *program.Role { return j.run.roleOf(j.task) }

// emit applies an event about the job.
func (j *job) emit(e record.Event) {
	e.Task = j.task
	j.run.emit(e)
}

// speaker is the conversation that the job's calls belong to, if any.
func (j *job) speaker() *conversation { return cmp.Or(j.reviewer, j.author) }

// standard is what the job's product is held to.
func (j *job) standard() *program.Standard {
	switch j.kind {
	case taskJob:
		return &j.role().Standard
	case roundJob:
		return &j.run.PlanStandard
	default:
		return &j.run.AnswerStandard
	}
}

// product is the text that the job's checks and validators are given.
func (j *job) product() string {
	switch j.kind {
	case taskJob:
		return j.onBoard().Result
	case roundJob:
		return j.run.describeUnapproved()
	default:
		return j.proposedAnswer
	}
}

// values fills the placeholders of the job's text checks, as its author saw them.
func (j *job) values() func(string) string { return j.run.scene.Values(&j.author.Conversation) }

// roleOf returns the role of a task that has one.
func (s *State) roleOf(task int) *program.Role { return s.Roles[s.Board.Get(task).Role] }

// endJob ends a job, if there is one, and with it any call that it waits for.
func (s *State) endJob(task int) {
	if j := s.jobs[task]; j != nil {
		j.await("")
		delete(s.jobs, task)
		if task == 0 && j.author != nil && len(s.scene.Chat) > 0 && !s.SkipPrompts {
			s.scene.RememberConversation(&j.author.Conversation, func(tool string) bool { return !isBoardTool(j.author, tool) })
		}
		for _, c := range [...]*conversation{j.author, j.reviewer} {
			if c != nil && s.continuable[task] != j {
				c.End()
			}
		}
	}
}
