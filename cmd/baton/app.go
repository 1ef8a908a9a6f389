package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// app is what every command shares: the streams and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	db             string
	verbose        bool
}

func (a *app) logger() zerolog.Logger {
	level := zerolog.InfoLevel
	if a.verbose {
		level = zerolog.DebugLevel
	}
	console := zerolog.ConsoleWriter{Out: zerolog.SyncWriter(a.stderr), NoColor: true, TimeFormat: "15:04:05"}
	return zerolog.New(console).Level(level).With().Timestamp().Logger()
}

// attend shows a run's progress and, on a terminal, asks its questions.
func (a *app) attend(wait time.Duration) orchestrator.Attendance {
	attendance := orchestrator.Attendance{OnEvent: term.Progress(a.stderr), Wait: wait}
	if term.Is(a.stdin) && term.Is(a.stderr) {
		console := term.NewConsole(a.stdin, a.stderr)
		attendance.OnEvent, attendance.Approve = term.Progress(console), console.Approve
	}
	return attendance
}

// report prints how a run went, and returns the error that gives its exit code.
func (a *app) report(result *orchestrator.Result, asJSON bool) error {
	var err error
	if asJSON {
		err = a.printResult(result)
	} else if result.Answer != "" {
		err = term.Write(a.stdout, result.Answer+"\n")
	}
	for _, note := range result.Notes {
		if note.More > 0 { // the listed ones were shown as they came
			fmt.Fprintln(a.stderr, "ℹ️ "+term.Safe(term.NoteText(note)))
		}
	}
	fmt.Fprintln(a.stderr, term.Outcome(result))
	switch {
	case err != nil:
		return &exitError{exitFailed, err}
	case result.Status == orchestrator.Done:
		return nil
	case result.Status.Over():
		return &exitError{code: exitFailed}
	default:
		return &exitError{code: exitPaused}
	}
}

// arguments checks the number of a command's arguments, and shows its usage if that is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && least == 1 && strings.Contains(cmd.Use, " RUN") {
			return fmt.Errorf("usage: %s. For the newest run: %s last. To list them: baton runs", cmd.UseLine(), cmd.CommandPath())
		} else if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s; see %s --help", cmd.UseLine(), cmd.CommandPath())
		}
		return nil
	}
}

// completeRuns offers the newest runs for a command's first argument.
func (a *app) completeRuns(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ids := []cobra.Completion{orchestrator.Last}
	_ = a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error { // no store, no runs
		for run, err := range engine.Runs(cmd.Context(), orchestrator.Filter{Single: true}) {
			if err != nil || len(ids) > 30 {
				return err
			}
			ids = append(ids, cobra.CompletionWithDesc(run.Run, term.Line(run.Agent, 40)+", "+string(run.Status)))
		}
		return nil
	})
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
