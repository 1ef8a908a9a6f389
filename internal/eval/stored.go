package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// store replaces the last report of the same ID. It leaves out what only a baseline needs.
func store(engine *orchestrator.Engine, r *Report) error {
	short := *r
	short.Keys, short.Variants = nil, slices.Clone(r.Variants)
	for i, v := range r.Variants {
		short.Variants[i].Scores = map[string]*Score{}
		for name, s := range v.Scores {
			score := *s
			score.Marks, short.Variants[i].Scores[name] = "", &score
		}
	}
	report, err := json.Marshal(short)
	examples, other := json.Marshal(r.Examples)
	if err = errors.Join(err, other); err != nil {
		return err
	}
	return engineapi.Of(engine).Store().SaveEvaluation(journal.Evaluation{ID: r.ID, Report: report, Examples: examples})
}

func decode(stored journal.Evaluation) (*Report, error) {
	r := &Report{}
	err := json.Unmarshal(stored.Report, r)
	if err == nil && stored.Examples != nil {
		err = json.Unmarshal(stored.Examples, &r.Examples)
	}
	if err != nil {
		return nil, fmt.Errorf("evaluation %s is damaged: %w", stored.ID, err)
	}
	return r, nil
}

// List returns up to limit reports without their Examples, the newest first. The store has each agent file's last finished one.
func List(ctx context.Context, engine *orchestrator.Engine, limit int) ([]*Report, error) {
	stored, err := engineapi.Of(engine).Store().Evaluations(ctx, limit)
	reports := make([]*Report, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		reports[i], err = decode(stored[i])
	}
	if err != nil {
		return nil, err
	}
	return reports, nil
}

// Load returns a stored report, or orchestrator.ErrNotFound. It runs nothing.
func Load(ctx context.Context, engine *orchestrator.Engine, id string) (*Report, error) {
	stored, err := engineapi.Of(engine).Store().Evaluation(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("evaluation %q: %w", id, err)
	}
	return decode(stored)
}
