package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/orchestrator"
)

// ErrNothingSubmitted is returned for a batch that has no submission to withdraw.
var ErrNothingSubmitted = errors.New("its batch has nothing with a Batch API")

// Withdraw cancels all that an agent's batch, its other models and its judges have with Batch APIs, and returns how many submissions that was.
// It reads only the agent's File or, without one, its Name. An invocation that waits for them pauses. The
// next one keeps the replies that the provider had finished, and makes the other calls again.
func Withdraw(ctx context.Context, engine *orchestrator.Engine, agent *config.Agent) (int, error) {
	all, err := storedBatches(ctx, engineapi.Of(engine).Store())
	if err != nil {
		return 0, err
	}
	defaultID := defaultIDOf(agent, engine.Path())
	total := 0
	for _, l := range all {
		if l.isOfFile(defaultID) {
			withdrawn, _, failed := withdraw(ctx, engine, l.stored.ID, journal.ByUser)
			total, err = total+withdrawn, errors.Join(err, failed)
		}
	}
	if total > 0 || err != nil {
		return total, err
	}
	// The file may have been renamed since it submitted.
	var others []string
	for _, l := range all {
		if standing, err := l.store.Submissions(ctx, l.stored.ID); err != nil {
			return 0, err
		} else if len(standing) > 0 {
			others = append(others, cmp.Or(l.notes.File, l.stored.Name))
		}
	}
	if len(others) > 0 {
		return 0, fmt.Errorf("%w; there are submissions under the name %s", ErrNothingSubmitted, strings.Join(others, ", "))
	}
	return 0, ErrNothingSubmitted
}

// WithdrawUnwanted cancels those submissions of a batch that no row waits for, as after its rows were
// cancelled. It returns how many it has cancelled, and how many still stand.
func WithdrawUnwanted(ctx context.Context, engine *orchestrator.Engine, batch string) (withdrawn, standing int, err error) {
	return withdraw(ctx, engine, batch, journal.Unwanted)
}

func withdraw(ctx context.Context, engine *orchestrator.Engine, batch string, why journal.Withdrawal) (withdrawn, standing int, err error) {
	c := newCollector(engine, batch, func(string) {})
	watches, err := c.read(ctx)
	problems := []error{err}
	for _, w := range watches {
		if why == journal.Unwanted && (w.Wanted || w.Withdrawn != "") {
			standing++
		} else if err := errors.Join(c.withdraw(w, why), c.cancel(ctx, w)); err != nil {
			problems = append(problems, fmt.Errorf("a submission of %d calls may still be worked on, and billed: %w", w.Lines, err))
		} else {
			withdrawn++
		}
	}
	return withdrawn, standing, errors.Join(problems...)
}

// cancel changes nothing in the store, since another process may have the batch.
func (c *collector) cancel(ctx context.Context, w *watch) error {
	l, err := c.lane(ctx, w.Lane)
	if err == nil && w.Stage == journal.Creating {
		w.Remote, err = l.api.Find(ctx, w.sent(), w.others)
	}
	if err != nil || w.Remote == "" {
		return err
	}
	if err = l.api.Cancel(ctx, w.Remote); err != nil {
		if status, unread := l.api.Status(ctx, w.Remote); unread == nil && status.Phase >= batchapi.Ended {
			return nil
		}
	}
	return err
}
