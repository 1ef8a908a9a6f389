package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// ChangedError stops a batch whose finished rows are those of an agent that has changed since.
type ChangedError struct {
	Done, Failed int
	Submitted    int // rows that wait for a Batch API
}

func (e *ChangedError) Error() string {
	since := fmt.Sprintf("%d of these rows finished (%d done, %d failed)", e.Done+e.Failed, e.Done, e.Failed)
	if e.Done+e.Failed == 0 {
		since = fmt.Sprintf("%d of these rows went to a Batch API", e.Submitted)
	} else if e.Submitted > 0 {
		since += fmt.Sprintf(" and %d went to a Batch API", e.Submitted)
	}
	text := "the agent's prompts, models, roles, skills, commands, workspace or inputs have changed since " + since + ". Nothing was run. Add one of:"
	text += "\n  --keep          keep their results, and use the changed agent for the other rows"
	if e.Failed > 0 {
		text += "\n  --retry-failed  keep the done ones, and run the failed ones anew"
	}
	return option.Text(text + "\n  --rerun         run them again, and pay only for the turns that changed" +
		"\n  --fresh         run every row anew")
}

// settleRedo works out which finished rows run again, and saves that ahead of the first call.
func (j *invocation) settleRedo(ctx context.Context) (err error) {
	o, notes := j.options, &j.claimed.notes
	j.redo = redo{
		Policy: o.Policy, RetryFailed: o.RetryFailed, Rows: cmp.Or(o.First, math.MaxInt32), Fingerprint: j.fingerprint,
		Source: filepath.Base(j.origin) + "\n" + o.Sheet,
	}
	if j.redo.Newest, err = j.claimed.newest(ctx); err != nil {
		return err
	}
	if j.redoUpTo != nil {
		j.redo.Newest = *j.redoUpTo
	} else if open := notes.Redo; j.ownsRedo() && open != nil && open.Source == j.redo.Source {
		plain, same := o.Policy == "" && !o.RetryFailed, j.redo.any() && open.flags() == j.redo.flags()
		notes.Redo = nil
		if open.Fingerprint == j.fingerprint && (plain || same) {
			if same {
				open.Rows = max(open.Rows, j.redo.Rows)
			}
			j.redo = *open
			o.OnNote(option.Sprintf("Going on with the unfinished %s. To leave the remaining rows as they are, use --keep.", option.Text(open.flags())))
		}
	}
	if j.storedRows == 0 {
		notes.Fingerprint = j.fingerprint
	} else if notes.Fingerprint != j.fingerprint {
		if err := j.reinstate(ctx); err != nil {
			return err
		}
		if j.storedRows, _, err = j.claimed.totals(ctx); err != nil {
			return err
		}
		if err := j.refuseChanged(ctx); err != nil {
			return err
		}
		notes.Fingerprint = ""
	}
	if j.redo.any() && j.ownsRedo() {
		notes.Redo = &j.redo
	}
	return j.claimed.save()
}

// ownsRedo is false for an evaluation, which keeps its own. A later batch must not finish that one, outside its cap.
func (j *invocation) ownsRedo() bool { return j.options.Part == nil }

func (j *invocation) refuseChanged(ctx context.Context) error {
	if j.redo.Policy != "" || j.redo.RetryFailed {
		return nil
	}
	var changed ChangedError
	for chunk, err := range j.scan(ctx, func(*row) error { return nil }) {
		if err != nil {
			return err
		}
		for _, r := range chunk {
			switch status := r.status(); {
			case r.stored == nil || r.stored.Fingerprint == j.fingerprint:
			case r.stop().Is(runtype.StopBatchAPI):
				changed.Submitted++
			case !status.Over():
			case status == orchestrator.Done:
				changed.Done++
			default:
				changed.Failed++
			}
		}
	}
	if changed == (ChangedError{}) {
		return nil
	}
	return &changed
}

func (r *row) status() orchestrator.Status {
	if r.stored == nil {
		return ""
	}
	return orchestrator.Status(r.stored.Status)
}

// action is what a row needs.
type action int

const (
	actionKeep   action = iota // as it is
	actionStart                // from nothing
	actionRerun                // with the unchanged replies of its stored run
	actionResume               // its stored run
)

func (j *invocation) actionFor(r *row) action {
	switch {
	case r.position > j.wanted():
		return actionKeep
	case r.stored == nil:
		return actionStart
	}
	over := r.status().Over()
	earlier := r.stored.N <= j.redo.Newest || j.redoUpTo != nil && r.stored.Fingerprint != j.fingerprint
	redone := r.position <= j.redo.Rows && earlier && !r.stored.Live && !r.fresh
	switch {
	case redone && (j.redo.Policy == Fresh || j.redo.RetryFailed && over && r.status() != orchestrator.Done && !r.failureIsResult):
		return actionStart
	case redone && j.redo.Policy == Rerun && r.stored.Fingerprint != j.fingerprint:
		return actionRerun
	case over, r.stored.Questions > 0 && j.part().LeavesQuestions:
		return actionKeep
	}
	return actionResume
}

// startOrResume gives a row what it needs. pinned reports a run that went on under an earlier agent.
func (j *invocation) startOrResume(ctx context.Context, r *row, attendance orchestrator.Attendance) (result *orchestrator.Result, pinned bool, err error) {
	action, position := j.actionFor(r), r.position
	terms := runtype.RowTerms{
		BatchAPI: j.options.BatchAPI, PauseOnInvalid: !j.options.KeepGoing && !r.rejected, NoFallback: j.part().Model != "",
		OnRetry: func(notice string) {
			j.retryNotes.Do(func() { j.options.OnNote(fmt.Sprintf("Row %d: %s.", position, notice)) })
		},
	}
	if action == actionResume {
		agent, err := j.compareAgent(ctx, r.stored)
		if err != nil {
			return nil, false, err
		}
		options := orchestrator.ResumeOptions{Attendance: attendance, Limits: agent.changedLimits}
		if r.stored.Fingerprint == j.fingerprint && !r.stored.Live {
			if !agent.same { // so that a corrected address, key or price reaches it
				err = engineapi.Of(j.engine).Reconfigure(ctx, r.stored.ID, j.agent)
			}
			if err == nil {
				result, err = j.runner.ResumeRow(ctx, r.stored.ID, options, terms)
			}
			return result, false, err
		}
		history, soFar, err := engineapi.Of(j.engine).History(ctx, r.stored.ID)
		if err != nil {
			return nil, false, err
		}
		// A changed prompt or model reaches a row only in a new run.
		if r.stored.Live || len(soFar.Questions) > 0 || irreplaceable(history) || j.keepsSubmitted(history) {
			pinned = !agent.same
			if pinned {
				options.Wait = 0
			}
			result, err := j.runner.ResumeRow(ctx, r.stored.ID, options, terms)
			return result, pinned, err
		}
	}
	options := orchestrator.RunOptions{
		Inputs: overlay(j.options.Inputs, r.inputs()), Files: j.source.Files(r.Row), ResultOf: r.ResultOf, Attendance: attendance,
	}
	if action != actionStart {
		if waits, err := j.store.HasLines(ctx, r.stored.ID); waits || err != nil {
			return nil, false, err // a later wave can reuse the replies that are on their way
		}
	}
	if options.Reuse, err = j.runToReuse(ctx, r, action); err != nil {
		return nil, false, err
	}
	result, err = j.runner.RunRow(ctx, j.agent, options, journal.RowOptions{
		Batch: j.claimed.stored.ID, Key: r.key, Position: r.position, Copies: 1 + j.repeats[r.key], Fingerprint: j.fingerprint, OnDone: r.onDone,
	}, terms)
	return result, false, err
}

// keepsSubmitted reports a run whose replies from a Batch API the user has asked to keep.
func (j *invocation) keepsSubmitted(h record.History) bool {
	keeps := j.redo.Policy == Keep || j.redo.Policy == "" && j.redo.RetryFailed
	return keeps && slices.ContainsFunc(h.Records, func(rec record.Record) bool { return rec.Kind == record.Submitted })
}

// comparison is how a stored agent differs from the invocation's.
type comparison struct {
	same, callsAlike bool
	changedLimits    map[string]string
}

func (j *invocation) compareAgent(ctx context.Context, run *journal.Run) (comparison, error) {
	if known, ok := j.agents.Load(run.Agent); ok {
		return known.(comparison), nil
	}
	agent, err := j.engine.Agent(ctx, run.ID)
	if err != nil {
		return comparison{}, err
	}
	c := comparison{same: sameAgent(agent, j.agent), callsAlike: callAlike(agent, j.agent), changedLimits: changedLimits(agent.Limits, j.agent.Limits)}
	j.agents.Store(run.Agent, c)
	return c, nil
}

func sameAgent(a, b *config.Agent) bool {
	first, err := json.Marshal(a)
	second, other := json.Marshal(b)
	return cmp.Or(err, other) == nil && bytes.Equal(first, second)
}

// irreplaceable reports a run that holds more than model replies: a person's part, or effects that a
// new run would repeat.
func irreplaceable(h record.History) bool {
	return slices.ContainsFunc(h.Records, func(rec record.Record) bool {
		return rec.Kind == record.Edited || rec.Kind == record.Exited ||
			slices.ContainsFunc(rec.ToolCalls, func(call presets.ToolCall) bool { return config.CallChanges(h.Agent, call.Name) })
	})
}

// changedLimits lists the limits that differ, in the form that Resume takes.
func changedLimits(old, current config.Limits) map[string]string {
	values := func(limits config.Limits) (byName map[string]float64) {
		text, _ := json.Marshal(limits) // they are all finite numbers
		_ = json.Unmarshal(text, &byName)
		return byName
	}
	changed, before := map[string]string{}, values(old)
	for name := range before {
		changed[name] = "none"
	}
	for name, value := range values(current) {
		changed[name] = strconv.FormatFloat(value, 'f', -1, 64)
		if value == before[name] {
			delete(changed, name)
		}
	}
	return changed
}
