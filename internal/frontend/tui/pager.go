package tui

import (
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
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
	markdown   bool // then the text may have several lines
	rows       []string
	wrappedAt  int
}

// spot is a row of a paragraph.
type spot struct{ paragraph, row int }

// add appends a text. Its first row starts with lead, and the others are indented as far.
// A very long line becomes several paragraphs.
func (p *pager) add(t tone, lead, text string) {
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		for rest, more := strings.TrimSuffix(line, "\r"), true; more; more = rest != "" {
			end := min(len(rest), longestPart)
			for end < len(rest) && !utf8.RuneStart(rest[end]) {
				end++
			}
			p.paragraphs = append(p.paragraphs, paragraph{lead: lead, text: rest[:end], tone: t})
			rest, lead = rest[end:], strings.Repeat(" ", ansi.StringWidth(lead))
		}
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
	if para.wrappedAt == p.width {
		return para.rows
	}
	width := max(2, p.width-ansi.StringWidth(para.lead))
	para.wrappedAt, para.rows = p.width, nil
	if para.markdown {
		para.rows = renderMarkdown(para.text, width)
	}
	if len(para.rows) == 0 {
		para.rows = wrap(clean(para.text), width)
	}
	return para.rows
}

// wrap returns rows that each carry their own styles.
func wrap(text string, width int) []string {
	return strings.Split(lipgloss.Wrap(text, width, ""), "\n")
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
	p.top = &top
	if slices.Compare([]int{top.paragraph, top.row}, []int{end.paragraph, end.row}) >= 0 {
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
