package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/frontend/cluster"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/internal/transcript"
	"github.com/baton/baton/orchestrator"
)

// runFlags are those of baton run.
type runFlags struct {
	agentFlags
	options orchestrator.RunOptions
	record  string
	asJSON  bool
	tui     bool
	queue   queueFlag
	maxCost string
	wait    time.Duration
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [AGENT]",
		Short: "Run an agent on its goal, and print the answer",
		Long:  "Run an agent on its goal. The answer goes to stdout and progress to stderr. AGENT defaults to " + defaultAgent + ".",
		Example: `  baton run report.yaml --input quarter=Q2 --input figures=@q2.csv
  baton run report.yaml --model ollama/qwen3:4b --record tests/report.transcript.yaml
  baton run report.yaml --reuse last --limit cost=0.50 --json`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args, flags) },
	}
	flags.register(cmd, true)
	cmd.Flags().StringVar(&flags.options.ID, "id", "", "name the run")
	cmd.Flags().StringVar(&flags.options.Reuse, "reuse", "", "take every unchanged model reply from this `RUN`")
	cmd.Flags().StringVar(&flags.record, "record", "", "write the run's transcript to `FILE`, whose name ends in "+transcript.Suffix)
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the whole outcome as JSON")
	cmd.Flags().BoolVar(&flags.tui, "tui", false, "follow the run in a window, beside its live plan")
	cmd.Flags().StringVar(&flags.maxCost, "max-cost", "", "pause before the run costs more than `N`; short for --limit cost=N")
	registerWait(cmd, &flags.wait)
	a.registerQueue(cmd, &flags.queue)
	return cmd
}

func (a *app) run(ctx context.Context, args []string, flags runFlags) error {
	if flags.record != "" && !transcript.IsName(flags.record) {
		return fmt.Errorf("--record %s: the name must end in %s, so that baton test finds it", flags.record, transcript.Suffix)
	}
	if flags.tui && bool(flags.queue) {
		return errors.New("--tui cannot follow a queued run; leave it out, or watch the run with: baton serve")
	}
	if _, err := a.screen(); flags.tui && err != nil {
		return err
	}
	if flags.maxCost != "" {
		flags.limits = append(flags.limits, "cost="+flags.maxCost)
	}
	agent, inputs, err := flags.load(args, config.Loader{RequireInputs: true, RequireKeys: !bool(flags.queue)})
	if err != nil {
		return err
	}
	if err := a.checkOutput("--record", flags.record, config.FilesRead(agent)); err != nil {
		return err
	}
	if note := term.Scripted(agent); note != "" {
		fmt.Fprintln(a.stderr, note)
	}
	a.warnOfPaths(agent, inputs)
	flags.options.Inputs, flags.options.Attendance = inputs, a.attend(flags.wait)
	return a.withEngine(ctx, createStore, func(engine *orchestrator.Engine) error {
		result, err := a.start(ctx, engine, agent, flags)
		if result == nil {
			return err
		}
		exit := a.report(result, flags.asJSON)
		if flags.record != "" {
			if err := transcript.Record(context.WithoutCancel(ctx), engine, result.Run, flags.record); err != nil {
				return fmt.Errorf("%w\nThe run is stored. For its transcript: %s export %s", err, a.commandLine(), result.Run)
			}
		}
		return exit
	})
}

func (a *app) start(ctx context.Context, engine *orchestrator.Engine, agent *config.Agent, flags runFlags) (*orchestrator.Result, error) {
	if flags.tui {
		return a.runInTUI(ctx, engine, agent, flags.options)
	}
	if flags.queue {
		return a.follow(engine, func(c *cluster.Client) (*orchestrator.Result, error) { return c.Run(ctx, agent, flags.options) })
	}
	result, err := engine.Run(ctx, agent, flags.options)
	if errors.Is(err, orchestrator.ErrExists) {
		err = fmt.Errorf("%w; give another --id, or go on with that run: %s resume %s", err, a.commandLine(), flags.options.ID)
	}
	return result, err
}

// checkOutput refuses a flag's path if it is the store or one of the files that the command reads.
func (a *app) checkOutput(flag, path string, read map[string]string) error {
	if name := a.storeName(); !postgres.IsURL(name) {
		maps.Copy(read, outfile.StoreFiles(cmp.Or(name, orchestrator.DefaultDB)))
	}
	return outfile.Check(flag, path, read)
}

func registerWait(cmd *cobra.Command, wait *time.Duration) {
	cmd.Flags().DurationVar(wait, "wait", 0, "wait this long for a provider that is down, before pausing")
}
