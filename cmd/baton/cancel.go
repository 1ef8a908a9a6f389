package main

import (
	"github.com/spf13/cobra"

	"github.com/baton/baton/orchestrator"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel RUN",
		Short:             "End a live or paused run, and keep its finished work",
		Example:           "  baton cancel q1",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.edit(cmd.Context(), args[0], orchestrator.Edit{Op: orchestrator.EditCancel})
		},
	}
}
