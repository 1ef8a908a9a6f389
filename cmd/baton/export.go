package main

import (
	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/transcript"
)

func (a *app) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "export RUN",
		Short:             "Print a run's transcript, with its agent's path relative to this folder",
		Example:           "  baton export last > report" + transcript.Suffix,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error {
				text, err := transcript.Export(cmd.Context(), engine, args[0], ".")
				if err != nil {
					return err
				}
				return term.Write(a.stdout, string(text))
			})
		},
	}
}
