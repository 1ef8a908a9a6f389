package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/orchestrator/internal/rules"
	"github.com/baton/baton/orchestrator/tools"
	"github.com/baton/baton/presets"
)

// errCalledOff is the outcome of a call that was stopped. The run still waits for it, and makes it
// again when it is resumed.
var errCalledOff = errors.New("the call was stopped")

// paid reports a call that counts against the run's budgets.
func paid(c rules.Call) bool { return c.Kind == rules.ModelCall || c.Kind == rules.CommandCall }

// job makes one call. It runs beside the loop, so it must not touch the run's state.
type job func(context.Context) (rules.Input, error)

// launch makes the calls that are due, as far as budgets and faults allow. Tool calls always go
// ahead: once one is saved, it counts as started.
func (r *run) launch(ctx context.Context) {
	due := append(r.held, r.state.Next()...)
	r.held = nil
	for _, c := range due {
		switch {
		case !r.state.Awaits(c) || c.Kind.ForPerson() && r.Approve == nil:
		case paid(c) && (r.halt != nil || r.state.Hold(r.paidFlights) != ""):
			r.held = append(r.held, c)
		default:
			r.fly(ctx, c, r.jobFor(c))
		}
	}
}

func (r *run) fly(ctx context.Context, c rules.Call, do job) {
	ctx, cancel := context.WithCancel(ctx)
	r.flights[c.Serial] = &flight{Call: c, cancel: cancel}
	r.unlanded++
	if paid(c) {
		r.paidFlights++
	}
	id := r.id()
	call := func() outcome {
		began := time.Now()
		input, err := do.guarded(ctx)
		// A reply is paid for and kept. Anything else may be the mere effect of having been stopped.
		if ctx.Err() != nil && (err != nil || input.Failed || input.Kind == rules.Refused) {
			err = errCalledOff
		}
		input.Took = time.Since(began).Milliseconds()
		r.engine.options.Logger.Debug().Str("run", id).Str("call", string(c.Kind)).Int("task", c.Task).
			Str("preset", c.Preset).Int64("ms", input.Took).Bool("fault", err != nil).Msg("call ended")
		return outcome{c, input, err}
	}
	if r.waitsForNothing(c) {
		r.atHand = append(r.atHand, call())
		return
	}
	r.flying.Go(func() {
		select {
		case r.landed <- call():
		case <-r.gone:
		}
	})
}

// waitsForNothing reports a scripted reply that no tool server or caller has a say in. The loop makes
// such calls itself, so that a scripted run takes its turns in the same order every time.
func (r *run) waitsForNothing(c rules.Call) bool {
	return c.Kind == rules.ModelCall && r.team.scripts[c.Preset] != nil && r.Recall == nil && len(r.team.Agent.Tools) == 0
}

// guarded keeps a panic in a program's own model, check or approver from taking other runs down.
func (do job) guarded(ctx context.Context) (input rules.Input, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a call panicked: %v", cause)
		}
	}()
	return do(ctx)
}

func (r *run) jobFor(c rules.Call) job {
	switch c.Kind {
	case rules.ModelCall:
		return r.modelJob(c)
	case rules.ToolCall:
		return r.toolJob(c)
	case rules.CommandCall:
		return r.commandJob(c)
	case rules.CheckCall:
		return r.checkJob(c)
	default:
		return r.questionJob(c)
	}
}

func (r *run) site(c rules.Call) tools.Site {
	return tools.Site{Workspace: r.workspace(), Inputs: r.state.Inputs(), Task: c.Task, CallID: r.id() + "-" + strconv.Itoa(c.Serial)}
}

// offer returns the tools of the preset that a call is for.
func (r *run) offer(ctx context.Context, c rules.Call, workspace string) ([]tools.Tool, error) {
	offered, err := r.engine.box.For(ctx, r.team.Agent, c.Preset, workspace)
	if c.Seat == rules.Solo || c.Seat == rules.Worker && len(r.team.Agent.Presets[c.Preset].Tools) > 0 {
		for _, extra := range r.Tools {
			if _, taken := findTool(offered, extra.Name); !taken {
				offered = append(slices.Clip(offered), extra)
			}
		}
	}
	return offered, err
}

func findTool(offered []tools.Tool, name string) (tools.Tool, bool) {
	if i := slices.IndexFunc(offered, func(t tools.Tool) bool { return t.Name == name }); i >= 0 {
		return offered[i], true
	}
	return tools.Tool{}, false
}

// repeatable reports a tool call that can do no harm by running twice.
func (r *run) repeatable(ctx context.Context, c rules.Call) bool {
	offered, err := r.offer(ctx, c, r.workspace())
	tool, known := findTool(offered, c.Tool.Name)
	return err == nil && known && !tool.Changes
}

func (r *run) toolJob(c rules.Call) job {
	site, t := r.site(c), r.team
	return func(ctx context.Context) (rules.Input, error) {
		offered, err := r.offer(ctx, c, site.Workspace)
		if err != nil {
			return rules.Input{}, err
		}
		result := tools.Result{Failed: true, Line: "⚠️ " + c.Tool.Name + ": no such tool"}
		if tool, ok := findTool(offered, c.Tool.Name); ok {
			result = tool.Run(ctx, site, c.Tool.Args)
		} else {
			var names []string
			for _, tool := range offered {
				names = append(names, tool.Name)
			}
			result.Text = fmt.Sprintf("There is no tool %q. Yours are: %s.", c.Tool.Name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		return rules.Input{Kind: rules.ToolRan, Text: t.redact(result.Text), Line: t.redact(result.Line), Failed: result.Failed}, nil
	}
}

func (r *run) commandJob(c rules.Call) job {
	site, stdin, t := r.site(c), r.state.Subject(c), r.team
	return func(ctx context.Context) (rules.Input, error) {
		ran := tools.RunCommand(ctx, t.Agent.Presets[c.Preset].Process, site, stdin)
		input := rules.Input{Kind: rules.Exited, Failed: ran.Err != nil}
		switch {
		case c.Seat == rules.Validator:
			input.Text = t.printed(ran.Err, ran.Stdout, ran.Stderr)
		case ran.Err != nil:
			input.Text = t.printed(ran.Err, cmp.Or(strings.TrimSpace(ran.Stderr), ran.Stdout))
		default:
			input.Text = t.redact(ran.Stdout)
		}
		return input, notStarted(ran)
	}
}

func (r *run) checkJob(c rules.Call) job {
	site, result, t := r.site(c), r.state.Subject(c), r.team
	return func(ctx context.Context) (rules.Input, error) {
		if name := c.Check.Custom; name != "" {
			err := r.engine.options.Checks[name](ctx, result)
			return rules.Input{Kind: rules.Checked, Failed: err != nil, Text: t.printed(err), Line: name}, nil
		}
		ran := tools.RunCommand(ctx, c.Check.Process, site, result)
		return rules.Input{
			Kind: rules.Checked, Failed: ran.Err != nil, Text: t.printed(ran.Err, ran.Stdout, ran.Stderr),
			Line: strings.Join(c.Check.Command, " "),
		}, notStarted(ran)
	}
}

// notStarted pauses the run for a missing program, which no further attempt would find.
func notStarted(ran tools.CommandResult) error {
	if errors.Is(ran.Err, tools.ErrNotStarted) {
		return ran.Err
	}
	return nil
}

// maxPrinted bounds what a command adds to a prompt as feedback or evidence.
const maxPrinted = 48 << 10

// printed is what a command wrote, then why it failed. Of a flood it keeps both ends, and says so.
func (t *team) printed(failure error, outputs ...string) string {
	if failure != nil {
		outputs = append(outputs, failure.Error())
	}
	for i := range outputs {
		outputs[i] = strings.TrimSpace(outputs[i])
	}
	text := t.redact(strings.Join(slices.DeleteFunc(outputs, func(s string) bool { return s == "" }), "\n"))
	if len(text) > maxPrinted {
		text = fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:maxPrinted/2], len(text)-maxPrinted, text[len(text)-maxPrinted/2:])
	}
	return strings.ToValidUTF8(text, "")
}

func (r *run) questionJob(c rules.Call) job {
	question := r.question(c)
	return func(ctx context.Context) (rules.Input, error) {
		verdict, err := r.Approve(ctx, question)
		edit := rules.Edit(question.Answer(verdict))
		return rules.Input{Kind: rules.Edited, Edit: &edit}, err
	}
}

// workspace is the root of the run's file tools and child processes.
func (r *run) workspace() string {
	if r.team.Agent.Workspace == "" {
		return r.state.Start.Dir
	}
	return presets.ParseTemplate(r.team.Agent.Workspace).Fill(func(string) string { return r.id() }) // it takes [[run_id]] only
}
