package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/support/moment"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

var statuses = []string{"running", "paused", "done", "failed", "cancelled"}

func (a *app) runsCommand() *cobra.Command {
	var status, search, since, until string
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List the stored runs, newest first",
		Example: "  baton runs\n  baton runs --status paused --json\n  baton runs --search 'refund globex' --since 7d",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if status = strings.ToLower(status); status != "" && !slices.Contains(statuses, status) {
				return fmt.Errorf("--status %s: it is one of %s", status, strings.Join(statuses, ", "))
			}
			filter := orchestrator.Filter{Status: orchestrator.Status(status), Search: search}
			var err error
			if filter.Since, err = moment.Start(since); err != nil {
				return fmt.Errorf("--since %w", err)
			} else if filter.Until, err = moment.End(until); err != nil {
				return fmt.Errorf("--until %w", err)
			}
			err = a.withEngine(cmd.Context(), existingStore, func(engine *orchestrator.Engine) error {
				if asJSON {
					return a.listJSON(cmd.Context(), engine, filter)
				}
				return a.listTable(cmd.Context(), engine, filter, all)
			})
			if !errors.Is(err, orchestrator.ErrNoStore) {
				return err
			} else if asJSON {
				return a.printJSON([]int{})
			}
			fmt.Fprintln(a.stderr, err)
			return nil
		},
	}
	cmd.Flags().StringVar(&status, "status", "", "only the runs that are "+strings.Join(statuses, ", "))
	cmd.Flags().StringVar(&search, "search", "", "only the runs with all these `WORDS` in their goal, inputs or answer")
	cmd.Flags().StringVar(&since, "since", "", "only the runs that started at or after `WHEN`: a date, a time, or an age such as 7d")
	cmd.Flags().StringVar(&until, "until", "", "only the runs that started by `WHEN`; a date counts whole")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every run as JSON, without its tasks")
	cmd.Flags().BoolVar(&all, "all", false, fmt.Sprintf("show more than the newest %d in the table", tableRows))
	_ = cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(statuses, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}

const tableRows = 100

func (a *app) listTable(ctx context.Context, engine *orchestrator.Engine, filter orchestrator.Filter, all bool) error {
	table, rows := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0), 0
	fmt.Fprintln(table, "RUN\tAGENT\tSTATUS\tTASKS\tCALLS\tCOST\tSTARTED\tABOUT\tNOTE")
	for run, err := range engine.Runs(ctx, filter) {
		if err != nil {
			return err
		}
		rows++
		if rows > tableRows && !all {
			defer fmt.Fprintln(a.stderr, "There are older runs: add --all to see them.")
			break
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d/%d\t%d\t%s\t%s\t%s\t%s\n", run.Run, term.Line(run.Agent, 30), run.Status, run.Tasks-run.OpenTasks,
			run.Tasks, run.Usage.Calls, term.Cost(run.Usage.Cost), run.Started.Format(time.DateTime),
			term.Line(engineapi.Of(engine).About(ctx, run.Run), 50), term.Line(run.Cause, 60))
	}
	return table.Flush()
}

// listJSON streams, since a store may hold more runs than memory does.
func (a *app) listJSON(ctx context.Context, engine *orchestrator.Engine, filter orchestrator.Filter) error {
	separator := ""
	fmt.Fprint(a.stdout, "[")
	for run, err := range engine.Runs(ctx, filter) {
		if err != nil {
			return err
		}
		result, err := engine.Show(ctx, run.Run)
		if err != nil { // one damaged run must not hide the rest
			result = &orchestrator.Result{Run: run.Run, Agent: run.Agent, Status: run.Status, Usage: run.Usage, Error: err.Error()}
		}
		fmt.Fprint(a.stdout, separator)
		result.Tasks, separator = nil, ","
		if err := a.printJSON(result); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(a.stdout, "]")
	return err
}
