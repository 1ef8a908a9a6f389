package rows

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// workbook is an open xlsx file. Its parts are read here rather than by excelize, whose row
// iterator ends without an error at malformed XML, and hides each cell's type, format and formula.
type workbook struct {
	archive  *zip.Reader
	sheets   []sheet
	formats  []numberFormat // by style
	date1904 bool
	texts    sharedTexts
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

func damaged(line int, err error) error {
	if _, ok := errors.AsType[*Error](err); ok {
		return err
	}
	return problem(line, "this is not a sound .xlsx workbook (%v); open it in a spreadsheet program and save it again", err)
}

// load reads everything but the sheets' rows. The caller closes b.texts.
func (b *workbook) load(file *io.SectionReader) (err error) {
	if b.archive, err = zip.NewReader(file, file.Size()); err != nil {
		return err
	}
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheet `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := b.decode("xl/workbook.xml", &book); err != nil {
		return err
	}
	if err := b.decode("xl/_rels/workbook.xml.rels", &links); err != nil {
		return err
	}
	b.date1904 = book.Properties.Date1904
	worksheets := map[string]string{}
	for _, link := range links.All {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		switch path.Base(link.Type) {
		case "worksheet":
			worksheets[link.ID] = part
		case "styles":
			err = b.loadFormats(part)
		case "sharedStrings":
			err = b.loadTexts(part)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range book.Sheets {
		if s.part = worksheets[s.ID]; s.part != "" {
			b.sheets = append(b.sheets, s)
		}
	}
	return nil
}

// part streams one XML file of the archive. It allows a bounded number of bytes between calls to
// renew, so a small archive cannot unpack into all memory.
type part struct {
	*xml.Decoder
	budget io.LimitedReader
}

// A row's markup takes more room than its text.
const maxElementBytes = 2 * maxRowBytes

func (p *part) renew() { p.budget.N = maxElementBytes }

func (b *workbook) withPart(name string, use func(*part) error) error {
	for _, file := range b.archive.File {
		if !strings.EqualFold(strings.ReplaceAll(file.Name, `\`, "/"), name) {
			continue
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		p := &part{budget: io.LimitedReader{R: content, N: maxElementBytes}}
		p.Decoder = xml.NewDecoder(&p.budget)
		if err = use(p); p.budget.N == 0 {
			return problem(0, "a row or another piece of the workbook is larger than the limit of 16 MiB")
		}
		return err
	}
	return errors.New("it has no " + strconv.Quote(name))
}

func (b *workbook) decode(name string, into any) error {
	return b.withPart(name, func(p *part) error { return p.Decode(into) })
}

// each calls use for every element of the given name, down to the end of the part.
func (p *part) each(name string, use func(xml.StartElement) error) error {
	for {
		p.renew()
		token, err := p.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			err = use(start)
		}
		if err != nil {
			return err
		}
	}
}

// content reads to the end of the element just opened. It returns the text of its <v> and <t>
// elements, less phonetic hints, and whether it has a formula.
func (p *part) content() (text string, formula bool, err error) {
	var all []byte
	wanted := false
	for depth := 1; depth > 0; {
		token, err := p.Token()
		if err != nil {
			return "", false, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if name == "rPh" {
				if err := p.Skip(); err != nil {
					return "", false, err
				}
				continue
			}
			depth++
			wanted, formula = name == "v" || name == "t", formula || name == "f"
		case xml.EndElement:
			depth--
			wanted = false
		case xml.CharData:
			if wanted {
				all = append(all, token...)
			}
		}
	}
	return unescapeCell(string(all)), formula, nil
}

var cellEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescapeCell restores the characters that XML cannot hold, which a workbook writes as _x000D_.
func unescapeCell(text string) string {
	if strings.Contains(text, "_x") {
		text = cellEscape.ReplaceAllStringFunc(text, func(escape string) string {
			if char, err := strconv.Unquote(`"\u` + escape[2:6] + `"`); err == nil {
				return char
			}
			return escape
		})
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}
