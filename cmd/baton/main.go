// Command baton runs teams of model presets: a planner creates tasks, roles do them, and validators
// approve or reject the results.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	_ "github.com/baton/baton/cmd/baton/internal/heap" // tunes the garbage collector
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

// exampleModel is the hosted model that help and the starter file name.
const exampleModel = "openai/gpt-6-luna"

// The exit codes. A signal gives 128 and its number.
const (
	exitFailed = 1
	exitUsage  = 2
	exitPaused = 3
)

// exitError ends the program with a code of its own. Any other error is bad usage or a bad file.
type exitError struct {
	code int
	err  error // nil when all has been said
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }

func main() {
	ctx := onSignal()
	err := newRoot(&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).ExecuteContext(ctx)
	if err == nil {
		return
	}
	if len(os.Args) > 1 && isAgentName(os.Args[1]) {
		err = fmt.Errorf("%w; to run that agent: baton run %s", err, os.Args[1])
	}
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		exit = &exitError{exitUsage, err}
	}
	if exit.err != nil && !errors.Is(exit.err, syscall.EPIPE) {
		fmt.Fprintln(os.Stderr, term.Safe(exit.err.Error()))
	}
	if errors.Is(exit.err, orchestrator.ErrDiskFull) {
		exit.code = exitPaused
	}
	if signalled, ok := errors.AsType[*exitError](context.Cause(ctx)); ok {
		exit = signalled
	}
	os.Exit(exit.code)
}

// onSignal returns a context that the first signal ends, so that runs pause. A second one kills.
func onSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	// By default, writing to a reader that has left would kill the process under its runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup must keep working
			signal.Notify(signals, s)
		}
	}
	go func() {
		received := <-signals
		// timeout and some supervisors signal both the process and its group, which is one request to stop.
		time.AfterFunc(100*time.Millisecond, func() { signal.Stop(signals) })
		cancel(&exitError{code: 128 + int(received.(syscall.Signal))})
	}()
	return ctx
}

func init() { cobra.EnableCommandSorting = false } // the help lists them in the order in which they are needed

func newRoot(a *app) *cobra.Command {
	option.UseFlags()
	root := &cobra.Command{
		Use:   "baton",
		Short: "Run a planner, roles and validators on a goal",
		Long: `baton runs a team of model presets. A planner creates tasks, roles do them and validators
approve or reject the results. Every turn is saved, so a run can be resumed, replayed as a test,
and run again for the price of what changed.

Exit codes: 0 done, 1 failed or cancelled, 2 bad usage or a bad file, 3 paused.`,
		Example:       "  baton init\n  baton run agent.yaml\n  baton run agent.yaml --model " + exampleModel + "\n  baton show last",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.db, "db", "", "the store: a SQLite file or a postgres:// URL (default $BATON_DB, else .baton/baton.db)")
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "log every call to stderr")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Write and run an agent:", []*cobra.Command{a.initCommand(), a.checkCommand(), a.runCommand(), a.batchCommand(), a.chatCommand()}},
		{"Look at runs:", []*cobra.Command{a.runsCommand(), a.showCommand(), a.diffCommand(), a.serveCommand()}},
		{"Steer and tidy runs:", []*cobra.Command{a.resumeCommand(), a.taskCommand(), a.undoCommand(), a.cancelCommand(), a.pruneCommand()}},
		{"Test and score:", []*cobra.Command{a.testCommand(), a.exportCommand(), a.evalCommand()}},
		{"Serve other programs:", []*cobra.Command{a.acpCommand(), a.mcpCommand(), a.workerCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
