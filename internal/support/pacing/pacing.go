// Package pacing has the arithmetic of a rate limit, wherever its state is kept.
package pacing

import "time"

const (
	// headroom is the share of a declared rate that is used. The rest absorbs the jitter between
	// here and the provider's meter.
	headroom = 0.975
	// CatchUp is how far a schedule may lag and still be made up for, since timers fire late.
	CatchUp = 20 * time.Millisecond
)

// Schedule spreads units evenly over time. A booking may be of any size: the next one waits for it.
type Schedule struct {
	PerMinute int // 0 is no limit
	// Free is when everything booked so far has been paid for.
	Free time.Time
}

// Book adds units, or takes them back when negative, and returns the wait before they may be used.
func (s *Schedule) Book(now time.Time, units int) time.Duration {
	if s.PerMinute <= 0 {
		return 0
	}
	if now.Sub(s.Free) > CatchUp {
		s.Free = now
	}
	wait := max(s.Free.Sub(now), 0)
	s.Free = s.Free.Add(time.Duration(float64(units) * float64(time.Minute) / (headroom * float64(s.PerMinute))))
	return wait
}
