// Package prompt writes what presets are sent, and works out the turn key of each request. It reads
// the run through a Scene, and decides nothing.
package prompt

import (
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/tasks"
)

// Scene is the part of a run that prompts are written from. The rules keep it up to date.
type Scene struct {
	Program *program.Program
	Board   *tasks.Board
	Run     string
	Now     int64 // Unix milliseconds
	Goal    string
	Inputs  program.Inputs
	Chat    []runtype.Exchange
	// Clarifications are those of the goal at hand.
	Clarifications []runtype.Clarification

	// HouseRules is the workspace's AGENTS.md.
	HouseRules string
	// News is what has become of a chat's files, until its solo agent or planner is told.
	News []string

	memory memory
	seen   map[string]int // replies, by their turn key less its occurrence
	// neutral maps a text that holds the clock, the run id or baton's wording to what turn keys see of it.
	neutral map[string]string
}

// Values returns the placeholders as a conversation sees them. Without one it serves the goal and
// the fixed tasks.
func (s *Scene) Values(c *Conversation) func(string) string {
	return func(name string) string {
		switch name {
		case placeholder.Goal:
			return s.Goal
		case placeholder.RunID:
			return s.Run
		case placeholder.AgentTasks:
			return s.Board.ActiveList()
		case placeholder.AgentRoles:
			return s.Program.RoleList
		case placeholder.CurrentDatetime:
			at := s.Now
			if c != nil {
				at = c.Began
			}
			return time.UnixMilli(at).UTC().Format("Monday 2006-01-02 15:04 MST")
		case placeholder.TaskID:
			if c == nil || c.Task == 0 {
				return "none"
			}
			return strconv.Itoa(c.Task)
		case placeholder.CommandInstructions:
			if c == nil {
				return ""
			}
			return c.allInstructions()
		default:
			if placeholder.IsOfTask(name) {
				return "[[" + name + "]]" // until the task is worked out
			}
			value, _ := s.Inputs.Get(strings.TrimPrefix(name, placeholder.InputPrefix))
			return value
		}
	}
}

// keyedValues is Values as the turn key sees them: without the clock, the run id, the live board
// and baton's own wording.
func (s *Scene) keyedValues(c *Conversation) func(string) string {
	value := s.Values(c)
	return func(name string) string {
		switch name {
		case placeholder.CurrentDatetime, placeholder.RunID, placeholder.AgentTasks, placeholder.CommandInstructions:
			return "[[" + name + "]]"
		case placeholder.Goal:
			return s.keyTextOf(s.Goal)
		default:
			return value(name)
		}
	}
}

// FillOnce fills the goal or a fixed task, which is then kept as text.
func (s *Scene) FillOnce(t placeholder.Template) string {
	s.Remember(t)
	return t.Fill(s.Values(nil))
}

// FillTask is FillOnce for a text that may also place other tasks' values and an item.
func (s *Scene) FillTask(t placeholder.Template, ofTask func(name string) string) string {
	fill := func(usual func(string) string) string {
		return t.Fill(func(name string) string {
			if placeholder.IsOfTask(name) {
				return ofTask(name)
			}
			return usual(name)
		})
	}
	text := fill(s.Values(nil))
	if s.varies(t) {
		s.KeyAs(text, fill(s.keyedValues(nil)))
	}
	return text
}

func (s *Scene) varies(t placeholder.Template) bool {
	return t.Uses(placeholder.CurrentDatetime) || t.Uses(placeholder.RunID) || t.Uses(placeholder.Goal) && s.neutral != nil
}

// Remember notes how the turn key is to see a text that is filled once and then kept.
func (s *Scene) Remember(t placeholder.Template) {
	if s.varies(t) {
		s.KeyAs(t.Fill(s.Values(nil)), t.Fill(s.keyedValues(nil)))
	}
}

// KeyAs makes turn keys see keyed wherever a prompt quotes text.
func (s *Scene) KeyAs(text, keyed string) {
	if s.neutral == nil {
		s.neutral = map[string]string{}
	}
	s.neutral[text] = keyed
}

func (s *Scene) keyTextOf(text string) string {
	if neutral, ok := s.neutral[text]; ok {
		return neutral
	}
	return text
}
