package batch

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/orchestrator"
)

// This file is what package eval needs to make several batches the parts of one job.

// Part describes a batch whose results its caller reads.
type Part struct {
	// Model, when set, replaces the agent file's models. The runs then go to a separate batch, unless the file's own
	// batch uses that model.
	Model string
	// Plain is the agent without Model. It is nil if the file names no model of its own.
	Plain *config.Agent
	// Shared names the batch after what the agent does, so that it serves every agent file.
	Shared bool
	// Reads are the keys of the inputs that the caller reads, and Out is the file that it writes.
	Reads []string
	Out   string
	// Input is the input that Expand gives each run, if any.
	Input string
	// LeavesQuestions leaves a run that waits for a person as it is, where resuming it might pay for another try.
	LeavesQuestions bool
	// Stands, when set, reports a failed run that RetryFailed leaves as it is.
	Stands func(*orchestrator.Result) bool
	// Encode gives the text of a wanted run for Stream. failed is the usage of each earlier run of the row that failed
	// under the same agent. It is called concurrently.
	Encode func(result *orchestrator.Result, failed []orchestrator.Usage) ([]byte, error)
}

func (b *Batch) part() Part {
	if b.options.Part == nil {
		return Part{}
	}
	return *b.options.Part
}

type partFormat struct{ *Batch }

func (partFormat) header() []byte { return nil }

func (p partFormat) encode(r *row, result *orchestrator.Result) (o *outcome, err error) {
	o = (&outcome{Result: result})
	if r.position <= p.wanted() {
		var failed []orchestrator.Usage
		for _, run := range p.failures[r.key] {
			if run.ID != result.Run && !r.repeats {
				failed = append(failed, run.Usage)
			}
		}
		o.text, err = p.options.Part.Encode(result, failed)
	}
	return o, err
}

// Source returns the rows, where they are from, and what reading them found. It is for use ahead of Expand.
func (b *Batch) Source() (source *rows.Source, origin string, summary rows.Summary) {
	return b.source, b.origin, b.summary
}

// Expand makes a run for each value that a row is given, with that as the Part's Input. There are so many runs in all, and
// First counts them. Each pass over the rows asks for them in order, from 1, and passes never overlap.
func (b *Batch) Expand(runs int, values func(row int) ([]string, error)) {
	b.summary.Count, b.expand = runs, values
}

// runs yields the inputs of each run.
func (b *Batch) runs() iter.Seq2[rows.Row, error] {
	if b.expand == nil {
		return b.source.All()
	}
	return func(yield func(rows.Row, error) bool) {
		number, left, input := 0, b.summary.Count, b.part().Input
		for r, err := range b.source.All() {
			var values []string
			number++
			if err == nil {
				values, err = b.expand(number)
			}
			if err != nil {
				yield(r, err)
				return
			}
			for _, value := range values {
				run := r
				if input != "" {
					run.Names, run.Values = append(slices.Clip(r.Names), input), append(slices.Clip(r.Values), value)
				}
				left--
				if !yield(run, nil) || left == 0 {
					return
				}
			}
		}
	}
}

// ID is the batch's in the engine's store, whether or not it has run.
func (b *Batch) ID(ctx context.Context, engine *orchestrator.Engine) (string, error) {
	return b.idOf(ctx, engine, b.options.Part)
}

// FileID is the ID of the agent file's own batch.
func (b *Batch) FileID(ctx context.Context, engine *orchestrator.Engine) (string, error) {
	if b.part().Model != "" && b.part().Plain != nil {
		b = &Batch{agent: b.part().Plain}
	}
	return b.idOf(ctx, engine, nil)
}

func (b *Batch) idOf(ctx context.Context, engine *orchestrator.Engine, part *Part) (string, error) {
	j := &invocation{Batch: &Batch{agent: b.agent, options: Options{Part: part, OnNote: func(string) {}}}, engine: engine, store: engineapi.Of(engine).Store()}
	all, err := storedBatches(ctx, j.store)
	if err = cmp.Or(err, j.identify()); err != nil {
		return "", err
	}
	defaultID, err := j.defaultID(ctx, all)
	if err != nil {
		return "", err
	}
	return j.findBatch(ctx, all, defaultID)
}

// RedoUpTo limits Fresh and RetryFailed to the runs up to an N. The caller keeps it, since its job may be stopped
// after this batch has finished.
func (b *Batch) RedoUpTo(newest int64) { b.redoUpTo = &newest }

// readFailures finds the runs of a Part that a later one may have taken the place of.
func (j *invocation) readFailures(ctx context.Context) error {
	j.failures = map[string][]journal.Run{}
	if j.options.Part == nil || j.part().Shared {
		return nil
	}
	filter := journal.Filter{Batch: j.claimed.stored.ID, Fingerprint: j.fingerprint, Statuses: []string{string(orchestrator.Failed)}, Replaced: true}
	return j.eachRun(ctx, filter, func(journal.Run) error { return nil }, func(run journal.Run) {
		j.failures[run.Row] = append(j.failures[run.Row], run)
	})
}

// failureIsResult reports a failed run that is the very result that a Part's caller asked for.
func (j *invocation) failureIsResult(ctx context.Context, r *row) (bool, error) {
	if j.part().Stands == nil || !j.redo.RetryFailed || r.status() != orchestrator.Failed {
		return false, nil
	}
	result, err := engineapi.Of(j.engine).Outcome(ctx, *r.stored)
	return err == nil && j.part().Stands(result), err
}

type sharedCap struct{ limit, elsewhere float64 }

// ShareCap holds the batch to a cap that is not its own: its cost and elsewhere together stay within limit. Its
// own cap holds too.
func (b *Batch) ShareCap(limit, elsewhere float64) { b.sharedCap = &sharedCap{limit, elsewhere} }

// takeShare stores the share as the batch's cap, where workers and resumed rows find it, until the next invocation.
func (j *invocation) takeShare() {
	if j.sharedCap == nil {
		return
	}
	// A cap of 0 would be none.
	notes, allowed := &j.claimed.notes, max(j.sharedCap.limit-j.sharedCap.elsewhere, math.SmallestNonzeroFloat32)
	if notes.MaxCost == 0 || allowed < notes.MaxCost {
		notes.OwnCap, notes.MaxCost = new(notes.MaxCost), allowed
		notes.Elsewhere = j.sharedCap.elsewhere
	}
}

func (j *invocation) dropShare() {
	if notes := &j.claimed.notes; notes.OwnCap != nil {
		notes.MaxCost, notes.OwnCap, notes.Elsewhere = *notes.OwnCap, nil, 0
	}
}

// readsReplaced reports that finished runs are read where they are. Versions of one agent file take turns in its batch,
// and bringing each one's runs back would cost about as much as making them.
func (j *invocation) readsReplaced() bool { return j.options.Part != nil && j.options.Policy != Keep }

// runsOf returns the runs of rows. Of several for one row, the last counts.
func (j *invocation) runsOf(ctx context.Context, keys []string) ([]journal.Run, error) {
	if j.readsReplaced() {
		return j.runsIn(ctx, j.claimed.stored.ID, keys)
	}
	return j.store.Rows(ctx, j.claimed.stored.ID, keys)
}

// runsIn returns the current runs of a batch's rows and then, where those are another agent's, this one's finished runs.
func (j *invocation) runsIn(ctx context.Context, id string, keys []string) ([]journal.Run, error) {
	runs, err := j.store.Rows(ctx, id, keys)
	if err != nil {
		return nil, err
	}
	var ofOthers []string
	for _, run := range runs {
		if run.Fingerprint != j.fingerprint {
			ofOthers = append(ofOthers, run.Row)
		}
	}
	own, err := j.store.ReplacedRows(ctx, id, j.fingerprint, ofOthers)
	return append(runs, slices.DeleteFunc(own, func(run journal.Run) bool { return !orchestrator.Status(run.Status).Over() })...), err
}
