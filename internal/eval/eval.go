// Package eval scores agents on labelled rows, and compares them.
//
// Each variant runs as a batch, and so does each judge. What the store has is not run again, so scoring again costs nothing.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
)

// Candidate is an agent to score. Name and Model are what the report calls it.
type Candidate struct {
	Name, Model string
	Agent       *config.Agent
	// Plain is the agent before Model replaced its own, if it is whole so. On another model than Plain's, a candidate
	// stays out of the file's batch.
	Plain *config.Agent
}

// Options describe an evaluation.
type Options struct {
	// Options apply to every batch, with these differences. Out has all variants' answers and scores, and Stream is not
	// used. The cap is for all batches together. The zero Policy is Rerun, so that each result is the current agent's.
	batch.Options
	// Scoring is the agent whose Eval, judges and rows apply to all. The default is the first candidate's.
	Scoring *config.Agent
	// RequireKeys reports a judge whose key is not set.
	RequireKeys bool
	// Repeat is how often each row is run. The default is once.
	Repeat int
	// Baseline is an earlier report. Variants are compared with it, and not with the first.
	Baseline *Report
	// MaxDrop is how far a rate may be below the baseline's. Without it, a drop fails if it is more than noise.
	MaxDrop *float64
	// OnBatch is told how the batch of each variant went.
	OnBatch func(name string, report *batch.Report)
}

// Evaluation is agents, their scores and their rows, checked and ready to run.
type Evaluation struct {
	options  Options
	source   *rows.Source
	origin   string
	columns  []string
	rows     int // that are scored, from the top
	variants []*variant
	scores   []*score
	// seen are the columns by which a row is found in a later evaluation. known has the labels too.
	seen, known []string
	baseline    *baseline
	export      *batch.Export
	inUse       map[string]string
	current     atomic.Pointer[batch.Batch]
}

// Prepare checks the agents, the options and every row. It needs no store, and calls nothing.
func Prepare(ctx context.Context, candidates []Candidate, options Options) (e *Evaluation, err error) {
	if len(candidates) == 0 {
		return nil, errors.New("there is no agent to score")
	}
	if options.Scoring, err = cmp.Or(options.Scoring, candidates[0].Agent).Resolve(); err != nil {
		return nil, err
	}
	options.Repeat, options.Policy = cmp.Or(options.Repeat, 1), cmp.Or(options.Policy, batch.Rerun)
	options.Concurrency, options.OnNote = cmp.Or(options.Concurrency, batch.DefaultConcurrency), eachOnce(options.OnNote)
	if options.OnBatch == nil {
		options.OnBatch = func(string, *batch.Report) {}
	}
	e = &Evaluation{options: options, inUse: config.FilesRead(options.Scoring)}
	if err := cmp.Or(e.checkOptions(candidates), e.compileScores()); err != nil {
		return nil, err
	}
	for i, name := range namesOf(candidates, options.Baseline) {
		if err := e.addVariant(ctx, name, candidates[i]); err != nil {
			return nil, err
		}
	}
	for _, step := range []func(context.Context) error{e.checkLabels, e.prepareJudges, e.matchBaseline, e.prepareExport} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// eachOnce spares the user the same note from every batch.
func eachOnce(tell func(string)) func(string) {
	told := map[string]bool{}
	return func(note string) {
		if tell != nil && !told[note] {
			told[note] = true
			tell(note)
		}
	}
}

func (e *Evaluation) checkOptions(candidates []Candidate) error {
	o := e.options
	if err := batch.CheckCap(o.Options); err != nil {
		return err
	}
	switch {
	case len(o.Scoring.Eval) == 0:
		return fmt.Errorf(`%s has no scores; add one for each field that you have a column of labels for, as in: eval: {FIELD: {equals: "[[input.COLUMN]]"}}`,
			cmp.Or(candidates[0].Name, o.Scoring.Name))
	case o.Repeat < 0 || o.Repeat > maxRepeat:
		return option.Errorf("--repeat must be from 1 to %d", maxRepeat)
	case o.Repeat > 1 && o.Dedup:
		return option.Errorf("--dedup would give all repeats of a row one run; give it or --repeat")
	case o.MaxDrop != nil && o.Baseline == nil:
		return option.Errorf("--max-drop needs --baseline, which is the --json output of an earlier evaluation")
	case o.MaxDrop != nil && (math.IsNaN(*o.MaxDrop) || *o.MaxDrop < 0 || *o.MaxDrop > 1):
		return option.Errorf("--max-drop is a share of the rows; write it from 0 to 1, as in 0.02")
	}
	for i, c := range candidates {
		for _, earlier := range candidates[:i] {
			sameFile := c.Agent.File != "" && outfile.RealPath(c.Agent.File) == outfile.RealPath(earlier.Agent.File)
			if c.Model == earlier.Model && (sameFile || c.Name == earlier.Name) {
				return option.Errorf("the variant %s is given twice; to run each row again, use --repeat", namesOf(candidates, nil)[i])
			}
		}
	}
	return nil
}

const maxRepeat = 1000

// namesOf leaves out what all candidates have in common, with each other and with any baseline.
func namesOf(candidates []Candidate, baseline *Report) []string {
	first, names := candidates[0], make([]string, len(candidates))
	manyAgents := slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Name != first.Name })
	manyModels := slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Model != first.Model }) ||
		baseline != nil && slices.ContainsFunc(baseline.Variants, func(v Variant) bool { return v.Model != first.Model })
	for i, c := range candidates {
		switch {
		case !manyModels || c.Model == "":
			names[i] = cmp.Or(c.Name, c.Agent.Name)
		case !manyAgents:
			names[i] = c.Model
		default:
			names[i] = c.Name + " on " + c.Model
		}
	}
	return names
}

// prepareBatch gives an agent the rows of the evaluation, and returns the spool that its results will be in.
func (e *Evaluation) prepareBatch(ctx context.Context, agent *config.Agent, options batch.Options, part batch.Part) (*batch.Batch, *spool, error) {
	withRows, results := *agent, &spool{}
	withRows.Rows = e.options.Scoring.Rows
	part.Reads, part.Out = e.inputsRead(), options.Out
	options.Out, options.Stream, options.Part = "", results, &part
	options.MaxCost, options.MoreCost, options.LiftCap = 0, 0, false
	b, err := batch.Prepare(ctx, &withRows, options)
	if err != nil {
		return nil, nil, err
	}
	_, origin, summary := b.Source()
	maps.Copy(e.inUse, config.FilesRead(agent))
	maps.Copy(e.inUse, summary.Files)
	if options.Count == 0 {
		e.inUse[origin] = "the rows"
	}
	if e.options.MaxCost+e.options.MoreCost > 0 {
		err = b.CheckPrices()
	}
	return b, results, err
}

// FilesRead lists the files that no output may replace, with what each holds.
func (e *Evaluation) FilesRead() map[string]string { return maps.Clone(e.inUse) }

// Progress is that of the batch under way. It may be called at any time, from any goroutine.
func (e *Evaluation) Progress() batch.Progress {
	if b := e.current.Load(); b != nil {
		return b.Progress()
	}
	return batch.Progress{}
}

// Estimate sums up what the variants and the judges are likely to take. It needs no store, and calls nothing.
func (e *Evaluation) Estimate(ctx context.Context) (sum batch.Estimate, err error) {
	for _, j := range e.judges() {
		j.assume(e.rows, len(e.variants)*e.options.Repeat)
	}
	for _, b := range e.batches() {
		one, err := b.Estimate(ctx)
		if err != nil {
			return sum, err
		}
		sum.Calls, sum.Cost = sum.Calls+one.Calls, sum.Cost+one.Cost
		sum.InputTokens, sum.OutputTokens = sum.InputTokens+one.InputTokens, sum.OutputTokens+one.OutputTokens
		sum.Unpriced = append(sum.Unpriced, one.Unpriced...)
	}
	sum.Rows, sum.Unpriced = e.rows, slices.Compact(slices.Sorted(slices.Values(sum.Unpriced)))
	return sum, nil
}

func (e *Evaluation) batches() (all []*batch.Batch) {
	for _, v := range e.variants {
		all = append(all, v.batch)
	}
	for _, j := range e.judges() {
		all = append(all, j.batch)
	}
	return all
}
