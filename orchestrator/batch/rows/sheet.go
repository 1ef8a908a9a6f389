package rows

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/presets"
)

const maxSheetColumns = 16384

// unsaved stands for a formula whose result the file does not hold. XML cannot hold this text.
const unsaved = "\xff"

func readWorkbook(p *pass) error {
	return p.withFile(func(file *io.SectionReader) error {
		var b workbook
		defer b.texts.close()
		if err := b.load(file); err != nil {
			return damaged(0, err)
		}
		chosen, sample, err := p.chooseSheet(&b)
		if err != nil || len(sample) == 0 {
			return err
		}
		t, err := p.newTable(sample)
		if err != nil {
			return err
		}
		return b.records(chosen, func(r record) error {
			if r.line < t.header.line {
				return nil
			}
			if i := slices.Index(r.cells, unsaved); i >= 0 {
				return p.report(problem(r.line, "the formula in column %d has no saved result; "+
					"open the workbook in a spreadsheet program and save it", i+1))
			}
			if r.line == t.header.line {
				return nil
			}
			if r.width() > len(t.names) {
				return p.report(problem(r.line, "column %d has a value but no heading in row %d; "+
					"add a heading or clear the cell", r.width(), t.header.line))
			}
			r.cells = append(r.cells, make([]string, max(len(t.names)-len(r.cells), 0))...)
			return t.row(r)
		})
	})
}

// chooseSheet returns the sheet that was asked for, or else the only visible one that could be
// meant, with its first records.
func (p *pass) chooseSheet(b *workbook) (sheet, []record, error) {
	type candidate struct {
		sheet
		sample []record
	}
	var all, filledNames []string
	var filled, fitting []candidate
	for _, s := range b.sheets {
		all = append(all, s.Name)
		named := presets.InputKey(s.Name) == presets.InputKey(p.sheet)
		if !named && (p.sheet != "" || s.State != "" && s.State != "visible") {
			continue
		}
		sample, err := b.sample(s)
		if err != nil || named {
			return s, sample, err
		}
		if len(sample) == 0 {
			continue
		}
		filled, filledNames = append(filled, candidate{s, sample}), append(filledNames, s.Name)
		if at, _ := findHeader(sample, p.need); len(p.need.missingFrom(sample[at].cells)) == 0 {
			fitting = append(fitting, candidate{s, sample})
		}
	}
	switch {
	case p.sheet != "":
		return sheet{}, nil, problem(0, "there is no sheet %q; --sheet takes one of %s", p.sheet, quoteAll(all))
	case len(filled) == 0:
		return sheet{}, nil, nil
	case len(filled) == 1:
		return filled[0].sheet, filled[0].sample, nil
	case len(fitting) == 1:
		p.note(0, "reading the sheet %q, the only one with the columns that the agent uses", fitting[0].Name)
		return fitting[0].sheet, fitting[0].sample, nil
	}
	return sheet{}, nil, problem(0, "several sheets have rows; choose one of %s with --sheet", quoteAll(filledNames))
}

func (b *workbook) sample(s sheet) ([]record, error) {
	var sample []record
	size := 0
	err := b.records(s, func(r record) error {
		for _, cell := range r.cells {
			size += len(cell)
		}
		if sample = append(sample, r); len(sample) == sampleRecords || size > maxRowBytes {
			return errStopped
		}
		return nil
	})
	if errors.Is(err, errStopped) {
		err = nil
	}
	return sample, err
}

func (b *workbook) records(s sheet, use func(record) error) error {
	line, lastFilled := 0, 0
	err := b.withPart(s.part, func(p *part) error {
		return p.each("row", func(start xml.StartElement) error {
			line++
			if number := attribute(start, "r"); number != "" {
				n, err := strconv.Atoi(number)
				if err != nil || n < line {
					return errors.New("its rows are out of order")
				}
				line = n
			}
			cells, err := b.cells(p, line)
			r := record{line: line, cells: cells, afterGap: line > lastFilled+1}
			if err != nil || r.width() == 0 {
				return err
			}
			lastFilled = line
			return use(r)
		})
	})
	if err == nil || errors.Is(err, errStopped) {
		return err
	}
	return damaged(line, err)
}

// cells reads to the end of the row just opened.
func (b *workbook) cells(p *part, line int) ([]string, error) {
	var cells []string
	for column, size := 0, 0; ; {
		token, err := p.Token()
		if err != nil {
			return nil, err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "row" {
			return cells, nil
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "c" {
			continue
		}
		previous := column
		if column = columnNumber(attribute(start, "r")); column == 0 {
			column = previous + 1
		}
		if column <= previous || column > maxSheetColumns {
			return nil, errors.New("its cells are out of order")
		}
		text, err := b.cell(p, start)
		if err != nil {
			return nil, err
		}
		if size += len(text); size > maxRowBytes {
			return nil, tooLarge(line)
		}
		if text != "" {
			cells = append(append(cells, make([]string, column-1-len(cells))...), text)
		}
	}
}

func (b *workbook) cell(p *part, start xml.StartElement) (string, error) {
	text, formula, err := p.content()
	switch kind := attribute(start, "t"); {
	case text == "" && formula && kind != "str":
		return unsaved, err
	case err != nil || text == "":
		return "", err
	case kind == "s":
		return b.texts.get(text)
	case kind == "b" && text == "0":
		return "FALSE", nil
	case kind == "b" && text == "1":
		return "TRUE", nil
	case kind == "d":
		return strings.TrimSuffix(text, "T00:00:00"), nil
	case kind != "" && kind != "n":
		return text, nil
	}
	var format numberFormat
	if style, _ := strconv.Atoi(attribute(start, "s")); style >= 0 && style < len(b.formats) {
		format = b.formats[style]
	}
	return format.show(text, b.date1904), nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// columnNumber reads the letters of a reference such as AB7, counting from 1.
func columnNumber(reference string) int {
	n := 0
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || n > maxSheetColumns {
			break
		}
		n = n*26 + int(letter-'A') + 1
	}
	return n
}
