package batch

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/orchestrator"
)

// format turns results into text. encode is called concurrently.
type format interface {
	header() []byte
	encode(*row, *orchestrator.Result) (*outcome, error)
}

// packer is a format whose file is more than its header and rows one after another. Each of those is
// a line of the draft, and pack makes the file of them.
type packer interface {
	pack(file io.Writer, draft io.Reader) error
}

// grid is a format of cells.
type grid interface {
	// lay gives an outcome the text of its cells.
	lay(*outcome, []cell) error
}

func formatOf(out string, t *table, rows int) (format, error) {
	switch extension := strings.ToLower(filepath.Ext(out)); extension {
	case ".csv":
		return delimited{t, ','}, nil
	case ".tsv":
		return delimited{t, '\t'}, nil
	case ".xlsx":
		book := workbook{t}
		return book, book.checkSize(out, rows)
	case ".json":
		return jsonList{}, nil
	case ".xlsm", ".xlsb", ".xls", ".ods", ".numbers":
		return nil, option.Errorf("--out %s: baton writes no %s; name an .xlsx or .csv file, which spreadsheets open", out, extension)
	}
	return jsonLines{}, nil
}
