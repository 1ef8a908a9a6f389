package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/orchestrator"
)

// invocation is one call of Batch.Run, with the batch claimed.
type invocation struct {
	*Batch
	engine                    *orchestrator.Engine
	store                     *journal.Store // the engine's
	runner                    engineapi.Runner
	claimed                   *storedBatch
	fingerprint               string
	keyInputs                 visibleInputs // what the keys of rows cover
	fingerprintWithoutScripts string        // the fingerprint without the agent's scripts
	replaces                  string        // the digest of the file at Out
	otherBatches              otherBatches
	shared                    sharing
	repeats                   map[string]int // how many later rows share the run of a row, by its key
	rejections                rejections
	redo                      redo
	storedRows                int  // that had a run at the start, from any source
	hasDoneRow                bool // this variant of the agent has done a row
	// unpricedLines is set while calls are with a Batch API that were submitted before their model had a price.
	unpricedLines bool
	purse         orchestrator.Purse
	throttle      *throttle
	order         *order
	waves         *waves   // nil unless calls go through Batch APIs
	agents        sync.Map // stored ones, by digest
	retryNotes    rate.Sometimes
}

// outcome is a row's part in the output and in the report.
type outcome struct {
	*orchestrator.Result
	text []byte
	cut  int // cells
}

// readingGrace is how long an interrupted batch goes on reading stored rows, to complete its output.
const readingGrace = time.Second

// Run works on the rows until each is over or paused, the batch pauses, or the context ends. Then it
// writes every row that the store has a run of.
//
// How the rows went is in the Report, and is no error. An error without a Report means that no row
// was started.
func (b *Batch) Run(ctx context.Context, engine *orchestrator.Engine) (*Report, error) {
	if err := engine.Ready(b.agent); err != nil {
		return nil, err
	}
	return b.RunOn(ctx, engine, engineapi.Of(engine))
}

// RunOn is Run with the rows handed to a Runner, which must keep them in the engine's store.
func (b *Batch) RunOn(ctx context.Context, engine *orchestrator.Engine, runner engineapi.Runner) (report *Report, err error) {
	j := &invocation{Batch: b, engine: engine, store: engineapi.Of(engine).Store(), runner: runner, retryNotes: rate.Sometimes{Interval: time.Minute}}
	if err := j.claim(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.claimed.release()) }()
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReading()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(readingGrace, stopReading) })()
	out, err := openOutput(reading, b.options.Out, b.options.Stream)
	if err != nil {
		return nil, err
	}
	defer out.close()
	if err := j.checkAddresses(ctx); err != nil {
		return nil, err
	}
	inWaves, err := j.needsWaves(ctx)
	if err != nil {
		return nil, err
	}
	keys := j.claimed.notes.KeyInputs
	before, err := j.reconcile(ctx)
	// A refused file does not become the current one, unless the keys of the one before no longer hold.
	if err == nil || j.claimed.notes.KeyInputs != keys && j.claimed.notes.KeyInputs == j.keyInputs.digest() {
		err = cmp.Or(err, j.saveListing(ctx))
	}
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(j.checkForDoneRow(ctx), j.readFailures(ctx)); err != nil {
		return nil, err
	}
	if report := j.upToDate(ctx, before); report != nil {
		j.keepEnding(report)
		return report, nil
	}
	b.meter.begin(b.agent, b.summary.Count, b.wanted(), before.Cost)
	j.order = newOrder(out, b.format.header(), b.summary.Count)
	defer j.order.close()
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	j.throttle = j.newThrottle(running, cancel)
	if inWaves {
		if err := j.workInWaves(running); err != nil {
			return nil, err
		}
	}
	return j.publishAndReport(ctx, out, before, j.processAll(reading, running))
}

// reconcile brings the stored runs, the cap and any redo in line with this invocation, and returns what the batch has used.
func (j *invocation) reconcile(ctx context.Context) (used orchestrator.Usage, err error) {
	if err := j.rekey(ctx); err != nil {
		return used, err
	}
	if err := j.recount(ctx); err != nil {
		return used, err
	}
	if j.storedRows, used, err = j.claimed.totals(ctx); err != nil {
		return used, err
	}
	if err := j.settleCap(ctx, used.Cost); err != nil {
		return used, err
	}
	return used, j.settleRedo(ctx)
}

func (j *invocation) newThrottle(running context.Context, stopRows context.CancelFunc) *throttle {
	t := newThrottle(running, stopRows, j.options.Concurrency)
	t.watchesStart = !j.options.KeepGoing && !j.hasDoneRow
	return t
}

func (j *invocation) checkForDoneRow(ctx context.Context) error {
	done, err := j.store.Runs(ctx, journal.Filter{Batch: j.claimed.stored.ID, Fingerprint: j.fingerprint, Statuses: []string{string(orchestrator.Done)}}, 1)
	j.hasDoneRow = len(done) > 0
	if !j.hasDoneRow {
		return err
	}
	return j.noteOtherAddress(ctx, done[0].ID)
}

// claim finds the agent's batch and takes it, unless Out holds what would be lost.
func (j *invocation) claim(ctx context.Context) error {
	all, err := storedBatches(ctx, j.store)
	if err = cmp.Or(err, outfile.Check("--out", j.options.Out, outfile.StoreFiles(j.engine.Path())), j.identify()); err != nil {
		return err
	}
	if j.replaces, err = checkReplaceable(j.options.Out, j.options.Overwrite, all, "no batch of this store wrote the file, or its runs are gone"); err != nil {
		return err
	}
	if err := j.leaveOutOutputs(ctx, all); err != nil {
		return err
	}
	defaultID, err := j.defaultID(ctx, all)
	if err != nil {
		return err
	}
	id, err := j.findBatch(ctx, all, defaultID)
	if err != nil {
		return err
	}
	j.otherBatches = j.findOtherBatches(ctx, all, id)
	name := j.agent.Name
	if j.part().Model != "" && strings.Contains(id, partMark) {
		name += " on " + j.part().Model
	}
	if j.claimed, err = claim(ctx, j.store, journal.Batch{ID: id, Name: name, Source: j.origin, Total: j.summary.Count}); err != nil {
		return err
	}
	notes := &j.claimed.notes
	notes.File = j.agent.File
	if id != defaultID && !slices.Contains(notes.Aliases, defaultID) {
		notes.Aliases = append(notes.Aliases, defaultID)
	}
	notes.Outputs.keep(j.options.Out, j.replaces)
	return nil
}

// publishAndReport publishes the output, unless it would be less than the store holds, and sums the invocation up.
func (j *invocation) publishAndReport(ctx context.Context, out *output, before orchestrator.Usage, incomplete error) (*Report, error) {
	incomplete = cmp.Or(incomplete, j.order.flush())
	report := j.meter.report()
	report.Pause, report.LeftOut = j.throttle.cause(), j.summary.Unfinished
	if errors.Is(report.Pause, orchestrator.ErrInterrupted) && incomplete == nil && report.Complete() ||
		errors.Is(report.Pause, ErrAllAlike) && report.Settled() == report.Wanted {
		report.Pause = nil
	}
	var unpublished, unread error
	if j.order.written > 0 && (incomplete == nil || !out.exists()) {
		if unpublished = j.publish(out); unpublished == nil {
			report.Written = j.order.written
		}
	}
	if out.path != "" && report.Written == report.Total && report.Wanted == report.Total && report.Complete() {
		j.claimed.notes.OutputStamp = &outputStamp{File: j.describeOut(), Rows: j.meter.stamps, CutCells: report.CutCells, Notes: report.Notes}
	}
	report.Partial = incomplete != nil
	if errors.Is(incomplete, context.Canceled) {
		incomplete = nil
	}
	_, report.AllUsage, unread = j.claimed.totals(context.WithoutCancel(ctx))
	if j.waves != nil {
		outstanding, err := j.store.Outstanding(context.WithoutCancel(ctx), j.claimed.stored.ID)
		report.Submitted, unread = outstanding.Lines, cmp.Or(unread, err)
	}
	report.Usage = report.AllUsage.Plus(before, -1)
	if j.wanted() < j.summary.Count {
		report.Projection = j.project(context.WithoutCancel(ctx))
	}
	j.keepEnding(report)
	j.claimed.notes.Outage = passing(report.Pause)
	covered := report.Pause == nil && j.wanted() >= min(j.redo.Rows, j.summary.Count)
	// The same --fresh again must not throw away the rows that only wait for a person.
	if j.redo.any() && covered && (j.redo.Policy != Fresh || report.Paused == 0) && j.ownsRedo() {
		j.claimed.notes.Redo = nil
	}
	return report, errors.Join(incomplete, unpublished, unread)
}
