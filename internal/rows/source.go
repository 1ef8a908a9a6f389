// Package rows reads a batch's rows from CSV, TSV, JSON Lines, JSON, YAML and xlsx files, or from
// an agent file. Every value is text, as its author typed it.
package rows

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/text/encoding"

	"github.com/baton/baton/internal/config"
)

const (
	maxRowBytes = 16 << 20
	maxProblems = 10
)

// Row is the inputs of one run. Names are trimmed and differ by presets.InputKey. Rows may share
// their Names, so the caller must not change them.
type Row struct {
	Line   int // where the row starts; in a workbook, its row number
	Names  []string
	Values []string
	// ResultOf is the run that the row says it is the result of, if it is in a batch's JSON output.
	ResultOf string

	documents []document
}

// Options say how to read a file.
type Options struct {
	Sheet    string // the sheet of a workbook
	Encoding string // the encoding of a text file that has no byte-order mark
	// Need lists the columns that every row must have. They also help to find the header.
	Need []string
	// Uses lists all the columns that the agent names. They find the header when it needs none.
	Uses []string
	// Sees reports whether the agent sees a column. A formula without a result is a problem only in
	// those. The default is every column.
	Sees func(column string) bool
	// IsPath, when set, reports whether a column names files, within the folder of the rows.
	IsPath func(column string) bool
	// Out is a file that is no row of a folder.
	Out string
}

// Source is a set of rows that can be read any number of times. It holds no open file.
type Source struct {
	path          string
	sheet         string
	need          needs
	needAsWritten []string // since the letter case of a field matters
	uses          needs
	clues         needs // the names by which a header is known
	sees          func(column string) bool
	encoding      encoding.Encoding // nil for UTF-8
	info          fs.FileInfo
	read          func(*pass) error
	documents     *documents // nil if no cell names a file
}

// Open picks the reader for a file, or lists a folder. Its rows are first read by Check or All.
func Open(path string, options Options) (*Source, error) {
	s := &Source{path: path, sheet: options.Sheet, need: newNeeds(options.Need), sees: options.Sees}
	s.needAsWritten = options.Need
	s.uses, s.clues = newNeeds(options.Uses), s.need
	if len(s.need) == 0 {
		s.clues = s.uses
	}
	if s.sees == nil {
		s.sees = func(string) bool { return true }
	}
	var err error
	if s.info, err = os.Stat(path); err != nil {
		return nil, s.locate(err)
	}
	if !s.info.Mode().IsRegular() && !s.info.IsDir() {
		return nil, s.locate(problem(0, "rows are read twice, so they must be in a file or a folder, not a pipe"))
	}
	if s.encoding, err = findEncoding(options.Encoding); err != nil {
		return nil, s.locate(err)
	}
	if s.info.IsDir() {
		err = s.openFolder(options)
	} else {
		s.read, err = s.withDocuments(filepath.Dir(path), options).findReader()
	}
	if err != nil {
		return nil, s.locate(err)
	}
	return s, nil
}

// FromAgent returns the rows listed in an agent file. Of the options, only Need and IsPath apply.
func FromAgent(file string, list []config.Row, options Options) *Source {
	s := &Source{path: file, need: newNeeds(options.Need), read: func(p *pass) error {
		for _, row := range list {
			if err := p.object(Row{Line: row.Line, Names: row.Names, Values: row.Values}); err != nil {
				return err
			}
		}
		return nil
	}}
	return s.withDocuments(filepath.Dir(file), options)
}

// Count is so many rows, each with its number in the column n. Errors give name as their file.
func Count(name string, rows int, options Options) *Source {
	return &Source{path: name, need: newNeeds(options.Need), read: func(p *pass) (err error) {
		names := []string{"n"}
		for n := 1; n <= rows && err == nil; n++ {
			err = p.object(Row{Line: n, Names: names, Values: []string{strconv.Itoa(n)}})
		}
		return err
	}}
}

// All streams the rows in order, and ends after the first error. A file that has changed since
// Open is an error.
func (s *Source) All() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		p := &pass{Source: s, yield: func(row Row, err *Error) bool {
			if err != nil {
				yield(Row{}, err)
				return false
			}
			return yield(row, nil)
		}}
		p.run()
	}
}

// errStopped unwinds a reader whose consumer wants no more.
var errStopped = errors.New("stopped")

// pass is one reading of a source. A reader reports a bad row and goes on; it returns a problem
// after which nothing can be trusted.
type pass struct {
	*Source
	yield  func(Row, *Error) bool
	notes  []string
	hidden rowCount // of a sheet
	// unfinished are the results of an earlier batch that were left out.
	unfinished rowCount
	// A pass that is checking lists the files that cells name, and reads none.
	checking bool
	files    map[string]string
	// The last object's names, as written and as checked. Most objects repeat them.
	written, checked []string
}

func (p *pass) run() {
	if err := p.read(p); err != nil && !errors.Is(err, errStopped) {
		p.yield(Row{}, p.locate(err))
	}
}

func (p *pass) emit(row Row) error {
	size := 0
	for _, value := range row.Values {
		size += len(value)
	}
	if size > maxRowBytes {
		return tooLarge(row.Line)
	}
	if p.documents != nil {
		if err := p.readDocuments(&row); err != nil {
			return p.report(err)
		}
	}
	if !p.yield(row, nil) {
		return errStopped
	}
	return nil
}

// object emits a row that brings its own names.
func (p *pass) object(row Row) error {
	if p.checked == nil || !slices.Equal(row.Names, p.written) {
		names, err := p.nameColumns(row.Line, row.Names)
		if err != nil {
			return p.report(err)
		}
		p.written, p.checked = row.Names, names
	}
	row.Names = p.checked
	return p.emit(row)
}

func (p *pass) report(err error) error {
	if !p.yield(Row{}, p.locate(err)) {
		return errStopped
	}
	return nil
}

func (p *pass) note(line int, format string, args ...any) {
	if len(p.notes) < maxProblems {
		p.notes = append(p.notes, p.noteAt(line, format, args...))
	}
}

func (s *Source) noteAt(line int, format string, args ...any) string {
	return (&Error{s.path, line, fmt.Sprintf(format, args...)}).Error()
}
