package batch

import (
	"cmp"
	"math"
	"time"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
)

// Projection scales the rows that were tried up to the whole batch.
type Projection struct {
	From     int                // finished rows
	Usage    orchestrator.Usage // of all rows
	Unpriced []string           // models whose calls the cost leaves out
	Time     time.Duration
	// Bound is the setting that decides the time, such as "--concurrency" or "requests_per_minute".
	Bound string
}

// sample sums up finished rows.
type sample struct {
	rows  int
	usage orchestrator.Usage
	took  time.Duration
}

func (s *sample) add(usage orchestrator.Usage, took time.Duration) {
	s.rows, s.usage, s.took = s.rows+1, add(s.usage, usage, 1), s.took+took
}

func (j *job) project(report *Report) *Projection {
	s := j.meter.sample
	if s.rows == 0 {
		return nil
	}
	factor := float64(report.Total) / float64(s.rows)
	scale := func(n int) int { return int(math.Round(float64(n) * factor)) }
	p := &Projection{From: s.rows, Unpriced: j.agent.Unpriced(), Usage: orchestrator.Usage{
		Calls: scale(s.usage.Calls), Reused: scale(s.usage.Reused), Cost: s.usage.Cost * factor,
		InputTokens: scale(s.usage.InputTokens), OutputTokens: scale(s.usage.OutputTokens),
	}}
	bound := func(name string, minutes float64, limit int) {
		if needed := time.Duration(minutes / float64(max(limit, 1)) * float64(time.Minute)); limit > 0 && needed >= p.Time {
			p.Time, p.Bound = needed, name
		}
	}
	// A row's time includes its wait for a model's own concurrency, which therefore needs no bound.
	bound("--concurrency", s.took.Minutes()*factor, min(j.options.Concurrency, report.Total))
	bound("requests_per_minute", float64(p.Usage.Calls), j.capacity(func(m config.Model) int { return m.RequestsPerMinute }))
	bound("tokens_per_minute", float64(p.Usage.InputTokens+p.Usage.OutputTokens), j.capacity(func(m config.Model) int { return m.TokensPerMinute }))
	p.Bound = cmp.Or(p.Bound, "--concurrency")
	return p
}

// capacity adds a limit up over the models in use, and is 0 if any of them has none.
func (j *job) capacity(limit func(config.Model) int) (sum int) {
	counted := map[string]bool{"": true}
	for _, preset := range j.agent.PresetsInUse() {
		if name := j.agent.Presets[preset].Model; !counted[name] {
			if counted[name] = true; limit(j.agent.Models[name]) == 0 {
				return 0
			}
			sum += limit(j.agent.Models[name])
		}
	}
	return sum
}
