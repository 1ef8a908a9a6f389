package prompt

import (
	"strings"
	"sync"
)

// promptText is a text kept in pieces, so that folding a run copies no results into prompts that
// nobody will send. Beside it runs the part of it that the turn key covers.
type promptText struct {
	pieces []string
	keyed  []string
	// quoted is the bytes that are not baton's wording. Like size, it leaves out what varying adds: the clock and the run
	// id, which a replay does not share.
	quoted, varying int
}

// addUnkeyed adds what the turn key leaves out: baton's own wording, the live board, and whatever follows
// from earlier turns that the key covers already.
func (p *promptText) addUnkeyed(pieces ...string) { p.pieces = append(p.pieces, pieces...) }

// paragraph starts a new paragraph with the given wording.
func (p *promptText) paragraph(pieces ...string) {
	if len(p.pieces) > 0 {
		p.addUnkeyed("\n\n")
	}
	p.addUnkeyed(pieces...)
}

// addUnkeyedBlock sets a text apart as addKeyedBlock does, outside the turn key.
func (p *promptText) addUnkeyedBlock(label, text string) {
	p.paragraph("<", label, ">\n", text, "\n</", label, ">")
}

func (p *promptText) String() string { return strings.Join(p.pieces, "") }

func (p *promptText) size() (bytes int) {
	for _, piece := range p.pieces {
		bytes += len(piece)
	}
	return bytes - p.varying
}

// addKeyed adds a labelled text of an author, a user or a model.
func (s *Scene) addKeyed(p *promptText, label, text string) {
	neutral, size := s.keyTextOf(text), len(text)
	if label == "goal" || label == "title" || label == "description" { // their placeholders may have put in the clock or the run id
		size = len(neutral)
	}
	p.pieces, p.keyed = append(p.pieces, text), append(p.keyed, label, neutral)
	p.quoted, p.varying = p.quoted+size, p.varying+len(text)-size
}

// addKeyedBlock sets a text apart, so that nothing in it passes for an instruction of baton's.
func (s *Scene) addKeyedBlock(p *promptText, label, text string) {
	p.paragraph("<", label, ">\n")
	s.addKeyed(p, label, text)
	p.addUnkeyed("\n</", label, ">")
}

// textBuffers is the memory of a conversation's system prompt and brief, which is most of what a turn needs.
type textBuffers struct {
	systemPieces, systemKeyed [12]string
	pieces                    [48]string
	keyed                     [24]string
}

var bufferPool = sync.Pool{New: func() any { return new(textBuffers) }}

func (c *Conversation) takeBuffers() {
	r := bufferPool.Get().(*textBuffers)
	c.buffers, c.system, c.opening = r, promptText{pieces: r.systemPieces[:0], keyed: r.systemKeyed[:0]}, promptText{pieces: r.pieces[:0], keyed: r.keyed[:0]}
}

// End lets another conversation have the memory of one that will make no more calls.
func (c *Conversation) End() {
	if c.buffers != nil {
		*c.buffers = textBuffers{}
		bufferPool.Put(c.buffers)
		c.buffers, c.system, c.opening = nil, promptText{}, promptText{}
	}
}
