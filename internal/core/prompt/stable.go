package prompt

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/presets"
)

// Stable is presets.Request.Stable for a conversation's request: the text ahead of the first placeholder that
// differs from run to run.
func (s *Scene) Stable(c *Conversation, r presets.Request) int {
	if head, whole := s.head(c, c.Preset.Template); !whole {
		return max(1, min(c.promptAt+len(strings.TrimSpace(head)), len(r.System)))
	} else if c.openingAt > 0 {
		return len(r.System)
	}
	texts := []placeholder.Template{s.Program.GoalTemplate}
	if fixed, withoutResults := s.fixedOf(c); fixed != nil && withoutResults {
		texts = append(texts, fixed.Title, fixed.Description)
	}
	end := 0
	for _, text := range texts {
		head, whole := s.head(nil, text)
		at := strings.Index(r.Messages[0].Text[end:], head)
		if at < 0 {
			break
		}
		end += at + len(head)
		if !whole {
			return len(r.System) + end
		}
	}
	return len(r.System) // with no inputs, it is not made for many runs
}

// head fills a template as far as it is the same in every run. An input counts as such while it has its default.
func (s *Scene) head(c *Conversation, t placeholder.Template) (text string, whole bool) {
	const end = "\x00"
	value := s.Values(c)
	text, _, varies := strings.Cut(t.Fill(func(name string) string {
		input, isInput := strings.CutPrefix(name, placeholder.InputPrefix)
		if name == placeholder.AgentRoles || name == placeholder.CommandInstructions || name == placeholder.TaskID && c != nil && c.Task > 0 && c.Task <= len(s.Program.Fixed) || isInput && s.hasDefault(input, value(name)) {
			return value(name)
		}
		return end
	}), end)
	return text, !varies
}

// fixedOf returns the fixed task that a conversation is on, or on an item of, and whether it is handed no results.
// It knows only those of a run's first goal: a chat's later ones share no text with other runs.
func (s *Scene) fixedOf(c *Conversation) (fixed *program.FixedTask, withoutResults bool) {
	t := s.Board.Get(c.Task)
	if t == nil || cmp.Or(t.Parent, t.ID) > len(s.Program.Fixed) {
		return nil, false
	}
	i := cmp.Or(t.Parent, t.ID) - 1
	given := s.Program.Agent.Tasks[i]
	return &s.Program.Fixed[i], i == 0 || len(given.After) == 0 && (given.After != nil || len(given.Uses) > 0)
}

func (s *Scene) hasDefault(input, value string) bool {
	for name, usual := range s.Program.Agent.Inputs {
		if usual == value && placeholder.InputKey(name) == placeholder.InputKey(input) {
			return true
		}
	}
	return false
}
