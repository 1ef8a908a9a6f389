package prompt

import (
	"strings"
	"sync"
)

// passage is a text kept in pieces, so that folding a run copies no results into prompts that
// nobody will send. Beside it runs the part of it that the turn key covers.
type passage struct {
	pieces []string
	keyed  []string
	// quoted is the bytes that are not baton's wording. Like size, it leaves out what varying adds: the clock and the run
	// id, which a replay does not share.
	quoted, varying int
}

// say adds what the turn key leaves out: baton's own wording, the live board, and whatever follows
// from earlier turns that the key covers already.
func (p *passage) say(pieces ...string) { p.pieces = append(p.pieces, pieces...) }

// paragraph starts a new paragraph with the given wording.
func (p *passage) paragraph(pieces ...string) {
	if len(p.pieces) > 0 {
		p.say("\n\n")
	}
	p.say(pieces...)
}

// aside sets a text apart as block does, outside the turn key.
func (p *passage) aside(label, text string) { p.paragraph("<", label, ">\n", text, "\n</", label, ">") }

func (p *passage) String() string { return strings.Join(p.pieces, "") }

func (p *passage) size() (bytes int) {
	for _, piece := range p.pieces {
		bytes += len(piece)
	}
	return bytes - p.varying
}

// quote adds a labelled text of an author, a user or a model.
func (s *Scene) quote(p *passage, label, text string) {
	neutral, size := s.neutralOf(text), len(text)
	if label == "goal" || label == "title" || label == "description" { // their placeholders may have put in the clock or the run id
		size = len(neutral)
	}
	p.pieces, p.keyed = append(p.pieces, text), append(p.keyed, label, neutral)
	p.quoted, p.varying = p.quoted+size, p.varying+len(text)-size
}

// block sets a text apart, so that nothing in it passes for an instruction of baton's.
func (s *Scene) block(p *passage, label, text string) {
	p.paragraph("<", label, ">\n")
	s.quote(p, label, text)
	p.say("\n</", label, ">")
}

// room is the memory of a conversation's system prompt and brief, which is most of what a turn needs.
type room struct {
	systemPieces, systemKeyed [12]string
	pieces                    [48]string
	keyed                     [24]string
}

var rooms = sync.Pool{New: func() any { return new(room) }}

func (c *Conversation) takeRoom() {
	r := rooms.Get().(*room)
	c.room, c.system, c.opening = r, passage{pieces: r.systemPieces[:0], keyed: r.systemKeyed[:0]}, passage{pieces: r.pieces[:0], keyed: r.keyed[:0]}
}

// End lets another conversation have the memory of one that will make no more calls.
func (c *Conversation) End() {
	if c.room != nil {
		*c.room = room{}
		rooms.Put(c.room)
		c.room, c.system, c.opening = nil, passage{}, passage{}
	}
}
