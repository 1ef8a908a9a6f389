package rows

import (
	"slices"
	"strings"
)

// record is a row of cells in a delimited file or a sheet. Readers leave out blank ones.
type record struct {
	line     int
	cells    []string
	afterGap bool // a blank row is above it
	// Separators are followed by a space, as in a sentence, or else some by unquoted text.
	spaced, tight bool
}

// width is the number of cells up to the last filled one.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && isBlank(r.cells[n-1]) {
		n--
	}
	return n
}

func (r record) filled() int {
	n := 0
	for _, cell := range r.cells {
		if !isBlank(cell) {
			n++
		}
	}
	return n
}

// table turns the records below a header into rows.
type table struct {
	*pass
	header record
	names  []string
	// gaps is set when a column inside the header has no heading.
	gaps   bool
	status int // see statusColumn
}

func (p *pass) newTable(sample []record) (*table, error) {
	at, err := p.findHeader(sample)
	if err != nil {
		return nil, err
	}
	t := &table{pass: p, header: sample[at]}
	t.header.cells = t.header.cells[:t.header.width()]
	t.gaps = slices.ContainsFunc(t.header.cells, isBlank)
	if t.names, err = p.nameColumns(t.header.line, t.header.cells); err != nil {
		return nil, err
	}
	t.status = p.need.statusColumn(t.names)
	if at > 0 {
		p.note(t.header.line, "this is the header; the lines above it are skipped as a title")
	}
	if p.mayBeTitle(t.header, sample[at+1:]) {
		p.note(t.header.line, "this is read as the header, though a blank line follows; if it is a title, delete it")
	}
	return t, nil
}

// row emits a record that has a cell for each name.
func (t *table) row(r record) error {
	row := Row{Line: r.line, Names: t.names, Values: r.cells[:len(t.names)]}
	if len(t.names) > 1 && slices.EqualFunc(row.Values, t.header.cells, sameHeading) {
		return t.report(problem(r.line, "the header is repeated here; delete this line"))
	}
	if t.isUnfinished(row.Values) {
		t.unfinished.add(r.line)
		return nil
	}
	if t.gaps {
		row.Names, row.Values = nil, nil
		for i, heading := range t.header.cells {
			if !isBlank(heading) || !isBlank(r.cells[i]) || t.need.foundIn(t.names[i:i+1]) > 0 {
				row.Names, row.Values = append(row.Names, t.names[i]), append(row.Values, r.cells[i])
			}
		}
	}
	return t.emit(row)
}

// sameHeading allows for the byte-order mark of a file that was appended to another.
func sameHeading(cell, heading string) bool {
	return strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")), strings.TrimSpace(heading))
}
