package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN|AGENT",
		Short: "End a live or paused run, or withdraw a batch's calls from a Batch API",
		Long: `End a live or paused run, and keep its finished work. Given an agent file, withdraw all that its
batch has submitted to a Batch API. The replies that are finished by then are kept.`,
		Example:           "  baton cancel q1\n  baton cancel triage.yaml",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.withEngine(ctx, existingStore, func(engine *orchestrator.Engine) error {
				summary, err := engine.Summary(ctx, args[0])
				if errors.Is(err, orchestrator.ErrNotFound) {
					return a.withdraw(ctx, engine, args[0], err)
				} else if err != nil {
					return err
				}
				return a.cancel(ctx, engine, summary)
			})
		},
	}
}

func (a *app) cancel(ctx context.Context, engine *orchestrator.Engine, run orchestrator.Summary) error {
	if err := a.editWith(ctx, engine, run.Run, orchestrator.Edit{Op: orchestrator.EditCancel}); err != nil {
		return err
	}
	if result, err := engine.Show(ctx, run.Run); err == nil {
		for _, note := range result.Notes {
			if note.Kind == runtype.NoteFiles {
				fmt.Fprintln(a.stderr, "ℹ️ "+term.Safe(term.NoteText(note)))
			}
		}
	}
	if submitted, err := engineapi.Of(engine).Store().HasLines(ctx, run.Run); err != nil || !submitted {
		return err
	}
	withdrawn, standing, err := batch.WithdrawUnwanted(ctx, engine, run.Batch)
	switch {
	case err != nil:
		return &exitError{exitFailed, err}
	case withdrawn > 0:
		fmt.Fprintf(a.stderr, "withdrew %s from the Batch API\n", term.Count(withdrawn, "submission"))
	case standing > 0:
		fmt.Fprintf(a.stderr, "Its call shares a submission with other rows, and may be billed. To withdraw them all: %s cancel AGENT\n", a.commandLine())
	}
	return nil
}

// withdraw also takes the name of a file that is gone, whose submissions may still be billed.
func (a *app) withdraw(ctx context.Context, engine *orchestrator.Engine, agentFile string, noSuchRun error) error {
	path, err := filepath.Abs(agentFile)
	if err != nil {
		return err
	}
	withdrawn, err := batch.Withdraw(ctx, engine, &config.Agent{File: path})
	if errors.Is(err, batch.ErrNothingSubmitted) {
		if file, missing := os.Stat(path); missing != nil || file.IsDir() {
			return noSuchRun
		}
		return fmt.Errorf("%s: %w", agentFile, err)
	} else if withdrawn > 0 {
		fmt.Fprintf(a.stderr, "withdrew %s from the Batch API. The next %s batch keeps what was answered, and makes the other calls again.\n",
			term.Count(withdrawn, "submission"), a.commandLine())
	}
	if err != nil {
		return &exitError{exitFailed, err}
	}
	return nil
}
