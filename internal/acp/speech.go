package acp

import (
	"strings"

	"github.com/baton/baton/parser"
)

// speech picks what is for the user out of a solo agent's replies as they arrive.
type speech struct {
	direct bool // the agent's replies are for the user
	// wary is set once a reply has turned out to begin with reasoning that no tag announced. An
	// editor cannot take text back, so that model's replies are shown only when they are whole.
	wary bool

	heard strings.Builder
	news  bool
	shown string // of the reply under way
	last  string // the last whole reply
}

func (s *speech) hear(piece string) {
	if s.direct && !s.wary {
		s.heard.WriteString(piece)
		s.news = true
	}
}

// take returns the text that can be shown by now, and whether it starts a paragraph.
func (s *speech) take() (text string, fresh bool) {
	if !s.news {
		return "", false
	}
	s.news = false
	heard := s.heard.String()
	if i := strings.LastIndexByte(heard, '<'); i >= 0 && len(heard)-i < len("</thinking> ") && !strings.Contains(heard[i:], ">") {
		heard = heard[:i] // it may become a tag
	}
	return s.reach(parser.Parse(heard).Text)
}

func (s *speech) reach(visible string) (text string, fresh bool) {
	rest, extends := strings.CutPrefix(visible, s.shown)
	if !extends && strings.HasPrefix(s.shown, visible) && visible != "" {
		return "", false
	}
	fresh = s.shown == "" || !extends
	s.shown = visible
	return rest, fresh
}

// finish is take for a reply that is whole.
func (s *speech) finish(reply string) (text string, fresh bool) {
	if !s.direct {
		return "", false
	}
	visible := parser.Parse(reply).Text
	if opening := strings.TrimSpace(reply); visible != opening && !strings.Contains(strings.ToLower(opening), "<think") {
		s.wary = true
	}
	text, fresh = s.reach(visible)
	s.forget()
	s.last = visible
	return text, fresh
}

// forget gives up the reply under way.
func (s *speech) forget() { *s = speech{direct: s.direct, wary: s.wary} }

// said reports an answer that the user has just read as a reply.
func (s *speech) said(answer string) bool { return s.last == answer }
