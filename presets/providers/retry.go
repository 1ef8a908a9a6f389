package providers

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
)

const (
	defaultRetries = 5
	longestDelay   = 30 * time.Second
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

func (r *retrier) Complete(ctx context.Context, request presets.Request) (presets.Reply, error) {
	delays := backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: longestDelay}
	var failures, excused int
	var giveUp time.Time // set once the retries are spent
	for seen := r.gate.pace.successCount(); ; {
		reply, crowded, err := r.gate.try(ctx, request)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return presets.Reply{}, ctx.Err()
		}
		fault, delay := presets.FaultOf(err), askedDelay(err)
		if !fault.Passing() || delay > patience(request) {
			return presets.Reply{}, err
		}
		// A provider that serves other calls is not down: this one only has to wait its turn.
		successes := r.gate.pace.successCount()
		if fault == presets.Throttled && (crowded || successes > seen) && excused < maxExcused {
			if excused++; excused > promptlyRequeued {
				delay = max(delay, delays.NextBackOff())
			}
		} else if failures++; failures <= r.retries {
			delay = max(delay, delays.NextBackOff())
		} else {
			if giveUp.IsZero() {
				giveUp = time.Now().Add(request.Wait)
			}
			left := time.Until(giveUp)
			if left <= 0 || delay > left {
				return presets.Reply{}, err
			}
			delay = max(delay, min(delays.NextBackOff(), left))
		}
		seen = successes
		if request.OnRetry != nil {
			request.OnRetry(err, delay)
		}
		if err := sleep(ctx, delay); err != nil {
			return presets.Reply{}, err
		}
	}
}
