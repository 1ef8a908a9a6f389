package batch

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// table is CSV that a spreadsheet opens as it is meant.
type table struct {
	separator byte
	inputs    []string
	inputAt   map[string]int // by key
	fields    []string       // of a typed answer
	headings  []string
}

func newTable(separator byte, inputs []string, typed *config.Output) *table {
	t := &table{separator: separator, inputs: inputs, inputAt: map[string]int{}, headings: slices.Clone(inputs)}
	for at, name := range inputs {
		t.inputAt[presets.InputKey(name)] = at
	}
	own := []string{"status", "answer", "error", "run", "model"}
	added := slices.Clone(own[:2])
	if typed != nil {
		t.fields = typed.Fields
	}
	for _, field := range t.fields {
		if slices.Contains(own[:4], presets.InputKey(field)) {
			field = "output_" + field
		}
		added = append(added, field)
	}
	for _, name := range append(added, own[2:]...) {
		for slices.ContainsFunc(t.headings, func(taken string) bool { return strings.EqualFold(taken, name) }) {
			name = "baton_" + name
		}
		t.headings = append(t.headings, name)
	}
	return t
}

// header starts with the mark without which Excel does not read UTF-8.
func (t *table) header() []byte { return t.appendRecord([]byte("\uFEFF"), t.headings) }

func (t *table) encode(r *row, result *orchestrator.Result) (*outcome, error) {
	cells := make([]string, len(t.inputs), len(t.headings))
	if slices.Equal(r.Names, t.inputs) {
		copy(cells, r.Values)
	} else {
		for i, name := range r.Names {
			cells[t.inputAt[presets.InputKey(name)]] = r.Values[i]
		}
	}
	cells = append(cells, string(result.Status), result.Answer)
	var values map[string]json.RawMessage
	if len(t.fields) > 0 {
		_ = json.Unmarshal(result.Output, &values) // a row without a typed answer has empty cells
	}
	for _, field := range t.fields {
		cells = append(cells, plain(values[field]))
	}
	cells = append(cells, result.Error, result.Run, result.Model)
	o := &outcome{Result: result}
	for i, cell := range cells {
		if short, cut := fit(cell, result.Run); cut {
			cells[i] = short
			o.cut++
		}
	}
	o.text = t.appendRecord(nil, cells)
	return o, nil
}

// plain is a JSON text without its quotes, nothing for null, and any other value as it is written.
func plain(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// appendRecord does not use encoding/csv, which drops the carriage returns in a cell when it ends
// lines as spreadsheets do, and leaves the separators of other locales unquoted.
func (t *table) appendRecord(text []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			text = append(text, t.separator)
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

var negativeNumber = regexp.MustCompile(`^-(\d+([.,]\d+)*|\.\d+)([eE][+-]?\d+)?%?$`)

func runsAsFormula(cell string) bool {
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	first, _ := utf8.DecodeRuneInString(visible)
	return strings.ContainsRune("=+-@＝＋－＠", first) && !negativeNumber.MatchString(cell)
}

// maxCell is Excel's limit in UTF-16 units, less one for a formula guard. Excel spills a longer cell
// into the rows below.
const maxCell = 32767 - 1

// fit shortens a cell that is too long, and says so in it.
func fit(cell, run string) (short string, cut bool) {
	if len(cell) <= maxCell {
		return cell, false
	}
	mark := " [cut to fit a spreadsheet; for all of it: baton show " + run + " --json]"
	units, end := 0, 0
	for at, r := range cell {
		if units <= maxCell-len(mark) {
			end = at
		}
		if units += utf16.RuneLen(r); units > maxCell {
			return cell[:end] + mark, true
		}
	}
	return cell, false
}
