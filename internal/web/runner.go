package web

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"

	"github.com/baton/baton/orchestrator"
)

// Runner sets stored runs going. It is the server's only way to have a run worked on.
type Runner interface {
	// Start returns once a paused run is running or queued. Limits are as for Engine.Resume.
	Start(ctx context.Context, id string, limits map[string]string) error
	// Queued reports a run that was started and waits for its turn. The store still calls it paused.
	Queued(ctx context.Context, id string) bool
}

// tag marks the runs that a server is to work on.
const tag = "serve"

// Local is the Runner that works on runs in this process.
type Local struct {
	engine  *orchestrator.Engine
	onEvent func(orchestrator.Event)
	logger  zerolog.Logger
	places  *semaphore.Weighted

	life  context.Context
	stop  context.CancelFunc
	work  sync.WaitGroup
	mutex sync.Mutex
	queue map[string]map[string]string // the limits of each run that has yet to begin
}

// NewLocal returns a Runner for so many runs at once, whose runs pause when the context ends.
// onEvent is told of their events.
func NewLocal(ctx context.Context, engine *orchestrator.Engine, concurrency int, onEvent func(orchestrator.Event), logger zerolog.Logger) *Local {
	l := &Local{
		engine: engine, onEvent: onEvent, logger: logger,
		places: semaphore.NewWeighted(int64(concurrency)), queue: map[string]map[string]string{},
	}
	l.life, l.stop = context.WithCancel(ctx)
	return l
}

// Close pauses the runs under way, and waits for that.
func (l *Local) Close() {
	l.mutex.Lock()
	l.stop()
	l.mutex.Unlock()
	l.work.Wait()
}

// Queued implements Runner.
func (l *Local) Queued(_ context.Context, id string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, queued := l.queue[id]
	return queued
}

// Start implements Runner.
func (l *Local) Start(_ context.Context, id string, limits map[string]string) error {
	return <-l.enqueue(id, limits)
}

// enqueue returns where to learn whether the run began. One that must wait for a place counts as begun.
func (l *Local) enqueue(id string, limits map[string]string) <-chan error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	began := make(chan error, 2)
	_, queued := l.queue[id]
	if !queued || len(limits) > 0 {
		l.queue[id] = limits
	}
	if queued || l.life.Err() != nil {
		began <- l.life.Err()
		return began
	}
	placed := l.places.TryAcquire(1)
	if !placed {
		began <- nil
	}
	l.work.Go(func() {
		if placed || l.places.Acquire(l.life, 1) == nil {
			defer l.places.Release(1)
			l.run(id, began)
		}
	})
	return began
}

func (l *Local) run(id string, began chan<- error) {
	var once sync.Once
	leaveQueue := func(err error) {
		once.Do(func() {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			delete(l.queue, id)
			began <- err
		})
	}
	l.mutex.Lock()
	options := orchestrator.ResumeOptions{Limits: l.queue[id]}
	l.mutex.Unlock()
	options.OnEvent = func(event orchestrator.Event) {
		leaveQueue(nil)
		l.onEvent(event)
	}
	_, err := l.engine.Resume(l.life, id, options)
	leaveQueue(err)
	if err != nil && l.life.Err() == nil && !errors.Is(err, orchestrator.ErrOwned) {
		l.logger.Warn().Err(err).Str("run", id).Msg("a run could not go on")
	}
}

// Recover queues the runs that a server was working on, or was about to, when it stopped or was
// killed, and returns how many they are.
func (l *Local) Recover(ctx context.Context) (int, error) {
	var ids []string
	for run, err := range l.engine.Runs(ctx, orchestrator.Filter{Status: orchestrator.Paused, Tag: tag}) {
		if err != nil {
			return 0, err
		}
		if cutShort(run) {
			ids = append(ids, run.Run)
		}
	}
	for _, id := range slices.Backward(ids) {
		l.enqueue(id, nil)
	}
	return len(ids), nil
}

// cutShort tells a run that lacks only a process from one that waits for a person, a budget or a provider.
func cutShort(run orchestrator.Summary) bool {
	return run.Died || slices.Contains([]string{
		orchestrator.ErrInterrupted.Error(), "it has not started", "it is ready to go on", "it was reopened by an edit",
	}, run.Cause)
}
