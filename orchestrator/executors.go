package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/toolbox"
)

// This file carries out each kind of call but those of models.

// placeOfCall remembers a task's copy, so that it is deleted in the end.
func (r *run) placeOfCall(c rules.Call) place {
	p := r.placeOf(c.Task)
	p.reviewing = c.Seat == record.Validator
	if p.inCopy {
		if r.copies == nil {
			r.copies = map[int]place{}
		}
		r.copies[c.Task] = p
	}
	return p
}

func (r *run) site(c rules.Call, p place) toolbox.Site {
	return p.site(r.agent.Agent, toolbox.Site{Inputs: r.state.InputsOf(c), Task: c.Task, CallID: r.id() + "-" + strconv.Itoa(c.Serial)})
}

// offer returns the tools of the preset that a call is for.
func (r *run) offer(ctx context.Context, c rules.Call, p place) ([]toolbox.Tool, error) {
	if err := p.prepare(ctx); err != nil {
		return nil, err
	}
	offered, err := r.engine.box.For(ctx, c.Agent, c.Preset, p.serverDir())
	if c.Seat == record.Solo && c.Within == "" || c.Seat == record.Role && len(c.Agent.Presets[c.Preset].Tools) > 0 {
		for _, extra := range r.Tools {
			if _, taken := findTool(offered, extra.Name); !taken {
				offered = append(slices.Clip(offered), toolbox.Adapt(extra))
			}
		}
	}
	return offered, err
}

func findTool(offered []toolbox.Tool, name string) (toolbox.Tool, bool) {
	if i := slices.IndexFunc(offered, func(t toolbox.Tool) bool { return t.Name == name }); i >= 0 {
		return offered[i], true
	}
	return toolbox.Tool{}, false
}

// repeatable reports a tool call that can do no harm by running twice.
func (r *run) repeatable(ctx context.Context, c rules.Call) bool {
	offered, err := r.offer(ctx, c, r.placeOfCall(c))
	tool, known := findTool(offered, c.Tool.Name)
	return err == nil && known && !tool.Changes
}

func (r *run) toolExecutor(c rules.Call) executor {
	p := r.placeOfCall(c)
	site, t, attached := r.site(c, p), r.agent, r.attachments()
	return attached.withPaths(site.Inputs, func(ctx context.Context) (record.Input, error) {
		offered, err := r.offer(ctx, c, p)
		if err != nil {
			return record.Input{}, err
		}
		input := record.Input{Kind: record.ToolRan}
		result := toolbox.Result{Failed: true, Line: "⚠️ " + c.Tool.Name + ": no such tool"}
		if tool, ok := findTool(offered, c.Tool.Name); ok {
			result, err = p.useTool(ctx, c.Agent, &input, tool, site, c.Tool.Args)
		} else {
			var names []string
			for _, tool := range offered {
				names = append(names, tool.Name)
			}
			result.Text = fmt.Sprintf("There is no tool %q. Yours are: %s.", c.Tool.Name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		if err == nil {
			result.Text, err = attached.keep(result.Text, result.Files)
		}
		// Package toolbox has redacted the results of the agent's own tools, but not their lines, nor those of Attendance.Tools.
		input.Text, input.Line = t.redact(result.Text), t.redact(result.Line)
		input.Failed, input.Omitted = result.Failed, result.Omitted
		return input, err
	})
}

func (r *run) commandExecutor(c rules.Call) executor {
	p := r.placeOfCall(c)
	site, stdin, t := r.site(c, p), r.state.Subject(c), r.agent
	return r.attachments().withPaths(site.Inputs, func(ctx context.Context) (record.Input, error) {
		input := record.Input{Kind: record.Exited}
		var ran toolbox.CommandResult
		if err := p.command(ctx, &input, true, func() { ran = toolbox.RunCommand(ctx, c.Agent.Presets[c.Preset].Process, site, stdin) }); err != nil {
			return input, err
		}
		input.Failed = ran.Err != nil
		switch {
		case c.Seat == record.Validator:
			input.Text, input.Omitted = t.printed(ran.Err, ran.Stdout, ran.Stderr)
		case ran.Err != nil:
			input.Text, input.Omitted = t.printed(ran.Err, cmp.Or(strings.TrimSpace(ran.Stderr), ran.Stdout))
		default:
			input.Text = t.redact(ran.Stdout)
		}
		return input, notStarted(ran)
	})
}

func (r *run) checkExecutor(c rules.Call) executor {
	p := r.placeOfCall(c)
	site, result, t := r.site(c, p), r.state.Subject(c), r.agent
	return r.attachments().withPaths(site.Inputs, func(ctx context.Context) (record.Input, error) {
		input := record.Input{Kind: record.Checked, Line: c.Check.Custom}
		if name := c.Check.Custom; name != "" {
			err := r.engine.options.Checks[name](ctx, result)
			input.Failed = err != nil
			input.Text, input.Omitted = t.printed(err)
			return input, nil
		}
		var ran toolbox.CommandResult
		if err := p.check(ctx, &input, func() { ran = toolbox.RunCommand(ctx, c.Check.Process, site, result) }); err != nil {
			return input, err
		}
		input.Failed, input.Line = ran.Err != nil, strings.Join(c.Check.Command, " ")
		input.Text, input.Omitted = t.printed(ran.Err, ran.Stdout, ran.Stderr)
		return input, notStarted(ran)
	})
}

// notStarted pauses the run for a missing program, which no further attempt would find.
func notStarted(ran toolbox.CommandResult) error {
	if errors.Is(ran.Err, toolbox.ErrNotStarted) {
		return ran.Err
	}
	return nil
}

// maxPrinted bounds what a command adds to a prompt as feedback or evidence.
const maxPrinted = 48 << 10

// printed is what a command wrote, then why it failed. Of a flood it keeps both ends, and says so.
func (t *preparedAgent) printed(failure error, outputs ...string) (kept string, omitted int) {
	if failure != nil {
		outputs = append(outputs, failure.Error())
	}
	for i := range outputs {
		outputs[i] = strings.TrimSpace(outputs[i])
	}
	text := t.redact(strings.Join(slices.DeleteFunc(outputs, func(s string) bool { return s == "" }), "\n"))
	if omitted = max(0, len(text)-maxPrinted); omitted > 0 {
		text = fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:maxPrinted/2], omitted, text[len(text)-maxPrinted/2:])
	}
	return strings.ToValidUTF8(text, ""), omitted
}

func (r *run) questionExecutor(c rules.Call) executor {
	question := r.question(c)
	return func(ctx context.Context) (record.Input, error) {
		verdict, err := r.Approve(ctx, question)
		edit := question.Answer(verdict)
		return record.Input{Kind: record.Edited, Edit: &edit}, err
	}
}

// workspace is the root of the run's file tools and child processes.
func (v *foldedRun) workspace() string {
	return v.agent.workspace(v.id(), cmp.Or(v.movedDir, v.state.Start.Dir))
}

func (t *preparedAgent) workspace(run, dir string) string {
	if t.Agent.Workspace == "" {
		return dir
	}
	return placeholder.ParseTemplate(t.Agent.Workspace).Fill(func(string) string { return run }) // it takes [[run_id]] only
}
