package rules

import (
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/presets"
)

// Call is something that a job waits for. The journal has it as due from the event that issues it,
// as submitted if it is then left with someone who answers later, and as answered with its outcome.
type Call struct {
	Kind   record.CallKind
	Serial int // from 1 within the run, and the same after a crash
	Task   int
	// Within is empty, or leads on from Task to a job of its child run: 1 for that run's task 1, 0 for its planner, and
	// 1.2 for a task of its own child.
	Within string
	Seat   record.Seat
	Preset string
	Agent  *config.Agent // that has the preset
	Deferral

	Model   string           // that a model call is for, by its name in the agent; empty for a script
	Ordinal int              // of a model call among its preset's, from 0
	Tool    presets.ToolCall // of a tool or shell call
	Summary bool             // a model call asks for a summary of its conversation
	OnBoard bool             // the tool is one that the rules carry out themselves
	Check   *config.Check
}

// Deferral is how a model call stands with Batch APIs. It is zero for one that has been to none.
type Deferral struct {
	Submitted bool
	Fallback  string // the model that has it or is to get it, unless that is its own
	Faults    int    // that it has come back from that model with
	Reserved  float64
	Prefix    string // of the submitted request
}

// call is what a job keeps of its Call. Its kind is empty when the job waits for none.
type call struct {
	kind            record.CallKind
	serial, ordinal int
	Deferral
	// mayHaveRun is set once the run has been running with this call due.
	mayHaveRun bool
}

// callLog numbers the calls of a run, and counts those that wait for a person or a Batch API.
type callLog struct {
	serial   int            // of the last call issued
	byPreset map[string]int // model calls issued
	fresh    []jobCall      // issued and not yet handed out by Next

	submitted int
	questions int // of all jobs
	stalls    int // among them
	freeSlots int // tasks that hold no slot while a person is asked
}

type jobCall struct {
	job    *job
	serial int
}

// countCall keeps the counts of a run, and of each that it is a child of.
func (j *job) countCall(delta int) {
	for at := j.run; at != nil; at = at.parent {
		switch l := &at.calls; {
		case j.call.Submitted:
			l.submitted += delta
		case !j.call.kind.ForPerson():
			return
		case j.call.kind == record.StalledCall:
			l.stalls, l.questions = l.stalls+delta, l.questions+delta
		case j.kind == taskJob && at == j.run:
			l.freeSlots, l.questions = l.freeSlots+delta, l.questions+delta
		default:
			l.questions += delta
		}
	}
}

// await makes a new call of that kind the one that a job waits for. An empty kind clears it.
func (j *job) await(kind record.CallKind) {
	log := &j.run.calls
	j.countCall(-1)
	if j.child != nil {
		j.endChild()
	}
	j.call.kind, j.call.Deferral, j.stall = kind, Deferral{}, nil
	if kind == "" {
		return
	}
	j.countCall(+1)
	if kind == record.ModelCall {
		if log.byPreset == nil {
			log.byPreset = map[string]int{}
		}
		preset := j.speaker().Preset.Name
		j.call.ordinal = log.byPreset[preset]
		log.byPreset[preset]++
	}
	root := j.run.root()
	root.calls.serial++
	j.call.serial = root.calls.serial
	j.issue()
}

// issue has Next hand a job's call out.
func (j *job) issue() {
	root := j.run.root()
	j.call.mayHaveRun = root.Status == runtype.Running
	root.calls.fresh = append(root.calls.fresh, jobCall{j, j.call.serial})
}

// stallFor turns a validator's last call into a question. The run pauses for it, so it is not handed out.
func (j *job) stallFor(why *runtype.Stop) {
	j.await("")
	j.call.kind, j.stall = record.StalledCall, why
	j.countCall(+1)
}

// reissueCalls hands the outstanding calls out again: whoever ran the run before is gone, and so are
// the calls that they were making.
func (s *State) reissueCalls() {
	s.calls.fresh = s.calls.fresh[:0]
	for j := range s.allJobs() {
		j.issue()
	}
}

func (j *job) callOf() Call {
	c := Call{Kind: j.call.kind, Serial: j.call.serial, Agent: j.run.Agent, Deferral: j.call.Deferral, Ordinal: j.call.ordinal, Seat: record.Planner}
	c.Task, c.Within = j.run.outerName(j.task)
	if speaker := j.speaker(); speaker != nil {
		c.Seat, c.Preset, c.Model, c.Summary = speaker.Seat, speaker.Preset.Name, speaker.Model.Name, speaker.Summarizing
		if (c.Kind == record.ToolCall || c.Kind == record.ShellCall) && len(speaker.Pending) > 0 {
			c.Tool = speaker.Pending[0]
		}
	}
	if c.Kind == record.CheckCall {
		if list := j.standard().Checks; j.stage < len(list) {
			c.Check = &list[j.stage]
		}
	}
	return c
}

// Next returns the calls that have become due since it was last called, or since the run was
// resumed. They may be made once the records that led to them are saved.
func (s *State) Next() []Call {
	var calls []Call
	for _, fresh := range s.calls.fresh {
		c := fresh.job.call
		if c.serial == fresh.serial && c.kind != "" && !c.Submitted && c.kind != record.StalledCall && c.kind != record.ChildCall && s.Status == runtype.Running {
			calls = append(calls, fresh.job.callOf())
		}
	}
	s.calls.fresh = s.calls.fresh[:0]
	return calls
}

// CallFor returns the call that a task, or for 0 the planner's job, waits for. Within is as in a Call.
func (s *State) CallFor(task int, within string) (Call, bool) {
	if j := s.jobOf(Call{Task: task, Within: within}); j != nil && j.call.kind != "" && !s.Status.Over() {
		return j.callOf(), true
	}
	return Call{}, false
}

// CallNumbered returns the call of that serial, if a task or its child run still waits for it.
func (s *State) CallNumbered(task, serial int) (Call, bool) {
	j := s.jobs[task]
	if j == nil || j.child == nil {
		c, ok := s.CallFor(task, "")
		return c, ok && c.Serial == serial
	}
	for j := range j.child.allJobs() {
		if j.call.serial == serial && j.call.kind != "" {
			return j.callOf(), true
		}
	}
	return Call{}, false
}

// Awaits reports whether the run still waits for a call. An edit may have made it pointless.
func (s *State) Awaits(c Call) bool {
	j := s.jobOf(c)
	return j != nil && j.call.kind == c.Kind && j.call.serial == c.Serial && !s.Status.Over()
}

// Outstanding lists every call that the run waits for, by task.
func (s *State) Outstanding() []Call {
	var calls []Call
	for j := range s.allJobs() {
		if j.call.kind != "" && !s.Status.Over() {
			calls = append(calls, j.callOf())
		}
	}
	return calls
}

// Questions counts the outstanding calls that are for a person.
func (s *State) Questions() int {
	if s.Status.Over() {
		return 0
	}
	return s.calls.questions
}

// MayHaveRun reports whether an earlier owner of the run may have made an outstanding call.
func (s *State) MayHaveRun(c Call) bool {
	return s.jobOf(c).call.mayHaveRun
}

// TitleOf names the task that a call is for and, in a child run, that run's own.
func (s *State) TitleOf(c Call) (title string) {
	in, task := s.findChild(c.Task, c.Within)
	for ; in != nil; in, task = in.parent, in.task {
		if t := in.Board.Get(task); t != nil {
			title = text.Join(t.Title, ": ", title)
		}
	}
	return title
}

// InputsOf returns the inputs of the run, or child run, that an outstanding call is for.
func (s *State) InputsOf(c Call) map[string]string {
	return s.jobOf(c).run.Inputs()
}

// Subject is the text that a command, a check or a person is given for an outstanding call.
func (s *State) Subject(c Call) string {
	j := s.jobOf(c)
	switch {
	case c.Kind == record.ShellCall:
		return shellCommand(c.Tool)
	case c.Kind == record.AskCall:
		return j.question
	case c.Kind == record.CommandCall && c.Seat == record.Role:
		return text.Paragraphs(j.author.System(), j.author.Opening())
	default:
		return j.product()
	}
}
