package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/presets"
)

// This file packs lines into submissions, and fits them to the provider's queue.

// lane is the Batch API of one model.
type lane struct {
	api   batchapi.API
	model string
	most  int // lines in a submission

	// Once its queue has been full, a submission is sent only when those before it have been accepted.
	wasFull      bool
	waitsForRoom bool // until one of the batch's own has ended
	rest         time.Duration
	restsUntil   time.Time
}

func (c *collector) lane(ctx context.Context, key journal.Lane) (*lane, error) {
	if l := c.lanes[key]; l != nil {
		return l, nil
	}
	model, api, err := engineapi.Of(c.engine).BatchAPI(ctx, key)
	if err != nil {
		return nil, err
	}
	l := &lane{api: api, model: config.ReferenceOf(model)}
	l.most, _ = api.Limits()
	c.lanes[key] = l
	return l, nil
}

// accepted lets submissions grow again, since the queue may have been full of other people's.
func (l *lane) accepted() {
	limit, _ := l.api.Limits()
	l.most, l.rest = min(2*l.most, limit), 0
}

// standing counts the submissions that share a lane's queue, and those of them that it has yet to accept.
func (c *collector) standing(l *lane) (all, validating int) {
	for _, w := range c.watches {
		if other := c.lanes[w.Lane]; other != nil && other.model == l.model {
			all++
			if w.phase == batchapi.Validating {
				validating++
			}
		}
	}
	return all, validating
}

func (c *collector) isOpen(l *lane) bool {
	all, validating := c.standing(l)
	return !l.wasFull || validating == 0 && (all == 0 || !l.waitsForRoom) && time.Now().After(l.restsUntil)
}

// onFullQueue takes back a submission that met a full queue. If none of the batch's own was in the way,
// it may be larger than the whole queue.
func (c *collector) onFullQueue(l *lane, w *watch, why error) error {
	err := c.forget(w)
	if !l.wasFull {
		c.note(fmt.Sprintf("The queue for %s is full, so calls go as it has room: %v", l.model, why))
	}
	all, _ := c.standing(l)
	l.wasFull, l.waitsForRoom = true, all > 0
	if all == 0 {
		l.most = max(1, w.Lines/2)
		l.restsUntil, l.rest = time.Now().Add(l.rest), min(max(2*l.rest, timing.firstPoll), 10*timing.longestPoll)
	}
	return err
}

// send submits the unsent lines, as far as the queues have room.
func (c *collector) send(ctx context.Context) (sent bool, fault error) {
	keys, err := c.store.UnsentLanes(ctx, c.batch)
	if err == nil && len(keys) > 0 {
		err = c.store.DropUnwanted(c.batch)
	}
	if err != nil {
		return false, err
	}
	for _, key := range keys {
		l, err := c.lane(ctx, key)
		for more := true; err == nil && more && c.isOpen(l); {
			more, err = c.submit(ctx, l, key)
			sent = sent || more
		}
		fault = cmp.Or(fault, err)
	}
	return sent, fault
}

// submit makes one submission, and reports whether to try another. Each stage is on disk before the
// provider is asked, so that a later process can tell whether it may have it.
func (c *collector) submit(ctx context.Context, l *lane, key journal.Lane) (more bool, err error) {
	_, bytes := l.api.Limits()
	packed, err := c.store.Pack(ctx, journal.Submission{Name: rand.Text()[:16], Batch: c.batch, Lane: key}, l.most, bytes)
	if err != nil || packed.Lines == 0 {
		return false, err
	}
	w := c.watch(packed)
	lines := func(yield func(batchapi.Line, error) bool) {
		for line, err := range c.store.Bodies(ctx, packed) {
			if !yield(batchapi.Line{Number: line.N, Body: line.Body}, err) {
				return
			}
		}
	}
	w.Remote, err = l.api.Submit(ctx, w.sent(), lines, func() error {
		w.Stage = journal.Creating
		return c.store.SaveSubmission(w.Submission)
	})
	switch fault := presets.FaultOf(err); {
	case err == nil:
		w.Stage = journal.Standing
		c.note(fmt.Sprintf("Submitted %d of the calls for %s as %s.", w.Lines, l.model, w.Remote))
		return true, c.store.SaveSubmission(w.Submission)
	case errors.Is(err, batchapi.ErrUnsure):
		return false, err
	case fault == presets.Throttled:
		return false, c.onFullQueue(l, w, err)
	case fault == presets.Overflow && w.Lines > 1: // a compatible server, or a proxy, has limits of its own
		l.most = w.Lines / 2
		return true, c.forget(w)
	case fault == presets.Overflow:
		_, err = c.endAll(ctx, w.Name, presets.Reply{}, err)
		c.handedBack = true
		if err != nil {
			return true, err
		}
		return true, c.forget(w)
	case fault == presets.Setup || fault.OfRequest():
		err = option.Errorf("the Batch API of %s took no submission: %w. If it has none, set batch_api: false on the model, or leave out --batch-api", l.model, err)
	}
	return false, cmp.Or(c.forget(w), err)
}
