package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/journal"
)

// This file changes a stored run that nobody is working on.

// Recount brings the cost of a stored run up to date. It counts the calls that were in flight when its
// process died, and prices those that were made without a price as current does. A live run is left alone.
func (e internal) Recount(ctx context.Context, stored journal.Run, current *config.Agent) error {
	t, err := e.loadAgent(ctx, stored.Agent)
	if err != nil || stored.Live || stored.Status != journal.Running && len(newlyPriced(t.Agent, current)) == 0 {
		return err
	}
	r, err := e.claim(ctx, stored.ID, Attendance{})
	if errors.Is(err, ErrOwned) {
		return nil
	} else if err != nil {
		return err
	}
	defer r.lease.Release()
	if err = errors.Join(r.pauseIfOrphaned(), r.reprice(current)); err == nil && len(r.records) > 0 {
		err = r.commit()
	}
	if err != nil {
		return fmt.Errorf("run %s: %w", stored.ID, err)
	}
	return nil
}

// Reconfigure gives a paused run an agent that does the same work as its own, with other addresses,
// keys, limits or prices. Whether it does the same is for the caller to know.
func (e internal) Reconfigure(ctx context.Context, id string, agent *config.Agent) error {
	t, err := e.prepare(agent)
	if err != nil {
		return err
	}
	return e.reassign(ctx, id, t)
}

func (e *Engine) reassign(ctx context.Context, id string, t *preparedAgent) error {
	r, err := e.claimSoon(ctx, id, Attendance{}, false)
	if err != nil {
		return err
	}
	defer r.lease.Release()
	return r.lease.Reassign(t.digest, t.body)
}

// newlyPriced gives, by their names in old, the models that have a price only in current.
func newlyPriced(old, current *config.Agent) map[string]config.Model {
	found := map[string]config.Model{}
	for _, name := range config.Unpriced(old) {
		for _, model := range current.Models {
			if was := old.Models[name]; model.Price != nil && model.Provider == was.Provider && model.Model == was.Model {
				found[name] = model
			}
		}
	}
	return found
}

func (r *run) reprice(current *config.Agent) error {
	prices := newlyPriced(r.agent.Agent, current)
	for _, use := range r.state.ModelsUsed() {
		if cost := config.CostOf(prices[use.Name], use.Unpriced); cost > 0 {
			if _, err := r.step(record.Input{Kind: record.Repriced, Model: use.Name, Cost: cost}); err != nil {
				return err
			}
		}
	}
	return nil
}
