package chat

import (
	"cmp"
	"strings"
)

// Speech hands out a solo agent's replies bit by bit, for a display that can only add text.
// The zero value is ready for use.
type Speech struct {
	draft draft
	news  bool
	shown string // of the reply under way
	last  string // the last whole reply that had words
}

// Hear takes the next piece of a reply.
func (s *Speech) Hear(piece string) { s.news = s.draft.add(piece) || s.news }

// Take returns the new text that can be shown by now, and whether it starts a paragraph.
func (s *Speech) Take() (text string, fresh bool) {
	if !s.news {
		return "", false
	}
	s.news = false
	visible := s.draft.ofSolo()
	// After a reminder, a model often says the same again.
	if !strings.HasPrefix(visible, s.shown) || strings.HasPrefix(s.last, visible) {
		return "", false // Finish sorts it out
	}
	return s.reach(visible)
}

// Finish is Take for a reply that is whole.
func (s *Speech) Finish(reply string) (text string, fresh bool) {
	visible := soloProse(reply)
	if visible != s.last || s.shown != "" {
		text, fresh = s.reach(visible)
	}
	s.draft.end(reply)
	s.news, s.shown, s.last = false, "", cmp.Or(visible, s.last)
	return text, fresh
}

func (s *Speech) reach(visible string) (text string, fresh bool) {
	rest, extends := strings.CutPrefix(visible, s.shown)
	fresh = s.shown == "" || !extends
	s.shown = visible
	return rest, fresh
}

// Forget gives up the reply under way.
func (s *Speech) Forget() {
	s.draft.reset()
	s.news, s.shown, s.last = false, "", ""
}

// Said reports an answer that has just been handed out as a reply.
func (s *Speech) Said(answer string) bool { return s.last == answer }
