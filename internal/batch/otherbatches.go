package batch

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// This file keeps a row from being paid for twice where one agent has several batches: an evaluation gives its file one for
// each other model, and a variant that won is copied over the file. Only the very same agent's replies are taken: variants
// that are compared must each make their own.

// otherBatches lists those in which the invocation's agent has a run, so that no row looks in the rest. Each list is made on first use.
type otherBatches struct{ ofFile, ofAnyFile func() ([]string, error) }

// isOfFile reports the batch with an agent file's default id, or a Part of it.
func (l *storedBatch) isOfFile(defaultID string) bool {
	isPart := func(name string) bool { return strings.HasPrefix(name, defaultID+partMark) }
	return l.isAt(defaultID) || isPart(l.stored.ID) || slices.ContainsFunc(l.notes.Aliases, isPart)
}

func (j *invocation) findOtherBatches(ctx context.Context, all []*storedBatch, own string) otherBatches {
	defaultID := defaultIDOf(j.agent, j.engine.Path())
	others := slices.DeleteFunc(slices.Clone(all), func(l *storedBatch) bool { return l.stored.ID == own || j.part().Shared })
	ofFile := slices.DeleteFunc(slices.Clone(others), func(l *storedBatch) bool { return !l.isOfFile(defaultID) })
	return otherBatches{
		ofFile:    sync.OnceValues(func() ([]string, error) { return j.withRunsOfAgent(ctx, ofFile) }),
		ofAnyFile: sync.OnceValues(func() ([]string, error) { return j.withRunsOfAgent(ctx, others) }),
	}
}

func (j *invocation) withRunsOfAgent(ctx context.Context, batches []*storedBatch) (ids []string, err error) {
	for _, l := range batches {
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
func (j *invocation) runToReuse(ctx context.Context, r *row, action action) (string, error) {
	switch {
	case action == actionRerun:
		same, err := j.sameRunIn(ctx, j.otherBatches.ofAnyFile, r)
		return cmp.Or(same, r.stored.ID), err
	case r.stored == nil && j.redo.Policy != Fresh:
		// A copy of an agent file is how a user asks for a second sample.
		return j.sameRunIn(ctx, j.otherBatches.ofFile, r)
	case action == actionStart:
		return "", nil
	}
	return r.stored.ID, nil
}

// sameRunIn finds this agent's run of a row in other batches, even if another agent's has replaced it
// there. A failed one counts too, or its row would get a second try that the others do not.
func (j *invocation) sameRunIn(ctx context.Context, list func() ([]string, error), r *row) (string, error) {
	batches, err := list()
	if err != nil {
		return "", err
	}
	for _, batch := range batches {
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
