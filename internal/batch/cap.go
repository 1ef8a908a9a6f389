package batch

import (
	"cmp"
	"context"
	"fmt"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/purse"
	"github.com/baton/baton/internal/support/money"
	"github.com/baton/baton/internal/support/option"
)

// This file brings a batch's cost up to date, and settles its cap.

func maxCostOption() string { return option.Text("--max-cost") }

// CheckPrices reports a model whose calls a cap could not count.
func (b *Batch) CheckPrices() error { return config.CheckPrices(b.agent, maxCostOption()) }

// CallsModels is false for an agent that has only scripts and commands.
func (b *Batch) CallsModels() bool { return len(config.ModelsInUse(b.agent)) > 0 }

// settleCap works out the cap from the options, or leaves the one that stands.
func (j *invocation) settleCap(ctx context.Context, spent float64) error {
	o, limit := j.options, &j.claimed.notes.MaxCost
	j.dropShare()
	switch {
	case o.LiftCap:
		*limit = 0
	case o.MoreCost > 0:
		*limit = spent + o.MoreCost
		o.OnNote(fmt.Sprintf("The cap is now %s. It stands, so leave %s out next time, or it is raised again.", money.Amount(*limit), maxCostOption()))
	case o.MaxCost > 0:
		*limit = o.MaxCost
	case *limit > 0:
		if err := j.CheckPrices(); err != nil {
			return fmt.Errorf("the batch's earlier %w, or lift the cap with %s none", err, j.ownCapOption())
		}
		used := money.Amount(spent) + " of it is used"
		if outstanding, _ := j.store.Outstanding(ctx, j.claimed.stored.ID); outstanding.Reserved > 0 { // fillPurse reports a failure
			used += ", with " + money.Amount(outstanding.Reserved) + " set aside for submitted calls"
		}
		o.OnNote(fmt.Sprintf("The batch's cap of %s stands, and %s. %s changes it.", money.Amount(*limit), used, j.ownCapOption()))
	}
	j.takeShare()
	return j.fillPurse(ctx, spent)
}

// ownCapOption is what changes the cap that stands on this batch alone.
func (j *invocation) ownCapOption() string {
	if j.options.Part != nil {
		return option.Text("baton batch --max-cost")
	}
	return maxCostOption()
}

// fillPurse counts the calls that are with a Batch API as spent, since they will not settle for hours.
func (j *invocation) fillPurse(ctx context.Context, spent float64) error {
	limit, id := j.claimed.notes.MaxCost, j.claimed.stored.ID
	if limit == 0 {
		return nil
	}
	outstanding, err := j.store.Outstanding(ctx, id)
	flag := j.ownCapOption()
	if j.claimed.notes.OwnCap != nil {
		limit, spent, flag = j.sharedCap.limit, spent+j.sharedCap.elsewhere, maxCostOption()
	}
	j.purse = purse.OfBatch{Purse: purse.New(limit, spent+outstanding.Reserved, flag), Batch: id}
	return err
}

// recount adds what the store's sums lack: the calls of rows whose process died, and those that were
// made before their model had a price.
func (j *invocation) recount(ctx context.Context) error {
	filter, notes := journal.Filter{Batch: j.claimed.stored.ID, Statuses: []string{journal.Running}}, &j.claimed.notes
	var priced []string
	for _, name := range config.ModelsInUse(j.agent) {
		if model := j.agent.Models[name]; model.Price != nil {
			priced = append(priced, config.ReferenceOf(model))
		}
	}
	prices := program.Digest(priced)
	if len(priced) > 0 && notes.Priced != prices {
		filter.Statuses, filter.Replaced = nil, true
	}
	whole := true
	err := j.eachRun(ctx, filter, func(stored journal.Run) error {
		return engineapi.Of(j.engine).Recount(ctx, stored, j.agent)
	}, func(stored journal.Run) { whole = whole && !stored.Live })
	outstanding, other := j.store.Outstanding(ctx, j.claimed.stored.ID)
	j.unpricedLines = len(priced) > 0 && notes.Priced != prices && outstanding.Lines > 0
	if err = cmp.Or(err, other); err == nil && (whole && !j.unpricedLines || len(priced) == 0) {
		notes.Priced = prices
	}
	return err
}
