package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

func (a *app) diffCommand() *cobra.Command {
	var undone int
	cmd := &cobra.Command{
		Use:   "diff RUN [TASK]",
		Short: "Print what a run or a task has changed in files, as a patch",
		Long: `Print a patch of a task's changes to files, even if they were undone, or of all those of a run that
were not. Task 0 is the solo agent or the planner.`,
		Example:           "  baton diff last\n  baton diff last 2 | git apply",
		Args:              arguments(1, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			only, err := term.TaskNumbers(args[1:])
			if err != nil {
				return err
			}
			earlier := cmd.Flags().Changed("undone")
			if earlier && len(only) == 0 {
				return errors.New("--undone needs a TASK")
			}
			return a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error {
				write := func(to io.Writer) error {
					if earlier {
						return engine.DiffUndone(cmd.Context(), to, args[0], only[0], undone)
					}
					return engine.Diff(cmd.Context(), to, args[0], only...)
				}
				if !term.Is(a.stdout) {
					return write(a.stdout)
				}
				var patch strings.Builder
				if err := write(&patch); err != nil {
					return err
				}
				_, err := io.WriteString(a.stdout, term.Safe(patch.String()))
				return err
			})
		},
	}
	cmd.Flags().IntVar(&undone, "undone", 0, "print what the task's `N`th undo took away, even if it has worked again since")
	return cmd
}

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo RUN TASK",
		Short: "Take back a task's changes to files",
		Long: `Take back a task's changes to files. A file that someone else has changed since is left alone, and
the exit code is then 1. baton diff still has the changes. Task 0 is the solo agent or the planner.`,
		Example:           "  baton undo last 2",
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := term.TaskNumbers(args[1:])
			if err != nil {
				return err
			}
			return a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error {
				undone, err := engine.Undo(cmd.Context(), args[0], task[0])
				if err != nil {
					return err
				}
				fmt.Fprintln(a.stderr, term.Undone(undone))
				if len(undone.Left) > 0 {
					return &exitError{code: exitFailed}
				}
				return nil
			})
		},
	}
}
