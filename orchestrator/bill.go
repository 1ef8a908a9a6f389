package orchestrator

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/presets"
)

// This file prices each try of a model call, and holds it to the budgets.

// likelyReply is the tokens that a reply is expected to take when nothing else is known.
const likelyReply = 2048

// replySizes sums up the replies that a model has given this process.
type replySizes struct{ count, tokens atomic.Int64 }

// bill is the account of one call. It is for the goroutine that makes the call.
type bill struct {
	run      *run
	name     string // of the model; empty for a script
	settings config.Model
	sizes    *replySizes
	task     int
	sent     int // tokens, by estimate
	batchAPI bool
	reserved []func(cost float64)
}

func (r *run) billFor(name string, request presets.Request) *bill {
	return &bill{
		run: r, name: name, settings: r.agent.Agent.Models[name], sizes: r.agent.sizes[name],
		task: request.Task, sent: sizes.Request(request)/sizes.BytesPerToken + sizes.AttachmentTokens(request),
	}
}

// requestToSize is an outstanding call's request, for an estimate.
func (r *run) requestToSize(c rules.Call, model string) presets.Request {
	return r.attachments().sized(r.state.Request(c).WithTools(nil), config.HostOf(r.agent.Agent.Models[model]))
}

func (b *bill) cost(usage presets.Usage) float64 {
	return batchapi.Charged(config.CostOf(b.settings, usage), b.batchAPI)
}

func (b *bill) quote() Quote {
	return Quote{
		Likely: b.cost(presets.Usage{Input: b.sent, Output: cmp.Or(b.settings.MaxOutputTokens, likelyReply)}),
		Most:   b.cost(presets.Usage{Input: b.sent, Output: cmp.Or(b.settings.OutputLimit(), sizes.LongReply)}),
	}
}

// reserve sets aside what the next try may cost, in every budget or in none.
func (b *bill) reserve(ctx context.Context) error {
	quote := b.quote()
	for i, purse := range [...]Purse{b.run.budget, b.run.Purse, b.run.batchCap} {
		isOwn := i == 0
		if purse == nil || quote.Most == 0 {
			continue
		} else if !isOwn && b.batchAPI {
			quote.Likely = quote.Most // or the last of a cap would be spent at one call a wave
		}
		settle, err := purse.Reserve(ctx, quote)
		if err != nil {
			b.settle(0)
			if isOwn {
				return ownBudgetError{err}
			}
			return err
		}
		b.reserved = append(b.reserved, settle)
	}
	return nil
}

// settle puts the cost of a try in the place of what was reserved for it, if anything still is.
func (b *bill) settle(cost float64) {
	for _, settle := range b.reserved {
		settle(cost)
	}
	b.reserved = nil
}

// lose counts a try that gave no reply, and returns once that is saved or the call is stopped.
func (b *bill) lose(ctx context.Context, partial presets.Reply) {
	lost := b.lost(partial)
	b.settle(lost.Cost)
	saved := &editRequest{done: make(chan struct{})}
	select {
	case b.run.outcomes <- outcome{input: lost, saved: saved}:
	case <-b.run.gone:
	}
	select {
	case <-saved.done:
	case <-ctx.Done():
	}
}

func (b *bill) lost(partial presets.Reply) record.Input {
	lost := record.Input{Kind: record.Lost, Task: b.task, Model: b.name}
	b.charge(&lost, partial, false)
	return lost
}

// charge gives an input the usage that was reported, or else an estimate. Of a reply that is not
// whole, the provider may have written more than arrived.
func (b *bill) charge(input *record.Input, reply presets.Reply, whole bool) {
	input.Usage, input.Estimated = *cmp.Or(reply.Usage, &presets.Usage{Input: b.sent}), reply.Usage == nil
	streamed := max(sizeOf(reply), reply.Streamed) / sizes.BytesPerToken
	switch {
	case whole && input.Estimated:
		input.Usage.Output = streamed
	case !whole && input.Usage.Output == 0 && (input.Estimated || input.Kind == record.Lost):
		input.Usage.Output, input.Estimated = max(streamed, b.usualReply()), true
	}
	if whole && b.sizes != nil {
		b.sizes.tokens.Add(int64(input.Usage.Output))
		b.sizes.count.Add(1)
	}
	input.Cost, input.BatchAPI = b.cost(input.Usage), b.batchAPI
}

func (b *bill) usualReply() int {
	if b.sizes != nil && b.sizes.count.Load() > 0 {
		return int(b.sizes.tokens.Load() / b.sizes.count.Load())
	}
	return min(cmp.Or(b.settings.MaxOutputTokens, likelyReply), likelyReply)
}

func sizeOf(reply presets.Reply) int {
	return sizes.Message(presets.Message{Text: reply.Text, ToolCalls: reply.ToolCalls})
}

// loseCallsInFlight counts the model calls that a run's dead owner may have been making.
func (r *run) loseCallsInFlight() error {
	for _, c := range r.state.Outstanding() {
		model := cmp.Or(c.Fallback, c.Model)
		if !billable(c) || c.Submitted || !r.state.MayHaveRun(c) || r.state.UsesBatchAPI && config.HasBatchAPI(r.agent.Agent.Models[model]) {
			continue
		}
		if _, err := r.step(r.billFor(model, r.requestToSize(c, model)).lost(presets.Reply{})); err != nil {
			return err
		}
	}
	return nil
}

// loseReply counts the outcome of a call that the run no longer waits for.
func (r *run) loseReply(o outcome) error {
	if o.call.Model == "" || o.input.Usage == (presets.Usage{}) {
		return nil
	}
	_, err := r.step(record.Input{
		Kind: record.Lost, Task: o.call.Task, Model: cmp.Or(o.input.Fallback, o.call.Model),
		Usage: o.input.Usage, Estimated: o.input.Estimated, Cost: o.input.Cost,
	})
	return err
}
