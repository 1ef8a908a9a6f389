package attach

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// PDFText returns the text of a PDF, with a blank line between pages, and how many pages have none. A line
// stands in for each of those. A PDF with no text at all is an error.
func PDFText(data []byte) (text string, blank int, err error) {
	var pages []string
	document := &pdfDocument{fonts: map[string]*pdfFont{}, textRoom: maxTextBytes, contentRoom: 8 * maxBytes, codeRoom: 1 << 23}
	err = eachPage(data, func(source pdf.Page) {
		page := pdfPage{pdfDocument: document}
		page.draw(source.V.Key("Contents"), source.Resources(), plainGraphics, 0)
		page.annotate(source)
		text := page.text()
		if !isLegible(text) {
			text, blank = fmt.Sprintf("[page %d has no text that can be read]", len(pages)+1), blank+1
		} else if page.isScan(source, text) {
			text, blank = fmt.Sprintf("[page %d is a picture that cannot be read, with the words: %s]", len(pages)+1, text), blank+1
		}
		pages = append(pages, text)
	})
	if err == nil && blank == len(pages) {
		err = errors.New("the PDF has no text that can be read, as with a scan")
	}
	if err != nil {
		return "", 0, err
	}
	return strings.ToValidUTF8(strings.Join(pages, "\n\n"), "\uFFFD"), blank, nil
}

// isLegible is false for the codes of a font that does not say which letters they are.
func isLegible(text string) bool {
	var odd int
	for _, r := range text {
		if r == utf8.RuneError || !unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			odd++
		}
	}
	return odd*4 < utf8.RuneCountInString(text)
}

// pdfDocument is what pages share. Its rooms bound what a small file can unpack to.
type pdfDocument struct {
	fonts                           map[string]*pdfFont
	textRoom, contentRoom, codeRoom int
}

func (d *pdfDocument) count(text string) {
	d.textRoom -= len(text)
	if d.textRoom < 0 {
		panic("its text has no end")
	}
}

var plainGraphics = graphics{toPage: identity, stretch: 1}

// pdfPage gathers text in the order in which it is drawn, which keeps columns of prose whole. The library's own plain
// text runs lines and cells together, so that 3 beside 1,200 would read 31,200.
type pdfPage struct {
	*pdfDocument
	phrases   []phrase
	imageArea float64
	hasOCR    bool // invisible text, as is laid over a scan

	lastGlyph string
	lastAt    complex128
}

// phrase is words on one line, with no wide gap between them.
type phrase struct {
	text       []byte
	startsLine bool
	start, end complex128
	em         complex128 // the direction of writing, as long as the font is high
	fields     []field
}

// These distances are in parts of the font's size.
const (
	sameSpot = 0.08
	wordGap  = 0.15
	overlap  = -0.5
	cellGap  = 1
	lineGap  = 0.7
)

// write adds a glyph, whose square of the font's size is at a place on the page.
func (p *pdfPage) write(text string, at matrix, width float64) {
	if at.area() == 0 {
		return
	}
	em := cmplx.Rect(at.area()/cmplx.Abs(at.x), cmplx.Phase(at.x))
	if text == p.lastGlyph && width > sameSpot && cmplx.Abs((at.origin-p.lastAt)/at.x) < sameSpot {
		return // drawn twice, to look bold
	}
	before := p.lastGlyph
	p.lastGlyph, p.lastAt = text, at.origin
	p.count(text)
	text = turned(text) // so that the letters of one glyph keep their order when the phrase is turned
	next := phrase{startsLine: true, start: at.origin, end: at.moved(width, 0).origin, em: em}
	if len(p.phrases) > 0 {
		last := &p.phrases[len(p.phrases)-1]
		gap := (next.start - last.end) / cmplx.Rect(max(cmplx.Abs(em), cmplx.Abs(last.em)), cmplx.Phase(em))
		next.startsLine = math.Abs(imag(gap)) > lineGap || math.Abs(cmplx.Phase(em/last.em)) > math.Pi/8
		if !next.startsLine && math.Abs(real(gap)) <= cellGap {
			// A raised or lowered digit is no part of the number before it.
			isApart := real(gap) > wordGap || real(gap) < overlap || math.Abs(imag(gap)) > wordGap && isDigit(before) && isDigit(text)
			if accents[before] != "" && real(gap) < -wordGap {
				last.text, text = bytes.TrimSuffix(last.text, []byte(before)), withAccent(text, before)
			} else if isApart && text != " " && len(last.text) > 0 && last.text[len(last.text)-1] != ' ' {
				last.text = append(last.text, ' ')
			}
			last.text, last.end, last.em = append(last.text, text...), next.end, em
			return
		}
	}
	next.text = []byte(text)
	if len(p.phrases) == maxPhrases {
		panic("its text has no end")
	}
	p.phrases = append(p.phrases, next)
}

func isDigit(glyph string) bool { return len(glyph) == 1 && unicode.IsDigit(rune(glyph[0])) }

const maxPhrases = 1 << 18 // of one page

// text has a tab between the phrases of a line.
func (p *pdfPage) text() string {
	var text strings.Builder
	gap := ""
	for _, phrase := range p.phrases {
		if phrase.startsLine {
			gap = "\n"
		}
		for _, cell := range phrase.cells() {
			if cell = strings.TrimSpace(cell); cell != "" {
				text.WriteString(gap + cell)
				gap = "\t"
			}
		}
	}
	return ligatures.Replace(strings.TrimSpace(text.String()))
}

// isScan reports a page that is mostly a picture, with no more text than a scanner's footer or a stamp.
func (p *pdfPage) isScan(source pdf.Page, text string) bool {
	const longestStamp, leastShare = 100, 0.4 // a page that is scanned sideways fills less than half
	if p.imageArea == 0 || p.hasOCR || utf8.RuneCountInString(text) > longestStamp {
		return false
	}
	from, to := cornersOf(inherited(source.V, "MediaBox"))
	return p.imageArea > leastShare*math.Abs(real(to-from)*imag(to-from))
}

func cornersOf(box pdf.Value) (from, to complex128) {
	return complex(box.Index(0).Float64(), box.Index(1).Float64()), complex(box.Index(2).Float64(), box.Index(3).Float64())
}

// inherited looks a key up in a page or a field, and then in its parents.
func inherited(node pdf.Value, key string) pdf.Value {
	for depth := 0; depth < maxDepth && !node.IsNull() && node.Key(key).IsNull(); depth++ {
		node = node.Key("Parent")
	}
	return node.Key(key)
}
