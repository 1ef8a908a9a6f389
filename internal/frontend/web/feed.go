package web

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton/orchestrator"
)

// feeds keeps one feed for each run that is being looked at.
type feeds struct {
	engine *orchestrator.Engine
	mutex  sync.Mutex
	recent []*feed // the last opened first
}

// How many feeds are kept, and for how long, beyond those that are being streamed.
const (
	keptFeeds = 32
	keptFor   = 5 * time.Minute
)

func (fs *feeds) open(ctx context.Context, id string) (*feed, error) {
	run, err := fs.engine.Summary(ctx, id)
	if err != nil {
		return nil, err
	}
	fs.mutex.Lock()
	defer fs.mutex.Unlock()
	found, kept := &feed{engine: fs.engine, run: run.Run, started: run.Started}, 0
	fs.recent = slices.DeleteFunc(fs.recent, func(f *feed) bool {
		// A run's id can be used again once it has been pruned.
		if f.run == run.Run && f.started.Equal(run.Started) {
			found = f
			return true
		}
		kept++
		return (kept >= keptFeeds || time.Since(f.opened) > keptFor) && f.readers.Load() == 0
	})
	found.opened = time.Now()
	fs.recent = slices.Insert(fs.recent, 0, found)
	return found, nil
}

// feed follows one run through the store, so the run itself never waits for a reader. Each record
// is read and encoded once, however many readers there are.
type feed struct {
	engine  *orchestrator.Engine
	run     string
	started time.Time
	readers atomic.Int64
	opened  time.Time // under the lock of feeds

	mutex  sync.Mutex
	view   *orchestrator.View
	polled time.Time
	// These only grow, so a slice of them stays valid without the lock.
	events []orchestrator.Event
	frames []byte // the first len(starts) events, as they are streamed
	starts []int
}

// advance reads what is new. The caller holds the lock.
func (f *feed) advance(ctx context.Context) (err error) {
	ctx = context.WithoutCancel(ctx) // the view is shared, so one reader's leaving must not spoil it
	if f.view == nil {
		if f.view, err = f.engine.View(ctx, f.run); err != nil {
			return err
		}
	}
	events, err := f.view.Advance(ctx)
	if err != nil {
		f.view, f.events, f.frames, f.starts = nil, nil, nil, nil
		return err
	}
	f.polled = time.Now()
	if f.events == nil {
		f.events = events
	} else {
		f.events = append(f.events, events...)
	}
	return nil
}

func (f *feed) snapshot(ctx context.Context) (*orchestrator.Result, []orchestrator.Event, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := f.advance(ctx); err != nil {
		return nil, nil, err
	}
	return f.view.Result(), slices.Clip(f.events), nil
}

// news is what a reader has yet to be sent.
type news struct {
	frames []byte
	next   int  // how many events the reader then has
	over   bool // the run has ended
}

// after returns what follows so many events, from a reading of the store that is no older than fresh.
func (f *feed) after(ctx context.Context, seen int, fresh time.Time) (news, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.view == nil || f.polled.Before(fresh) {
		if err := f.advance(ctx); err != nil {
			return news{}, err
		}
	}
	n := news{next: max(seen, len(f.events)), over: f.view.Summary().Status.Over()}
	if seen >= len(f.events) {
		return n, nil
	}
	for i := len(f.starts); i < len(f.events); i++ {
		data, err := json.Marshal(&f.events[i])
		if err != nil {
			return news{}, err
		}
		f.starts = append(f.starts, len(f.frames))
		f.frames = fmt.Appendf(f.frames, "id: %d\ndata: %s\n\n", i+1, data)
	}
	n.frames = f.frames[f.starts[seen]:]
	return n, nil
}
