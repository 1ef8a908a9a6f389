package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/pause"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// This file takes a batch through Batch APIs. A wave goes through the rows, and each works until its calls
// are in the store. Those are then sent, and the next wave follows as soon as any have been collected.

// ErrDetached pauses a batch that leaves its calls with the provider, as Options.Detach asks.
var ErrDetached = errors.New("its calls are with the provider")

// waves is what an invocation remembers from wave to wave.
type waves struct {
	began time.Time
	// seen has, by position, the last record of each row that it has worked on.
	seen []int32
	// rationed is set if the last wave kept rows from starting, so that the cap would finish those that have.
	rationed bool
	spent    float64 // as of the start of the last wave
	// warned is set once the user has been told why the cap makes waves small.
	warned bool
}

// workedOn reports a row that this invocation has run, or collected a reply for.
func (w *waves) workedOn(r *row) bool {
	return w.seen[r.position] > 0 || r.stored != nil && r.stored.Updated.UnixMilli() >= w.began.UnixMilli()
}

// needsWaves also holds without the option, while an earlier invocation's calls are to be collected.
func (j *invocation) needsWaves(ctx context.Context) (bool, error) {
	standing, err := j.store.Submissions(ctx, j.claimed.stored.ID)
	outstanding, other := j.store.Outstanding(ctx, j.claimed.stored.ID)
	if j.options.BatchAPI {
		j.noteDirectModels()
	} else if j.options.Detach && len(standing)+outstanding.Lines == 0 && err == nil && other == nil {
		return false, option.Errorf("--detach leaves calls with a Batch API, and this batch has none there; add --batch-api, or leave it out to call directly, at the full price")
	} else if outstanding.Lines > 0 {
		j.options.OnNote(option.Text("Collecting the calls that were left with a Batch API. Without --batch-api, any further calls are direct, at the full price."))
	}
	return j.options.BatchAPI || len(standing)+outstanding.Lines > 0, cmp.Or(err, other)
}

func (j *invocation) noteDirectModels() {
	direct := slices.DeleteFunc(config.ModelsInUse(j.agent), func(name string) bool { return config.HasBatchAPI(j.agent.Models[name]) })
	if len(direct) > 0 {
		j.options.OnNote("Called directly, with no Batch API: " + strings.Join(direct, ", ") + ".")
	}
}

// workInWaves leaves only the output to be written.
func (j *invocation) workInWaves(ctx context.Context) (err error) {
	held := j.runWaves(ctx)
	j.warnOfSmallWaves(held)
	if held != nil {
		j.throttle.halt(held)
	}
	j.meter.update(func() { j.meter.wave = nil })
	j.storedRows, _, err = j.claimed.totals(context.WithoutCancel(ctx))
	return err
}

// runWaves returns why the batch has paused, if it has.
func (j *invocation) runWaves(ctx context.Context) error {
	j.waves = &waves{began: time.Now(), seen: make([]int32, j.summary.Count+1)}
	c := newCollector(j.engine, j.claimed.stored.ID, j.options.OnNote)
	c.keepGoing = j.options.KeepGoing
	if err := c.begin(ctx); err != nil {
		return err
	}
	patience := outageWait{wait: j.options.Wait}
	if j.options.Detach {
		patience.wait = 0
	}
	var held error // why the last wave left rows out
	for delay, first := timing.firstPoll, true; ; delay, first = min(delay*3/2, timing.longestPoll), false {
		collected, fault := c.collect(ctx)
		if fault != nil && !passing(fault) {
			return fault
		}
		if collected || first {
			if held = j.wave(ctx); held != nil && !errors.Is(held, orchestrator.ErrBudget) && !passing(held) {
				return held
			}
		}
		sent, unsent := c.send(ctx)
		if fault = cmp.Or(unsent, fault); !patience.tolerates(fault, j.options.OnNote) {
			return fault
		}
		waiting, err := c.store.Outstanding(ctx, c.batch)
		j.meter.update(func() { j.meter.Submitted = waiting.Lines })
		switch {
		case err != nil:
			return err
		case waiting.Lines == 0 && j.waves.rationed && held == nil:
			c.handedBack = true // the rows that were started needed no Batch API
			continue
		case waiting.Lines == 0 && fault == nil && !c.handedBack:
			return held
		case j.options.Detach && fault == nil && !c.inDoubt() && !c.handedBack:
			return ErrDetached
		case collected || sent:
			delay = timing.firstPoll
		}
		j.warnOfSmallWaves(held)
		if !pause.For(ctx, delay) {
			return ctx.Err()
		}
	}
}

func (j *invocation) warnOfSmallWaves(held error) {
	unbounded := func(name string) bool {
		m := j.agent.Models[name]
		return config.HasBatchAPI(m) && m.MaxOutputTokens == 0
	}
	if errors.Is(held, orchestrator.ErrBudget) && j.options.BatchAPI && !j.waves.warned && slices.ContainsFunc(config.ModelsInUse(j.agent), unbounded) {
		j.waves.warned = true
		j.options.OnNote("The cap allows for the longest reply to each submitted call, and so keeps rows back for later waves. For larger waves, give the model max_output_tokens.")
	}
}

// wave works on each row that can go on, and returns why it left any out.
func (j *invocation) wave(ctx context.Context) error {
	if err := j.recountForWave(ctx); err != nil {
		return err
	}
	t := j.newThrottle(ctx, func() {})
	var count waveCounts
	j.waves.rationed = false
	switch {
	case j.purse == nil:
		j.sweep(ctx, t, &count, func(*row) bool { return true })
	case j.unpricedLines:
		return nil // what is left of the cap is known once they are back
	default:
		j.sweepUnderCap(ctx, t, &count)
	}
	err := j.settleRejected(ctx, t, func(r row) {
		defer t.release(&r)
		j.advance(ctx, t, &count, r)
	}, func(r row) error {
		count.add(r.status(), r.stop())
		return nil
	})
	j.meter.update(func() { j.meter.wave = &count.Progress })
	return cmp.Or(t.cause(), err)
}

// sweepUnderCap finishes begun rows first, and starts only as many as the cap is likely to finish.
func (j *invocation) sweepUnderCap(ctx context.Context, t *throttle, count *waveCounts) {
	begun := make([]bool, j.summary.Count+1)
	fresh := rowSizes{agent: j.agent}
	j.sweep(ctx, t, count, func(r *row) bool {
		begun[r.position] = r.stored != nil && r.stored.Calls > 0 && j.actionFor(r) != actionStart
		if !begun[r.position] && !r.repeats {
			fresh.add(r)
		}
		return begun[r.position]
	})
	room := math.MaxInt
	likely, _ := j.estimate(fresh) // without one, the purse alone decides
	if each := cmp.Or(j.claimed.costOfDoneRow, likely.Cost/float64(max(fresh.rows, 1))); each > 0 && j.options.BatchAPI {
		affordable := (j.claimed.notes.MaxCost - j.waves.spent) / each * (1 + 1e-9)
		room = max(1, int(min(affordable, math.MaxInt32))) - count.underWay
	}
	j.sweep(ctx, t, count, func(r *row) bool {
		if begun[r.position] {
			return false
		} else if r.repeats || !j.isDue(r) && !r.stop().Is(runtype.StopBatchAPI) {
			return true
		}
		room--
		j.waves.rationed = j.waves.rationed || room < 0
		return room >= 0
	})
}

// sweep is the part of a wave that is for the picked rows.
func (j *invocation) sweep(ctx context.Context, t *throttle, count *waveCounts, pick func(*row) bool) {
	var rows errgroup.Group
	rows.SetLimit(j.options.Concurrency)
	for chunk, err := range j.scan(ctx, func(*row) error { return nil }) {
		if err != nil {
			t.halt(err)
		}
		for _, r := range chunk {
			r.fresh = j.waves.seen[r.position] > 0
			if r.position > j.wanted() || !pick(&r) {
				continue
			}
			due := !r.repeats && j.isDue(&r)
			entered := due && t.acquire(&r, func() error { return nil })
			// A row whose reply is paid for may need no more money to finish.
			mayFinish := due && !entered && errors.Is(t.cause(), orchestrator.ErrBudget) && r.stop().Is(runtype.StopReady) && ctx.Err() == nil
			if !entered && !mayFinish {
				count.add(r.status(), r.stop())
				continue
			}
			r.turn = j.rejections.nextTurn(&r)
			rows.Go(func() error {
				if entered {
					defer t.release(&r)
				}
				j.advance(ctx, t, count, r)
				return nil
			})
		}
	}
	_ = rows.Wait() // faults go to the throttle
}

func (j *invocation) recountForWave(ctx context.Context) error {
	if j.unpricedLines {
		if err := j.recount(ctx); err != nil {
			return err
		}
	}
	rows, used, err := j.claimed.totals(ctx)
	if err != nil {
		return err
	}
	j.storedRows, j.waves.spent = rows, used.Cost
	j.meter.update(func() { j.meter.Cost = used.Cost })
	return cmp.Or(j.checkForDoneRow(ctx), j.fillPurse(ctx, used.Cost))
}

// isDue reports a row that a wave should work on. One that has stopped for good in this invocation is left
// alone, or it would be paid for again in every wave.
func (j *invocation) isDue(r *row) bool {
	stop, seen := r.stop(), int(j.waves.seen[r.position])
	switch action := j.actionFor(r); {
	case action == actionKeep:
		return false
	case action == actionStart:
		return true
	case stop.Is(runtype.StopBatchAPI):
		return false
	case !j.waves.workedOn(r), seen == 0 && r.stored.Fingerprint != j.fingerprint, r.status() == orchestrator.Running:
		return true
	case stop.Is(runtype.StopBudget):
		return stop.Shared || seen != r.stored.Seq
	case stop.Is(runtype.StopPerson):
		return !stop.ValidatorStalled() && seen != r.stored.Seq
	}
	return stop.Is(runtype.StopReady) || stop.Is(runtype.StopDied) || stop.Is(runtype.StopQueued)
}

func (r *row) stop() *orchestrator.Stop {
	if r.stored == nil {
		return nil
	}
	_, stop := r.stored.EffectiveStatus()
	return stop
}

// advance works on a row, and counts how it stands.
func (j *invocation) advance(ctx context.Context, t *throttle, count *waveCounts, r row) {
	began := time.Now()
	result, pinned := j.runOrHalt(ctx, t, &r)
	if result == nil {
		count.add(r.status(), r.stop())
		return
	}
	j.waves.seen[r.position] = int32(result.Seq)
	held, retry := j.review(ctx, t, &r, result, began, pinned)
	if !held {
		count.add(result.Status, result.Stop)
	}
	if pinned {
		j.meter.update(func() { j.meter.countPinned(result) })
	}
	for _, r := range retry {
		j.advance(ctx, t, count, r)
	}
}

// waveCounts counts the rows of a wave by how they stand.
type waveCounts struct {
	mutex sync.Mutex
	Progress
	underWay int // rows that wait for a Batch API
}

func (c *waveCounts) add(status orchestrator.Status, stop *orchestrator.Stop) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case status == orchestrator.Done:
		c.Done++
	case status.Over():
		c.Failed++
	case stop.Is(runtype.StopBatchAPI):
		c.underWay++
	case status == orchestrator.Paused && !stop.Is(runtype.StopReady) && !stop.Shared:
		c.Paused++
	}
}

// passing reports a provider's fault that may go away by itself.
func passing(err error) bool {
	fault, ofProvider := errors.AsType[*presets.Error](err)
	return ofProvider && fault.Fault.Passing()
}

// outageWait sits out a provider that cannot be asked.
type outageWait struct {
	wait     time.Duration
	failures int
	since    time.Time
}

// leastTries is how often a provider is asked, however short the wait.
const leastTries = 5

func (p *outageWait) tolerates(fault error, note func(string)) bool {
	if !passing(fault) {
		p.failures = 0
		return fault == nil
	}
	p.failures++
	if p.failures == 1 {
		p.since = time.Now()
		note(fmt.Sprintf("%v. Trying again.", fault))
	}
	return p.failures < leastTries || time.Since(p.since) < p.wait
}
