package rows

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// archive is the zip file that holds a workbook's parts.
type archive struct{ *zip.Reader }

// find returns nil if there is no such part.
func (a archive) find(name string) *zip.File {
	for _, file := range a.File {
		if strings.EqualFold(strings.TrimPrefix(strings.ReplaceAll(file.Name, `\`, "/"), "/"), name) {
			return file
		}
	}
	return nil
}

// linkKind is the last word of a relationship's type, which is the same in strict and usual workbooks.
type linkKind string

const (
	toWorkbook  linkKind = "officeDocument"
	toWorksheet linkKind = "worksheet"
	toStyles    linkKind = "styles"
	toTexts     linkKind = "sharedStrings"
)

// link leads from one part to another.
type link struct {
	id   string
	kind linkKind
	part string
}

// links lists what a part refers to, or for "" what the archive does. excelize does not tell which
// part a sheet is, and looks for styles and shared texts only under their usual names.
func (a archive) links(from string) ([]link, error) {
	var written struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(from)
	err := a.withPart(folder+"_rels/"+name+".rels", func(p *part) error { return p.Decode(&written) })
	var links []link
	for _, l := range written.All {
		target, absolute := strings.CutPrefix(l.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		links = append(links, link{l.ID, linkKind(path.Base(l.Type)), target})
	}
	return links, err
}

// part streams one XML file of the archive. It allows a bounded number of bytes for each element
// that it hands out, so a small archive cannot unpack into all memory.
type part struct {
	*xml.Decoder
	budget io.LimitedReader
}

// A row's markup takes more room than its text.
const maxElementBytes = 2 * maxRowBytes

func (a archive) withPart(name string, use func(*part) error) error {
	file := a.find(name)
	if file == nil {
		return fmt.Errorf("it has no %q", name)
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	p := &part{budget: io.LimitedReader{R: content, N: maxElementBytes}}
	p.Decoder = xml.NewDecoder(&p.budget)
	err = use(p)
	if p.budget.N == 0 {
		return problem(0, "a row or another piece of the workbook is larger than the limit of 16 MiB")
	}
	return err
}

// each calls use for every element of the given name, down to the end of the part.
func (p *part) each(name string, use func(xml.StartElement) error) error {
	for {
		p.budget.N = maxElementBytes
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

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
