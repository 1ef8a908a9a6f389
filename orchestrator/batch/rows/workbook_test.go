package rows

import (
	"archive/zip"
	"bytes"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func save(t *testing.T, book *excelize.File) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.xlsx")
	must(t, book.SaveAs(path))
	must(t, book.Close())
	return path
}

func TestCellValues(t *testing.T) {
	day := time.Date(2024, 3, 15, 0, 0, 0, 0, time.UTC)
	for _, date1904 := range []bool{false, true} {
		for _, c := range []struct {
			value  any
			format any // a built-in number or a code
			want   string
		}{
			{day, 14, "2024-03-15"},
			{day, `[$-407]d\.\ mmmm\ yyyy;@`, "2024-03-15"},
			{day.Add(9*time.Hour + 30*time.Minute), 22, "2024-03-15T09:30:00"},
			{0.75, "h:mm AM/PM", "18:00:00"},
			{1.5, "[h]:mm", "36:00:00"},
			{7, "00000", "00007"},
			{12345, `000\-0000`, "001-2345"},
			{7.5, "000", "7.5"},
			{3, `0 "days"`, "3"},
			{0.07, 9, "7%"},
			{1234.5678, "#,##0.00", "1234.5678"},
			{0.30000000000000004, 0, "0.3"},
			{1.23456789012345e+20, 11, "123456789012345000000"},
			{1e-7, 0, "0.0000001"},
			{true, 0, "TRUE"},
			{"007 _x0041_\r\nb", 14, "007 A\nb"},
		} {
			book := excelize.NewFile()
			must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
			must(t, book.SetSheetCol("Sheet1", "B1", &[]any{"Title", nil, "topic", c.value}))
			var style excelize.Style
			if code, ok := c.format.(string); ok {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			id, err := book.NewStyle(&style)
			must(t, err)
			must(t, book.SetCellStyle("Sheet1", "B4", "B4", id))
			if got, problems := read(t, save(t, book), needTopic); !cmp.Equal(got, []string{"4:topic=" + c.want}) {
				t.Errorf("%v as %v (1904: %t): got %q %s, want %q", c.value, c.format, date1904, got, problems, c.want)
			}
		}
	}
}

func TestChoosingASheet(t *testing.T) {
	book := excelize.NewFile()
	for name, heading := range map[string]string{"Notes": "remark", "Tickets": "topic", "Old": "topic"} {
		_, err := book.NewSheet(name)
		must(t, err)
		must(t, book.SetSheetCol(name, "A1", &[]any{heading, name}))
	}
	must(t, book.SetSheetVisible("Old", false))
	path := save(t, book)
	for want, options := range map[string]Options{
		"2:topic=Tickets":          needTopic,
		"2:topic=Old":              {Sheet: "old"},
		"several sheets have rows": {},
		`there is no sheet "x"`:    {Sheet: "x"},
	} {
		if rows, problems := read(t, path, options); !strings.Contains(strings.Join(rows, "")+problems, want) {
			t.Errorf("got %q %s, want %q", rows, problems, want)
		}
	}
}

// workbookWith wraps the XML of rows in the least that a workbook needs.
func workbookWith(tb testing.TB, rows string) string {
	tb.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="S" id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<all><Relationship Id="1" Type="x/worksheet" Target="/s.xml"/></all>`,
		"s.xml":                      `<sheetData><row><c t="inlineStr"><is><t>topic</t></is></c></row>` + rows + `</sheetData>`,
	} {
		part, err := archive.Create(name)
		must(tb, err)
		_, err = part.Write([]byte(content))
		must(tb, err)
	}
	must(tb, archive.Close())
	return out.String()
}

var sheetRows = map[string]string{
	`<row><c><f>1+1</f><v>2</v></c></row>`: "2:topic=2",
	`<row r="5"><c t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r><rPh><t>c</t></rPh></is></c></row>`: "5:topic=ab",
	`<row><c><f>1+1</f><v/></c></row>`:                     "r.xlsx:2: the formula in column 1 has no saved result",
	`<row><c r="C2"><v>1</v></c></row>`:                    "r.xlsx:2: column 3 has a value but no heading",
	`<row><c><v>1</v></c></row><row><c><v>&</v></c></row>`: "r.xlsx:3: this is not a sound .xlsx workbook",
	`<row><c t="s"><v>4</v></c></row>`:                     "r.xlsx:2: this is not a sound .xlsx workbook",
}

func TestSheetMarkup(t *testing.T) {
	for markup, want := range sheetRows {
		rows, problems := read(t, write(t, "r.xlsx", workbookWith(t, markup)), needTopic)
		if got := strings.Join(rows, "") + problems; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", markup, got, want)
		}
	}
}
