package attach

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/ledongthuc/pdf"

	"github.com/baton/baton/internal/support/lazy"
)

var (
	errEncrypted = errors.New("the PDF is encrypted; save a copy without its password or restrictions")
	pageObject   = lazy.Regexp(`/Type\s*/Page\b`)
	encryptKey   = lazy.Regexp(`/Encrypt\s*(<<|\d+\s+\d+\s+R)`)
)

func countPages(data []byte) (count int, err error) {
	err = eachPage(data, func(pdf.Page) { count++ })
	if err != nil && !errors.Is(err, errEncrypted) && bytes.Contains(data[max(0, len(data)-1024):], []byte(endOfPDF)) {
		// The providers' readers mend an index that this one gives up on.
		if count = len(pageObject().FindAllIndex(data, -1)); count > 0 {
			return count, nil
		}
	}
	if err == nil && count == 0 {
		err = errors.New("the PDF is damaged: it has no pages")
	}
	return count, err
}

const endOfPDF = "%%EOF"

// startOfPDF is -1 for what is none. Servers and mailers put bytes ahead of a PDF, and viewers pass over 1,024 of them.
// A text that only mentions the header does not end as a PDF does.
func startOfPDF(data []byte) int {
	start := bytes.Index(data[:min(len(data), 1024)], []byte("%PDF-"))
	if start > 0 && len(bytes.Trim(data[:start], blanks+"\ufeff")) > 0 && !bytes.HasSuffix(bytes.TrimRight(data, blanks), []byte(endOfPDF)) {
		return -1
	}
	return start
}

func openPDF(data []byte) (*pdfSource, *pdf.Reader, error) {
	source := &pdfSource{Reader: bytes.NewReader(data)}
	reader, err := pdf.NewReader(source, source.Size())
	return source, reader, err
}

// eachPage guards against the library, which reports most damage by a panic.
func eachPage(data []byte, visit func(pdf.Page)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the PDF is damaged: %.100q", fmt.Sprint(cause))
		}
	}()
	end := bytes.LastIndex(data, []byte(endOfPDF))
	if end < 0 {
		return errors.New("the PDF is damaged or cut off")
	}
	data = data[:end+len(endOfPDF)]
	start := max(0, startOfPDF(data))
	source, reader, err := openPDF(data[start:])
	if err != nil && start > 0 { // its index may count the bytes ahead of it
		source, reader, err = openPDF(data)
	}
	switch {
	case err != nil && encryptKey().Match(data), err == nil && !reader.Trailer().Key("Encrypt").IsNull():
		return errEncrypted
	case err != nil:
		panic(err)
	}
	pages := 0
	var walk func(node pdf.Value, depth int)
	walk = func(node pdf.Value, depth int) {
		if depth > maxDepth || pages > maxPages {
			panic("its pages have no end")
		} else if node.Key("Type").Name() == "Page" {
			pages, source.reads = pages+1, 0
			visit(pdf.Page{V: node})
		}
		for kids, i := node.Key("Kids"), 0; i < kids.Len(); i++ {
			walk(kids.Index(i), depth+1)
		}
	}
	walk(reader.Trailer().Key("Root").Key("Pages"), 0)
	return nil
}

const (
	maxDepth = 32
	maxPages = 20_000
	maxReads = 30_000 // for one page
)

// pdfSource ends the library's walk round objects that refer to each other. It also shows it a version that it knows.
type pdfSource struct {
	*bytes.Reader
	reads int
}

func (s *pdfSource) ReadAt(buffer []byte, offset int64) (int, error) {
	s.reads++
	if s.reads > maxReads {
		panic("its objects refer to each other without end")
	}
	n, err := s.Reader.ReadAt(buffer, offset)
	if offset == 0 {
		copy(buffer, "%PDF-1.7\n")
	}
	return n, err
}
