package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// evalFlags are those of baton eval.
type evalFlags struct {
	batchFlags
	against, models []string
	repeat          int
	baseline, junit string
	maxDrop         *float64
}

func (a *app) evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval AGENT [ROWS]",
		Short: "Score an agent on labelled rows, and compare prompts and models",
		Long: `Run each variant as a batch on the same rows, and give it the scores under the agent file's eval.
Each agent, with each --model, is a variant. Rows that the store has are not run again, so scoring
again costs nothing. Exits 1 if a min is missed or the baseline was better, and 3 if a batch paused.`,
		Example: `  baton eval triage.yaml labelled.csv --against terse.yaml --out compared.xlsx
  baton eval triage.yaml labelled.csv --model small --model big --max-cost 5
  baton eval triage.yaml labelled.csv --baseline main.json --junit report.xml`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.complete(cmd, args); err != nil {
				return err
			}
			err := a.eval(cmd.Context(), args[0], flags)
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted; to go on, run the same command again")
			}
			return err
		},
	}
	flags.registerInputs(cmd)
	a.registerBatch(cmd, &flags.batchFlags)
	cmd.Flags().StringArrayVar(&flags.against, "against", nil, "also score this `AGENT`, and compare it with the first")
	cmd.Flags().StringArrayVar(&flags.models, "model", nil, "score each agent on this model; give it again to compare models")
	cmd.Flags().IntVar(&flags.repeat, "repeat", 1, "run each row `N` times")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "compare with `FILE`, the --json output of an earlier evaluation")
	cmd.Flags().Func("max-drop", "fail if a rate is more than `X` below the baseline's, as in 0.02 or 2% (default: any drop beyond noise)", flags.setMaxDrop)
	cmd.Flags().StringVar(&flags.junit, "junit", "", "write a JUnit XML report to `FILE`")
	for name, usage := range map[string]string{
		"json":     "print the report, or the estimate, as JSON",
		"out":      "write each row with every variant's answer and scores to `FILE`: .csv, .tsv, .xlsx, .json, or else JSON Lines",
		"first":    "score only the first `N` rows",
		"max-cost": "pause before all variants and judges together cost more than `N`; +N allows N more, and none lifts the cap",
		"rerun":    "the default: run rows again that finished under an earlier agent, reusing their unchanged turns",
	} {
		cmd.Flags().Lookup(name).Usage = usage
	}
	return cmd
}

func (f *evalFlags) setMaxDrop(text string) error {
	number, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return errors.New("write a share of the rows, as in 0.02 or 2%")
	} else if isPercent {
		share /= 100
	}
	f.maxDrop = &share
	return nil
}

// candidates loads each agent on each model, and completes the options.
func (f evalFlags) candidates(first string, options *eval.Options) (all []eval.Candidate, err error) {
	models := f.models
	if len(models) == 0 {
		models = []string{""}
	}
	for _, path := range append([]string{first}, f.against...) {
		var plain *config.Agent
		if len(f.models) > 0 {
			plain, _, _ = f.load([]string{path}, config.Loader{}) // a file need not be whole without --model
		}
		for _, model := range models {
			c, onModel := eval.Candidate{Name: path, Model: model, Plain: plain}, f
			onModel.model = model
			if c.Agent, options.Inputs, err = onModel.load([]string{path}, config.Loader{RequireKeys: f.needsKeys()}); err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	for _, score := range all[0].Agent.Eval {
		if score.Judge != "" && len(f.models) > 0 { // a judge keeps the model that the file gives it
			options.Scoring, _, err = f.load([]string{first}, config.Loader{JudgesModel: models[0]})
			break
		}
	}
	return all, err
}

func (a *app) prepareEval(ctx context.Context, agent string, flags evalFlags, display *term.BatchDisplay) (*eval.Evaluation, error) {
	options := eval.Options{Options: flags.options, RequireKeys: flags.needsKeys(), Repeat: flags.repeat, MaxDrop: flags.maxDrop}
	options.OnBatch = func(name string, report *batch.Report) {
		display.Note(name + ": " + term.BatchSummary(report, "", a.commandLine()) + "\n")
	}
	candidates, err := flags.candidates(agent, &options)
	if err != nil {
		return nil, err
	}
	if flags.baseline != "" {
		if options.Baseline, err = eval.ReadBaseline(flags.baseline); err != nil {
			return nil, err
		}
	}
	prepared, err := eval.Prepare(ctx, candidates, options)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if note := term.Scripted(c.Agent); note != "" && !flags.estimate {
			display.Note(note)
		}
	}
	scoring := cmp.Or(options.Scoring, candidates[0].Agent)
	for _, name := range slices.Sorted(maps.Keys(scoring.Eval)) {
		if len(scoring.Presets[scoring.Eval[name].Judge].Script) > 0 {
			display.Note(term.Safe(fmt.Sprintf("The judge of %s is scripted, so that score says nothing of the results.", name)))
		}
	}
	return prepared, a.checkEvalOutputs(prepared.FilesRead(), flags)
}

func (a *app) checkEvalOutputs(inUse map[string]string, flags evalFlags) error {
	if flags.baseline != "" {
		inUse[flags.baseline] = "the baseline"
	}
	if err := a.checkOutput("--out", flags.options.Out, inUse); err != nil || isStream(flags.junit) {
		return err
	}
	if flags.options.Out != "" {
		inUse[flags.options.Out] = "the rows of --out"
	}
	return a.checkReport(flags.junit, inUse)
}

func (a *app) eval(ctx context.Context, agent string, flags evalFlags) error {
	display := term.NewBatchDisplay(a.stderr)
	flags.options.OnNote = display.Note
	prepared, err := a.prepareEval(ctx, agent, flags, display)
	if err != nil {
		return err
	} else if flags.estimate {
		return a.printEstimate(ctx, prepared.Estimate, flags.json)
	}
	return a.withEngine(ctx, createStore, func(engine *orchestrator.Engine) error {
		stop := display.Follow(prepared.Progress)
		report, err := flags.queue.runEval(ctx, engine, prepared, flags.options)
		stop()
		if report == nil {
			return err
		}
		written := flags.options.Out
		if err != nil {
			written = ""
		}
		err = errors.Join(err, a.printEval(report, flags.json), writeReport(flags.junit, report.JUnit))
		if summary := term.EvalSummary(report, written); summary != "" {
			display.Note(summary)
		}
		switch {
		case report.Paused != "":
			return &exitError{exitPaused, err}
		case err != nil || report.Failed():
			return &exitError{exitFailed, err}
		}
		return nil
	})
}

func (a *app) printEval(report *eval.Report, asJSON bool) (err error) {
	if asJSON {
		err = a.printJSON(report)
	} else if report.Paused == "" {
		_, err = fmt.Fprintln(a.stdout, term.EvalReport(report))
	}
	return err
}
