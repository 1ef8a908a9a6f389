package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/runtype"
)

func attachTicket(t journal.Ticket, c journal.Commit, run string) journal.Commit {
	c.Ticket = t.ID
	if t.Enqueue != nil {
		c.Also = func(tx *journal.Tx) error { return t.Enqueue(tx, run) }
	}
	return c
}

// Enqueue gives a stored run a ticket, in place of any that it has. It only checks the limits: they
// are for whoever redeems the ticket to set.
func (e internal) Enqueue(ctx context.Context, id string, limits map[string]string, ticket journal.Ticket) error {
	r, err := e.claimSoon(ctx, id, Attendance{}, false)
	if err != nil {
		return err
	}
	defer r.lease.Release()
	if err = errors.Join(r.checkLimits(limits), r.pauseIfOrphaned()); err == nil {
		err = r.save(func(c journal.Commit) error { return r.lease.Append(attachTicket(ticket, c, id)) })
	}
	if err != nil {
		return fmt.Errorf("run %s: %w", id, err)
	}
	return nil
}

// accept may refuse a queued run, which then stays in the queue. dir is the folder that it was started in, and workspace
// the one that its tools work in.
type accept = func(agent *config.Agent, dir, workspace string) error

// Redeem works on a queued run as Resume does. After an error the run may still be in the queue. One that is
// interrupted keeps the ticket that its job came with, and is enqueued again.
func (e internal) Redeem(ctx context.Context, id string, ticket journal.Ticket, accept accept, options ResumeOptions, terms runtype.RowTerms) (*Result, error) {
	options.terms = terms
	r, err := e.claim(ctx, id, options.Attendance)
	if err != nil {
		if stored, unread := e.store.Run(ctx, id); errors.Is(unread, ErrNotFound) || unread == nil && stored.Ticket() != ticket.ID {
			err = journal.ErrNotQueued
		}
		return nil, err
	}
	defer r.lease.Release()
	if r.lease.Ticket() != ticket.ID {
		return nil, journal.ErrNotQueued
	}
	if err := accept(r.agent.Agent, r.state.Start.Dir, r.workspace()); err != nil {
		return nil, err
	}
	if err := r.reopen(ctx, options.Limits, nil); err != nil {
		return nil, err
	}
	if err := r.commit(); err != nil {
		return nil, err
	}
	r.lease.BeforeRelease = func(c journal.Commit) journal.Commit {
		if errors.Is(r.halt, ErrInterrupted) {
			return attachTicket(ticket, c, id)
		}
		r.lease.LeaveQueue()
		return c
	}
	return r.work(ctx)
}
