package rules

import (
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/prompt"
	"github.com/baton/baton/internal/core/protocol"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/presets"
)

// This file builds model calls, and says what may be in their replies.

// Key is the turn key of an outstanding model call. Fallback names the model that answered, unless
// the call's own did.
func (s *State) Key(c Call, fallback string) string {
	j := s.jobOf(c)
	return j.run.scene.Key(&j.speaker().Conversation, fallback)
}

// Values returns the placeholders as an outstanding call's preset sees them.
func (s *State) Values(c Call) func(string) string {
	j := s.jobOf(c)
	return j.run.scene.Values(&j.speaker().Conversation)
}

// Request builds an outstanding model call.
func (s *State) Request(call Call) Request {
	return s.jobOf(call).request(call)
}

func (j *job) request(call Call) Request {
	c := j.speaker()
	r := Request{Request: presets.Request{Preset: call.Preset, Task: call.Task, System: c.System(), Messages: c.Messages(), Tools: boardTools(c)}}
	if call.Model != "" {
		r.Stable = j.run.scene.Stable(&c.Conversation, r.Request)
	}
	switch form := c.Form(); {
	case c.Summarizing:
		r.withhold = true
		return r
	case form == prompt.Bare && c.Standard.Shape != nil:
		r.Schema, r.Restating = c.Standard.Shape.Schema, c.Restating()
	case form != prompt.Bare:
		legal := j.legal()
		if form != prompt.Tool {
			r.Legal = legal
		}
		if c.heldToSchema() {
			r.Schema, r.Fitted = c.dialect().Schema(legal), true
		}
	}
	r.withhold = j.withholdsTools(c.corrections)
	r.keepsBoard = c.Form() == prompt.Tool && c.repeats.exhausted()
	return r
}

// Request is a model call that lacks only the preset's own tools.
type Request struct {
	presets.Request
	withhold, keepsBoard bool
}

// WithTools completes the request.
func (r Request) WithTools(own []presets.Tool) presets.Request {
	all := append(slices.Clip(r.Tools), own...)
	switch {
	case !r.withhold:
		r.Tools = all
	case r.keepsBoard: // it reports through one
		r.Withheld = own
	default:
		r.Tools, r.Withheld = nil, all
	}
	if len(r.Tools) > 0 {
		r.Legal = nil // a grammar of bracket commands would leave no way to call them
	}
	return r.Request
}

// heldToSchema reports that the reply is to be JSON of what is legal, where the server can see to that.
// A role's result is often long text, which only a server that does so from the start writes as JSON.
func (c *conversation) heldToSchema() bool {
	form := c.Form()
	return form == prompt.JSON || c.corrected && form != prompt.Bare && c.Seat != record.Role
}

func (c *conversation) dialect() protocol.Dialect {
	d := protocol.Dialect{Local: c.Model.Local}
	if shape := c.Standard.Shape; c.Seat == record.Planner && shape.Outline() != "" {
		d.Answer = shape.Schema
	}
	return d
}

// withholdsTools reports a call that offers no tools, after so many corrections in a row. Most servers
// take no schema beside tools, so the last correction goes without them.
func (j *job) withholdsTools(corrections int) bool {
	c := j.speaker()
	last := corrections > 0 && corrections >= min(2, *j.run.Limits.Corrections)
	return c.repeats.exhausted() || last && (c.Seat == record.Planner || c.Seat == record.Validator)
}

// boardTools are the tools of a preset that the rules carry out themselves.
func boardTools(c *conversation) []presets.Tool {
	switch p := c.Preset; {
	case c.Form() == prompt.Tool:
		return []presets.Tool{protocol.TaskTool(c.Seat, c.MayAsk)}
	case c.Seat != record.Solo:
		return nil
	case slices.Contains(p.Tools, config.Todo):
		return protocol.TodoTools()
	case p.PlanTool == nil || *p.PlanTool:
		return protocol.PlanTool()
	default:
		return nil
	}
}

func isBoardTool(c *conversation, name string) bool {
	return slices.ContainsFunc(boardTools(c), func(t presets.Tool) bool { return t.Name == name })
}
