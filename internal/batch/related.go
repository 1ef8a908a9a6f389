package batch

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// This file keeps a row from paying for replies that a related batch has: one of the same agent file on another
// model, or another variant of the same evaluation.

// RelateTo lets rows take unchanged replies from the same rows of these batches too.
func (b *Batch) RelateTo(ids []string) { b.alsoRelated = ids }

// isOfFile reports the batch at an agent file's home, or a Part of it.
func (l *ledger) isOfFile(home string) bool {
	isPart := func(name string) bool { return strings.HasPrefix(name, home+partMark) }
	return l.isAt(home) || isPart(l.stored.ID) || slices.ContainsFunc(l.notes.Homes, isPart)
}

func (j *job) findRelated(all []*ledger) (ids []string) {
	home := homeOf(j.agent, j.engine.Path())
	for _, l := range all {
		if id := l.stored.ID; id != j.ledger.stored.ID && !j.part().Shared && (l.isOfFile(home) || slices.Contains(j.alsoRelated, id)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// runToReuse returns the run that is likely to have the most of a row's replies, or nothing if the row is to run anew.
func (j *job) runToReuse(ctx context.Context, r *row, action action) (id string, err error) {
	if action != start {
		id = r.stored.ID
	}
	if action == finish || action == start && r.stored != nil || j.redo.Policy == Fresh || len(j.related) == 0 {
		return id, nil
	}
	var candidates []journal.Run
	if action == rerun {
		candidates = append(candidates, *r.stored)
	}
	for _, batch := range j.related {
		runs, err := j.engine.Internal().Store().Rows(ctx, batch, []string{r.key})
		if err != nil {
			return "", err
		}
		candidates = append(candidates, slices.DeleteFunc(runs, func(run journal.Run) bool { return run.Status != string(orchestrator.Done) })...)
	}
	// From the last, so that the row's own run wins over others, unless one of those is of this very agent.
	for _, run := range slices.Backward(candidates) {
		agent, err := j.compareAgent(ctx, &run)
		switch {
		case err != nil:
			return "", err
		case agent.sharesModel && run.Fingerprint == j.fingerprint:
			return run.ID, nil
		case agent.sharesModel:
			id = run.ID
		}
	}
	return id, nil
}

// shareModel reports agents that have a model in common, and no two of one name at different addresses. Turn keys do not
// cover addresses, and two servers may well give one name to different models.
func shareModel(a, b *config.Agent) (shared bool) {
	for _, name := range config.ModelsInUse(a) {
		for _, other := range config.ModelsInUse(b) {
			if first, second := a.Models[name], b.Models[other]; config.ReferenceOf(first) == config.ReferenceOf(second) {
				if first.BaseURL != second.BaseURL {
					return false
				}
				shared = true
			}
		}
	}
	return shared
}
