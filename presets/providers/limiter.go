package providers

import (
	"context"
	"sync"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/pacing"
)

// Limiter keeps one model's declared rate limits and its cool-down. An implementation on a shared
// database makes them hold across machines. Its methods do not wait, and speak in durations so that
// clocks need not agree. An error from it counts as an outage.
type Limiter interface {
	// Reserve books requests and tokens, and returns how long to wait before using them. It is
	// also called with no request and the difference, which may be negative, once a call's real
	// count of tokens is known. It is not called for a model that declares no rate.
	Reserve(ctx context.Context, requests, tokens int) (time.Duration, error)
	// CoolDown holds every call back for at least this long from now.
	CoolDown(ctx context.Context, length time.Duration) error
	// Cooling returns what is left of the cool-down. It is called before every try.
	Cooling(ctx context.Context) (time.Duration, error)
}

// NewLimiter returns a Limiter for one process.
func NewLimiter(settings config.Model) Limiter {
	return &localLimiter{
		requests: pacing.Schedule{PerMinute: settings.RequestsPerMinute},
		tokens:   pacing.Schedule{PerMinute: settings.TokensPerMinute},
	}
}

type localLimiter struct {
	mu               sync.Mutex
	requests, tokens pacing.Schedule
	coolUntil        time.Time
}

func (l *localLimiter) Reserve(_ context.Context, requests, tokens int) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	return max(l.requests.Book(now, requests), l.tokens.Book(now, tokens)), nil
}

func (l *localLimiter) CoolDown(_ context.Context, length time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(length); until.After(l.coolUntil) {
		l.coolUntil = until
	}
	return nil
}

func (l *localLimiter) Cooling(context.Context) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(time.Until(l.coolUntil), 0), nil
}
