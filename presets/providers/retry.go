package providers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/presets"
)

const (
	defaultRetries = 5
	longestDelay   = 30 * time.Second
	// longestProbe is the longest delay after a rate limit, for a request that can sit one out.
	longestProbe = 2 * time.Second
	// maxExcused ends a request that is refused every time while others get through.
	maxExcused = 100
	// An excused request goes straight back into the queue this many times, and then backs off.
	promptlyRequeued = 2
)

// Wrap gives a model retries with back-off, the limits in settings, a cool-down that all callers
// share, and a pace that adapts to rate limits. It reads Retries, Concurrency, RequestsPerMinute
// and TokensPerMinute, and Model for its messages.
func Wrap(model presets.Model, settings config.Model) presets.Model {
	return WrapWithLimiter(model, settings, NewLimiter(settings))
}

// WrapWithLimiter is Wrap with the rate limits and the cool-down kept by limiter.
func WrapWithLimiter(model presets.Model, settings config.Model, limiter Limiter) presets.Model {
	r := &retrier{
		gate:    &gate{model: model, settings: settings, limiter: limiter, pace: newPace(settings.Concurrency), turn: make(chan struct{}, 1)},
		retries: defaultRetries,
	}
	if settings.Retries != nil {
		r.retries = *settings.Retries
	}
	return r
}

type retrier struct {
	gate    *gate
	retries int
}

func (r *retrier) BatchAPI() batchapi.API { return batchapi.Of(r.gate.model) }

func (r *retrier) Complete(ctx context.Context, request presets.Request) (presets.Reply, error) {
	delays := backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: longestDelay}
	var failures, excused, unfinished int
	var giveUp time.Time // set once the retries are spent
	for seen := r.gate.pace.successCount(); ; {
		reply, crowded, err := r.gate.try(ctx, request)
		if err == nil {
			return reply, nil
		}
		partial := costOf(reply, err)
		if ctx.Err() != nil {
			return partial, ctx.Err()
		}
		fault, delay := presets.FaultOf(err), askedDelay(err)
		if fault == presets.Invalid && partial.Bill == presets.Free && markAllStale(&request) {
			continue
		}
		if known, ok := errors.AsType[*presets.Error](err); ok && known.Unfinished {
			unfinished++
		}
		// Wait is for a provider that is down. It must not pay again and again for a reply that is too slow, or breaks off.
		if !fault.Passing() || delay > toleratedDelay(request) || unfinished > max(r.retries, 1) {
			return partial, err
		}
		backOff := func() time.Duration { return min(delays.NextBackOff(), longestBackOff(request, fault)) }
		// A provider that serves other calls is not down: this one only has to wait its turn.
		successes := r.gate.pace.successCount()
		if fault == presets.Throttled && (crowded || successes > seen) && excused < maxExcused {
			excused++
			if excused > promptlyRequeued {
				delay = max(delay, backOff())
			}
		} else if failures < r.retries {
			failures++
			delay = max(delay, backOff())
		} else {
			if giveUp.IsZero() {
				giveUp = time.Now().Add(request.Wait)
			}
			left := time.Until(giveUp)
			if left <= 0 || delay > left {
				return partial, err
			}
			delay = max(delay, min(backOff(), left))
		}
		seen = successes
		if partial.Bill == presets.Billed && request.OnLost != nil {
			lost := partial
			partial = presets.Reply{Bill: presets.Free} // a try is reported once
			if err := request.OnLost(lost); err != nil {
				return partial, err
			}
		}
		if request.OnRetry != nil {
			request.OnRetry(err, delay)
		}
		if err := sleep(ctx, delay); err != nil {
			return partial, err
		}
	}
}

// markAllStale reports whether that changes the request. Reasoning may be bound to more than baton knows
// of, such as the account, so a request that is rejected with it gets one try without.
func markAllStale(request *presets.Request) (changed bool) {
	request.Messages = slices.Clone(request.Messages)
	for i, m := range request.Messages {
		if m.Raw != nil && !m.Stale {
			request.Messages[i].Stale, changed = true, true
		}
	}
	return changed
}

// longestBackOff bounds the delays that baton chooses itself. A request with a Wait can afford to ask
// often whether a rate limit has lifted; one without must make its few retries last.
func longestBackOff(request presets.Request, fault presets.Fault) time.Duration {
	if fault == presets.Throttled && request.Wait > 0 {
		return longestProbe
	}
	return longestDelay
}

// costOf keeps of a failed try only what it may have cost. The bill is settled here, since Complete
// may return another error than the try's own.
func costOf(reply presets.Reply, err error) presets.Reply {
	partial := presets.Reply{Usage: reply.Usage, Streamed: reply.Streamed, Bill: presets.Free}
	if presets.MayBeBilled(reply, err) {
		partial.Bill = presets.Billed
	}
	return partial
}
