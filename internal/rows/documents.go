package rows

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/docfolder"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
)

// This file makes rows of a folder's files, and reads the files that rows name.

// documents are the files that the cells of a source name.
type documents struct {
	folder docfolder.Folder
	isPath func(column string) bool
	// references holds the value of each attachment by its path, so that only the first pass reads it.
	references sync.Map
	listed     []string // the paths that are the rows of a folder
}

// document is a cell that names a file.
type document struct {
	at    int
	path  string // in the folder
	value string
}

// Inputs are the row's Values, with each file's text or reference in the place of its path.
func (r Row) Inputs() []string {
	if len(r.documents) == 0 {
		return r.Values
	}
	values := slices.Clone(r.Values)
	for _, d := range r.documents {
		values[d.at] = d.value
	}
	return values
}

// Files returns a row's files by their columns. Only now are attachments held in memory.
func (s *Source) Files(row Row) map[string]attach.File {
	if len(row.documents) == 0 {
		return nil
	}
	files := map[string]attach.File{}
	for _, d := range row.documents {
		file := attach.File{Value: d.value}
		if _, is := s.documents.references.Load(d.path); is {
			if file = s.documents.read(d.path); file.Value != d.value {
				file = attach.Unusable(fmt.Errorf("%s: the file changed while the batch ran; run the command again", d.path))
			}
		}
		files[row.Names[d.at]] = file
	}
	return files
}

func (d *documents) read(path string) attach.File {
	file, err := d.folder.Read(path)
	if err != nil {
		return attach.Unusable(err)
	}
	return file
}

func (d *documents) valueOf(path string) string {
	if value, known := d.references.Load(path); known {
		return value.(string)
	}
	file := d.read(path)
	if file.Data != nil {
		d.references.Store(path, file.Value)
	}
	return file.Value
}

// readDocuments fails for a path that leads to no file that may be read. What is wrong inside a file fails only its row.
func (p *pass) readDocuments(row *Row) error {
	d := p.documents
	for at, name := range row.Names {
		if !d.isPath(name) {
			continue
		} else if isBlank(row.Values[at]) {
			row.documents = append(row.documents, document{at: at})
			continue
		}
		path, err := d.folder.Locate(row.Values[at])
		switch {
		case err != nil && p.checking:
			return problem(row.Line, "%v", d.folder.Explain(name, err))
		case err != nil: // it has gone since the check
			row.documents = append(row.documents, document{at: at, value: attach.Unusable(err).Value})
		case p.checking:
			whole := filepath.Join(d.folder.Dir, path)
			p.files[whole] = "a document of the rows"
			if info, err := os.Stat(whole); err == nil && info.Size() == 0 {
				row.documents = append(row.documents, document{at: at}) // to be noted as an empty cell is
			}
		default:
			row.documents = append(row.documents, document{at, path, d.valueOf(path)})
		}
	}
	return nil
}

// withDocuments has a source read the files that Options.IsPath says its cells name, within a folder.
func (s *Source) withDocuments(dir string, options Options) *Source {
	if options.IsPath != nil {
		s.documents = &documents{folder: docfolder.At(dir), isPath: options.IsPath}
	}
	return s
}

// openFolder lists the files once, so that every pass has the same rows.
func (s *Source) openFolder(options Options) error {
	const pathColumn, fileColumn = "path", "file"
	names := []string{pathColumn, fileColumn}
	if missing := s.need.missingFrom(names); len(missing) > 0 {
		return fmt.Errorf("a folder gives the inputs path and file, and the agent needs %s; use [[input.file]], or give a default under inputs", quoteAll(missing))
	} else if s.sheet != "" {
		return option.Errorf("a folder has no sheets; leave out --sheet")
	}
	s.documents = &documents{folder: docfolder.At(s.path), isPath: func(column string) bool { return column == fileColumn && s.sees(column) }}
	s.documents.folder.Encoding = s.encoding
	paths, leftOut, err := s.documents.folder.List()
	if err != nil {
		return err
	}
	var notes []string
	for _, why := range slices.Sorted(maps.Keys(leftOut)) {
		notes = append(notes, s.noteAt(0, "what %s is left out: %s", why, quoteAll(leftOut[why])))
	}
	if out, err := filepath.Rel(s.documents.folder.Dir, outfile.RealPath(options.Out)); err == nil && slices.Contains(paths, out) {
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == out })
		notes = append(notes, s.noteAt(0, "%q is the output, and is left out", out))
	}
	s.documents.listed = paths
	s.read = func(p *pass) (err error) {
		paths := s.documents.listed
		p.notes = slices.Clone(notes)
		for i := 0; i < len(paths) && err == nil; i++ {
			err = p.emit(Row{Line: i + 1, Names: names, Values: []string{paths[i], paths[i]}})
		}
		return err
	}
	return nil
}

// LeaveOutOutputs takes the files that a batch wrote out of a folder's rows. It returns a note if there are any, and
// the rows must then be checked again. isOutput is given real paths.
func (s *Source) LeaveOutOutputs(isOutput func(path string) bool) (note string) {
	if s.documents == nil {
		return ""
	}
	var outputs []string
	s.documents.listed = slices.DeleteFunc(s.documents.listed, func(path string) bool {
		is := isOutput(filepath.Join(s.documents.folder.Dir, path))
		if is {
			outputs = append(outputs, path)
		}
		return is
	})
	if len(outputs) == 0 {
		return ""
	}
	return s.noteAt(0, "what is the output of a batch is left out: %s", quoteAll(outputs))
}
