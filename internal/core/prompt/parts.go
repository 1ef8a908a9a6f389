package prompt

import (
	"strconv"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/tasks"
)

// This file divides what a task requires into parts that fit its context, and writes each part.

const (
	// wordingBytes is more than baton's own wording takes in a brief, and labelBytes round one outcome.
	wordingBytes = 1024
	labelBytes   = 80
)

func sizeOf(outcomes ...*tasks.Task) (bytes int) {
	for _, t := range outcomes {
		bytes += len(t.Title) + len(t.Outcome()) + labelBytes
	}
	return bytes
}

// leastRoom keeps parts from getting ever smaller. Sizes are only estimated, so a brief that seems
// full may well take this much more.
func leastRoom(c *Conversation) int { return max(c.Model.ContextBytes/8, 4*labelBytes) }

// BytesForOutcomes is how much of other tasks' outcomes fits a brief on a task, beside a draft.
func (s *Scene) BytesForOutcomes(c *Conversation, t *tasks.Task, draft string) int {
	reply := max(c.Model.ReplyBytes, len(draft)) // it repeats the draft
	room := c.Model.ContextBytes - reply - wordingBytes - len(c.Preset.Template.Fill(s.Values(c))) -
		len(s.keyTextOf(s.Goal)) - len(t.Title) - len(t.Description) - len(t.Result) - len(draft)
	kept, _ := shares(t.Feedback, c.feedbackRoom())
	for _, feedback := range kept {
		room -= len(feedback) + labelBytes
	}
	for _, a := range s.Clarifications {
		room -= len(a.Question) + len(a.Answer) + labelBytes
	}
	if shape := c.Standard.Shape; shape != nil {
		room -= len(shape.Schema)
	}
	if c.Preset.HasTools {
		room -= c.Model.ContextBytes / 4 // for what they return
	}
	return max(room, leastRoom(c))
}

// Fits reports whether one brief can hold all that a task requires.
func (s *Scene) Fits(c *Conversation, required []int) bool {
	size := 0
	for _, id := range required {
		if t := s.Board.Get(id); t != nil {
			size += sizeOf(t)
		}
	}
	return size <= leastRoom(c) || size <= s.BytesForOutcomes(c, s.Board.Get(c.Task), "")
}

// NextPart takes as much as fits of the outcomes that are left, from an offset in the first. An
// outcome is cut only if it would not fit a part of its own.
func (s *Scene) NextPart(c *Conversation, left []int, from int, draft string) (ids []int, part record.Part) {
	part.From = from
	whole := s.BytesForOutcomes(c, s.Board.Get(c.Task), draft)
	room := whole
	for _, id := range left {
		t := s.Board.Get(id)
		if t == nil {
			continue
		}
		rest := t.Outcome()[min(from, len(t.Outcome())):]
		switch size := sizeOf(t) - from; {
		case size <= room:
			ids, room, from = append(ids, id), room-size, 0
		case len(ids) > 0:
			return ids, part
		default:
			if most := max(whole-len(t.Title)-labelBytes, labelBytes); most < len(rest) {
				part.Until = from + text.Break(rest, most)
				return []int{id}, part
			}
			ids, room, from = append(ids, id), 0, 0
		}
	}
	part.Last = true
	return ids, part
}

func (s *Scene) addPart(p *promptText, a Assignment) {
	p.paragraph("The earlier results do not fit at once. This is part ")
	s.addKeyed(p, "part", strconv.Itoa(a.Part.Number))
	if a.Part.Last {
		s.addKeyed(p, "last", ", the last")
	}
	p.addUnkeyed(".")
	required := s.tasksOf(a.Required)
	for i, t := range required {
		outcome, remark := t.Outcome(), ""
		if i == len(required)-1 && a.Part.Until > 0 {
			outcome, remark = outcome[:min(a.Part.Until, len(outcome))], ", and goes on in the next part"
		}
		if i == 0 && a.Part.From > 0 {
			outcome, remark = outcome[min(a.Part.From, len(outcome)):], " (continued from the last part)"+remark
		}
		s.addOutcome(p, t, outcome, remark)
	}
}

func (s *Scene) addDraft(p *promptText, a Assignment) {
	if a.Part.Number > 1 {
		s.addKeyedBlock(p, "your_draft", a.Draft)
		p.paragraph("Your draft is all that is left of the earlier parts. Keep what it holds, and add this part to it.")
	}
	if a.Part.Last {
		p.paragraph("Give the whole, final result.")
	} else {
		p.paragraph("More parts follow, and you will not see this one again. Give your whole draft so far as the result, with all that the task needs from this part.")
	}
}
