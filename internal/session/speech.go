package session

import "strings"

// Speech hands out the agent's words bit by bit, for a display that can only add text.
// The zero value is ready for use.
type Speech struct {
	shown string // the last words, so that they are not given twice
	open  bool   // more may be added to them
}

// Add takes a Draft, or an update that ends one. It returns the text to add, and whether that
// begins a new reply.
func (s *Speech) Add(u Update) (text string, fresh bool) {
	// After a reminder, a model often says the same again.
	repeats := u.Text == s.shown || u.Kind == Draft && strings.HasPrefix(s.shown, u.Text)
	if !repeats {
		rest, extends := strings.CutPrefix(u.Text, s.shown)
		text, fresh = rest, !extends || !s.open
		if fresh {
			text = u.Text
		}
		s.shown, s.open = u.Text, true
	}
	if u.Kind != Draft || u.Text == "" {
		s.Break()
	}
	return text, fresh
}

// Open reports a reply that more may be added to.
func (s *Speech) Open() bool { return s.open }

// Break ends the reply so far, as when something else is shown behind it.
func (s *Speech) Break() { s.open = false }
