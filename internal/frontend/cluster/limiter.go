package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/support/pacing"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

// NewModel returns an Options.NewModel whose rate limits and cool-downs hold across all processes on
// a store. Models share them if they have the same provider, address, name and key variable.
func NewModel(db *postgres.DB) func(config.Model) (presets.Model, error) {
	return func(m config.Model) (presets.Model, error) {
		model, err := providers.NewWithLimiter(m, &limiter{db: db, key: modelKey(m), settings: m})
		if err != nil {
			return nil, err
		}
		return watched{model, keyOf(m)}, nil
	}
}

func modelKey(m config.Model) postgres.Key {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{m.Provider, m.BaseURL, m.Model, m.APIKeyEnv}))
	return postgres.Key(fmt.Sprintf("model/%x", digest[:12]))
}

// meter is a model's shared state, by the server's clock. Its JSON is a stored format.
type meter struct {
	Requests  time.Time `json:"requests,omitzero"` // when those booked so far are paid for
	Tokens    time.Time `json:"tokens,omitzero"`
	CoolUntil time.Time `json:"cool_until,omitzero"`
}

// limiter is a providers.Limiter in the store.
type limiter struct {
	db       *postgres.DB
	key      postgres.Key
	settings config.Model

	read atomic.Pointer[time.Time]

	mutex     sync.Mutex
	coolUntil time.Time // by this machine's clock
}

// coolingPoll is how late a worker may learn of another's cool-down, to spare each call a read.
const coolingPoll = 20 * time.Millisecond

func (l *limiter) Reserve(ctx context.Context, requests, tokens int) (wait time.Duration, err error) {
	var booked time.Time
	err = postgres.Change(ctx, l.db, l.key, func(m *meter, now time.Time) {
		byRequests := pacing.Schedule{PerMinute: l.settings.RequestsPerMinute, Free: m.Requests}
		byTokens := pacing.Schedule{PerMinute: l.settings.TokensPerMinute, Free: m.Tokens}
		wait, booked = max(byRequests.Book(now, requests), byTokens.Book(now, tokens)), time.Now()
		m.Requests, m.Tokens = byRequests.Free, byTokens.Free
	})
	return max(wait-time.Since(booked), 0), err
}

func (l *limiter) CoolDown(ctx context.Context, length time.Duration) error {
	l.coolFor(length)
	return postgres.Change(ctx, l.db, l.key, func(m *meter, now time.Time) {
		if until := now.Add(length); until.After(m.CoolUntil) {
			m.CoolUntil = until
		}
	})
}

// Cooling comes last before every call, so it is also where a worker that has been frozen finds out
// whether the run is still its own.
func (l *limiter) Cooling(ctx context.Context) (time.Duration, error) {
	if _, err := l.db.Term(ctx); err != nil {
		return 0, err
	}
	if read := l.read.Load(); read == nil || time.Since(*read) > coolingPoll {
		m, now, err := postgres.Read[meter](ctx, l.db, l.key)
		if err != nil {
			return 0, err
		}
		l.read.Store(new(time.Now()))
		l.coolFor(max(m.CoolUntil.Sub(now), 0))
	}
	return l.coolFor(0), ctx.Err()
}

// coolFor extends the cool-down as this process knows it, and returns what is left of it.
func (l *limiter) coolFor(length time.Duration) time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	if until := now.Add(length); until.After(l.coolUntil) {
		l.coolUntil = until
	}
	return l.coolUntil.Sub(now)
}
