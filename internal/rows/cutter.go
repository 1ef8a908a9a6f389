package rows

import "strings"

// cutter cuts lines into cells. encoding/csv cannot serve: it either refuses a quote inside a
// cell or, with LazyQuotes, lets an unclosed one swallow the rows below.
type cutter struct {
	in        *lines
	separator byte
	padded    bool // spaces after a separator are not part of the cell
	total     int  // bytes read
	cells     int  // in the last record
}

func (c *cutter) records(yield func(record, error) bool) {
	gap := false
	for {
		text, ok := c.in.next()
		if !ok {
			if c.in.err != nil {
				yield(record{}, c.in.err)
			}
			return
		}
		if c.in.number == 1 && separatorLine().MatchString(text) {
			continue
		}
		r := record{line: c.in.number, afterGap: gap}
		if err := c.cut(text, &r); err != nil {
			yield(record{}, err)
			return
		}
		gap = r.width() == 0
		if !gap && !yield(r, nil) {
			return
		}
	}
}

func (c *cutter) cut(text string, r *record) error {
	const maxCells = 1 << 16
	start := c.total
	c.total += len(text)
	cells := make([]string, 0, c.cells)
	for more := true; more; {
		cell, rest, quoted, err := c.quotedCell(text, start)
		if err != nil {
			return err
		}
		if len(cells) > 0 && text != "" && text[0] != c.separator {
			r.spaced = r.spaced || text[0] == ' '
			r.tight = r.tight || text[0] != ' ' && !quoted
		}
		if !quoted {
			if c.padded {
				text = strings.TrimLeft(text, " ")
			}
			cell, rest = text, ""
			if end := strings.IndexByte(text, c.separator); end >= 0 {
				cell, rest = text[:end], text[end:]
			}
		}
		if cells = append(cells, cell); len(cells) > maxCells {
			return problem(r.line, "the row has more than %d cells; check the separator", maxCells)
		}
		if more = rest != ""; more {
			text = rest[1:]
		}
	}
	c.cells = len(cells)
	r.cells, r.spaced = cells, r.spaced && !r.tight
	return nil
}

// quotedCell reads the cell at the start of text if it is in quotes, with further lines if need
// be. The rest is empty or starts with the separator.
func (c *cutter) quotedCell(text string, rowStart int) (cell, rest string, quoted bool, err error) {
	body, quoted := strings.CutPrefix(c.skipSpaces(text), `"`)
	if !quoted {
		return "", "", false, nil
	}
	// After spaces, a quote opens a cell only if it also ends the cell on the same line.
	indented := text[0] != '"'
	opened := c.in.number
	var earlier strings.Builder
	end := closingQuote(body)
	for ; end < 0 && !indented; end = closingQuote(body) {
		earlier.WriteString(body)
		earlier.WriteByte('\n')
		var ok bool
		if body, ok = c.in.next(); !ok {
			if c.in.err != nil {
				return "", "", false, c.in.err
			}
			return "", "", false, unclosed(opened, "is never closed")
		}
		c.total += len(body) + 1
		if c.total-rowStart > maxRowBytes {
			return "", "", false, unclosed(opened, "is not closed within the row limit of 16 MiB")
		}
	}
	if end < 0 {
		return "", "", false, nil
	}
	cell, rest = body[:end], c.skipSpaces(body[end+1:])
	if rest == "" || rest[0] == c.separator {
		return strings.ReplaceAll(earlier.String()+cell, `""`, `"`), rest, true, nil
	}
	if indented || c.in.number == opened && strings.IndexByte(cell, c.separator) < 0 {
		return "", "", false, nil // a cell that only starts with a quotation
	}
	return "", "", false, unclosed(opened, "is not closed at the end of its cell")
}

func (c *cutter) skipSpaces(text string) string {
	for text != "" && text[0] == ' ' && c.separator != ' ' {
		text = text[1:]
	}
	return text
}

// closingQuote finds the first quote that is not doubled, or returns -1.
func closingQuote(text string) int {
	for at := 0; ; at += 2 {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		at += next
		if !strings.HasPrefix(text[at+1:], `"`) {
			return at
		}
	}
}

func unclosed(line int, how string) error {
	return problem(line, `a quote that opens a cell %s; close it, and write each quote inside the cell as ""`, how)
}
