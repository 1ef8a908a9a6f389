// Package chat is line mode: a chat on standard input and output.
package chat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// Once sends one message, to a new chat or to the one that resume names, and writes its progress to log.
// It leaves it to the caller to show the
// replies: any remarks and questions that this message brought, then the answer.
func Once(ctx context.Context, options session.Options, resume, message string, log io.Writer) (result *orchestrator.Result, replies []string, err error) {
	p := &printer{out: log, log: log, once: true}
	c := session.New(options, p.show)
	if resume != "" {
		back, err := c.Open(ctx, resume)
		if err != nil {
			return nil, nil, err
		}
		p.note(session.Greeting(back.Run, c.Agent()))
	}
	if result, err = c.Ask(ctx, message); result == nil {
		return nil, nil, err
	}
	return result, orchestrator.Exchange{Remarks: p.remarks, Answer: result.Answer}.Replies(), err
}

// Lines is a chat that reads a message or a command from each line.
type Lines struct {
	In       io.Reader
	Out, Log io.Writer
	// Resume names a chat to begin with.
	Resume string
	// Interrupts is set when a person is typing. They are then prompted, and asked for their
	// verdicts. An interrupt stops the reply, or at the prompt the chat. Without a person, the chat
	// ends at the first line that goes wrong, since later ones build on it.
	Interrupts <-chan os.Signal

	console *term.Console
	ahead   []string // what came in with the last line
}

// ErrInterrupt is what Chat returns for an interrupt at the prompt.
var ErrInterrupt = errors.New("interrupted")

// Chat goes on until the input ends or the user leaves, and returns the run's id if there is one.
// Without a person, the Result is that of a message that ended the chat, or whose question the
// input left unanswered.
func (l *Lines) Chat(ctx context.Context, options session.Options) (run string, stopped *orchestrator.Result, err error) {
	l.console = term.NewConsole(l.In, l.Log)
	l.console.Limit = session.MaxMessage
	attended := l.Interrupts != nil
	options.Run.Approve = nil
	if attended {
		options.Run.Approve = l.console.Approve
	}
	p := &printer{out: l.Out, log: l.Log}
	c := session.New(options, p.show)
	sent := false
	if l.Resume != "" {
		err = c.BringBack(ctx, l.Resume)
	}
	for err == nil && stopped == nil {
		var line string
		if line, err = l.read(ctx); err != nil || strings.TrimSpace(line) == "" {
			continue
		}
		working, done := l.interruptible(ctx)
		result, fault := c.Submit(working, line)
		done()
		switch {
		case ctx.Err() != nil || p.err != nil:
			err = errors.Join(ctx.Err(), p.err)
		case errors.Is(fault, session.ErrQuit), fault != nil && !attended:
			err = fault
		case fault != nil:
			p.note(fault.Error())
		case result == nil:
		case attended || result.Status == orchestrator.Done || session.HandedBack(result) || session.AwaitsAnswer(result):
			sent = true
			c.Explain(result)
		default:
			stopped = result
		}
	}
	if sent && !attended && errors.Is(err, io.EOF) && session.Asking(c.Standing().Waiting) != nil {
		stopped, err = c.Result(ctx)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, session.ErrQuit) {
		err = nil
	}
	return c.Run(), stopped, err
}

// interruptible returns a context that the next interrupt ends.
func (l *Lines) interruptible(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		select {
		case <-l.Interrupts:
			fmt.Fprintln(l.Log) // after the terminal's ^C
			cancel(ErrInterrupt)
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-watched
	}
}

// read returns the next message or command.
func (l *Lines) read(ctx context.Context) (string, error) {
	if l.Interrupts == nil {
		return l.readPiped(ctx)
	}
	if len(l.ahead) == 0 {
		text, err := l.readTyped(ctx)
		if err != nil {
			return "", err
		}
		l.ahead = entriesOf(text)
	}
	next := l.ahead[0]
	l.ahead = l.ahead[1:]
	return next, nil
}

func (l *Lines) readPiped(ctx context.Context) (string, error) {
	line, err := l.console.ReadLine(ctx, "")
	line = strings.TrimPrefix(line, "\uFEFF")
	if errors.Is(err, term.ErrLongLine) {
		return "", session.ErrTooLong
	} else if name, _ := session.Split(line); name == string(orchestrator.EditApprove) {
		return "", errors.New("a piped line never counts as an approval: use baton task approve")
	}
	return line, err
}

func (l *Lines) readTyped(ctx context.Context) (string, error) {
	ctx, done := l.interruptible(ctx)
	defer done()
	fmt.Fprintln(l.Log)
	switch text, err := l.console.ReadMessage(ctx, "> "); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, term.ErrCut):
		fmt.Fprintf(l.Log, "Not sent: %v. For such a text, use --tui or -p -.\n", err)
		return "", nil
	case err != nil:
		fmt.Fprintln(l.Log)
		return "", err
	default:
		return text, nil
	}
}

// entriesOf splits lines that came in together. They are one message, apart from commands at their
// start, and from a command of one word at their end.
func entriesOf(text string) (entries []string) {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for len(lines) > 1 {
		if name, _ := session.Split(lines[0]); name == "" {
			break
		}
		entries, lines = append(entries, lines[0]), lines[1:]
	}
	last := len(lines) - 1
	if name, args := session.Split(lines[last]); last > 0 && name != "" && args == "" {
		return append(entries, strings.Join(lines[:last], "\n"), lines[last])
	}
	return append(entries, strings.Join(lines, "\n"))
}
