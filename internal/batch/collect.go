package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// This file follows submissions.

// timing is a variable for the sake of tests.
var timing = struct {
	firstPoll, longestPoll time.Duration
	// doubt is how long a provider may take to list a small submission that it has not acknowledged.
	doubt time.Duration
	// straggle is how long the last few lines of a submission may stand still.
	straggle time.Duration
}{time.Second, time.Minute, 15 * time.Second, 10 * time.Minute}

// ErrWithdrawn pauses a batch whose submission was cancelled by someone else.
var ErrWithdrawn = errors.New("its calls were withdrawn from the provider")

// collector sends and collects the lines of one batch. It is for one goroutine.
type collector struct {
	engine    *orchestrator.Engine
	store     *journal.Store
	batch     string
	note      func(string)
	keepGoing bool

	lanes   map[journal.Lane]*lane
	watches map[string]*watch // by the name of a submission
	// handedBack is set when runs have got lines back outside a submission's results, until collect reports it.
	handedBack bool
}

// watch is what this process knows of a submission beyond the store.
type watch struct {
	journal.Submission
	phase batchapi.Phase
	// expected is set if it was withdrawn before this invocation, which then means to go on without it.
	expected     bool
	cancelled    bool // the provider has been asked to
	missingSince time.Time
	others       map[string]bool // ids at the provider that are not its own
	unsure       bool
}

func newCollector(engine *orchestrator.Engine, batch string, note func(string)) *collector {
	return &collector{engine: engine, store: engineapi.Of(engine).Store(), batch: batch, note: note, lanes: map[journal.Lane]*lane{}, watches: map[string]*watch{}}
}

// begin hands back the lines that an earlier invocation did not send, as the agent or the cap may have changed.
func (c *collector) begin(ctx context.Context) error {
	watches, err := c.read(ctx)
	for i := 0; i < len(watches) && err == nil; i++ {
		if w := watches[i]; w.Stage == journal.Packed {
			err = c.forget(w)
		} else {
			w.expected = w.Withdrawn != ""
		}
	}
	if err == nil {
		_, err = c.endAll(ctx, "", presets.Reply{}, batchapi.ErrNotRun)
	}
	return err
}

func (c *collector) read(ctx context.Context) ([]*watch, error) {
	stored, err := c.store.Submissions(ctx, c.batch)
	watches := make([]*watch, len(stored))
	for i, s := range stored {
		watches[i] = c.watch(s)
	}
	return watches, err
}

func (c *collector) watch(s journal.Submission) *watch {
	w := cmp.Or(c.watches[s.Name], &watch{others: map[string]bool{}})
	c.watches[s.Name], w.Submission = w, s
	return w
}

// forget drops a submission. Any lines that it still has are unsent again.
func (c *collector) forget(w *watch) error {
	delete(c.watches, w.Name)
	return c.store.Unpack(w.Submission)
}

// inDoubt reports a submission that the provider does not list, and that is soon to be sent again.
func (c *collector) inDoubt() bool {
	for _, w := range c.watches {
		if w.Stage == journal.Creating && !w.unsure {
			return true
		}
	}
	return false
}

// collect asks after each submission once, and reports whether any run has been given an outcome.
func (c *collector) collect(ctx context.Context) (collected bool, fault error) {
	watches, fault := c.read(ctx)
	if slices.ContainsFunc(watches, (*watch).withdrawnMeanwhile) {
		problems := []error{ErrWithdrawn}
		for _, w := range watches { // one that was being uploaded could not be cancelled then
			if w.withdrawnMeanwhile() {
				problems = append(problems, c.cancel(ctx, w))
			}
		}
		return false, errors.Join(problems...)
	}
	for _, w := range watches {
		ended, err := c.follow(ctx, w)
		// A lasting fault of one must not keep the results of the others from being saved.
		collected = collected || ended
		if fault == nil || err != nil && !passing(err) {
			fault = err
		}
	}
	collected, c.handedBack = collected || c.handedBack, false
	return collected, fault
}

func (w *watch) withdrawnMeanwhile() bool { return w.Withdrawn == journal.ByUser && !w.expected }

func (c *collector) follow(ctx context.Context, w *watch) (ended bool, err error) {
	l, err := c.lane(ctx, w.Lane)
	if err == nil && w.Stage == journal.Creating {
		err = c.find(ctx, l, w)
	}
	if err != nil || w.Stage != journal.Standing {
		return false, err
	}
	status, err := l.api.Status(ctx, w.Remote)
	if err == nil && status.Phase < batchapi.Ended {
		return false, c.attend(ctx, l, w, status)
	} else if err == nil && status.Phase == batchapi.QueueFull {
		_ = l.api.Tidy(ctx, w.Remote) // left behind, an upload only takes space
		return false, c.onFullQueue(l, w, status.Fault)
	}
	busy := false
	if err == nil {
		busy, err = c.deliverSubmission(ctx, l, w, status)
	}
	_, short := errors.AsType[shortResultsError](err)
	if fault := presets.FaultOf(err); (fault == presets.Setup || short) && w.Withdrawn == journal.ByUser {
		c.note(fmt.Sprintf("Giving up on submission %s, whose calls count as lost: %v.", w.Remote, err))
		busy, err = c.endAll(ctx, w.Name, presets.Reply{Bill: presets.Billed}, batchapi.ErrNotRun)
	} else if fault == presets.Setup || short {
		err = fmt.Errorf("submission %s cannot be collected: %w. If it is gone for good, cancel the batch to have its calls made again", w.Remote, err)
	}
	if err != nil || busy {
		return busy, err
	}
	if err := c.forget(w); err != nil {
		return true, err
	}
	_ = l.api.Tidy(ctx, w.Remote)
	for _, l := range c.lanes {
		l.waitsForRoom = false
	}
	if status.Phase == batchapi.Cancelled && w.Withdrawn == "" {
		return true, ErrWithdrawn
	}
	return true, nil
}

// find settles whether the provider has a submission that it never acknowledged.
func (c *collector) find(ctx context.Context, l *lane, w *watch) (err error) {
	for _, other := range c.watches {
		w.others[other.Remote] = true
	}
	w.Remote, err = l.api.Find(ctx, w.sent(), w.others)
	switch {
	case errors.Is(err, batchapi.ErrUnsure):
		if !w.unsure {
			c.note(fmt.Sprintf("The provider has a batch that may be the unacknowledged submission of %d calls. Nothing is sent again until it has ended, and shows whose it is.", w.Lines))
		}
		w.unsure = true
		return nil
	case err != nil:
		return err
	case w.Remote != "":
		w.Stage = journal.Standing
		return c.store.SaveSubmission(w.Submission)
	case w.missingSince.IsZero():
		w.missingSince = time.Now()
	}
	// The provider may still be taking it in, which is slower for a large one.
	const bytesPerDoubt = 16 << 20
	w.unsure = false
	if time.Since(w.missingSince) < timing.doubt*time.Duration(1+w.Bytes/bytesPerDoubt) {
		return nil
	}
	if err := c.forget(w); err != nil {
		return err
	}
	c.handedBack = true
	_, err = c.endAll(ctx, "", presets.Reply{}, batchapi.ErrNotRun)
	return err
}

func (w *watch) sent() batchapi.Submission {
	return batchapi.Submission{Name: w.Name, Route: w.Route, Lines: w.Lines, Began: w.Created}
}

// attend notes the progress of a submission under way, and takes it back if it is of no more use as it is.
func (c *collector) attend(ctx context.Context, l *lane, w *watch, status batchapi.Status) (err error) {
	if w.phase == batchapi.Validating && status.Phase == batchapi.Working {
		l.accepted()
	}
	w.phase = status.Phase
	if status.Finished != w.Finished {
		w.Finished, w.Moved = status.Finished, time.Now()
		err = c.store.SaveSubmission(w.Submission)
	}
	left := w.Lines - w.Finished
	switch {
	case err != nil || w.Withdrawn != "":
	case !w.Wanted:
		err = c.withdraw(w, journal.Unwanted)
	case left > 0 && left <= max(1, w.Lines/50) && w.Finished >= 9*left && time.Since(w.Moved) >= timing.straggle:
		c.note(fmt.Sprintf("The last %d of the %d calls in submission %s stand still. Taking them back for the next wave, so that the others can go on.", left, w.Lines, w.Remote))
		err = c.withdraw(w, journal.Straggling)
	}
	if err == nil && w.Withdrawn != "" && !w.cancelled {
		// A refusal means that it is ending already, and the next look will show that.
		w.cancelled = !passing(l.api.Cancel(ctx, w.Remote))
	}
	return err
}

func (c *collector) withdraw(w *watch, why journal.Withdrawal) error {
	w.Withdrawn = why
	return c.store.Withdraw(w.Submission, why)
}
