package batch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/orchestrator"
)

// delimited is CSV that a spreadsheet opens as it is meant.
type delimited struct {
	*table
	separator byte
}

// header starts with the mark without which Excel does not read UTF-8.
func (d delimited) header() []byte { return d.appendRecord([]byte("\uFEFF"), d.headings) }

func (d delimited) encode(r *row, result *orchestrator.Result) (*outcome, error) {
	o := &outcome{Result: result}
	return o, d.lay(o, d.cells(r, result))
}

func (d delimited) lay(o *outcome, cells []cell) error {
	texts, size := make([]string, len(cells)), 4*len(cells)
	for i, c := range cells {
		texts[i] = o.fit(c.text)
		size += len(texts[i])
	}
	o.text = d.appendRecord(make([]byte, 0, size), texts)
	return nil
}

// appendRecord does not use encoding/csv, which drops the carriage returns in a cell when it ends
// lines as spreadsheets do, and leaves the separators of other locales unquoted.
func (d delimited) appendRecord(text []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			text = append(text, d.separator)
		}
		if runsAsFormula(cell) {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, "\",;\t\r\n") || strings.TrimSpace(cell) != cell {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		text = append(text, cell...)
	}
	return append(text, "\r\n"...)
}

var negativeNumber = lazy.Regexp(`^-(\d+([.,]\d+)*|\.\d+)([eE][+-]?\d+)?%?$`)

func runsAsFormula(cell string) bool {
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	first, _ := utf8.DecodeRuneInString(visible)
	return strings.ContainsRune("=+-@＝＋－＠", first) && !negativeNumber().MatchString(cell)
}
