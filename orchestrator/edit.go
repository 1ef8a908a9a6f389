package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/pause"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/presets"
)

// RefusedError is the error of an edit, a new run or a resumption that cannot be had as asked for.
// Nothing has changed.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

func refused(why error) error { return &RefusedError{why.Error()} }

// PlanTools describes the plan tool and the five todo tools, for EditTool.
func PlanTools() []presets.Tool { return protocol.PlanTools() }

const (
	inboxPoll   = 50 * time.Millisecond
	verdictPoll = 10 * time.Millisecond
	// verdictPatience outlasts the lease of a dead worker.
	verdictPatience = 30 * time.Second
)

// editRequest is an edit on its way to a live run, from the inbox or from this process.
type editRequest struct {
	edit  Edit
	inbox int64 // its number there, or 0

	done chan struct{}
	verdict
	err error
}

type verdict struct {
	Said    string `json:"said,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

func (v verdict) outcome() (string, error) {
	if v.Refusal != "" {
		return "", &RefusedError{v.Refusal}
	}
	return v.Said, nil
}

// Edit changes a run, whether it is live in this process or another, paused or over. It returns
// once the edit is saved, with a line that says what was done, or with a *RefusedError. It does
// not resume a paused run.
func (e *Engine) Edit(ctx context.Context, id string, edit Edit) (string, error) {
	if len(edit.Text)+len(edit.Title)+len(edit.Result) > sizes.MaxReplyBytes {
		return "", &RefusedError{fmt.Sprintf("the text is past the limit of %d MiB", sizes.MaxReplyBytes>>20)}
	}
	if r := e.liveRun(id); r != nil {
		request := &editRequest{edit: edit, done: make(chan struct{})}
		select {
		case r.edits <- request:
			<-request.done
			if request.err != nil {
				return "", request.err
			}
			return request.outcome()
		case <-r.gone:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	stored, err := e.find(ctx, id)
	if err != nil {
		return "", err
	}
	v, err := e.editUnowned(ctx, stored.ID, &edit)
	if errors.Is(err, ErrOwned) {
		v, err = e.editThroughInbox(ctx, stored, edit)
	}
	if err != nil {
		return "", err
	}
	return v.outcome()
}

// editUnowned takes a run for a moment, and deals with its inbox and then with one more edit, if any.
func (e *Engine) editUnowned(ctx context.Context, id string, edit *Edit) (v verdict, err error) {
	r, err := e.claim(ctx, id, Attendance{})
	if err != nil {
		return v, err
	}
	defer r.lease.Release()
	waiting, err := e.store.Inbox(ctx)
	if err = errors.Join(err, r.pauseIfOrphaned()); err != nil {
		return v, err
	}
	for _, posted := range waiting {
		if posted.Run == id {
			r.receive(fromInbox(posted))
		}
	}
	if edit != nil {
		v = r.apply(*edit)
	}
	if err = r.commit(); err == nil {
		r.cacheState()
	}
	return v, err
}

// editThroughInbox leaves an edit for the run's owner and waits for the verdict. Should the run end or
// its owner die first, this process deals with the edit itself, so it is applied exactly once.
func (e *Engine) editThroughInbox(ctx context.Context, stored journal.Run, edit Edit) (v verdict, err error) {
	t, err := e.loadAgent(ctx, stored.Agent)
	if err != nil {
		return v, err
	}
	body, err := json.Marshal(t.redactEdit(edit))
	if err != nil {
		return v, err
	}
	n, err := e.store.Post(stored.ID, body)
	if err != nil {
		return v, err
	}
	defer func() { _ = e.store.Discard(n) }() // left behind, it only takes a little space
	ctx, cancel := context.WithTimeoutCause(ctx, verdictPatience, errors.New("its process may be suspended"))
	defer cancel()
	for pause.For(ctx, verdictPoll) {
		if body, err = e.store.Verdict(ctx, n); err != nil {
			return v, err
		} else if body != nil {
			err = json.Unmarshal(body, &v)
			return v, err
		}
		if _, err := e.editUnowned(ctx, stored.ID, nil); err != nil && !errors.Is(err, ErrOwned) {
			return v, err
		}
	}
	return v, fmt.Errorf("the run's owner has not answered, so the edit may or may not be applied: %w", context.Cause(ctx))
}

func fromInbox(posted journal.InboxItem) *editRequest {
	request := &editRequest{inbox: posted.N}
	_ = json.Unmarshal(posted.Body, &request.edit) // the rules refuse what is left of a damaged edit
	return request
}

func (r *run) receive(request *editRequest) {
	if request.inbox == 0 {
		request.verdict = r.apply(request.edit)
		r.answered = append(r.answered, request)
		return
	}
	if r.read[request.inbox] {
		return
	}
	if r.read == nil {
		r.read = map[int64]bool{}
	}
	r.read[request.inbox] = true
	body, _ := json.Marshal(r.apply(request.edit)) // two strings
	r.verdicts = append(r.verdicts, journal.InboxItem{N: request.inbox, Body: body})
}

// apply has the rules decide on an edit, and stops the calls that it has made pointless.
func (r *run) apply(edit Edit) verdict {
	redacted := r.agent.redactEdit(edit)
	said, err := r.step(record.Input{Kind: record.Edited, Edit: &redacted})
	if err != nil {
		return verdict{Refusal: err.Error()}
	}
	for serial, f := range r.active {
		if !r.state.Awaits(f.Call) {
			r.cancelCall(serial)
		}
	}
	return verdict{Said: said}
}

func (t *preparedAgent) redactEdit(edit Edit) Edit {
	edit.Title, edit.Text, edit.Result = t.redact(edit.Title), t.redact(edit.Text), t.redact(edit.Result)
	return edit
}
