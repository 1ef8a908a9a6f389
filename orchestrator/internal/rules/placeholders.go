package rules

import (
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/presets"
)

// values returns the placeholders as a waking sees them. Without one it serves the goal and the
// fixed tasks.
func (s *State) values(w *waking) func(string) string {
	return func(name string) string {
		switch name {
		case presets.Goal:
			return s.work.goal
		case presets.RunID:
			return s.Start.Run
		case presets.AgentTasks:
			return s.Board.ActiveList()
		case presets.AgentRoles:
			return s.roleList
		case presets.CurrentDatetime:
			at := s.input.At
			if w != nil {
				at = w.at
			}
			return time.UnixMilli(at).UTC().Format("Monday 2006-01-02 15:04 MST")
		case presets.TaskID:
			if w == nil || w.task == 0 {
				return "none"
			}
			return strconv.Itoa(w.task)
		case presets.CommandInstructions:
			if w == nil {
				return ""
			}
			return s.instructions(w)
		default:
			return s.inputs[presets.InputKey(strings.TrimPrefix(name, presets.InputPrefix))]
		}
	}
}

// keyedValues is values as the turn key sees them: without the clock, the run id, the live board
// and baton's own wording.
func (s *State) keyedValues(w *waking) func(string) string {
	value := s.values(w)
	return func(name string) string {
		switch name {
		case presets.CurrentDatetime, presets.RunID, presets.AgentTasks, presets.CommandInstructions:
			return "[[" + name + "]]"
		case presets.Goal:
			return s.neutralOf(s.work.goal)
		default:
			return value(name)
		}
	}
}

// fillOnce fills the goal or a fixed task.
func (s *State) fillOnce(t presets.Template) string {
	s.noteNeutral(t)
	return t.Fill(s.values(nil))
}

// noteNeutral remembers how the turn key is to see a text that is filled once and then kept.
func (s *State) noteNeutral(t presets.Template) {
	if !t.Uses(presets.CurrentDatetime) && !t.Uses(presets.RunID) && (!t.Uses(presets.Goal) || s.neutral == nil) {
		return
	}
	s.keyAs(t.Fill(s.values(nil)), t.Fill(s.keyedValues(nil)))
}

func (s *State) keyAs(text, keyed string) {
	if s.neutral == nil {
		s.neutral = map[string]string{}
	}
	s.neutral[text] = keyed
}

func (s *State) neutralOf(text string) string {
	if neutral, ok := s.neutral[text]; ok {
		return neutral
	}
	return text
}

// quote adds a labelled text of an author, a user or a model to a passage.
func (s *State) quote(p *passage, label, text string) {
	p.pieces, p.keyed = append(p.pieces, text), append(p.keyed, label, s.neutralOf(text))
}
