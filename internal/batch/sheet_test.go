package batch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/orchestrator"
)

func (f *fixture) sheet() (*batch.Sheet, batch.Overview) {
	f.Helper()
	stored, err := engineapi.Of(f.engine).Store().Batches(f.Context(), 1)
	f.must(err)
	sheet, err := batch.OpenSheet(f.Context(), f.engine, stored[0])
	f.must(err)
	overview, err := batch.Survey(f.Context(), engineapi.Of(f.engine).Store(), stored[0])
	f.must(err)
	return sheet, overview
}

// wantRows takes each row as its number and its cells up to the status.
func (f *fixture) wantRows(filter orchestrator.Filter, after int, want string) {
	f.Helper()
	sheet, _ := f.sheet()
	var got []string
	for row, err := range sheet.Rows(f.Context(), filter, after) {
		f.must(err)
		text := fmt.Sprint(row.Row)
		for at, column := range sheet.Columns() {
			if column.Kind == batch.InputColumn || column.Kind == batch.StatusColumn {
				text += " " + row.Cells[at]
			}
		}
		got = append(got, strings.TrimSpace(text))
	}
	if strings.Join(got, ", ") != want {
		f.Fatalf("%+v finds %q, want %q", filter, strings.Join(got, ", "), want)
	}
}

// wantAsReported holds the stored figures and every download to what the command gives.
func (f *fixture) wantAsReported(options batch.Options) {
	f.Helper()
	for _, name := range []string{"out.csv", "out.jsonl", "out.xlsx"} {
		options.Out = f.path(name)
		report := f.run(options)
		options.RetryFailed = false
		sheet, o := f.sheet()
		got := []int{o.Total, o.Statuses[orchestrator.Done], o.Statuses[orchestrator.Failed], o.Statuses[orchestrator.Paused], len(o.Groups)}
		if want := []int{report.Total, report.Done, report.Failed, report.Paused, len(report.Causes)}; !reflect.DeepEqual(got, want) {
			f.Fatalf("the figures are %v, want %v", got, want)
		}
		file, err := sheet.As(name)
		f.must(err)
		var download bytes.Buffer
		f.must(file.Write(f.Context(), &download, orchestrator.Filter{}))
		if got, want := f.contents(name, &download), f.contents(name, strings.NewReader(f.read(name))); got != want {
			f.Fatalf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
}

func (f *fixture) contents(name string, file io.Reader) string {
	if !strings.HasSuffix(name, ".xlsx") {
		text, err := io.ReadAll(file)
		f.must(err)
		return string(text)
	}
	book, err := excelize.OpenReader(file)
	f.must(err)
	defer book.Close()
	cells, err := book.GetRows(book.GetSheetName(0))
	f.must(err)
	return fmt.Sprintf("%q", cells)
}

func TestASheetFollowsTheCurrentFile(t *testing.T) {
	f := newFixture(t)
	f.answer = failing("b", "x")
	for _, step := range []struct{ file, rows, failed string }{
		{"id,topic\n007,a\n=1+1,b\n3,c", "1 007 a done, 2 =1+1 b failed, 3 3 c done", "2 =1+1 b failed"},
		{"topic,ref\nc,x3\nb,x2\na,x1", "1 c x3 done, 2 b x2 failed, 3 a x1 done", "2 b x2 failed"},
		{"topic\nx\nedited\na", "1 x failed, 2 edited done, 3 a done", "1 x failed"},
		{"topic\nc", "1 c done", ""},
		{"topic\na\na\nx\nb", "1 a done, 2 a done, 3 x failed, 4 b failed", "3 x failed, 4 b failed"},
	} {
		f.write("rows.csv", step.file)
		f.wantAsReported(batch.Options{})
		f.wantRows(orchestrator.Filter{}, 0, step.rows)
		f.wantRows(orchestrator.Filter{Status: orchestrator.Failed}, 0, step.failed)
	}
	f.answer = failing("x")
	f.wantAsReported(batch.Options{RetryFailed: true})
	f.wantRows(orchestrator.Filter{Status: orchestrator.Done}, 1, "2 a done, 4 b done")
}

func TestASheetHasRowsThatShareARunOrHaveNone(t *testing.T) {
	f := newFixture(t)
	f.answer = failing("b")
	f.write("rows.csv", "id,topic\nk1,a\nk2,b\nk3,a\nk4,b\nk5,c")
	f.run(batch.Options{Dedup: true, First: 4})
	for search, want := range map[string]string{"k4": "4 k4 b failed", "K5": "5 k5 c", "a": "1 k1 a done, 3 k3 a done", "k4 a": ""} {
		f.wantRows(orchestrator.Filter{Search: search}, 0, want)
	}
	f.wantRows(orchestrator.Filter{Status: orchestrator.Failed}, 2, "4 k4 b failed")
	f.wantAsReported(batch.Options{Dedup: true})
	f.wantAsReported(batch.Options{})
}

func TestASheetFollowsAnAgentBack(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.run(batch.Options{})
	f.edit("Write.", "Write well.")
	f.write("rows.csv", "topic\nb\nc")
	if _, err := f.try(t.Context(), batch.Options{}); err == nil {
		t.Fatal("a changed agent was not refused")
	}
	f.wantRows(orchestrator.Filter{}, 0, "1 a done, 2 b done")
	f.run(batch.Options{Policy: batch.Rerun})
	f.edit("Write well.", "Write.")
	f.wantAsReported(batch.Options{Policy: batch.Rerun})
	f.wantRows(orchestrator.Filter{Status: orchestrator.Done}, 0, "1 b done, 2 c done")
}

func TestASheetOfDocumentsAndUnevenRows(t *testing.T) {
	f := newFixture(t)
	f.edit("goal:", "files: [topic]\ngoal:")
	f.write("a.txt", "the text of a")
	f.write("rows.jsonl", `{"topic": "a.txt", "n": 1}`+"\n"+`{"more": "x", "topic": "a.txt"}`)
	f.wantAsReported(batch.Options{Rows: f.path("rows.jsonl")})
	f.wantRows(orchestrator.Filter{Search: "text x"}, 0, "2 a.txt  x done")
}

func TestNoSecretAndNoPrunedWordStaysInTheStore(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-secret0123456789")
	f := newFixture(t, "zanzibar", "sk-secret0123456789", "quixote")
	f.run(batch.Options{First: 2})
	f.wantRows(orchestrator.Filter{Search: "quixote"}, 0, "3 quixote")
	f.wantRows(orchestrator.Filter{Search: "redacted"}, 0, "2 [redacted] done")
	// Another run's words keep the index from being emptied whole.
	agent, err := f.engine.Agent(t.Context(), orchestrator.Last)
	f.must(err)
	_, err = f.engine.Create(t.Context(), agent, orchestrator.RunOptions{Inputs: map[string]string{"topic": "stays"}})
	f.must(err)
	f.wantRows(orchestrator.Filter{Search: "zanzibar"}, 0, "1 zanzibar done")
	_, err = f.engine.Prune(t.Context(), time.Now().Add(time.Hour))
	f.must(err)
	log, _ := os.ReadFile(f.path(orchestrator.DefaultDB + "-wal"))
	stored := f.read(orchestrator.DefaultDB) + string(log)
	for word, want := range map[string]bool{"anzibar": false, "uixote": false, "secret0123": false, "stays": true} {
		if strings.Contains(stored, word) != want {
			t.Errorf("%s in the store: want %t", word, want)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(text []byte) (int, error) { return f(text) }

func TestADownloadNeverMixesTwoFiles(t *testing.T) {
	long := strings.Repeat("x", 200_000) // so that the first is sent before the last is read
	f := newFixture(t, long, "b")
	f.run(batch.Options{})
	sheet, _ := f.sheet()
	file, err := sheet.As("out.jsonl")
	f.must(err)
	f.write("rows.csv", "topic\nb\nc")
	err = file.Write(t.Context(), writerFunc(func(text []byte) (int, error) {
		f.run(batch.Options{})
		return len(text), nil
	}), orchestrator.Filter{})
	if !errors.Is(err, batch.ErrRelisted) {
		t.Errorf("got %v", err)
	}
}
