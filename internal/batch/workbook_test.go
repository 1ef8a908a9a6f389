package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/orchestrator"
)

// workbookOf writes a row for each JSON value, as its typed field v, and returns the file and the count of cut cells.
func workbookOf(t *testing.T, values ...string) (path string, cut int) {
	t.Helper()
	book := workbook{newTable(nil, &config.Agent{Planner: "p", Output: &config.Output{Fields: []string{"v"}}})}
	draft := book.header()
	for _, value := range values {
		o, err := book.encode(&row{}, &orchestrator.Result{Run: "r", Status: orchestrator.Done, Output: json.RawMessage(`{"v": ` + value + `}`)})
		if err != nil {
			t.Fatal(err)
		}
		draft, cut = append(draft, o.text...), cut+o.cut
	}
	var file bytes.Buffer
	if err := book.pack(&file, bytes.NewReader(draft)); err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(t.TempDir(), "out.xlsx")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, cut
}

// readBack returns the column v, as a batch reads it.
func readBack(t *testing.T, path string) (values []string) {
	t.Helper()
	source, err := rows.Open(path, rows.Options{Need: []string{"v"}})
	if err != nil {
		t.Fatal(err)
	}
	for r, err := range source.All() {
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, r.Values[slices.Index(r.Names, "v")])
	}
	return values
}

func quoted(text string) string {
	value, _ := json.Marshal(text)
	return string(value)
}

func TestAWorkbookKeepsText(t *testing.T) {
	for _, text := range []string{
		"007", "+49 30 1", "=1+1", "12345678901234567890", "true", " a\tb\n", "a\rb", "<&>\"😀", "",
		"\x00\x1b[0m\x7f\ufffe\uffff", "_x0041_", "_x0041_x0042_", "_x005F_", "_x0041\x01", strings.Repeat("é", maxCell),
	} {
		path, cut := workbookOf(t, quoted(text))
		if got := readBack(t, path); cut > 0 || !slices.Equal(got, []string{text}) {
			t.Errorf("%.40q came back as %.40q, with %d cut", text, got, cut)
		}
	}
}

func TestAWorkbookStatesNoWrongSize(t *testing.T) {
	path, _ := workbookOf(t, "1", "2")
	book, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if size, err := book.GetSheetDimension(book.GetSheetName(0)); size != "" || errors.Join(err, book.Close()) != nil {
		t.Errorf("the sheet states the size %q (%v)", size, err)
	}
}

func TestAWorkbookCutsNothingUnsaid(t *testing.T) {
	path, cut := workbookOf(t, quoted(strings.Repeat("a", maxCell+1)), quoted(strings.Repeat("\x01", maxCell/2)))
	for _, got := range readBack(t, path) {
		if cut != 2 || !strings.HasSuffix(got, "baton show r --json]") {
			t.Errorf("%d cut, ending in %q", cut, got[len(got)-80:])
		}
	}
}

func TestTypesOfCells(t *testing.T) {
	const number = excelize.CellTypeUnset
	for value, want := range map[string]excelize.CellType{
		"1200": number, "-0.25": number, "1e3": number, "0.30000000000000004": number, "999999999999999": number,
		"false": excelize.CellTypeBool, `"12"`: excelize.CellTypeInlineString, `"=1+1"`: excelize.CellTypeInlineString,
		"1234567890123456": excelize.CellTypeInlineString, "1e999": excelize.CellTypeInlineString, "[1]": excelize.CellTypeInlineString,
	} {
		path, _ := workbookOf(t, value)
		book, err := excelize.OpenFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := book.GetCellType("Sheet1", "C2"); err != nil || got != want || book.Close() != nil {
			t.Errorf("%s has type %v, want %v; %v", value, got, want, err)
		}
	}
}

func TestASheetHasItsLimits(t *testing.T) {
	for _, c := range []struct {
		rows, columns int
		fits          bool
	}{{excelize.TotalRows - 1, 1, true}, {excelize.TotalRows, 1, false}, {1, excelize.MaxColumns, false}} {
		_, err := formatOf("out.XLSX", newTable(make([]string, c.columns), &config.Agent{}), c.rows)
		if c.fits != (err == nil) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
