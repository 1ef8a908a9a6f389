package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/orchestrator"
)

// Runner runs one batch of an evaluation, and keeps its rows in the engine's store.
type Runner func(context.Context, *batch.Batch) (*batch.Report, error)

// job is one invocation of an evaluation.
type job struct {
	*Evaluation
	engine *orchestrator.Engine
	runner Runner
	ledger *ledger
	report *Report
}

// Run runs what the store lacks, scores every row, writes Out and stores the report.
//
// A missed minimum and a pause are in the Report, and are no error. An error with a Report means that it
// was not stored, or that Out was not written.
func (e *Evaluation) Run(ctx context.Context, engine *orchestrator.Engine) (*Report, error) {
	for _, v := range e.variants {
		if err := engine.Ready(v.Agent); err != nil {
			return nil, err
		}
	}
	for _, j := range e.judges() {
		if err := engine.Ready(j.agent); err != nil {
			return nil, err
		}
	}
	return e.RunOn(ctx, engine, func(ctx context.Context, b *batch.Batch) (*batch.Report, error) { return b.Run(ctx, engine) })
}

// RunOn is Run with each batch handed to a Runner.
func (e *Evaluation) RunOn(ctx context.Context, engine *orchestrator.Engine, runner Runner) (*Report, error) {
	j := &job{Evaluation: e, engine: engine, runner: runner}
	defer j.close()
	if err := j.begin(ctx); err != nil {
		return nil, err
	}
	if err := j.runVariants(ctx); err != nil {
		return nil, err
	}
	if err := j.runJudges(ctx); err != nil {
		return nil, err
	}
	e.current.Store(nil)
	if j.report.Paused != "" {
		return j.report, nil
	}
	if err := j.scoreRows(ctx); err != nil {
		return nil, err
	}
	return j.report, errors.Join(j.ledger.endRedo(), j.publish(), store(engine, j.report))
}

func (j *job) begin(ctx context.Context) error {
	for _, s := range j.scores {
		if s.Custom != "" && engineapi.Of(j.engine).Check(s.Custom) == nil {
			return fmt.Errorf("score %q: check %q is not registered: a Go program gives it in Options.Checks", s.name, s.Custom)
		}
	}
	id, err := j.variants[0].batch.FileID(ctx, j.engine)
	if err = cmp.Or(err, outfile.Check("--out", j.options.Out, outfile.StoreFiles(j.engine.Path()))); err != nil {
		return err
	}
	if j.ledger, err = openLedger(ctx, engineapi.Of(j.engine).Store(), id); err != nil {
		return err
	}
	j.report = &Report{ID: id, Name: j.options.Scoring.Name, Source: j.origin, Time: time.Now(), Rows: j.rows, Repeat: j.options.Repeat}
	for _, v := range j.variants {
		j.report.Variants = append(j.report.Variants, Variant{
			Name: v.name, Agent: v.Name, AgentName: v.Agent.Name, Model: v.Model, Unpriced: config.Unpriced(v.Agent), Scores: map[string]*Score{},
		})
	}
	if j.export != nil {
		if err := j.export.Open(ctx, j.ledger.Outputs); err != nil {
			return err
		}
	}
	j.settleRedo()
	return j.settleCap(ctx)
}

func (j *job) close() {
	for _, v := range j.variants {
		v.trials.clear()
	}
	for _, judge := range j.judges() {
		judge.texts.clear()
		judge.rulings.clear()
	}
	if j.export != nil {
		j.export.Close()
	}
}

// runVariants goes on past a variant that waits for a person or a Batch API, so that all wait at once.
func (j *job) runVariants(ctx context.Context) error {
	waiting := map[string]bool{} // by batch, which has room for one variant's unfinished rows
	for i, v := range j.variants {
		id, err := v.batch.ID(ctx, j.engine)
		if err != nil {
			return err
		} else if waiting[id] {
			continue
		}
		v.costOfReused = func(result *orchestrator.Result) (float64, float64, error) {
			return engineapi.Of(j.engine).CostOfReused(context.WithoutCancel(ctx), result)
		}
		report, err := j.runBatch(ctx, id, v.batch)
		if report != nil {
			j.options.OnBatch(v.name, report)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		j.report.Variants[i].Done, j.report.Variants[i].Failed = report.Done, report.Failed
		if waiting[id] = report.Pause != nil || !report.Complete(); waiting[id] {
			j.pause(v.name, cmp.Or(report.Pause, errors.New("some of its rows are paused")))
		}
		if report.Pause != nil && !errors.Is(report.Pause, batch.ErrDetached) {
			break
		}
	}
	return nil
}

func (j *job) runJudges(ctx context.Context) error {
	if j.report.Paused != "" {
		return nil
	}
	for _, judge := range j.judges() {
		why, err := j.runJudge(ctx, judge)
		if err != nil {
			return fmt.Errorf("%s: %w", judge.name, err)
		} else if why != nil {
			j.pause(judge.name, why)
			if !errors.Is(why, batch.ErrDetached) {
				break
			}
		}
	}
	return nil
}

// runJudge returns why the judge has paused, if it has.
func (j *job) runJudge(ctx context.Context, judge *judge) (why, err error) {
	runs, err := j.collect(ctx, judge)
	if err != nil || runs == 0 {
		return nil, err
	}
	id, err := judge.batch.ID(ctx, j.engine)
	if err != nil {
		return nil, err
	}
	report, err := j.runBatch(ctx, id, judge.batch)
	switch {
	case err != nil:
		return nil, err
	case report.Pause != nil:
		return report.Pause, nil
	case report.Written < runs:
		return errors.New("some of its runs were not started"), nil
	case report.Paused > 0:
		return judge.waiting(runs)
	}
	return nil, nil
}

func (j *job) pause(name string, why error) {
	j.report.Paused = cmp.Or(j.report.Paused, name+": "+why.Error())
}

func (j *job) runBatch(ctx context.Context, id string, b *batch.Batch) (*batch.Report, error) {
	if err := j.ledger.enter(ctx, id, b); err != nil {
		return nil, err
	}
	j.current.Store(b)
	report, err := j.runner(ctx, b)
	if report == nil {
		return nil, err
	}
	j.report.Spent = j.report.Spent.Plus(report.Usage, 1)
	if report.Complete() {
		err = errors.Join(err, j.ledger.leave(id, report.AllUsage.Cost))
	}
	return report, err
}
