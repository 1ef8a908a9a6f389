package batch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// Projection scales the rows that were tried up to the whole batch.
type Projection struct {
	From     int                // finished rows
	Usage    orchestrator.Usage // of all rows
	Unpriced []string           // models whose calls the cost leaves out
	Time     time.Duration      // 0 with a Batch API, whose provider decides it, or if no call was made
	// Bound is the setting that decides the time, such as "Options.Concurrency" or "requests_per_minute".
	Bound string
}

// sample sums up finished rows.
type sample struct {
	rowSizes
	usage orchestrator.Usage
	took  time.Duration
	// sized is set where a projection is wanted, since sizing every row of a whole batch takes time.
	sized bool
}

func (s *sample) add(r *row, result *orchestrator.Result, took time.Duration) {
	if s.sized {
		s.rowSizes.add(r)
		s.usage, s.took = s.usage.Plus(result.Usage, 1), s.took+took
	}
}

// scaled is the usage of all rows. Calls and replies grow with their number, and prompts with their size.
func (j *invocation) scaled(s sample, all rowSizes) orchestrator.Usage {
	s.usage = j.atFullPrice(s.usage)
	factor := float64(all.rows) / float64(s.rows)
	usage := orchestrator.Usage{}.Plus(s.usage, factor)
	tried, err := j.estimate(s.rowSizes)
	whole, other := j.estimate(all)
	if cmp.Or(err, other) != nil || tried.InputTokens == 0 || s.usage.InputTokens == 0 {
		return usage
	}
	// What longer rows add is in the prompts, at the price that the estimate puts on those.
	moreTokens, moreCost := float64(whole.InputTokens)-factor*float64(tried.InputTokens), whole.Cost-factor*tried.Cost
	calibration := float64(s.usage.InputTokens) / float64(tried.InputTokens)
	usage.InputTokens += int(math.Round(calibration * moreTokens))
	usage.Cost = max(0, usage.Cost+calibration*moreCost)
	return usage
}

// atFullPrice is what rows would take today that have nothing to reuse. A price can be changed only where
// all tokens are of one model.
func (j *invocation) atFullPrice(u orchestrator.Usage) orchestrator.Usage {
	if u.Calls > 0 {
		u = u.Plus(u, float64(u.Reused)/float64(u.Calls))
		u.Reused = 0
	}
	if models := config.ModelsInUse(j.agent); len(models) == 1 {
		u.Cost = j.cost(models[0], presets.Usage{Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens})
	}
	return u
}

func (j *invocation) project(ctx context.Context) *Projection {
	s := j.meter.sample
	all, err := j.sizeRows(ctx, j.summary.Count)
	if s.rows == 0 || err != nil {
		return nil
	}
	factor := float64(all.rows) / float64(s.rows)
	p := &Projection{From: s.rows, Unpriced: config.Unpriced(j.agent), Usage: j.scaled(s, all)}
	if s.usage.Calls == 0 && s.usage.Reused > 0 { // replies that were all reused say nothing of what new ones take
		whole, err := j.estimate(all)
		if err != nil {
			return nil
		}
		p.Usage = orchestrator.Usage{Calls: whole.Calls, InputTokens: whole.InputTokens, OutputTokens: whole.OutputTokens, Cost: whole.Cost}
		return p
	}
	if j.options.BatchAPI {
		return p
	}
	bound := func(name string, minutes float64, limit int) {
		if needed := time.Duration(minutes / float64(max(limit, 1)) * float64(time.Minute)); limit > 0 && needed >= p.Time {
			p.Time, p.Bound = needed, name
		}
	}
	bound(option.Text("--concurrency"), s.took.Minutes()*factor, min(j.options.Concurrency, all.rows))
	if size := all.total() / all.rows; size > memoryPerSlot {
		bound("the length of the rows", s.took.Minutes()*factor, min(max(memoryFor(j.options.Concurrency)/size, 1), all.rows))
	}
	// Where a model lets fewer calls through than rows were tried at once, the trial's own pace is the most.
	if most := j.capacity(func(m config.Model) int { return m.Concurrency }); most < j.options.Concurrency {
		busy := s.took
		if ran := j.meter.span; ran.rows > most {
			busy = ran.took * time.Duration(most*s.rows) / time.Duration(ran.rows)
		}
		bound("the model's concurrency", busy.Minutes()*factor, most)
	}
	// A local server takes one call at a time unless it is told otherwise, and the others only wait in it.
	if ran := j.meter.span; ran.rows > 0 && j.callsLocalServer() {
		bound("the pace of the local server", ran.took.Minutes()*float64(all.rows), ran.rows)
	}
	bound("requests_per_minute", float64(p.Usage.Calls), j.capacity(func(m config.Model) int { return m.RequestsPerMinute }))
	bound("tokens_per_minute", float64(p.Usage.InputTokens+p.Usage.OutputTokens), j.capacity(func(m config.Model) int { return m.TokensPerMinute }))
	p.Bound = cmp.Or(p.Bound, option.Text("--concurrency"))
	return p
}

// capacity adds a limit up over the models in use, and is 0 if any of them has none.
func (j *invocation) capacity(limit func(config.Model) int) (sum int) {
	counted := map[string]bool{"": true}
	for member := range config.Family(j.agent) {
		for _, preset := range config.PresetsInUse(member) {
			if name := member.Presets[preset].Model; !counted[name] {
				counted[name] = true
				if limit(member.Models[name]) == 0 {
					return 0
				}
				sum += limit(member.Models[name])
			}
		}
	}
	return sum
}

func (j *invocation) callsLocalServer() bool {
	return slices.ContainsFunc(config.ModelsInUse(j.agent), func(name string) bool {
		m := j.agent.Models[name]
		return m.Concurrency == 0 && config.IsLocal(m)
	})
}
