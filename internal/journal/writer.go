package journal

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"sync"
)

// writer commits whatever is queued in one transaction, so that any number of runs share one sync
// to disk. It has no timer: a lone write is committed at once.
type writer struct {
	store   *Store
	db      *sql.DB
	queue   chan *write // is taken from only while committing, so that writes reach the disk in its order
	wake    chan struct{}
	stopped chan struct{}

	committing sync.Mutex
	group      []*write // spare room for the next one

	mutex  sync.RWMutex
	closed bool
}

type write struct {
	update *RunUpdate // what a Remote makes ahead of apply
	// queued, when set, is called once no later write can overtake this one.
	queued func()
	apply  func(*Tx) error
	done   chan error
	err    error
}

// maxGroup bounds a transaction, so that the first write in it does not wait for ever.
const maxGroup = 1024

func startWriter(store *Store, db *sql.DB) *writer {
	w := &writer{store: store, db: db, queue: make(chan *write, maxGroup), wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	go func() {
		defer close(w.stopped)
		for range w.wake {
			for len(w.queue) > 0 {
				w.committing.Lock()
				w.commitGroup(w.gather(w.group))
			}
		}
	}()
	return w
}

// commitGroup commits some writes and whatever is queued, and gives up the lock that its caller took.
func (w *writer) commitGroup(group []*write) {
	defer w.committing.Unlock()
	if len(group) == 0 {
		return
	}
	group, err := w.commit(group)
	for _, each := range group {
		if err != nil {
			each.err = w.store.backend.Explain(err)
		}
		each.done <- each.err
	}
	clear(group)
	w.group = group[:0]
}

// gather adds what is queued to a group.
func (w *writer) gather(group []*write) []*write {
	for len(group) < maxGroup {
		select {
		case next := <-w.queue:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}

func (w *writer) commit(group []*write) ([]*write, error) {
	if w.store.remote != nil {
		return w.commitRemotely(group)
	}
	group, err := w.commitLocally(group)
	if reserver := w.store.reserver; reserver != nil && err == nil {
		reserver.Committed()
	} else if reserver != nil && errors.Is(w.store.backend.Explain(err), ErrFull) && reserver.SpendReserve() {
		return w.commitLocally(group)
	}
	return group, err
}

func (w *writer) commitLocally(group []*write) ([]*write, error) {
	conn, err := w.db.Conn(context.Background())
	if err != nil {
		return group, err
	}
	defer conn.Close()
	// Plain statements, since a sql.Tx starts a goroutine, and waking a thread for it slows each turn.
	tx := &Tx{querier: conn, store: w.store}
	tx.exec("BEGIN IMMEDIATE")
	for i := 0; i < len(group) && tx.err == nil; i++ {
		group[i].err = group[i].apply(tx)
		group = w.gather(group) // what has been queued meanwhile joins this transaction
		if i == len(group)-1 && w.store.leases.Load() > 1 {
			// Runs that only wait for a core are about to write too, and a commit costs as much as dozens of writes.
			runtime.Gosched()
			group = w.gather(group)
		}
	}
	tx.saveTallies()
	tx.exec("COMMIT")
	if tx.err != nil {
		_, _ = conn.ExecContext(context.Background(), "ROLLBACK") // the failed statement says more
	}
	return group, tx.err
}

// do returns once apply's statements are on disk. An error from apply refuses that write alone, so
// it must come before the write has changed anything. A write cannot be called off: whoever asks
// for one needs to know whether it happened. apply may be called again after a rollback.
func (w *writer) do(apply func(*Tx) error) error { return w.await(&write{apply: apply}) }

// await is do for a write with more to it.
func (w *writer) await(request *write) error {
	request.done = make(chan error, 1)
	w.mutex.RLock()
	if w.closed {
		w.mutex.RUnlock()
		return errors.New("the store is closed")
	}
	// A lone write is committed by its caller, which spares it two wake-ups.
	alone := len(w.queue) == 0 && w.committing.TryLock()
	if !alone {
		w.queue <- request
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	if request.queued != nil {
		request.queued()
	}
	if alone {
		w.commitGroup(append(w.group, request))
	}
	w.mutex.RUnlock()
	return <-request.done
}

func (w *writer) stop() {
	w.mutex.Lock()
	if !w.closed {
		w.closed = true
		close(w.wake)
	}
	w.mutex.Unlock()
	<-w.stopped
}
