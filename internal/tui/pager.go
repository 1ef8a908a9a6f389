package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// pager is a text that scrolls. A paragraph is wrapped when it comes into sight, so a frame costs
// the same however long the text is.
type pager struct {
	paragraphs    []paragraph
	width, height int
	// top is the first row in sight. Without one, the pager keeps to the end of the text.
	top *spot
}

type paragraph struct {
	lead, text string
	tone       tone
	rows       []string
	wrappedAt  int
}

// spot is a row of a paragraph.
type spot struct{ paragraph, row int }

// add appends a text. Its first row starts with lead, and the others are indented as far.
func (p *pager) add(t tone, lead, text string) {
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		p.paragraphs = append(p.paragraphs, paragraph{lead: lead, text: strings.TrimSuffix(line, "\r"), tone: t})
		lead = strings.Repeat(" ", ansi.StringWidth(lead))
	}
}

// gap ends the text with an empty row.
func (p *pager) gap() {
	if n := len(p.paragraphs); n > 0 && p.paragraphs[n-1].text != "" {
		p.add(plain, "", "")
	}
}

// cut drops all but the first paragraphs.
func (p *pager) cut(keep int) {
	p.paragraphs = p.paragraphs[:keep]
}

func (p *pager) rowsOf(i int) []string {
	para := &p.paragraphs[i]
	if para.wrappedAt != p.width {
		indent := ansi.StringWidth(para.lead)
		para.wrappedAt, para.rows = p.width, strings.Split(ansi.Wrap(clean(para.text), max(2, p.width-indent), ""), "\n")
	}
	return para.rows
}

// settle brings a spot back into the text, after that was cut or wrapped anew.
func (p *pager) settle(at spot) spot {
	at.paragraph = min(at.paragraph, len(p.paragraphs)-1)
	at.row = min(at.row, len(p.rowsOf(at.paragraph))-1)
	return at
}

// move goes so many rows from a spot, and stops at either end of the text.
func (p *pager) move(at spot, rows int) spot {
	for at.row += rows; at.row < 0 && at.paragraph > 0; at.row += len(p.rowsOf(at.paragraph)) {
		at.paragraph--
	}
	for ; at.row >= len(p.rowsOf(at.paragraph)) && at.paragraph < len(p.paragraphs)-1; at.paragraph++ {
		at.row -= len(p.rowsOf(at.paragraph))
	}
	at.row = max(at.row, 0)
	return p.settle(at)
}

// lastPage is the first row in sight when the text's last row is.
func (p *pager) lastPage() spot {
	last := len(p.paragraphs) - 1
	return p.move(spot{last, len(p.rowsOf(last)) - 1}, 1-p.height)
}

func (p *pager) first() spot {
	if p.top == nil {
		return p.lastPage()
	}
	return p.settle(*p.top)
}

func (p *pager) scroll(rows int) {
	if len(p.paragraphs) == 0 {
		return
	}
	top, end := p.move(p.first(), rows), p.lastPage()
	if p.top = &top; slices.Compare([]int{top.paragraph, top.row}, []int{end.paragraph, end.row}) >= 0 {
		p.top = nil
	}
}

// view returns the rows in sight, and whether there is more below them.
func (p *pager) view() (rows []string, more bool) {
	if len(p.paragraphs) == 0 {
		return nil, false
	}
	for at := p.first(); at.paragraph < len(p.paragraphs); at = (spot{at.paragraph + 1, 0}) {
		para, wrapped := &p.paragraphs[at.paragraph], p.rowsOf(at.paragraph)
		for ; at.row < len(wrapped); at.row++ {
			if len(rows) == p.height {
				return rows, true
			}
			lead := para.lead
			if at.row > 0 {
				lead = strings.Repeat(" ", ansi.StringWidth(lead))
			}
			rows = append(rows, para.tone.paint(lead+wrapped[at.row]))
		}
	}
	return rows, false
}
