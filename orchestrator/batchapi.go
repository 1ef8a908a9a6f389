package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/presets"
)

// This file is a run's side of a Batch API: it leaves calls in the store, and takes their outcomes.

func batchAPIOf(settings config.Model, model presets.Model) (batchapi.API, error) {
	if api := batchapi.Of(model); api != nil {
		return api, nil
	}
	return nil, &presets.Error{Fault: presets.Setup, Message: fmt.Sprintf(
		"Options.NewModel gave %s/%s no Batch API; use providers.New, or set batch_api: false on that model", settings.Provider, settings.Model)}
}

// submit encodes a call. Until its outcome comes, the most that it may cost counts as spent.
func (r *run) submit(ctx context.Context, name string, model presets.Model, request presets.Request) (input record.Input, err error) {
	bill := r.billFor(name, request)
	bill.batchAPI = true
	api, err := batchAPIOf(bill.settings, model)
	if err != nil {
		return input, err
	}
	if input.Route, input.Body, err = api.Encode(request); err != nil {
		return r.agent.outcomeOf(presets.Reply{}, &presets.Error{Fault: presets.Invalid, Message: "the request cannot be sent: " + err.Error()}), nil //nolint:nilerr // it fails the task
	}
	if err := bill.reserve(ctx); err != nil {
		return record.Input{}, err
	}
	input.Kind, input.Reserved = record.Submitted, bill.quote().Most
	bill.settle(input.Reserved)
	return input, nil
}

func (r *run) lineOf(o outcome) journal.Line {
	return journal.Line{
		Run: r.id(), Task: o.call.Task, Serial: o.call.Serial, Reserved: o.input.Reserved, Body: o.input.Body,
		Lane: journal.Lane{Agent: r.agent.digest, Model: cmp.Or(o.input.Fallback, o.call.Model), Route: o.input.Route},
	}
}

// BatchAPI returns a lane's model and its API.
func (e internal) BatchAPI(ctx context.Context, lane journal.Lane) (config.Model, batchapi.API, error) {
	t, err := e.loadAgent(ctx, lane.Agent)
	if err != nil {
		return config.Model{}, nil, err
	}
	settings := t.Agent.Models[lane.Model]
	// Only its key may have changed: the submissions are where they were sent.
	if now, _, _ := config.Reread(t.Agent, config.Rereading{}); now.Models[lane.Model].BaseURL == settings.BaseURL {
		settings.APIKeyEnv = now.Models[lane.Model].APIKeyEnv
	}
	model, err := e.models.get(e.options, settings)
	if err != nil {
		return settings, nil, err
	}
	api, err := batchAPIOf(settings, model)
	return settings, api, err
}

// Collect gives a run the outcomes of calls of its own, and leaves it paused or over. It makes no call.
func (e internal) Collect(ctx context.Context, id string, outcomes []journal.Collected) error {
	r, err := e.claimSoon(ctx, id, Attendance{}, false)
	if err != nil {
		return err
	}
	defer r.lease.Release()
	err = r.pauseIfOrphaned()
	for i := 0; i < len(outcomes) && err == nil; i++ {
		err = r.collect(outcomes[i])
	}
	if err == nil {
		err = r.commit()
	}
	if err != nil {
		return fmt.Errorf("run %s: %w", id, err)
	}
	return nil
}

func (r *run) collect(o journal.Collected) error {
	r.collected = append(r.collected, o.Line)
	c, due := r.state.CallNumbered(o.Line.Task, o.Line.Serial)
	awaited := due && c.Submitted && !r.stored.Replaced
	billed := o.Err == nil || presets.MayBeBilled(o.Reply, o.Err)
	request := presets.Request{Task: o.Line.Task}
	if awaited && billed && o.Reply.Usage == nil {
		request = r.requestToSize(c, o.Line.Model)
	}
	bill := r.billFor(o.Line.Model, request)
	bill.batchAPI = true
	if awaited && (o.Err == nil || presets.FaultOf(o.Err).OfRequest()) {
		input := r.agent.outcomeOf(o.Reply, o.Err)
		if input.Raw != nil {
			input.Prefix = c.Prefix
		}
		input.Task, input.Within, input.Fallback = c.Task, c.Within, c.Fallback
		if billed {
			bill.charge(&input, o.Reply, o.Err == nil)
		}
		_, err := r.step(input)
		return err
	}
	var err error
	if billed {
		_, err = r.step(bill.lost(o.Reply))
	}
	if awaited && err == nil {
		_, err = r.step(r.unanswered(c, bill.settings, o.Err))
	}
	return err
}

// unanswered sends a call that met a provider's fault the way of a direct one: again while the fault may
// pass and retries are left, then to the fallback, and else its run pauses.
func (r *run) unanswered(c rules.Call, settings config.Model, fault error) record.Input {
	input := record.Input{Kind: record.Unanswered, Task: c.Task, Within: c.Within, Fallback: c.Fallback}
	if errors.Is(fault, batchapi.ErrNotRun) {
		return input
	}
	input.Fault, input.Text = presets.FaultOf(fault), r.agent.redact(fault.Error())
	switch {
	case input.Fault.Passing() && c.Faults < *settings.Retries:
		input.Text += "; trying again in the next wave"
	case settings.Fallback != "":
		input.Text, input.Fallback = input.Text+"; falling back to "+settings.Fallback, settings.Fallback
	default:
		input.Stop = r.stopFor(modelError{fault, settings})
	}
	return input
}
