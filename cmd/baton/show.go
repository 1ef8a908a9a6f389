package main

import (
	"bufio"
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

func (a *app) showCommand() *cobra.Command {
	var turns, asJSON bool
	cmd := &cobra.Command{
		Use:               "show RUN",
		Short:             "Show a run's plan, results and answer",
		Example:           "  baton show last\n  baton show q1 --turns\n  baton show q1 --json",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error {
				result, err := engine.Show(cmd.Context(), args[0])
				switch {
				case err != nil:
					return err
				case asJSON && turns:
					return a.showTurnsAsJSON(cmd.Context(), engine, result)
				case asJSON:
					return a.printJSON(result)
				default:
					return a.show(cmd.Context(), engine, result, turns)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&turns, "turns", false, "add what each preset saw and said, with tokens, cost and time")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) show(ctx context.Context, engine *orchestrator.Engine, result *orchestrator.Result, turns bool) error {
	out := bufio.NewWriter(a.stdout)
	term.ShowRun(out, result)
	if turns {
		n := 0
		for turn, err := range engine.Turns(ctx, result.Run) {
			if err != nil {
				return err
			}
			n++
			term.ShowTurn(out, n, turn)
		}
	}
	return out.Flush()
}

func (a *app) showTurnsAsJSON(ctx context.Context, engine *orchestrator.Engine, result *orchestrator.Result) error {
	shown := struct {
		*orchestrator.Result
		Turns []orchestrator.Turn `json:"turns"`
	}{result, []orchestrator.Turn{}}
	for turn, err := range engine.Turns(ctx, result.Run) {
		if err != nil {
			return err
		}
		shown.Turns = append(shown.Turns, turn)
	}
	return a.printJSON(shown)
}
