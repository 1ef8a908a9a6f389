package rules

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/sizes"
)

// This file plays a run with made-up replies, to size its calls beforehand.

// The tokens that replies are taken to have, unless their model allows fewer.
const (
	textTokens    = 300
	typedTokens   = 80
	verdictTokens = 40
)

// LikelyCall is a model call that a run is likely to make. Its size lacks the preset's own tools.
type LikelyCall struct {
	Agent                   *config.Agent // that has the preset
	Preset, Model           string
	InputBytes, ReplyTokens int
	Attachments             []attach.Ref
}

// DryRun lists the model calls of a run that goes well at once: a planner makes one task for each role, no
// tool is called, a condition on a result holds, a list in one has three items, and every result is approved. pdfs has the texts of inputs that are PDFs.
func DryRun(agent *config.Agent, inputs, pdfs map[string]string) ([]LikelyCall, error) {
	compiled, err := program.Compile(withoutChecks(agent))
	if err != nil {
		return nil, err
	}
	s := New(compiled)
	s.isDryRun = true
	start := &record.Start{Run: "run", Inputs: inputs, PDFs: map[string]record.PDFText{}}
	for name, text := range pdfs {
		start.PDFs[name] = record.PDFText{Text: text}
	}
	_, err = s.Step(record.Input{Kind: record.Started, Start: start})
	var calls []LikelyCall
	for due := s.Outstanding(); err == nil && len(due) > 0 && s.Status == runtype.Running; due = s.Outstanding() {
		c := due[0]
		j := s.jobOf(c)
		output := j.outputIn(agent)
		reply, tokens := j.run.madeUpReply(c, output, agent.Models[c.Model].MaxOutputTokens)
		in := record.Input{Kind: record.Replied, Task: c.Task, Within: c.Within, Text: reply}
		switch {
		case c.Kind.ForPerson():
			in = record.Input{Kind: record.Edited, Edit: &runtype.Edit{Op: runtype.EditApprove, Task: c.Task}}
		case c.Kind == record.CommandCall:
			in.Kind = record.Exited
		case c.Model != "":
			request := s.Request(c).WithTools(nil)
			bytes := sizes.Request(request)
			if shape, _ := checks.CompileShape(output); shape != nil { // the agent has been resolved
				bytes += len(cmp.Or(shape.Outline(), string(shape.Schema)))
			}
			calls = append(calls, LikelyCall{c.Agent, c.Preset, c.Model, bytes, tokens, attach.Find(request.System + request.Messages[0].Text)})
		}
		_, err = s.Step(in)
	}
	return calls, err
}

// withoutChecks is an agent that accepts any reply.
func withoutChecks(agent *config.Agent) *config.Agent {
	plain := *agent
	plain.Output, plain.Checks, plain.Roles = nil, nil, map[string]config.Role{}
	for name, role := range agent.Roles {
		role.Output, role.Checks = nil, nil
		plain.Roles[name] = role
	}
	plain.Presets = maps.Clone(agent.Presets)
	for name, preset := range plain.Presets {
		if preset.Agent != nil {
			plain.Presets[name] = config.Preset{Agent: withoutChecks(preset.Agent)}
		}
	}
	return &plain
}

// outputIn is the shape of a job's product, as the outermost agent was given.
func (j *job) outputIn(given *config.Agent) *config.Output {
	given = j.run.within(given)
	if j.task == 0 {
		return given.Output
	}
	return given.Roles[j.onBoard().Role].Output
}

// within finds a run's own agent in the outermost one.
func (s *State) within(outermost *config.Agent) *config.Agent {
	if s.parent == nil {
		return outermost
	}
	return s.parent.within(outermost).Presets[s.parent.roleOf(s.task).Preset].Agent
}

// madeUpItems stand for a list, and their texts for any value, that only a real reply would give.
var madeUpItems = gjson.Parse(`["a made-up item","a made-up item","a made-up item"]`).Array()

func (s *State) madeUpReply(c Call, output *config.Output, most int) (reply string, tokens int) {
	tokens = textTokens
	if output != nil {
		tokens = typedTokens
	}
	if most > 0 {
		tokens = min(tokens, most)
	}
	text := strings.Repeat("x", tokens*sizes.BytesPerToken)
	switch {
	case c.Seat == record.Validator:
		return "[task approve][/task]", min(tokens, verdictTokens)
	case c.Seat == record.Role && s.Presets[c.Preset].Protocol != config.ProtocolPlain && c.Kind == record.ModelCall:
		return "[task done]" + text + "[/task]", tokens
	case c.Seat != record.Planner:
		return text, tokens
	case s.Board.Counts().Total > 0:
		return fmt.Sprintf("[task finish]use: %d[/task]", s.Board.NextID()-1), min(tokens, verdictTokens)
	}
	for _, role := range s.RoleNames {
		reply += fmt.Sprintf("[task]Work | role: %s | %s[/task]", role, text[:len(text)/len(s.RoleNames)])
	}
	return reply, tokens
}
