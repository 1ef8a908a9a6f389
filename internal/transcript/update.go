package transcript

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// Update records a transcript again, as a real run on the engine that pays only for the turns that
// have changed, and returns how its outcome has. The user's edits and verdicts are repeated, except for approvals of shell
// commands, which may be other commands now and go to attendance.Approve. A run that a fault pauses leaves the
// transcript as it was. So does a decisive Change without Player.Accept, which gives a *DifferenceError. The replies of such a run are not paid for again.
func (p *Player) Update(ctx context.Context, engine *orchestrator.Engine, path string, attendance orchestrator.Attendance) ([]Change, error) {
	old, err := read(path)
	if err != nil {
		return nil, err
	}
	compiled, err := p.program(old)
	if err != nil {
		return nil, err
	}
	_, _ = play(old, compiled) // for the keys of hand-written turns, as far as they still hold
	result, err := runAgain(ctx, engine, old, compiled.Agent, attendance)
	if err != nil {
		return nil, err
	}
	if result.Halt != nil || result.Status == orchestrator.Paused && old.Expect.Status != paused {
		return nil, fmt.Errorf("%s was left as it was, because run %s paused: %s", path, result.Run, result.Error)
	}
	f, err := fromRun(ctx, engine, result.Run, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	changes := append(old.Expect.changesTo(f.Expect, config.AnswerOutput(compiled.Agent)), old.resultChanges(compiled, result)...)
	if err := old.Expect.Output.check(result.Answer); err != nil { // someone wrote that down, so it is more than wording
		changes = append(changes, Change{err.Error(), true})
	}
	if !p.Accept && slices.ContainsFunc(changes, func(c Change) bool { return c.Decisive }) {
		return changes, &DifferenceError{Path: path, Message: fmt.Sprintf("the outcome has changed in run %s, so the file was left as it was", result.Run)}
	}
	f.keepAssertions(old)
	f.Expect.Output = old.Expect.Output.refreshed(result.Answer)
	return changes, f.write(path)
}

func runAgain(ctx context.Context, engine *orchestrator.Engine, old *file, agent *config.Agent, attendance orchestrator.Attendance) (*orchestrator.Result, error) {
	files, err := old.inputFiles(ctx, engine)
	if err != nil {
		return nil, err
	}
	r, tag := newRerun(engine, old, attendance.Approve), "update "+program.Digest([]any{old.Inputs, old.Turns})
	if err := r.takeEarlierTries(ctx, tag); err != nil {
		return nil, err
	}
	attendance.Recall, attendance.Approve = r.recall, r.approve
	listener := attendance.OnEvent
	attendance.OnEvent = func(e orchestrator.Event) {
		r.note(e)
		if listener != nil {
			listener(e)
		}
	}
	result, err := engine.Run(ctx, agent, orchestrator.RunOptions{Files: files, Chat: old.Chat, Tag: tag, Attendance: attendance})
	for err == nil && result.Halt == nil && r.editOnce(ctx, result.Run) {
		result, err = engine.Resume(ctx, result.Run, orchestrator.ResumeOptions{Attendance: attendance})
	}
	return result, err
}

// takeEarlierTries adds the replies of the runs that tried to update the same transcript.
func (r *rerun) takeEarlierTries(ctx context.Context, tag string) error {
	for earlier, err := range r.engine.Runs(ctx, orchestrator.Filter{Tag: tag}) {
		if err != nil {
			return err
		}
		history, _, err := engineapi.Of(r.engine).History(ctx, earlier.Run)
		if err != nil {
			return err
		}
		history.AddReplies(r.replies)
	}
	return nil
}

// keepAssertions carries each prompt_contains over to the same turn of its preset.
func (f *file) keepAssertions(old *file) {
	assertions := map[string][][]text{}
	for _, t := range old.Turns {
		assertions[t.Preset] = append(assertions[t.Preset], t.PromptContains)
	}
	for i, t := range f.Turns {
		if left := assertions[t.Preset]; len(left) > 0 {
			f.Turns[i].PromptContains, assertions[t.Preset] = left[0], left[1:]
		}
	}
}

// rerun stands in for the past while a transcript is recorded again.
type rerun struct {
	engine  *orchestrator.Engine
	replies map[string]presets.Reply
	person  func(context.Context, orchestrator.Question) (orchestrator.Verdict, error)

	mutex    sync.Mutex
	run      string
	taken    int // replies so far
	edits    []timedEdit
	verdicts map[int][]orchestrator.Verdict // by task
}

// timedEdit is an edit, and how many replies came before it.
type timedEdit struct {
	orchestrator.Edit
	after int
}

func newRerun(engine *orchestrator.Engine, old *file, person func(context.Context, orchestrator.Question) (orchestrator.Verdict, error)) *rerun {
	r := &rerun{engine: engine, person: person, replies: map[string]presets.Reply{}, verdicts: map[int][]orchestrator.Verdict{}}
	replies, usingTools := 0, map[int]bool{}
	for _, t := range old.Turns {
		switch {
		case t.Preset != "":
			replies, usingTools[t.Task] = replies+1, len(t.ToolCalls) > 0 && t.ToolCalls[0].Name != protocol.TaskToolName
			if in, _ := t.input(); t.Key != "" && !t.Signed {
				r.replies[t.Key] = presets.Reply{Text: in.Text, ToolCalls: in.ToolCalls, CutOff: in.CutOff, Unparsed: in.Unparsed}
			}
		case t.Edit == nil:
		case t.Edit.Op != runtype.EditApprove && t.Edit.Op != runtype.EditReject && t.Edit.Op != runtype.EditAnswer:
			r.edits = append(r.edits, timedEdit{*t.Edit.rule(), replies})
		case !usingTools[t.Edit.Task] || t.Edit.Op == runtype.EditAnswer:
			verdict := orchestrator.Verdict{Approve: t.Edit.Op == runtype.EditApprove, Note: string(t.Edit.Text), Result: string(t.Edit.Result)}
			r.verdicts[t.Edit.Task] = append(r.verdicts[t.Edit.Task], verdict)
		}
	}
	return r
}

func (r *rerun) note(e orchestrator.Event) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.run = e.Run
	if e.Kind == orchestrator.EventReply {
		r.taken++
	}
}

// recall is called ahead of each model call, which is when the edits that are due are made.
func (r *rerun) recall(key string) (presets.Reply, bool) {
	for {
		r.mutex.Lock()
		run, due := r.run, len(r.edits) > 0 && r.edits[0].after <= r.taken && r.edits[0].Op != runtype.EditAsk
		r.mutex.Unlock()
		if !due || !r.editOnce(context.Background(), run) {
			reply, ok := r.replies[key]
			return reply, ok
		}
	}
}

// editOnce makes the next edit, and reports whether there was one.
func (r *rerun) editOnce(ctx context.Context, run string) bool {
	r.mutex.Lock()
	if len(r.edits) == 0 {
		r.mutex.Unlock()
		return false
	}
	next := r.edits[0]
	r.edits = r.edits[1:]
	r.mutex.Unlock()
	_, _ = r.engine.Edit(ctx, run, next.Edit) // one that no longer applies drops out of the transcript
	return true
}

func (r *rerun) approve(ctx context.Context, q orchestrator.Question) (orchestrator.Verdict, error) {
	r.mutex.Lock()
	if left := r.verdicts[q.Task]; len(left) > 0 && q.Kind != orchestrator.AboutShell {
		r.verdicts[q.Task] = left[1:]
		r.mutex.Unlock()
		return left[0], nil
	}
	r.mutex.Unlock()
	if r.person == nil {
		return orchestrator.Verdict{}, errors.New("nobody is there to answer")
	}
	return r.person(ctx, q)
}
