package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// batchFlags are those of baton batch.
type batchFlags struct {
	agentFlags
	options batch.Options
	queue   queueFlag

	estimate, json bool
}

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   "batch AGENT [ROWS]",
		Short: "Run an agent on every row of a file",
		Long: `Make one run of each row of a CSV, TSV, JSON Lines, JSON, YAML or xlsx file, with its columns as
the inputs. ROWS defaults to the agent file's rows. Results come in the order of the rows.
The same command again goes on where it stopped, and runs only new, edited and unfinished rows.
The JSON output of one batch can be the rows of the next, which leaves out those that are not done.`,
		Example: `  baton batch triage.yaml tickets.xlsx --first 20 --out triaged.csv
  baton batch triage.yaml tickets.xlsx --max-cost 15 --out triaged.csv
  baton batch triage.yaml tickets.xlsx --max-cost 15 --retry-failed --out triaged.csv`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.json && !flags.estimate {
				return errors.New("--json is for --estimate; results are JSON Lines already, unless --out names a .csv, .tsv, .xlsx or .json file")
			} else if err := flags.complete(cmd, args); err != nil {
				return err
			}
			err := a.batch(cmd.Context(), args, flags)
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted before any row was started")
			}
			return err
		},
	}
	flags.register(cmd, false)
	a.registerBatch(cmd, &flags)
	return cmd
}

// registerBatch adds the flags that baton batch and baton eval share.
func (a *app) registerBatch(cmd *cobra.Command, flags *batchFlags) {
	o := &flags.options
	cmd.ValidArgsFunction = nil // rows come in many kinds of file
	cmd.Flags().StringVar(&o.Out, "out", "", "write the results to `FILE`: a table if it ends in .csv, .tsv or .xlsx, one list if in .json, else JSON Lines")
	cmd.Flags().BoolVar(&o.Overwrite, "overwrite", false, "let --out replace a file that was edited, or that this command did not write")
	cmd.Flags().IntVar(&o.Count, "count", 0, "make `N` runs with no file of rows, each with its number as the input n")
	cmd.Flags().BoolVar(&o.Dedup, "dedup", false, "let rows with equal inputs share one run")
	cmd.Flags().BoolVar(&o.KeepGoing, "keep-going", false, "do not pause when rows keep failing, or being rejected, for one cause")
	cmd.Flags().BoolVar(&o.BatchAPI, "batch-api", false, "send calls through the Batch APIs of OpenAI and Anthropic: half the price, and up to a day for each step")
	cmd.Flags().BoolVar(&o.Detach, "detach", false, "leave submitted calls with the provider and exit, for the same command to collect")
	cmd.Flags().BoolVar(&flags.estimate, "estimate", false, "print the likely calls, tokens and cost, and call nothing")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the estimate as JSON")
	cmd.Flags().IntVar(&o.Concurrency, "concurrency", batch.DefaultConcurrency, "run at most `N` rows at once")
	cmd.Flags().IntVar(&o.First, "first", 0, "try the first `N` rows, and project the cost and time of all")
	cmd.Flags().Func("max-cost", "pause before all invocations of the batch together cost more than `N`; +N allows N more, and none lifts the cap", flags.setCap)
	cmd.Flags().DurationVar(&o.Wait, "wait", time.Hour, "wait this long for a provider that is down, before pausing")
	cmd.Flags().StringVar(&o.Sheet, "sheet", "", "read this sheet of a workbook")
	cmd.Flags().StringVar(&o.Encoding, "encoding", "", "read rows that are not UTF-8, as in windows-1252")
	cmd.Flags().BoolVar(&o.RetryFailed, "retry-failed", false, "run failed rows anew with the current agent, and keep done ones")
	cmd.Flags().Bool(string(batch.Keep), false, "keep finished rows, though the agent has changed")
	cmd.Flags().Bool(string(batch.Rerun), false, "run rows again that finished under an earlier agent, reusing their unchanged turns")
	cmd.Flags().Bool(string(batch.Fresh), false, "run every row anew")
	a.registerQueue(cmd, &flags.queue)
}

func (f *batchFlags) setCap(text string) error {
	o := &f.options
	o.MaxCost, o.MoreCost, o.LiftCap = 0, 0, strings.EqualFold(text, "none")
	if o.LiftCap {
		return nil
	}
	amount, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return errors.New("give a number such as 12.5, +N for N more, or none")
	case amount == 0:
		return errors.New("--max-cost 0 would allow nothing; raise it, or give none for no cap")
	case strings.HasPrefix(text, "+"):
		o.MoreCost = amount
	default:
		o.MaxCost = amount
	}
	return nil
}

// complete fills in the options that no flag sets by itself.
func (f *batchFlags) complete(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		f.options.Rows = args[1]
	}
	f.queue.widen(cmd, &f.options)
	// To the package, 0 means no limit, which is the opposite of what a user means by it.
	for _, name := range []string{"concurrency", "first", "count", "repeat"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && (flag.Value.String() == "0" || flag.Value.String() == "-0") {
			return fmt.Errorf("--%s 0 would allow nothing; raise it, or leave it out", name)
		}
	}
	for _, policy := range []batch.Policy{batch.Keep, batch.Rerun, batch.Fresh} {
		if given, _ := cmd.Flags().GetBool(string(policy)); given && f.options.Policy != "" {
			return fmt.Errorf("--%s and --%s contradict each other; give one", f.options.Policy, policy)
		} else if given {
			f.options.Policy = policy
		}
	}
	return nil
}

// needsKeys is false where only workers call the models, or nobody does.
func (f *batchFlags) needsKeys() bool { return (!bool(f.queue) || f.options.BatchAPI) && !f.estimate }

func (a *app) batch(ctx context.Context, args []string, flags batchFlags) error {
	agent, inputs, err := flags.load(args, config.Loader{RequireKeys: flags.needsKeys()})
	if err != nil {
		return err
	}
	display, options := term.NewBatchDisplay(a.stderr), flags.options
	options.Inputs, options.Stream, options.OnNote = inputs, display.Results(a.stdout), display.Note
	prepared, err := batch.Prepare(ctx, agent, options)
	if err != nil {
		return err
	}
	if flags.estimate {
		return a.printEstimate(ctx, prepared.Estimate, flags.json)
	}
	if note := term.Scripted(agent); note != "" {
		display.Note(note)
	}
	return a.withEngine(ctx, createStore, func(engine *orchestrator.Engine) error {
		stop := display.Follow(prepared.Progress)
		report, err := flags.queue.runBatch(ctx, engine, prepared, options)
		stop()
		if report == nil {
			return err
		}
		display.Note(term.BatchSummary(report, options.Out, a.commandLine()))
		return batchExit(report, err)
	})
}

func (a *app) printEstimate(ctx context.Context, size func(context.Context) (batch.Estimate, error), asJSON bool) error {
	estimate, err := size(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return json.NewEncoder(a.stdout).Encode(estimate)
	}
	_, err = fmt.Fprintln(a.stdout, term.BatchEstimate(estimate))
	return err
}

// batchExit puts a pause of the whole batch first: failed rows then are not the last word.
func batchExit(report *batch.Report, err error) error {
	switch {
	case report.Pause != nil && errors.Is(err, syscall.ENOSPC):
		return &exitError{exitPaused, err}
	case err != nil:
		return &exitError{exitFailed, err}
	case report.Pause == nil && report.Failed > 0:
		return &exitError{code: exitFailed}
	case report.Pause != nil || !report.Complete():
		return &exitError{code: exitPaused}
	}
	return nil
}
