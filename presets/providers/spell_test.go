package providers_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

// spells is a provider that serves calls for a time and then refuses them all for a time, repeatedly.
type spells struct {
	count                    int
	open, closed, retryAfter time.Duration
	// slotsBefore and slotsAfter limit the calls in flight, until the last spell ends and from then on.
	slotsBefore, slotsAfter int
}

const (
	spellCallers = 64
	spellLatency = 100 * time.Millisecond
)

// run returns the share of full pace in the fifth second after the last spell, and how many calls
// were refused during spells and after the last.
func (s spells) run(ctx context.Context) (share float64, during, after int) {
	var mu sync.Mutex
	var busy, served int
	began, random := time.Now(), rand.New(rand.NewPCG(1, 2))
	end := time.Duration(s.count) * (s.open + s.closed)
	throttled := &presets.Error{Fault: presets.Throttled, RetryAfter: s.retryAfter}
	model := providers.Wrap(presets.ModelFunc(func(context.Context, presets.Request) (presets.Reply, error) {
		time.Sleep(time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		switch now := time.Since(began); {
		case now < end && now%(s.open+s.closed) >= s.open:
			during++
			return presets.Reply{}, throttled
		case now < end && busy >= s.slotsBefore:
			return presets.Reply{}, throttled
		case now >= end && busy >= s.slotsAfter:
			after++
			return presets.Reply{}, throttled
		}
		busy++
		latency := time.Duration(float64(spellLatency) * (0.75 + random.Float64()/2))
		mu.Unlock()
		time.Sleep(latency)
		mu.Lock()
		busy--
		if (time.Since(began) - end).Truncate(time.Second) == 4*time.Second {
			served++
		}
		return presets.Reply{}, nil
	}), config.Model{})

	ctx, cancel := context.WithTimeout(ctx, end+5*time.Second)
	defer cancel()
	request := hello()
	request.Wait = time.Hour
	var group sync.WaitGroup
	for range spellCallers {
		group.Go(func() {
			for err := error(nil); err == nil; {
				_, err = model.Complete(ctx, request)
			}
		})
	}
	group.Wait()
	return float64(served) * spellLatency.Seconds() / float64(s.slotsAfter), during, after
}

func TestPaceReturnsAfterASpellOfRefusals(t *testing.T) {
	const s, all = time.Second, spellCallers
	for name, c := range map[string]struct {
		spells
		leastShare float64
	}{
		"ten seconds":        {spells{1, 2 * s, 10 * s, 0, all, all}, 0.9},
		"a moment":           {spells{1, 2 * s, s / 5, 0, all, all}, 0.9},
		"one second":         {spells{1, 2 * s, s, s, all, all}, 0.9},
		"two seconds":        {spells{1, 2 * s, 2 * s, 0, all, all}, 0.9},
		"ten minutes":        {spells{1, 2 * s, 600 * s, 0, all, all}, 0.9},
		"from the start":     {spells{1, 0, 10 * s, 0, all, all}, 0.9},
		"short delays":       {spells{1, 2 * s, 10 * s, s, all, all}, 0.9},
		"one long delay":     {spells{1, 2 * s, 10 * s, 10 * s, all, all}, 0.9},
		"again and again":    {spells{3, 6 * s, 10 * s, 0, all, all}, 0.9},
		"under a limit":      {spells{1, 20 * s, 10 * s, 0, 16, 16}, 0.6},
		"then a lower limit": {spells{1, 2 * s, 10 * s, 0, all, 8}, 0.6},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				share, during, after := c.run(t.Context())
				t.Logf("%.0f%% of full pace, with %d refusals during the spells and %d after", 100*share, during, after)
				// Each caller may meet a change a few times. After that, at most one call a second asks.
				if share < c.leastShare || during > c.count*(3*spellCallers+int(c.closed/s)) || after > spellCallers {
					t.Fail()
				}
			})
		})
	}
}

// A benchmark cannot use the fake clock, so each round takes 17 seconds.
func BenchmarkPaceAfterASpell(b *testing.B) {
	var shares float64
	for b.Loop() {
		share, _, _ := spells{count: 1, open: 2 * time.Second, closed: 10 * time.Second, slotsBefore: spellCallers, slotsAfter: spellCallers}.run(b.Context())
		shares += share
	}
	b.ReportMetric(100*shares/float64(b.N), "%pace")
}
