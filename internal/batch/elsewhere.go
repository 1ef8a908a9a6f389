package batch

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// This file keeps a row from being paid for twice where one agent file has several batches, as an evaluation gives it
// one for each other model. Only the very same agent's replies are taken: variants that are compared must each make their own.

// isOfFile reports the batch at an agent file's home, or a Part of it.
func (l *ledger) isOfFile(home string) bool {
	isPart := func(name string) bool { return strings.HasPrefix(name, home+partMark) }
	return l.isAt(home) || isPart(l.stored.ID) || slices.ContainsFunc(l.notes.Homes, isPart)
}

// otherBatchesOfFile lists those in which this agent has a run, so that no row looks in the others.
func (j *job) otherBatchesOfFile(ctx context.Context, all []*ledger, own string) (ids []string, err error) {
	home := homeOf(j.agent, j.engine.Path())
	for _, l := range all {
		if l.stored.ID == own || j.part().Shared || !l.isOfFile(home) {
			continue
		}
		runs, err := l.store.Runs(ctx, journal.Filter{Batch: l.stored.ID, Fingerprint: j.fingerprint, Replaced: true}, 1)
		if err != nil {
			return nil, err
		} else if len(runs) > 0 {
			ids = append(ids, l.stored.ID)
		}
	}
	return ids, nil
}

// runToReuse returns the run whose unchanged replies a row is to take, or nothing if it is to run anew.
func (j *job) runToReuse(ctx context.Context, r *row, action action) (string, error) {
	isNew := r.stored == nil && j.redo.Policy != Fresh
	if isNew || action == rerun {
		if same, err := j.sameRunElsewhere(ctx, r); same != "" || err != nil {
			return same, err
		}
	}
	if action == start {
		return "", nil
	}
	return r.stored.ID, nil
}

// sameRunElsewhere finds this agent's run of a row in the file's other batches, even if another agent's has replaced it
// there. A failed one counts too, or its row would get a second try that the others do not.
func (j *job) sameRunElsewhere(ctx context.Context, r *row) (string, error) {
	for _, batch := range j.otherBatches {
		runs, err := j.runsIn(ctx, batch, []string{r.key})
		if err != nil {
			return "", err
		}
		for _, run := range slices.Backward(runs) {
			status := orchestrator.Status(run.Status)
			if run.Fingerprint != j.fingerprint || status != orchestrator.Done && (status != orchestrator.Failed || j.redo.RetryFailed) {
				continue
			}
			if agent, err := j.compareAgent(ctx, &run); err != nil || agent.callsAlike {
				return run.ID, err
			}
		}
	}
	return "", nil
}

// callAlike compares what a fingerprint leaves out of two agents' models: where they are, and how they are called.
func callAlike(a, b *config.Agent) bool {
	settings := func(agent *config.Agent) (models []config.Model) {
		for _, name := range config.ModelsInUse(agent) {
			m := agent.Models[name]
			models = append(models, config.Model{
				Provider: m.Provider, Model: m.Model, BaseURL: m.BaseURL, APIKeyEnv: m.APIKeyEnv,
				API: m.API, StructuredOutput: m.StructuredOutput, FoldSystem: m.FoldSystem, ContextTokens: m.ContextTokens,
			})
		}
		return models
	}
	own := settings(a)
	return len(own) > 0 && reflect.DeepEqual(own, settings(b))
}
