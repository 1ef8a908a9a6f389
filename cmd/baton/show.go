package main

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

func (a *app) showCommand() *cobra.Command {
	var turns, asJSON bool
	var task int
	cmd := &cobra.Command{
		Use:               "show RUN",
		Short:             "Show a run's plan, results and answer",
		Example:           "  baton show last\n  baton show q1 --task 3 > part.md\n  baton show q1 --turns\n  baton show q1 --json",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error {
				result, err := engine.Show(cmd.Context(), args[0])
				switch {
				case err != nil:
					return err
				case cmd.Flags().Changed("task"):
					return a.showTask(result, task, asJSON)
				case asJSON && turns:
					return writeWithList(a.stdout, result, "turns", engine.Turns(cmd.Context(), result.Run)) // each holds its whole conversation
				case asJSON:
					return a.printResult(result)
				default:
					return a.show(cmd.Context(), engine, result, turns)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&turns, "turns", false, "add what each preset saw and said, with tokens, cost and time")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().IntVar(&task, "task", 0, "print only the result of the task with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("task", "turns")
	return cmd
}

// showTask prints nothing of a result that was not accepted, so that a script cannot take it for one.
func (a *app) showTask(result *orchestrator.Result, id int, asJSON bool) error {
	i := slices.IndexFunc(result.Tasks, func(t tasks.Task) bool { return t.ID == id })
	switch {
	case i < 0:
		return fmt.Errorf("run %s has no task %d; to see its tasks: %s show %[1]s", result.Run, id, a.commandLine())
	case asJSON:
		return a.printJSON(result.Tasks[i])
	case result.Tasks[i].Status != tasks.Done:
		return &exitError{exitFailed, fmt.Errorf("task %d is %s, so it has no result; to see it as it stands, add --json", id, result.Tasks[i].Status.Label())}
	default:
		return term.Write(a.stdout, result.Tasks[i].Result+"\n")
	}
}

func (a *app) show(ctx context.Context, engine *orchestrator.Engine, result *orchestrator.Result, turns bool) error {
	out := bufio.NewWriter(a.stdout)
	term.ShowRun(out, result)
	if turns {
		var shown term.Turns
		for turn, err := range engine.Turns(ctx, result.Run) {
			if err != nil {
				return err
			}
			shown.Show(out, turn)
		}
	}
	return out.Flush()
}
