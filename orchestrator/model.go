package orchestrator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/internal/toolbox"
	"github.com/baton/baton/presets"
)

// loadReuse reads the replies that the run may take from an earlier one.
func (r *run) loadReuse(ctx context.Context) error {
	if r.Recall != nil || r.state.Start.Reuse == "" {
		return nil
	}
	replies := map[string]presets.Reply{}
	for earlier, err := range r.engine.reuseChain(context.WithoutCancel(ctx), r.state.Start.Reuse) {
		if err != nil {
			return err
		}
		earlier.AddReplies(replies)
		// Only a run that stopped early had yet to take some replies from the run that it reused.
		if earlier.over {
			break
		}
	}
	r.Recall = func(key string) (presets.Reply, bool) {
		reply, ok := replies[key]
		return reply, ok
	}
	return nil
}

func (r *run) modelExecutor(c rules.Call) executor {
	attached := r.attachments()
	t, draft, place := r.agent, r.state.Request(c), r.placeOfCall(c)
	key, isRow := "", r.stored.Batch != ""
	if r.Recall != nil {
		key = r.state.Key(c, "")
	}
	var scripted presets.Model
	if c.Model == "" {
		scripted = t.scripts[scriptKey{c.Agent, c.Preset}].Turn(c.Ordinal, r.state.Values(c))
	}
	if scripted == nil || r.observed { // a script is never tried again
		r.stream(c, &draft.Request)
	}
	return func(ctx context.Context) (record.Input, error) {
		offered, err := r.offer(ctx, c, place)
		if err != nil {
			return record.Input{}, err
		}
		if reply, ok := r.recall(key, offered); ok {
			input := t.inputOf(reply)
			input.Reused = true
			return input, nil
		}
		own := make([]presets.Tool, len(offered))
		for i, tool := range offered {
			own[i] = tool.Tool
		}
		request := draft.WithTools(own)
		if scripted != nil {
			return r.complete(ctx, "", scripted, request)
		}
		prefix := markStale(&request)
		input, err := r.completeOrFallBack(ctx, attached, c.Model, cmp.Or(c.Fallback, c.Model), request)
		if input.Raw != nil || input.Kind == record.Submitted {
			input.Prefix = prefix()
		}
		// The fault is likely the validator's settings, which can be mended without paying for the result again.
		if input.Kind == record.RequestFailed && input.Fault == presets.Invalid && input.Usage == (presets.Usage{}) && c.Seat == record.Validator && !isRow {
			return record.Input{}, modelError{errors.New(input.Text), t.Agent.Models[cmp.Or(input.Fallback, c.Model)]}
		}
		return input, err
	}
}

// stream has listeners told of a reply's text as it arrives, and of retries.
func (r *run) stream(c rules.Call, request *presets.Request) {
	event := eventOf(EventText, c)
	event.Run = r.id()
	tell := func(kind EventKind, text string) {
		event := event
		event.Kind, event.Time, event.Text = kind, time.Now(), r.agent.redact(text)
		select {
		case <-r.gone:
		default:
			r.tell(event)
		}
	}
	if r.observed && !c.Summary {
		request.OnText = func(piece string) { tell(EventText, piece) }
	}
	request.OnRetry = func(fault error, delay time.Duration) {
		notice := fmt.Sprintf("%v; trying again in %v", fault, delay.Round(100*time.Millisecond))
		tell(EventRetry, notice)
		if r.terms.OnRetry != nil {
			r.terms.OnRetry(r.agent.redact(notice))
		}
		_ = r.engine.store.SetNotice(event.Run, r.agent.redact(notice)) // a run goes on without its audience
	}
}

// recall never gives a reply that calls a tool that changes things: it was decided on for a
// workspace that may since have changed.
func (r *run) recall(key string, offered []toolbox.Tool) (presets.Reply, bool) {
	if r.Recall == nil {
		return presets.Reply{}, false
	}
	reply, ok := r.Recall(key)
	return reply, ok && !slices.ContainsFunc(reply.ToolCalls, func(call presets.ToolCall) bool {
		tool, _ := findTool(offered, call.Name)
		return tool.Changes
	})
}

// completeOrFallBack tries a model and then each of its fallbacks, while the fault is the provider's.
func (r *run) completeOrFallBack(ctx context.Context, attached attachments, own, first string, request presets.Request) (record.Input, error) {
	var faults error
	for name := first; ; {
		settings := r.agent.Agent.Models[name]
		if r.terms.NoFallback {
			settings.Fallback = ""
		}
		if settings.Fallback == "" {
			request.Wait = r.Wait
		}
		call := r.complete
		if r.terms.BatchAPI && config.HasBatchAPI(settings) {
			call = r.submit
		}
		input, err := attached.send(ctx, request, config.HostOf(settings), func(request presets.Request) (record.Input, error) {
			return call(ctx, name, r.agent.models[name], request)
		})
		if name != own {
			input.Fallback = name
		}
		if err != nil && faults != nil {
			err = fmt.Errorf("%w; then, as a fallback, %w", faults, err)
		}
		if err == nil || settings.Fallback == "" || ctx.Err() != nil || errors.Is(err, ErrBudget) {
			return input, err
		}
		request.OnRetry(fmt.Errorf("%w; falling back to %s", err, settings.Fallback), 0)
		faults, name = err, settings.Fallback
	}
}

// complete makes one call within the budgets. A fault of the request is an input, not an error.
func (r *run) complete(ctx context.Context, name string, model presets.Model, request presets.Request) (record.Input, error) {
	bill := r.billFor(name, request)
	if err := bill.reserve(ctx); err != nil {
		return record.Input{}, err
	}
	defer bill.settle(0) // if the model panics
	var refusal error
	request.OnLost = func(partial presets.Reply) error {
		bill.lose(ctx, partial)
		refusal = bill.reserve(ctx)
		return refusal
	}
	reply, err := model.Complete(ctx, request)
	billed := err == nil || presets.MayBeBilled(reply, err)
	if refusal != nil {
		return record.Input{}, refusal
	} else if err != nil && (ctx.Err() != nil || !failsRequest(err, billed, r.terms.PauseOnInvalid)) {
		if billed {
			bill.lose(ctx, reply)
		}
		return record.Input{}, modelError{err, bill.settings}
	}
	input := r.agent.outcomeOf(reply, err)
	if err == nil && name != "" {
		checkPromptCount(&input, bill.settings, request, reply.Usage)
	}
	if billed {
		bill.charge(&input, reply, err == nil)
		bill.settle(input.Cost)
	}
	return input, nil
}

// failsRequest reports a fault that is taken for the request's own.
func failsRequest(err error, billed, pauseOnInvalid bool) bool {
	fault := presets.FaultOf(err)
	return fault.OfRequest() && (fault != presets.Invalid || billed || !pauseOnInvalid)
}

// outcomeOf is the input for a reply, or for a fault of its request.
func (t *preparedAgent) outcomeOf(reply presets.Reply, err error) record.Input {
	switch {
	case err != nil:
		return record.Input{Kind: record.RequestFailed, Text: t.redact(err.Error()), Fault: presets.FaultOf(err)}
	case sizeOf(reply) > sizes.MaxReplyBytes:
		return record.Input{Kind: record.RequestFailed, Fault: presets.Invalid, Text: fmt.Sprintf("the reply is past the limit of %d MiB", sizes.MaxReplyBytes>>20)}
	}
	return t.inputOf(reply)
}

func (t *preparedAgent) inputOf(reply presets.Reply) record.Input {
	input := record.Input{Kind: record.Replied, Text: t.redact(reply.Text), CutOff: reply.CutOff, Unparsed: t.redact(reply.Unparsed), Prefix: reply.Prefix}
	if raw := []byte(t.redact(string(reply.Raw))); len(raw) > 0 && json.Valid(raw) {
		input.Raw = raw
	}
	for _, call := range reply.ToolCalls {
		input.ToolCalls = append(input.ToolCalls, presets.ToolCall{ID: t.redact(call.ID), Name: t.redact(call.Name), Args: strings.ToValidUTF8(t.secrets.RedactCall(call.Args), "\uFFFD")})
	}
	return input
}
