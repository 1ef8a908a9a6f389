package rows

import (
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/baton/baton/internal/support/lazy"
)

// content is what a cell or a shared text holds.
type content struct {
	value, text          string // of <v>, and of all <t> but phonetic hints
	hasValue, hasFormula bool
}

// content reads to the end of the element just opened.
func (p *part) content() (c content, err error) {
	var value, text []byte
	var into *[]byte
	for depth := 1; depth > 0; {
		token, err := p.Token()
		if err != nil {
			return c, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			into = nil
			switch token.Name.Local {
			case "rPh":
				if err := p.Skip(); err != nil {
					return c, err
				}
				continue
			case "v":
				into, c.hasValue = &value, true
			case "t":
				into = &text
			case "f":
				c.hasFormula = true
			}
			depth++
		case xml.EndElement:
			into = nil
			depth--
		case xml.CharData:
			if into != nil {
				*into = append(*into, token...)
			}
		}
	}
	c.value, c.text = unescapeCell(string(value)), unescapeCell(string(text))
	return c, nil
}

// cellEscape matches a pair that spells an emoji, or else one character.
var cellEscape = lazy.Regexp(`_x[dD][89abAB][[:xdigit:]]{2}__x[dD][c-fC-F][[:xdigit:]]{2}_|_x[[:xdigit:]]{4}_`)

// unescapeCell restores the characters that XML cannot hold, which a workbook writes as _x000D_.
func unescapeCell(text string) string {
	if strings.Contains(text, "_x") {
		text = cellEscape().ReplaceAllStringFunc(text, func(escape string) string {
			var units []uint16
			for digits := range strings.FieldsFuncSeq(escape, func(c rune) bool { return c == '_' || c == 'x' }) {
				unit, _ := strconv.ParseUint(digits, 16, 16) // the pattern has checked them
				units = append(units, uint16(unit))
			}
			if len(units) == 1 && utf16.IsSurrogate(rune(units[0])) {
				return escape
			}
			return string(utf16.Decode(units))
		})
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// cellKind is a cell's t attribute.
type cellKind string

const (
	numberCell      cellKind = "n"
	sharedTextCell  cellKind = "s"
	formulaTextCell cellKind = "str"
	booleanCell     cellKind = "b"
	isoDateCell     cellKind = "d"
)

type cell struct {
	content
	kind  cellKind
	style int
}

func (p *part) cell(start xml.StartElement) (c cell, err error) {
	c.kind = cmp.Or(cellKind(attribute(start, "t")), numberCell)
	if style := attribute(start, "s"); style != "" {
		c.style, _ = strconv.Atoi(style)
	}
	c.content, err = p.content()
	return c, err
}

// isUncalculated reports a formula whose result the file does not hold. Libraries that cannot
// calculate save no result, or else save 0 or an empty text and ask for the workbook to be recalculated.
func (b *workbook) isUncalculated(c cell) bool {
	switch {
	case !c.hasFormula || c.text != "":
		return false
	case c.value == "":
		return !c.hasValue || c.kind != formulaTextCell || b.recalculates
	}
	number, err := strconv.ParseFloat(c.value, 64)
	return b.recalculates && err == nil && number == 0 && (c.kind == numberCell || c.kind == formulaTextCell)
}

func (b *workbook) textOf(c cell) (string, error) {
	switch {
	case c.text != "" || c.value == "":
		return c.text, nil
	case c.kind == sharedTextCell:
		return b.texts.get(c.value)
	case c.kind == booleanCell && c.value == "0":
		return "FALSE", nil
	case c.kind == booleanCell && c.value == "1":
		return "TRUE", nil
	case c.kind == isoDateCell:
		return strings.TrimSuffix(c.value, "T00:00:00"), nil
	case c.kind != numberCell:
		return c.value, nil
	}
	var format numberFormat
	if c.style >= 0 && c.style < len(b.formats) {
		format = b.formats[c.style]
	}
	return format.show(c.value, b.date1904), nil
}
