package rows

import (
	"encoding/xml"
	"errors"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// Rows are streamed here, because excelize's iterator ends without an error at malformed XML and hides
// each cell's type, format and formula. Its calls that give those load the whole sheet.

// sheetRow is a record with what only a sheet can say about it.
type sheetRow struct {
	record
	hidden       bool
	uncalculated []int // the cells, from 0, whose formula has no result
}

// eachRow leaves out the rows that hold nothing.
func (b *workbook) eachRow(s sheet, use func(sheetRow) error) error {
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
			hidden := attribute(start, "hidden")
			r := sheetRow{record: record{line: line, afterGap: line > lastFilled+1}, hidden: hidden == "1" || hidden == "true"}
			if err := b.readCells(p, &r); err != nil || r.width() == 0 && len(r.uncalculated) == 0 {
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

// readCells reads to the end of the row just opened.
func (b *workbook) readCells(p *part, r *sheetRow) error {
	for column, size := 0, 0; ; {
		token, err := p.Token()
		if err != nil {
			return err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "row" {
			return nil
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "c" {
			continue
		}
		if column, err = columnAfter(column, attribute(start, "r")); err != nil {
			return err
		}
		c, err := p.cell(start)
		if err != nil {
			return err
		}
		text, err := b.textOf(c)
		if err != nil {
			return err
		}
		size += len(text)
		if size > maxRowBytes {
			return tooLarge(r.line)
		}
		if b.isUncalculated(c) {
			r.uncalculated = append(r.uncalculated, column-1)
		} else if text == "" {
			continue
		}
		r.cells = append(append(r.cells, make([]string, column-1-len(r.cells))...), text)
	}
}

// columnAfter returns the column, from 1, of a cell with a reference such as AB7 or with none.
func columnAfter(previous int, reference string) (column int, err error) {
	column = previous + 1
	if reference != "" {
		column, _, err = excelize.CellNameToCoordinates(reference)
	}
	if err == nil && (column <= previous || column > excelize.MaxColumns) {
		err = errors.New("its cells are out of order")
	}
	return column, err
}

// columnLetters names a column, counted from 1, as a spreadsheet does.
func columnLetters(column int) string {
	letters, _ := excelize.ColumnNumberToName(column) // columnAfter has checked the range
	return letters
}
