package prompt

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/support/placeholder"
)

// writeSystem puts the author's prompt first, unless it changes from call to call: providers
// cache a prompt only up to its first change.
func (s *Scene) writeSystem(c *Conversation) {
	p, prompt := &c.system, c.Preset.Template
	p.keyed = append(p.keyed, string(c.Seat), c.Preset.Setup, prompt.Fill(s.keyedValues(c)))
	addPrompt := func() {
		if text := strings.TrimSpace(prompt.Fill(s.Values(c))); text != "" {
			p.paragraph(text)
		}
	}
	changes := slices.ContainsFunc(prompt.Names(), func(name string) bool {
		return name != placeholder.AgentRoles && name != placeholder.CommandInstructions
	})
	if !changes {
		addPrompt()
	}
	if text := c.standingInstructions(); text != "" {
		p.paragraph(text)
	}
	if c.Seat == record.Planner && !prompt.Uses(placeholder.AgentRoles) {
		p.paragraph("Roles:\n")
		s.addKeyed(p, "roles", s.Program.RoleList)
	}
	if shape := c.Standard.Shape; shape != nil && c.Seat != record.Validator {
		p.keyed = append(p.keyed, "shape", s.keyTextOf(string(shape.Schema)))
		p.paragraph(c.describeShape())
	}
	if s.HouseRules != "" && c.Preset.HasFileTools {
		s.addKeyedBlock(p, "AGENTS.md", s.HouseRules)
	}
	if c.Preset.Language != "" {
		p.paragraph("Write all your text in ")
		s.addKeyed(p, "language", c.Preset.Language)
		p.addUnkeyed(", but leave commands and names as they are.")
	}
	if changes {
		c.promptAt = p.size()
		addPrompt()
	}
}

func (c *Conversation) describeShape() string {
	shape := c.Standard.Shape
	if outline := shape.Outline(); outline != "" {
		return "The " + c.product() + " is JSON: " + outline
	}
	return "The " + c.product() + " must be one JSON object that fits this JSON Schema:\n" + string(shape.Schema)
}

const askForJSON = "Reply with the JSON object alone."

// Restating is presets.Request.Restating for a conversation whose replies are its typed product alone.
func (c *Conversation) Restating() []string { return []string{c.describeShape(), askForJSON} }

// addChecks tells an author what its product will be tested for, which spares an attempt.
func (s *Scene) addChecks(c *Conversation) {
	if c.Form() == Stdout {
		return
	}
	var demands []string
	for _, check := range c.Standard.Checks {
		if demand := checks.Describe(check.Fill(s.Values(c))); demand != "" {
			demands = append(demands, demand)
		}
	}
	if len(demands) > 0 {
		c.opening.paragraph("The ", c.product(), " must ", strings.Join(demands, "; "), ".")
	}
}

func (c *Conversation) product() string {
	if c.Task == 0 {
		return "answer"
	}
	return "result"
}
