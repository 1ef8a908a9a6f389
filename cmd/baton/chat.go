package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/frontend/chat"
	"github.com/baton/baton/internal/session"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// chatFlags are those of baton chat.
type chatFlags struct {
	agentFlags
	prompt, resume    string
	once, tui, asJSON bool
	wait              time.Duration
}

func (a *app) chatCommand() *cobra.Command {
	var flags chatFlags
	cmd := &cobra.Command{
		Use:   "chat [AGENT]",
		Short: "Talk to an agent, with one plan for the whole conversation",
		Long: `Talk to a team or a solo agent. Replies go to stdout and progress to stderr. Each line is a
message, or a command: /help lists those. AGENT defaults to ` + defaultAgent + ".",
		Example: `  baton chat assistant.yaml --tui
  baton chat assistant.yaml -p "Create a.txt containing A"
  baton chat assistant.yaml --resume last -p - < question.txt`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.once = cmd.Flags().Changed("prompt")
			return a.chat(cmd.Context(), args, flags)
		},
	}
	flags.register(cmd, false)
	cmd.Flags().StringVarP(&flags.prompt, "prompt", "p", "", "send `TEXT`, print the reply and leave; - reads it from stdin")
	cmd.Flags().StringVar(&flags.resume, "resume", "", "bring this `RUN` back, or with \"last\" the agent's last chat")
	cmd.Flags().BoolVar(&flags.tui, "tui", false, "chat in a window, beside a live plan that you can edit")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "with -p, print the whole outcome as JSON")
	registerWait(cmd, &flags.wait)
	return cmd
}

func (a *app) chat(ctx context.Context, args []string, flags chatFlags) (err error) {
	switch {
	case flags.once && flags.tui:
		return errors.New("-p prints one answer and --tui opens a window: use one of them")
	case flags.asJSON && !flags.once:
		return errors.New("--json prints the outcome of one message, so it needs -p")
	case flags.tui:
		_, err = a.screen()
	case flags.prompt == "-":
		flags.prompt, err = a.readPrompt(ctx)
	}
	if err != nil {
		return err
	}
	agent, inputs, err := flags.load(args, config.Loader{RequireKeys: true})
	if err != nil {
		return err
	}
	options := session.Options{Agent: agent, Run: orchestrator.RunOptions{Inputs: inputs, Attendance: a.attend(flags.wait)}}
	if options.Limits, err = pairs("limit", flags.limits); err != nil {
		return err
	}
	if note := term.Scripted(agent); note != "" && flags.resume == "" {
		fmt.Fprintln(a.stderr, note)
	}
	return a.withEngine(ctx, flags.resume == "", func(engine *orchestrator.Engine) error {
		options.Engine = engine
		switch {
		case flags.tui:
			return a.chatInTUI(ctx, options, flags.resume)
		case !flags.once:
			return a.chatByLine(ctx, options, flags.resume)
		}
		result, replies, err := chat.Once(ctx, options, flags.resume, flags.prompt, a.stderr)
		switch {
		case result == nil:
			return err
		case flags.asJSON:
			return a.report(result, true)
		default:
			return a.reportChat(*result, replies)
		}
	})
}

// reportChat is report for a message, with the replies that are yet to be printed as its answer.
func (a *app) reportChat(result orchestrator.Result, replies []string) error {
	result.Answer = strings.Join(replies, "\n\n")
	if session.AwaitsAnswer(&result) {
		result.Error = fmt.Sprintf(`a question waits for you. To answer it, chat again with: --resume %s -p "TEXT"`, result.Run)
	}
	return a.report(&result, false)
}

// readPrompt reads all of stdin, unless a signal comes first.
func (a *app) readPrompt(ctx context.Context) (string, error) {
	var text []byte
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(a.stdin, session.MaxMessage+1))
		read <- err
	}()
	select {
	case err := <-read:
		if len(text) > session.MaxMessage {
			err = session.ErrTooLong
		}
		return string(text), err
	case <-ctx.Done():
		return "", &exitError{code: exitPaused}
	}
}

func (a *app) chatByLine(ctx context.Context, options session.Options, resume string) error {
	lines := chat.Lines{In: a.stdin, Out: a.stdout, Log: a.stderr, Resume: resume}
	if term.Is(a.stdin) {
		// Ignore takes SIGINT from the handler that ends the command, with no moment at which it kills.
		interrupts := make(chan os.Signal, 1)
		signal.Ignore(syscall.SIGINT)
		signal.Notify(interrupts, syscall.SIGINT)
		lines.Interrupts = interrupts
		fmt.Fprintf(a.stderr, "Chatting with %s. /help lists the commands, and Ctrl-C stops a reply.\n", term.Line(options.Agent.Name, 60))
	}
	run, stopped, err := lines.Chat(ctx, options)
	if stopped != nil {
		return a.reportChat(*stopped, nil)
	}
	return a.leaveChat(ctx, run, err)
}

// leaveChat says how to get the chat back, and returns the error that gives the exit code.
func (a *app) leaveChat(ctx context.Context, run string, err error) error {
	if run != "" {
		fmt.Fprintf(a.stderr, "The chat is saved. To bring it back: /resume %s\n", run)
	}
	if ctx.Err() != nil || errors.Is(err, chat.ErrInterrupt) {
		return &exitError{code: 128 + int(syscall.SIGINT)} // main puts any other signal's code in its place
	}
	return err
}
