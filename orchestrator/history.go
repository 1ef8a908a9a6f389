package orchestrator

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/presets"
)

// Turn is one call of a preset: what it saw, and what it said.
type Turn struct {
	Seq  int       `json:"seq"` // as in the Event of its reply
	Time time.Time `json:"time"`
	Task int       `json:"task"` // 0 for the planner
	// Within is set for a turn of the task's child run, as in Event.
	Within string `json:"within,omitempty"`
	Preset string `json:"preset"`
	Seat   Seat   `json:"seat"`
	// Summary marks a turn in which the preset summed up its earlier messages, to take their place.
	Summary bool `json:"summary,omitempty"`

	System   string            `json:"system"`
	Messages []presets.Message `json:"messages"`

	Reply     string             `json:"reply"`
	ToolCalls []presets.ToolCall `json:"tool_calls,omitempty"`
	CutOff    bool               `json:"cut_off,omitempty"`
	Failed    bool               `json:"failed,omitempty"` // Reply is why the request was refused or the command failed
	Spent     Spent              `json:"spent"`
}

// Turns yields the turns of a run in the order in which they were answered. Prompts are not stored:
// they are rebuilt, in this version's wording. If only is given, it picks the turns by their task.
func (e *Engine) Turns(ctx context.Context, id string, only ...int) iter.Seq2[Turn, error] {
	return func(yield func(Turn, error) bool) {
		_, err := e.read(ctx, id, func(v *foldedRun, rec record.Record) error {
			call, ok := v.state.CallFor(rec.Task, rec.Within)
			answered := rec.Kind == record.Replied || rec.Kind == record.RequestFailed || rec.Kind == record.Exited
			if ok && answered && (len(only) == 0 || slices.Contains(only, call.Task)) && !yield(v.turn(call, rec.Input), nil) {
				return errStop
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(Turn{}, err)
		}
	}
}

func (v *foldedRun) turn(call rules.Call, in record.Input) Turn {
	turn := Turn{
		Seq: v.seq + 1, Time: time.UnixMilli(in.At), Task: call.Task, Within: call.Within, Preset: call.Preset, Seat: Seat(call.Seat), Summary: call.Summary,
		Reply: in.Text, ToolCalls: in.ToolCalls, CutOff: in.CutOff, Failed: in.Failed || in.Kind == record.RequestFailed,
		Spent: *v.spent(call, in),
	}
	if call.Kind == record.ModelCall {
		request := v.state.Request(call)
		turn.System, turn.Messages = request.System, request.Messages
	} else {
		turn.Messages = []presets.Message{{Speaker: presets.User, Text: v.state.Subject(call)}}
	}
	return turn
}

// History returns all that went into a run, and what came of it.
func (e internal) History(ctx context.Context, id string) (h record.History, result *Result, err error) {
	v, err := e.read(ctx, id, func(_ *foldedRun, rec record.Record) error {
		h.Records = append(h.Records, rec)
		return nil
	})
	if err != nil {
		return record.History{}, nil, err
	}
	h.Agent = v.agent.Agent
	return h, v.Result(), nil
}

// Agent returns the agent that a run was stored with. It must not be changed.
func (e *Engine) Agent(ctx context.Context, id string) (*config.Agent, error) {
	v, _, err := e.open(ctx, id)
	if err != nil {
		return nil, err
	}
	return v.agent.Agent, nil
}

// earlierRun is a run whose replies may be reused.
type earlierRun struct {
	record.History
	over bool
}

// reuseChain yields a run, the run that it reused, and so on, up to one that has been pruned.
func (e *Engine) reuseChain(ctx context.Context, id string) iter.Seq2[earlierRun, error] {
	return func(yield func(earlierRun, error) bool) {
		for seen := map[string]bool{}; id != "" && !seen[id]; { // a pruned run's id may have been taken by a later one
			seen[id] = true
			history, result, err := e.internal().History(ctx, id)
			if errors.Is(err, ErrNotFound) {
				return
			} else if err != nil {
				yield(earlierRun{}, err)
				return
			}
			if !yield(earlierRun{history, result.Status.Over()}, nil) {
				return
			}
			id = history.Records[0].Start.Reuse
		}
	}
}

// TracksFiles reports whether a run's changes to files are recorded, for Diff and Undo.
func (e internal) TracksFiles(ctx context.Context, id string) (bool, error) {
	v, _, err := e.open(ctx, id)
	return err == nil && v.agent.TracksFiles, err
}

// read folds a run, and shows each record ahead of applying it.
func (e *Engine) read(ctx context.Context, id string, before func(*foldedRun, record.Record) error) (*foldedRun, error) {
	v, stored, err := e.open(ctx, id)
	if err != nil {
		return nil, err
	}
	if before == nil {
		return v, v.foldTo(ctx, stored, nil)
	}
	return v, v.foldTo(ctx, stored, func(rec record.Record) error { return before(v, rec) })
}
