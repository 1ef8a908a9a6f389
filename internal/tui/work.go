package tui

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/baton/baton/internal/chat"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// This file holds what takes too long for the window's own goroutine.

// workEnded tells how the agent's work, or a command that switches chats, ended.
type workEnded struct {
	result *orchestrator.Result
	err    error
}

// edited tells what came of an edit.
type edited struct {
	op, said string
	err      error
}

// refreshEvery is how soon an edit from another process shows while nothing runs here.
const refreshEvery = 100 * time.Millisecond

// work starts the one job that the user can stop.
func (m *model) work(job func(context.Context) (*orchestrator.Result, error)) {
	ctx, stop := context.WithCancel(m.ctx)
	m.stop = stop
	m.jobs.Go(func() {
		defer stop()
		result, err := job(ctx)
		m.inbox.put(workEnded{result, err})
	})
}

func (m *model) busy() bool { return m.stop != nil }

func (m *model) goOn() {
	if !m.busy() {
		m.sent = ""
		m.work(m.conversation.GoOn)
	}
}

func (m *model) onWorkEnded(ended workEnded) tea.Cmd {
	m.stop, m.last = nil, ended
	switch r := ended.result; {
	case ended.err != nil && !m.chatting && m.conversation.Run() == "":
		return tea.Quit // there is no run to look at
	case ended.err != nil:
		m.say(bad, "", ended.err.Error())
		if r == nil && m.message.Value() == "" {
			m.message.SetValue(m.sent)
		}
	case r == nil:
	case m.chatting:
		m.say(faint, "  ", chat.UnlistedNotes(r))
		m.onUpdate(chat.Explain(r))
	case r.Status == orchestrator.Done:
		m.say(good, "", term.Outcome(r))
	default:
		outcome := *r
		outcome.Error = r.Cause // the advice is for the command line
		m.say(bad, "", term.Outcome(&outcome))
	}
	return nil
}

func (m *model) edit(edit orchestrator.Edit) {
	select {
	case m.edits <- edit:
	default:
		m.flash(bad, "The last edits are still being saved, so this one was not made.")
	}
}

// serveEdits makes the user's edits in order, and between them looks for those of other processes.
func (m *model) serveEdits() {
	refresh := time.NewTicker(refreshEvery)
	defer refresh.Stop()
	// An edit that the user has entered is saved even if they leave at once.
	ctx, cancel := context.WithCancel(context.WithoutCancel(m.ctx))
	defer cancel()
	defer context.AfterFunc(m.ctx, func() { time.AfterFunc(time.Second, cancel) })()
	for failing := false; m.ctx.Err() == nil || len(m.edits) > 0; {
		select {
		case edit := <-m.edits:
			said, err := m.conversation.Edit(ctx, edit)
			m.inbox.put(edited{edit.Op, said, err})
		case <-refresh.C:
			err := m.conversation.Refresh(ctx)
			if err != nil && !failing {
				m.inbox.put(chat.Update{Kind: chat.Trouble, Text: err.Error()})
			}
			failing = err != nil
		case <-m.ctx.Done():
		}
	}
}

func (m *model) onEdited(e edited) {
	if _, refused := errors.AsType[*orchestrator.RefusedError](e.err); refused {
		m.flash(bad, "Refused: "+e.err.Error())
		return
	} else if e.err != nil {
		m.flash(bad, e.err.Error())
		return
	}
	m.flash(good, e.said)
	switch e.op { // these ask for more work; after other edits the user may have more to make
	case orchestrator.EditApprove, orchestrator.EditReject, orchestrator.EditAnswer, orchestrator.EditRetry:
		if m.standing.Status == orchestrator.Paused {
			m.goOn()
		}
	}
}
