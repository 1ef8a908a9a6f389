package prompt

import "strings"

// passage is a text kept in pieces, so that folding a run copies no results into prompts that
// nobody will send. Beside it runs the part of it that the turn key covers.
type passage struct {
	pieces []string
	keyed  []string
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
	return bytes
}

// quote adds a labelled text of an author, a user or a model.
func (s *Scene) quote(p *passage, label, text string) {
	p.pieces, p.keyed = append(p.pieces, text), append(p.keyed, label, s.neutralOf(text))
}

// block sets a text apart, so that nothing in it passes for an instruction of baton's.
func (s *Scene) block(p *passage, label, text string) {
	p.paragraph("<", label, ">\n")
	s.quote(p, label, text)
	p.say("\n</", label, ">")
}
