package chat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// Once sends one message, and writes its progress to log. It leaves it to the caller to show the
// replies: any remarks and questions that this message brought, then the answer.
func Once(ctx context.Context, options Options, message string, log io.Writer) (result *orchestrator.Result, replies []string, err error) {
	p := &printer{out: log, log: log, once: true}
	c := New(options, p.show)
	if options.Resume != "" {
		if err := c.bringBack(ctx, options.Resume); err != nil {
			return nil, nil, err
		}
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
	// Interrupts is set when a person is typing. They are then prompted, and asked for their
	// verdicts. An interrupt stops the reply, or at the prompt the chat. Without a person, the chat
	// ends at the first line that goes wrong, since later ones build on it.
	Interrupts <-chan os.Signal

	console *term.Console
	ahead   string // a command that came in with a pasted message
}

// ErrInterrupt is what Chat returns for an interrupt at the prompt.
var ErrInterrupt = errors.New("interrupted")

// Chat goes on until the input ends or the user leaves, and returns the run's id if there is one.
// Without a person, the Result is that of a message that ended the chat, or whose question the
// input left unanswered.
func (l *Lines) Chat(ctx context.Context, options Options) (run string, stopped *orchestrator.Result, err error) {
	l.console = term.NewConsole(l.In, l.Log)
	attended := l.Interrupts != nil
	if options.Run.Approve = nil; attended {
		options.Run.Approve = l.console.Approve
	}
	p := &printer{out: l.Out, log: l.Log}
	c := New(options, p.show)
	sent := false
	for err = c.Begin(ctx); err == nil && stopped == nil; {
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
		case errors.Is(fault, ErrQuit), fault != nil && !attended:
			err = fault
		case fault != nil:
			c.tell(Trouble, fault.Error())
		case result == nil:
		case attended || result.Status == orchestrator.Done || HandedBack(result) || AwaitsAnswer(result):
			sent = true
			c.explain(result)
		default:
			stopped = result
		}
	}
	if last := c.result(); sent && !attended && errors.Is(err, io.EOF) && last != nil && AwaitsAnswer(last) {
		stopped = last
	}
	if errors.Is(err, io.EOF) || errors.Is(err, ErrQuit) {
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

// pasteGap is the longest pause between the lines of one paste.
const pasteGap = 25 * time.Millisecond

// ttyLine is what Linux keeps of a typed line. It drops the rest without a sign.
const ttyLine = 4095

// read returns the next message or command. Lines that are pasted together are one message.
func (l *Lines) read(ctx context.Context) (line string, err error) {
	if l.Interrupts == nil {
		line, err = l.console.ReadLine(ctx, "")
		return strings.TrimPrefix(line, "\uFEFF"), err
	}
	if line, l.ahead = l.ahead, ""; line != "" {
		return line, nil
	}
	ctx, done := l.interruptible(ctx)
	defer done()
	if line, err = l.console.ReadLine(ctx, "\n> "); ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		fmt.Fprintln(l.Log)
		return "", err
	}
	lines := []string{line}
	for more := command(line) == nil; more; {
		soon, cancel := context.WithTimeout(ctx, pasteGap)
		next, ended := l.console.ReadLine(soon, "")
		cancel()
		if more = ended == nil && len(command(next)) != 1; more {
			lines = append(lines, next)
		} else {
			l.ahead = next
		}
	}
	if slices.ContainsFunc(lines, func(line string) bool { return len(line) == ttyLine }) {
		fmt.Fprintf(l.Log, "Not sent: the terminal cut a line off at %d bytes. For such a text, use --tui or -p -.\n", ttyLine)
		return "", nil
	}
	return strings.Join(lines, "\n"), nil
}
