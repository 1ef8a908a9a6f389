package batch

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/orchestrator"
)

func TestCells(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "+49 30 1": "'+49 30 1", "-1+2": "'-1+2", "＝1": "'＝1", "- a list": "'- a list",
		" =1": "' =1", "\t=1": "\"'\t=1\"", "\r\n@x": "\"'\r\n@x\"", "\u200b=1": "'\u200b=1", "-5\n=1": "\"'-5\n=1\"",
		"-5": "-5", "-0.25": "-0.25", "-1e-3": "-1e-3", "-7%": "-7%", "-1,5": `"-1,5"`,
		"007": "007", "12345678901234567890": "12345678901234567890", "a=b": "a=b", "": "",
		`5" nail`: `"5"" nail"`, "a\rb": "\"a\rb\"", "a;b": `"a;b"`,
	} {
		if got := string(delimited{}.appendRecord(nil, []string{cell})); got != want+"\r\n" {
			t.Errorf("%q is written %q, want %q", cell, got, want)
		}
	}
}

func TestColumns(t *testing.T) {
	sheet := delimited{newTable([]string{"Status", "baton_status", "tags", "=x"}, &config.Agent{Planner: "p", Output: &config.Output{Fields: []string{"tags", "error", "n", "none"}}}), ','}
	o, err := sheet.encode(&row{Row: rows.Row{Names: []string{"TAGS", "status"}, Values: []string{"t", "open"}}}, &orchestrator.Result{
		Run: "r", Status: orchestrator.Done, Answer: "a", Output: json.RawMessage(`{"n":12345678901234567890,"tags":["x"],"error":"=e","none":null}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	got, err := csv.NewReader(bytes.NewReader(append(sheet.header(), o.text...))).ReadAll()
	want := [][]string{
		{"\uFEFFStatus", "baton_status", "tags", "'=x", "baton_baton_status", "answer", "baton_tags", "output_error", "n", "none", "error", "run", "model"},
		{"open", "", "t", "", "done", "a", `["x"]`, "'=e", "12345678901234567890", "", "", "r", ""},
	}
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestALongCellSaysThatItIsCut(t *testing.T) {
	if _, cut := fit(strings.Repeat("é", maxCell), "r"); cut {
		t.Error("a cell that fits was cut")
	}
	short, cut := fit(strings.Repeat("😀", maxCell/2+1), "r")
	if units := len(utf16.Encode([]rune(short))); !cut || units > maxCell || units < maxCell-2 || !strings.Contains(short, "😀 [cut") {
		t.Errorf("%d units, ending in %q", units, short[len(short)-80:])
	}
}

func TestOrderHoldsLittleInMemory(t *testing.T) {
	const total = 500
	text := func(position int) []byte { return bytes.Repeat(fmt.Appendf(nil, "%4d", position), position%7*2000) }
	var got, want bytes.Buffer
	o := newOrder(&got, nil, total)
	defer o.close()
	for i, at := range rand.New(rand.NewPCG(1, 2)).Perm(total) {
		want.Write(text(i + 1))
		if err := o.put(at+1, text(at+1)); err != nil || o.heldBytes > maxHeldBytes+heldOverhead {
			t.Fatalf("%d bytes are held, %v", o.heldBytes, err)
		}
	}
	if err := o.flush(); err != nil || o.spill.file == nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("wrote %d bytes of %d, %v", got.Len(), want.Len(), err)
	}
}

// A change here would make every stored row new.
func TestKeysAreStable(t *testing.T) {
	keys := keyer{visible: visibleInputs{all: true}, seen: map[[8]byte]uint32{}}
	for i, r := range []rows.Row{{Names: []string{"id", "Topic"}, Values: []string{"1", "a"}}, {Names: []string{"topic", "ID"}, Values: []string{"a", "1"}}} {
		if got, want := keyOf(&keys, r), fmt.Sprint("8iwUIsJ4TKxMp0hIrNnK.", i+1); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func keyOf(keys *keyer, r rows.Row) string {
	c := keys.digest(r.Names, r.Values)
	return rowKey(c, keys.count(c))
}

func TestColumnsOfNamedTasks(t *testing.T) {
	sheet := newTable(nil, &config.Agent{
		Roles: map[string]config.Role{"typed": {Output: &config.Output{Fields: []string{"vendor", "total"}}}, "free": {}},
		Tasks: []config.Task{
			{Name: "invoice", Role: "typed"}, {Role: "typed"}, {Name: "skipped", Role: "typed"},
			{Name: "codes", Role: "typed", ForEach: "[1]"}, {Name: "error", Role: "free", ForEach: "[]"}, {Name: "summary", Role: "free"},
		},
	})
	cells := sheet.cells(&row{}, &orchestrator.Result{Named: map[string]json.RawMessage{
		"invoice": []byte(`{"total":12,"vendor":"Acme"}`), "skipped": []byte("null"), "codes": []byte(`[{"total":1}]`), "error": []byte("[]"),
	}})
	headings := strings.Fields("status answer invoice.vendor invoice.total skipped.vendor skipped.total codes output_error error run model")
	want := []cell{{}, {}, {text: "Acme"}, {"12", numberCell}, {}, {}, {text: `[{"total":1}]`}, {text: "[]"}, {}, {}, {}}
	if !slices.Equal(sheet.headings, headings) || !slices.Equal(cells, want) {
		t.Errorf("%q\n%v", sheet.headings, cells)
	}
}
