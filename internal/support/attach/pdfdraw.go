package attach

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// This file follows a page's operators, to learn where on it each letter and image lands.

// matrix maps points, which are complex numbers, so that one division turns a distance into a line's own frame.
type matrix struct{ x, y, origin complex128 }

var identity = matrix{x: 1, y: 1i}

func matrixOf(number func(i int) float64) matrix {
	return matrix{complex(number(0), number(1)), complex(number(2), number(3)), complex(number(4), number(5))}
}

func (m matrix) stretch(v complex128) complex128 {
	return m.x*complex(real(v), 0) + m.y*complex(imag(v), 0)
}

// within is m, followed by outer.
func (m matrix) within(outer matrix) matrix {
	return matrix{outer.stretch(m.x), outer.stretch(m.y), outer.origin + outer.stretch(m.origin)}
}

func (m matrix) moved(x, y float64) matrix {
	m.origin += m.stretch(complex(x, y))
	return m
}

// area is that of the unit square.
func (m matrix) area() float64 { return math.Abs(imag(cmplx.Conj(m.x) * m.y)) }

// graphics is what q saves and Q restores.
type graphics struct {
	toPage                              matrix
	font                                *pdfFont
	size, stretch                       float64
	charSpace, wordSpace, leading, rise float64
	invisible                           bool
}

// painter draws one content stream.
type painter struct {
	*pdfPage
	graphics
	line, pen matrix
	// actual is the text that a span says it stands for, until its first glyph takes it.
	actual       string
	spans, muted int // how deep in spans the pen is, and from which depth on glyphs have no text of their own
}

const maxSaved = 1 << 12

func (page *pdfPage) draw(content, resources pdf.Value, state graphics, depth int) {
	if depth > maxDepth {
		return
	}
	p := painter{pdfPage: page, graphics: state, line: identity, pen: identity}
	var saved []graphics
	fonts := map[string]*pdfFont{}
	for operator, args := range operations(p.contentOf(content)) {
		number := func(i int) float64 { return args.at(i).number }
		switch name := args.at(0).text; operator {
		case "q":
			if saved = append(saved, p.graphics); len(saved) > maxSaved {
				saved = saved[1:]
			}
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				p.graphics, saved = saved[last], saved[:last]
			}
		case "cm":
			p.toPage = matrixOf(number).within(p.toPage)
		case "Tf":
			if fonts[name] == nil {
				fonts[name] = p.fontOf(resources.Key("Font").Key(name))
			}
			p.font, p.size = fonts[name], number(1)
		case "Tc":
			p.charSpace = number(0)
		case "Tw":
			p.wordSpace = number(0)
		case "Tz":
			p.stretch = number(0) / 100
		case "TL":
			p.leading = number(0)
		case "Ts":
			p.rise = number(0)
		case "Tr":
			p.invisible = number(0) == 3
		case "BT":
			p.startLine(identity)
		case "Tm":
			p.startLine(matrixOf(number))
		case "TD":
			p.leading = -number(1)
			fallthrough
		case "Td":
			p.startLine(p.line.moved(number(0), number(1)))
		case `"`:
			p.wordSpace, p.charSpace, args = number(0), number(1), operands{args.at(2)}
			fallthrough
		case "T*", "'":
			p.startLine(p.line.moved(0, -p.leading))
			fallthrough
		case "Tj", "TJ":
			p.show(args)
		case "BMC", "BDC":
			p.openSpan(args)
		case "EMC":
			p.spans--
			if p.spans < p.muted {
				p.muted = 0
			}
		case "ID":
			p.imageArea += p.toPage.area()
		case "Do":
			if object := resources.Key("XObject").Key(name); object.Key("Subtype").Name() == "Image" {
				p.imageArea += p.toPage.area()
			} else {
				p.drawForm(object, resources, p.graphics, depth+1)
			}
		}
	}
}

func (page *pdfPage) drawForm(form, resources pdf.Value, state graphics, depth int) {
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if list := form.Key("Matrix"); list.Len() > 0 {
		state.toPage = matrixOf(func(i int) float64 { return list.Index(i).Float64() }).within(state.toPage)
	}
	page.draw(form, resources, state, depth)
}

func (p *painter) startLine(at matrix) { p.line, p.pen = at, at }

func (p *painter) openSpan(args operands) {
	p.spans++
	if at := slices.Index(args, operand{kind: '/', text: "ActualText"}); at >= 0 && p.muted == 0 {
		p.actual, p.muted = args.at(at+1).text, p.spans
		if strings.HasPrefix(p.actual, "\xfe\xff") {
			p.actual = fromUTF16(p.actual)
		} else if !utf8.ValidString(p.actual) {
			p.muted = 0 // the font says it better
		}
	}
}

// show takes strings and the distances between them.
func (p *painter) show(args operands) {
	for _, arg := range args {
		p.pen = p.pen.moved(-arg.number*perMille*p.size*p.stretch, 0)
		for codes := arg.text; p.font != nil && len(codes) >= p.font.codeBytes; codes = codes[p.font.codeBytes:] {
			code := codes[:p.font.codeBytes]
			text, width := p.font.glyph(code)
			if p.muted > 0 {
				text, p.actual = p.actual, ""
			}
			em := matrix{complex(p.size*p.stretch, 0), complex(0, p.size), complex(0, p.rise)}.within(p.pen).within(p.toPage)
			p.write(text, em, width)
			p.hasOCR = p.hasOCR || p.invisible
			advance := width*p.size + p.charSpace
			if code == " " {
				advance += p.wordSpace
			}
			p.pen = p.pen.moved(advance*p.stretch, 0)
		}
	}
}
