package rows

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// oneColumn stands for no separator: it cannot occur inside a line.
const oneColumn = '\n'

var (
	separators    = []byte{'\t', ',', ';', '|'}
	separatorLine = lazy.Regexp(`^"?(?i:sep)=([\t -~])"?[,;\t ]*$`)
)

// layout is how a delimited file is written.
type layout struct {
	separator byte
	sample    []record
}

func readDelimited(p *pass) error {
	found, err := p.findLayout()
	if err != nil || len(found.sample) == 0 {
		return err
	}
	t, err := p.newTable(found.sample)
	if err != nil {
		return err
	}
	if len(t.names) == 1 && found.headerCells(t.header.line) == 1 {
		found.separator = oneColumn
	}
	padded := found.paddedBelow(t.header)
	return p.withLines(func(in *lines) error {
		cutter := cutter{in: in, separator: found.separator, padded: padded}
		for r, err := range cutter.records {
			if err == nil && r.line > t.header.line {
				err = t.delimitedRow(r, found.separator)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// delimitedRow refuses a record of another width: its cells may be in the wrong columns.
func (t *table) delimitedRow(r record, separator byte) error {
	switch want := len(t.names); {
	case len(r.cells) < want:
		return t.report(problem(r.line, "the row has %d of the header's %d cells; add a %q for each empty cell, "+
			"and put quotes around a cell that holds a line break", len(r.cells), want, separator))
	case r.width() > want:
		return t.report(problem(r.line, "the row has %d cells but the header has %d; put quotes around a cell "+
			"that holds %q, or add a heading", r.width(), want, separator))
	}
	for column, cell := range r.cells {
		if holdsRows(cell, column, len(t.names), separator) {
			t.note(r.line, "a quoted cell holds lines that look like rows; if they are, remove its opening quote")
		}
	}
	return t.row(r)
}

// holdsRows reports whether a cell is what two stray quotes in one column would make of the rows
// between them. That is valid CSV, so it cannot be refused.
func holdsRows(cell string, column, width int, separator byte) bool {
	if width == 1 || !strings.Contains(cell, "\n") {
		return false
	}
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		want := width - 1
		switch i {
		case 0:
			want -= column
		case len(lines) - 1:
			want = column
		}
		if strings.Count(line, string(separator)) != want {
			return false
		}
	}
	return true
}

// findLayout tries each separator on the top of the file, and keeps the one with the best header.
func (p *pass) findLayout() (layout, error) {
	candidates := separators
	err := p.withLines(func(in *lines) error {
		first, _ := in.next()
		if match := separatorLine().FindStringSubmatch(first); match != nil {
			candidates = []byte(match[1])
		}
		return in.err
	})
	if err != nil {
		return layout{}, err
	}
	var (
		best      layout
		bestScore []int
		bestErr   error
	)
	for _, separator := range candidates {
		tried, err := p.sampleWith(separator)
		if score := tried.score(p.Source); bestScore == nil || slices.Compare(score, bestScore) > 0 {
			best, bestScore, bestErr = tried, score, err
		}
	}
	// Below a header that is sure, a problem is reported in its turn among the others.
	if bestErr != nil && (len(best.sample) == 0 || bestScore[0] < len(p.need)) {
		return layout{}, bestErr
	}
	return best, nil
}

func (p *pass) sampleWith(separator byte) (layout, error) {
	tried := layout{separator: separator}
	err := p.withLines(func(in *lines) error {
		cutter := cutter{in: in, separator: separator}
		for r, err := range cutter.records {
			if err != nil {
				return err
			}
			tried.sample = append(tried.sample, r)
			if len(tried.sample) == sampleRecords || cutter.total > maxRowBytes {
				break
			}
		}
		return nil
	})
	return tried, err
}

// score ranks layouts: by the agent's names in the header, then by having columns at all, by the
// rows that fit the header, and by its width.
func (l layout) score(s *Source) []int {
	if len(l.sample) == 0 {
		return []int{0}
	}
	at, _ := s.findHeader(l.sample)
	header := l.sample[at]
	fitting := 0
	for _, r := range l.sample[at:] {
		if len(r.cells) == len(header.cells) {
			fitting++
		}
	}
	return []int{s.clues.foundIn(header.cells), min(len(header.cells), 2), fitting, len(header.cells)}
}

func (l layout) headerCells(line int) int {
	return len(l.sample[slices.IndexFunc(l.sample, func(r record) bool { return r.line == line })].cells)
}

// paddedBelow reports whether a space follows every separator, from the header on.
func (l layout) paddedBelow(header record) bool {
	return header.spaced && !slices.ContainsFunc(l.sample, func(r record) bool { return r.line > header.line && r.tight })
}
