package rows

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/option"
)

// steadyFile fails once the file has changed. A batch reads for hours, and the rest of a file
// saved meanwhile would not fit what came before.
type steadyFile struct {
	file *os.File
	info fs.FileInfo
}

func (f steadyFile) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(buffer, offset)
	now, statErr := f.file.Stat()
	if statErr != nil {
		return 0, statErr
	}
	if now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) {
		return 0, problem(0, "the file changed while it was being read; run the command again")
	}
	return n, err
}

func (s *Source) withFile(use func(*io.SectionReader) error) error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(io.NewSectionReader(steadyFile{file, s.info}, 0, s.info.Size()))
}

var (
	zipMagic       = []byte("PK\x03\x04")
	oldOfficeMagic = []byte("\xd0\xcf\x11\xe0")
	// JSON Lines start with a key on the line of the first brace.
	startsJSONLines = lazy.Regexp(`^\s*\{[ \t]*"`)
	startsJSON      = lazy.Regexp(`^\s*(\[\s*)?\{`)
)

func (s *Source) findReader() (func(*pass) error, error) {
	var raw, text []byte
	err := s.withFile(func(file *io.SectionReader) (err error) {
		const enough = 4096
		if raw, err = io.ReadAll(io.LimitReader(file, enough)); err == nil {
			text, err = io.ReadAll(s.decode(bytes.NewReader(raw)))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(s.path))
	switch {
	case extension == ".xls" || extension == ".xlsb" || extension == ".ods" || extension == ".numbers":
		return nil, errors.New(extension + " files cannot be read; save the sheet as .xlsx or as CSV UTF-8")
	case bytes.HasPrefix(raw, oldOfficeMagic):
		return nil, errors.New("this is an old .xls workbook or one with a password; save it as .xlsx without a password")
	case extension == ".xlsx" || extension == ".xlsm" || bytes.HasPrefix(raw, zipMagic):
		return readWorkbook, nil
	case s.sheet != "":
		return nil, option.Errorf("only an .xlsx file has sheets; leave out --sheet")
	case bytes.HasPrefix(text, []byte("```")):
		return nil, problem(1, "this is a Markdown code fence; remove it, and the one at the end")
	}
	switch extension {
	case ".csv", ".tsv", ".tab", ".psv":
		return readDelimited, nil
	case ".yaml", ".yml":
		return readYAML, nil
	case ".json":
		return readJSON, nil
	case ".jsonl", ".ndjson", ".txt", "":
		switch {
		case startsJSONLines().Match(text):
			return readJSONLines, nil
		case startsJSON().Match(text):
			return readJSON, nil
		case extension == ".txt" || extension == "":
			return readDelimited, nil
		}
		return readJSONLines, nil
	}
	return nil, problem(0, "the format %q is unknown; use .csv, .tsv, .jsonl, .json, .yaml or .xlsx", extension)
}
