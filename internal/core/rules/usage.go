package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/presets"
)

// This file is the ledger: every input that was paid for is counted here.

// ModelUse is what a run has had of one model.
type ModelUse struct {
	Name     string // in the agent
	Answered bool   // it gave a reply, which may be a reused one
	// Unpriced are the tokens that were counted at no cost. Those of a Batch API count by its share of the price.
	Unpriced presets.Usage
}

// ModelsUsed lists the models that the run has called, in the order of their first calls.
func (s *State) ModelsUsed() []ModelUse { return s.models }

func (s *State) count(j *job, in record.Input) {
	model := in.Model
	in.AddTo(&s.Usage)
	if callKindOf[in.Kind] == record.ModelCall {
		model = cmp.Or(in.Fallback, j.speaker().Model.Name)
	}
	if model != "" {
		s.useOf(model).add(in)
	}
}

func (s *State) useOf(model string) *ModelUse {
	i := slices.IndexFunc(s.models, func(use ModelUse) bool { return use.Name == model })
	if i < 0 {
		i, s.models = len(s.models), append(s.models, ModelUse{Name: model})
	}
	return &s.models[i]
}

func (use *ModelUse) add(in record.Input) {
	use.Answered = use.Answered || in.Kind == record.Replied
	if free := &use.Unpriced; in.Kind == record.Repriced {
		*free = presets.Usage{}
	} else if in.Cost == 0 {
		add := func(sum *int, tokens int) {
			if in.BatchAPI {
				tokens = int(math.Ceil(float64(tokens) * batchapi.Share))
			}
			*sum += tokens
		}
		add(&free.Input, in.Usage.Input)
		add(&free.Output, in.Usage.Output)
		add(&free.CacheRead, in.Usage.CacheRead)
		add(&free.CacheWrite, in.Usage.CacheWrite)
	}
}
