package batch

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
)

// workbook is an .xlsx file of one sheet. Its draft has each row as a JSON list of texts, numbers and booleans.
type workbook struct{ *table }

func (w workbook) checkSize(out string, rows int) error {
	if rows >= excelize.TotalRows || len(w.headings) > excelize.MaxColumns {
		return option.Errorf("--out %s: a sheet holds %d rows below its header and %d columns, but this one would have %d and %d; name a .csv or .jsonl file",
			out, excelize.TotalRows-1, excelize.MaxColumns, rows, len(w.headings))
	}
	return nil
}

func (w workbook) header() []byte {
	headings := make([]string, len(w.headings))
	for i, heading := range w.headings {
		headings[i] = escapeCell(heading)
	}
	text, _ := jsonLine(headings) // any texts can be encoded
	return text
}

func (w workbook) encode(r *row, result *orchestrator.Result) (*outcome, error) {
	o := &outcome{Result: result}
	return o, w.lay(o, w.cells(r, result))
}

func (w workbook) lay(o *outcome, cells []cell) (err error) {
	values := make([]any, len(cells))
	for i, c := range cells {
		switch {
		case c.kind == booleanCell, c.kind == numberCell && fitsNumberCell(c.text):
			values[i] = json.RawMessage(c.text)
		case c.text != "":
			// Escapes count toward the length, or excelize would cut the text and not say so.
			values[i] = o.fit(escapeCell(c.text))
		}
	}
	o.text, err = jsonLine(values)
	return err
}

// longWhole has more digits than the 15 that Excel keeps, and is most likely an id.
var longWhole = lazy.Regexp(`^-?\d{16}`)

func fitsNumberCell(number string) bool {
	_, err := strconv.ParseFloat(number, 64)
	return err == nil && !longWhole().MatchString(number)
}

func (workbook) pack(file io.Writer, draft io.Reader) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	if err := fillSheet(book, json.NewDecoder(draft)); err != nil {
		return err
	}
	// By itself, excelize builds the whole archive in memory.
	book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return archive{zip.NewWriter(file)} })
	return book.Write(io.Discard)
}

func fillSheet(book *excelize.File, draft *json.Decoder) error {
	const textFormat = 49 // "@", under which 007 stays text when someone edits the cell
	heading, headingErr := book.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	text, textErr := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	// A new sheet states its size as one cell, and some readers then read no more.
	sizeErr := book.SetSheetDimension(book.GetSheetName(0), "")
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err = errors.Join(err, headingErr, textErr, sizeErr); err != nil {
		return err
	}
	if err := sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	for number, style := 1, heading; ; number, style = number+1, text {
		var values []any
		if err := draft.Decode(&values); errors.Is(err, io.EOF) {
			return sheet.Flush()
		} else if err != nil {
			return err
		}
		for i, value := range values {
			if _, isText := value.(string); isText {
				values[i] = excelize.Cell{StyleID: style, Value: value}
			}
		}
		if err := sheet.SetRow("A"+strconv.Itoa(number), values); err != nil {
			return err
		}
	}
}

// A workbook writes a character that XML forbids as _x001B_. excelize replaces such characters, and
// escapes any escape that it is given. So it is given standIn for their underscores, and archive puts
// those back. As a single byte, it is never split between two writes.
const standIn = "\x7f"

// escapeCell also escapes standIn itself, and an underscore that could be read as the start of an escape.
func escapeCell(text string) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for at, r := range text {
		forbidden := r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
		if forbidden || r == rune(standIn[0]) || r == '_' && startsEscape().MatchString(text[at:]) {
			fmt.Fprintf(&escaped, standIn+"x%04X"+standIn, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

var startsEscape = lazy.Regexp(`^_x[[:xdigit:]]{4}`)

type archive struct{ *zip.Writer }

func (a archive) Create(name string) (io.Writer, error) {
	part, err := a.Writer.Create(name)
	return withUnderscores{part}, err
}

type withUnderscores struct{ part io.Writer }

func (w withUnderscores) Write(text []byte) (int, error) {
	return w.part.Write(bytes.ReplaceAll(text, []byte(standIn), []byte("_")))
}
