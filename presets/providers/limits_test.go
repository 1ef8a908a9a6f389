package providers_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

// drive makes calls from several callers, and returns how many a second were answered.
func drive(tb testing.TB, model presets.Model, callers, calls int, wait time.Duration) float64 {
	tb.Helper()
	request := hello()
	request.Wait = wait
	var taken atomic.Int64
	var group sync.WaitGroup
	began := time.Now()
	for range callers {
		group.Go(func() {
			for taken.Add(1) <= int64(calls) {
				if _, err := model.Complete(tb.Context(), request); err != nil {
					tb.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	return float64(calls) / time.Since(began).Seconds()
}

// The provider is simulated and the clock is fake, so the shares do not depend on the machine.
func TestShareOfALimit(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		settings            config.Model
		perSecond           float64
		burst, slots        int
		latency, retryAfter time.Duration
		wait                time.Duration
	}{
		"declared requests":      {settings: config.Model{RequestsPerMinute: 3000}, perSecond: 50, burst: 2, latency: 200 * ms},
		"declared tokens":        {settings: config.Model{TokensPerMinute: 300_000}, perSecond: 50, burst: 50, latency: 200 * ms},
		"declared concurrency":   {settings: config.Model{Concurrency: 8}, slots: 8, latency: 200 * ms},
		"rate":                   {perSecond: 50, burst: 50, latency: 200 * ms},
		"rate without burst":     {perSecond: 50, burst: 2, latency: 200 * ms},
		"rate below one call":    {perSecond: 2, burst: 2, latency: 20 * ms},
		"rate with a delay":      {perSecond: 50, burst: 50, latency: 200 * ms, retryAfter: time.Second},
		"rate with a long delay": {perSecond: 50, burst: 250, latency: 200 * ms, retryAfter: 5 * time.Second, wait: time.Hour},
		"rate in a batch":        {perSecond: 50, burst: 2, latency: 200 * ms, wait: time.Hour},
		"slow rate in a batch":   {perSecond: 0.2, burst: 2, latency: 200 * ms, wait: time.Hour},
		"concurrency":            {slots: 8, latency: 200 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const calls = 4000
				bucket, random := rate.NewLimiter(rate.Limit(c.perSecond), c.burst), rand.New(rand.NewPCG(1, 2))
				var mu sync.Mutex
				var busy, refused int
				model := presets.ModelFunc(func(context.Context, presets.Request) (presets.Reply, error) {
					time.Sleep(ms)
					mu.Lock()
					defer mu.Unlock()
					if (c.slots > 0 && busy == c.slots) || (c.slots == 0 && !bucket.Allow()) {
						refused++
						return presets.Reply{}, &presets.Error{Fault: presets.Throttled, Message: "429", RetryAfter: c.retryAfter}
					}
					busy++
					latency := time.Duration(float64(c.latency) * (0.75 + random.Float64()/2))
					mu.Unlock()
					time.Sleep(latency)
					mu.Lock()
					busy--
					return presets.Reply{Usage: &presets.Usage{Input: 90, Output: 10}}, nil
				})
				share := drive(t, providers.Wrap(model, c.settings), 64, calls, c.wait) / (c.perSecond + float64(c.slots)/c.latency.Seconds())
				leastShare, mostRefused := 0.8, calls/20
				if c.settings.RequestsPerMinute+c.settings.TokensPerMinute+c.settings.Concurrency > 0 {
					leastShare, mostRefused = 0.95, 0
				}
				t.Logf("used %.1f%% of the limit, with %d refusals for %d calls", 100*share, refused, calls)
				if share < leastShare || refused > mostRefused {
					t.Fail()
				}
			})
		})
	}
}

func TestRetriesEnd(t *testing.T) {
	for _, c := range []struct {
		fault       presets.Error
		wait        time.Duration
		least, most int
	}{
		{presets.Error{Fault: presets.Outage}, 0, 3, 3},
		{presets.Error{Fault: presets.Throttled}, 0, 3, 3},
		{presets.Error{Fault: presets.Billing}, time.Hour, 1, 1},
		{presets.Error{Fault: presets.Throttled, RetryAfter: 24 * time.Hour}, time.Hour, 1, 1},
		{presets.Error{Fault: presets.Outage}, time.Hour, 100, 170},
		{presets.Error{Fault: presets.Outage, Unfinished: true}, time.Hour, 3, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries, told, request := 0, 0, hello()
			request.Wait, request.OnRetry = c.wait, func(error, time.Duration) { told++ }
			_, err := providers.Wrap(presets.ModelFunc(func(context.Context, presets.Request) (presets.Reply, error) {
				tries++
				return presets.Reply{}, &c.fault
			}), config.Model{Retries: new(2)}).Complete(t.Context(), request)
			if presets.FaultOf(err) != c.fault.Fault || tries < c.least || tries > c.most || told != tries-1 {
				t.Errorf("%+v: %d tries, %d announced", c, tries, told)
			}
		})
	}
}

func TestCoolDownIsShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, began := providers.NewLimiter(config.Model{}), time.Now()
		var fault error = &presets.Error{Fault: presets.Throttled, RetryAfter: time.Minute}
		model := presets.ModelFunc(func(context.Context, presets.Request) (presets.Reply, error) { return presets.Reply{}, fault })
		_, err := providers.WrapWithLimiter(model, config.Model{Retries: new(0)}, limiter).Complete(t.Context(), hello())
		wantFault(t, err, presets.Throttled, "")
		fault = nil
		if _, err = providers.WrapWithLimiter(model, config.Model{}, limiter).Complete(t.Context(), hello()); err != nil || time.Since(began) != time.Minute {
			t.Errorf("the other caller got %v after %v", err, time.Since(began))
		}
	})
}

func BenchmarkLoopback(b *testing.B) {
	const latency = 200 * time.Millisecond
	for name, c := range map[string]struct{ perSecond, declared, callers, calls int }{
		"1000InFlight":   {0, 0, 1000, 30_000},
		"DeclaredRate":   {200, 200 * 60, 64, 2000},
		"UndeclaredRate": {200, 0, 64, 2000},
	} {
		b.Run(name, func(b *testing.B) {
			bucket := rate.NewLimiter(rate.Limit(c.perSecond), c.perSecond/4)
			server := modeltest.StartUnrecorded(func(modeltest.Call) answer {
				if c.perSecond > 0 && !bucket.Allow() {
					return answer{Status: http.StatusTooManyRequests}
				}
				return answer{Text: "ok", Delay: latency}
			})
			defer server.Close()
			settings, ideal := server.Model("m"), float64(c.perSecond)
			settings.RequestsPerMinute = c.declared
			if ideal == 0 {
				ideal = float64(c.callers) / latency.Seconds()
			}
			model, err := providers.New(settings)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(100*drive(b, model, c.callers, b.N*c.calls, 0)/ideal, "%ideal")
			b.ReportMetric(100*float64(server.Count()-b.N*c.calls)/float64(server.Count()), "%refused")
		})
	}
}
