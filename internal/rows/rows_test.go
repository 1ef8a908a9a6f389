package rows

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/baton/baton/internal/config"
)

var needTopic = Options{Need: []string{"Topic"}}

func write(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// read shows each row as LINE:name=value|name=value, or the problems without the file's folder.
func read(tb testing.TB, path string, options Options) (rows []string, problems string) {
	tb.Helper()
	source, err := Open(path, options)
	var summary Summary
	if err == nil {
		summary, err = source.Check(tb.Context())
	}
	if err != nil {
		return nil, strings.ReplaceAll(err.Error(), filepath.Dir(path)+string(filepath.Separator), "")
	}
	for row, err := range source.All() {
		if err != nil || len(row.Names) != len(row.Values) || len(source.need.missingFrom(row.Names)) > 0 {
			tb.Fatalf("after a clean check: %v, %v", row, err)
		}
		cells := make([]string, len(row.Names))
		for i, name := range row.Names {
			cells[i] = name + "=" + row.Values[i]
		}
		rows = append(rows, fmt.Sprintf("%d:%s", row.Line, strings.Join(cells, "|")))
	}
	if len(rows) != summary.Count {
		tb.Fatalf("Check counted %d rows and All gave %d", summary.Count, len(rows))
	}
	return rows, ""
}

func asUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// Each of these reads the same with and without the help of Need.
var goodFiles = []struct {
	name, content string
	want          []string
}{
	{"plain.CSV", "id,topic\n007,\"a,\"\"b\"\"\"\n2,\"x\n\ny\"\n3,", []string{`2:id=007|topic=a,"b"`, "3:id=2|topic=x\n\ny", "6:id=3|topic="}},
	{"excel.csv", "\ufeffid;topic\r\n1;a,b,c\r\n2;\"x\r\ny\"\r\n", []string{"2:id=1|topic=a,b,c", "3:id=2|topic=x\ny"}},
	{"mac.csv", "id|topic\r1|a\r2|b\r", []string{"2:id=1|topic=a", "3:id=2|topic=b"}},
	{"unicode.txt", asUTF16("id\ttopic\r\n1\tcafé, b\r\n"), []string{"2:id=1|topic=café, b"}},
	{"sep.csv", "sep=:\nid:topic\n1:a,b\n", []string{"3:id=1|topic=a,b"}},
	{"title.csv", "Export,\n\nid, Topic \n1,a\n,\n\n2,b\n", []string{"4:id=1|Topic=a", "7:id=2|Topic=b"}},
	{"comma-title.csv", "Tickets, March\nid;topic\n1;a\n", []string{"3:id=1|topic=a"}},
	{"column-title.csv", "Topic\nid,topic\n1,a\n", []string{"3:id=1|topic=a"}},
	{"preamble.csv", "By,Ann\n\nid,topic,n\n1,a,2\n", []string{"4:id=1|topic=a|n=2"}},
	{"trailing.csv", "id,topic,,\n1,a,,\n2,b\n", []string{"2:id=1|topic=a", "3:id=2|topic=b"}},
	{"headings.csv", ",topic,,n,N,n_2\n0,a,,1,2,3\n", []string{"2:column_1=0|topic=a|n=1|N_2_=2|n_2=3"}},
	{"padded.csv", "id, topic\n1, \"a, b\"\n2, c\n3,\"d\"", []string{"2:id=1|topic=a, b", "3:id=2|topic=c", "4:id=3|topic=d"}},
	{"spaces.csv", "id,topic\n1, a \n", []string{"2:id=1|topic= a "}},
	{"quotes.csv", "id,topic\n1,5\" nail\n2,\"Hi\" I said\n3,6\"\n", []string{`2:id=1|topic=5" nail`, `3:id=2|topic="Hi" I said`, `4:id=3|topic=6"`}},
	{"one.csv", "topic\ntea\na, b\n\"c,\nd\"\ne;f\n", []string{"2:topic=tea", "3:topic=a, b", "4:topic=c,\nd", "6:topic=e;f"}},
	{"typed.ndjson", `{"topic":1.10,"id":12345678901234567890,"b":true,"z":null,"n":{"a": [1, "x y"]}}` + "\n\n" + `{"Topic":"\u00e9\n"}`,
		[]string{`1:topic=1.10|id=12345678901234567890|b=true|z=null|n={"a":[1,"x y"]}`, "3:Topic=é\n"}},
	{"list.json", "[\r\n {\"topic\":\r\n\"a\"},\r\n {\"topic\": \"b\"}\r\n]\r\n", []string{"2:topic=a", "4:topic=b"}},
	{"lines.json", "{\"topic\":\"a\"}\n{\"topic\":\"b\"}\n", []string{"1:topic=a", "2:topic=b"}},
	{"list.jsonl", `[{"topic":"a"}]`, []string{"1:topic=a"}},
	{"pretty.jsonl", "{\n\"topic\":\"a\"\n}\n{\n\"topic\":\"b\"\n}", []string{"1:topic=a", "4:topic=b"}},
	{"wrapped.json", "\n{\n\"data\":\n[\n{\"topic\":\"a\"}]}", []string{"5:topic=a"}},
	{"typed.yml", "# rows\n- {topic: 007, v: 1.10, b: no, z: null, e: }\n\n- topic: |\n    - x\n  n: [1, 007, <a>, {k: ~}]\n",
		[]string{"2:topic=007|v=1.10|b=no|z=null|e=", "4:topic=- x\n|n=[1,\"007\",\"<a>\",{\"k\":null}]"}},
	{"aliases.yaml", "---\n  - &a {topic: a, n: 1}\n  - {<<: *a, n: 2}\n  - *a\n", []string{"2:topic=a|n=1", "3:n=2|topic=a", "4:topic=a|n=1"}},
	{"documents.yaml", "topic: a\nl:\n- 1\n---\ntopic: b\n---\n", []string{"1:topic=a|l=[1]", "5:topic=b"}},
	{"escapes.yaml", "- topic: \"\\ud83d\\ude04\\/\"\n- topic: \\ud83d\\ude04\n", []string{"1:topic=😄/", `2:topic=\ud83d\ude04`}},
	{"comments.yaml", "- topic: a  #1\n- topic: b # checked\n- topic: 'c #1' #2\n", []string{"1:topic=a", "2:topic=b", "3:topic=c #1"}},
	{"nested.json", `[{"topic": {"0": "x"}}]`, []string{`1:topic={"0":"x"}`}},
	{"single.json", `{"topic": ["x"], "id": 1}`, []string{`1:topic=["x"]|id=1`}},
	{"chat.jsonl", `{"topic": ["x", "y"]}`, []string{`1:topic=["x","y"]`}},
	{"nested.jsonl", "{\"topic\":{\"0\":1}}\n{\"topic\":{\"0\":2}}", []string{`1:topic={"0":1}`, `2:topic={"0":2}`}},
	{"nested.yaml", "topic: [1]\n---\ntopic: [2]\n", []string{"1:topic=[1]", "3:topic=[2]"}},
	{"wrapped.yaml", "rows:\n- topic: a\n- topic: b\n", []string{"2:topic=a", "3:topic=b"}},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range goodFiles {
		for _, options := range []Options{needTopic, {}} {
			got, problems := read(t, write(t, c.name, c.content), options)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s, need %v: %s\n%s", c.name, options.Need, problems, diff)
			}
		}
	}
}

func TestNeedSettlesWhatTheShapeCannot(t *testing.T) {
	for content, want := range map[string]string{
		"topic\na, b\n":                "2:topic=a, b",
		"topic\na,b\n":                 "2:topic=a,b",
		"My list\ntopic\na\n":          "3:topic=a",
		"Jan 2, 2027\nid,topic\n1,a\n": "3:id=1|topic=a",
		"a,b,c;topic\n1,2,3;x\n":       "2:a,b,c=1,2,3|topic=x",
	} {
		if got, problems := read(t, write(t, "r.csv", content), needTopic); !cmp.Equal(got, []string{want}) {
			t.Errorf("%q: got %q %s, want %q", content, got, problems, want)
		}
	}
}

var badFiles = []struct{ name, content, want string }{
	{"r.csv", "id,topics\n1,a\n", `r.csv:1: no column "topic" (the nearest is "topics"); the columns are "id", "topics"`},
	{"r.csv", "id,kind\n1,a\n2,topic\n3,b\n", "r.csv:3: this line names the columns"},
	{"r.csv", "topic,Topic\na,b\n", `r.csv:1: two columns are named "Topic"`},
	{"r.csv", "id,topic\n1,\"a\n2,b\n", "r.csv:2: a quote that opens a cell is never closed"},
	{"r.csv", "id,topic\n1,\"a\n2,\"b\"\n", "r.csv:2: a quote that opens a cell is not closed at the end"},
	{"r.csv", "id,topic\n1,a,b\n", "r.csv:2: the row has 3 cells but the header has 2"},
	{"r.csv", "id,topic\n1,a,b\n2\n", "\nr.csv:3: the row has 1 of the header's 2 cells"},
	{"r.csv", "id,topic\n" + strings.Repeat("1\n", 30), "r.csv:11: the same problem as in line 2\nr.csv: there are more problems"},
	{"r.csv", "id,Topic\n1,a\nID, topic\n", "r.csv:3: the header is repeated"},
	{"r.csv", "id,topic\n1,a\n\ufeffid,topic\n", "r.csv:3: the header is repeated"},
	{"r.csv", "\ufeffid,topic\n1,caf\xe9\n", "r.csv:2: the text is not UTF-8; save the file as UTF-8, or name its encoding, such as Options.Encoding"},
	{"r.csv", asUTF16("id,topic\n1,a\n")[2:], "r.csv:1: the text holds a zero byte"},
	{"r.csv", "id,topic\n", "r.csv: there are no rows"},
	{"r.jsonl", "{\"topic\":1}\n{\"topic\":\n{\"topic\":1}\n", "r.jsonl:2: invalid JSON"},
	{"r.jsonl", "{\"topic\":1}\n[1]\n", "r.jsonl:2: a row must be an object"},
	{"r.jsonl", "{\"topic\":1}\n{\"id\":1}\n", `r.jsonl:2: no column "topic"`},
	{"r.json", "[{\"topic\":1},\n{\"topic\":\n1,\n}]", "r.json:4: invalid JSON"},
	{"r.json", "[{\"topic\":1}\n{\"topic\":2}]", "r.json:2: invalid JSON"},
	{"r.json", "[{\"topic\":1},\n{\"topic\":2}", "r.json:2: invalid JSON: the file ends"},
	{"r.json", "[{\"topic\":1}]\n]", "r.json:2: invalid JSON"},
	{"r.json", "[{\"topic\":\n\"\xe9\"}]", "r.json:2: the text is not UTF-8"},
	{"r.yaml", "- topic: a\n- topic: b\n- topic: c: d\n", "r.yaml:3: not valid YAML"},
	{"r.yaml", "- topic: a\n- topic: \"b\n- topic: c\"\n", "r.yaml:2: not valid YAML"},
	{"r.yaml", "- topic: a\n- topic: b\n- {topic: c\n- topic: d\n", "r.yaml:3: not valid YAML"},
	{"r.yaml", "- topic: a\n- b\n", "r.yaml:2: a row must be a mapping"},
	{"r.yaml", "- &a {topic: [*a, *a]}\n", "r.yaml:1: alias *a is inside its own anchor"},
	{"r.yaml", "- topic: a\n- id: 2\n  topic: Order #123 is late\n- topic: c\n", `r.yaml:3: "#123 is late" is read as a comment, which cuts the text short; put the text in quotes`},
	{"r.yaml", "- topic: #1\n- topic: #2\n", "\nr.yaml:2: \"#2\" is read as a comment"},
	{"r.yaml", "- topic: a\n- {topic: Smith, John}\n", `r.yaml:2: inside { } a comma ends an unquoted value, so "John" is cut off`},
	{"r.yaml", "- topic: !urgent call back\n", "r.yaml:1: text that starts with ! is read as a YAML tag"},
	{"r.yaml", "base: &b\n  topic: Order #1\nrows:\n- {<<: *b}\n", `r.yaml:4: "#1" is read as a comment`},
	{"r.yaml", "- topic: a\n- topic: Re: b\n", `if ": " is part of a text, put the text in quotes`},
	{"r.yaml", "- topic: \"\\ud83d\"\n", "r.yaml:1: not valid YAML: found invalid Unicode character escape"},
	{"r.yaml", "- {topic: a, <<: b}\n", "r.yaml:1: << merges mappings only"},
	{"r.json", `{"id": {"0": 1, "1": 2}, "topic": {"0": "x", "1": "y"}}`, "r.json:1: this looks like a whole table in one object"},
	{"r.json", `{"topic": ["x", "y"]}`, "r.json:1: this looks like a whole table"},
	{"r.json", `{"a": {"topic": "x"}, "b": {"topic": "y"}}`, "r.json:1: this looks like a whole table"},
	{"r.jsonl", `{"topic": {"0": "x", "1": "y"}}`, "r.jsonl:1: this looks like a whole table"},
	{"r.yaml", "topic:\n- x\n- y\n", "r.yaml:1: this looks like a whole table"},
	{"r.csv", "```csv\ntopic\na\n```\n", "r.csv:1: this is a Markdown code fence"},
	{"r.jsonl", `{"topic": NaN}`, "JSON has no NaN"},
	{"r.jsonl", `{'topic': 1}`, "JSON takes only double quotes"},
	{"r.json", "// rows\n[]", "JSON has no comments"},
	{"r.json", `[{"topic": 1},]`, "if a comma comes before this bracket"},
	{"r.yaml", "- topic: [urgent] call\n- topic: b\n", "r.yaml:1: not valid YAML: did not find expected key; if a text starts with a bracket"},
	{"r.yaml", "- {topic: Order #1}\n- {topic: b}\n", "a # after a space starts a comment"},
	{"r.xls", "x", "save the sheet as .xlsx"},
	{"r.xlsx", "\xd0\xcf\x11\xe0", "without a password"},
	{"r.xlsx", "id,topic\n", "not a sound .xlsx workbook"},
	{"r.pdf", "x", `the format ".pdf" is unknown`},
}

func TestProblemsNameTheLineAndCause(t *testing.T) {
	for _, c := range badFiles {
		if rows, problems := read(t, write(t, c.name, c.content), needTopic); !strings.Contains(problems, c.want) {
			t.Errorf("%q: got %q %q, want %q", c.content, rows, problems, c.want)
		}
	}
}

func TestRowLimit(t *testing.T) {
	long := strings.Repeat("x", maxRowBytes+1)
	for name, content := range map[string]string{
		"r.csv":   "topic\n" + long,
		"r.tsv":   "topic\n\"" + strings.Repeat(long[:1<<20]+"\n", 17) + "\"",
		"r.jsonl": "\n{\"topic\":\"" + long + "\"}",
		"r.json":  "[\n{\"topic\":\"" + long + long[:1<<20] + "\"}]",
		"r.yaml":  "- topic: a\n- topic: " + long,
	} {
		_, problems := read(t, write(t, name, content), needTopic)
		if !strings.HasPrefix(problems, name+":2: ") || !strings.Contains(problems, "16 MiB") {
			t.Errorf("%s: got %q", name, problems)
		}
	}
}

func TestEncodingOption(t *testing.T) {
	path := write(t, "r.csv", "topic\ncaf\xe9\n")
	for name, want := range map[string]string{
		"cp1252":    "2:topic=café",
		"UTF-8":     "r.csv:2: the text is not UTF-8",
		"shift_jis": "r.csv:2: the text does not fit Options.Encoding",
		"klingon":   `r.csv: the encoding "klingon" is unknown`,
	} {
		rows, problems := read(t, path, Options{Encoding: name})
		if got := strings.Join(rows, "") + problems; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSummary(t *testing.T) {
	got, err := FromAgent("a.yaml", []config.Row{
		{Line: 4, Names: []string{"topic", "id"}, Values: []string{"a", "1"}},
		{Line: 6, Names: []string{"n", "TOPIC"}, Values: []string{"2", ""}},
	}, needTopic).Check(t.Context())
	want := Summary{Count: 2, Columns: []string{"topic", "id", "n"}, Files: map[string]string{}, Notes: []string{
		`a.yaml:6: "topic" is empty in 1 of 2 rows, starting here; they run too, so delete any that are totals or remarks`,
	}}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Summary{}, "Digest")); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestDigestFollowsNamesAndCells(t *testing.T) {
	digest := func(line int, name, value string) string {
		row := config.Row{Line: line, Names: []string{"topic", name}, Values: []string{"a", value}}
		got, err := FromAgent("a.yaml", []config.Row{row}, needTopic).Check(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return got.Digest
	}
	first := digest(4, "n", "1")
	if first != digest(4, "n", "1") || first == digest(4, "n", "2") || first == digest(4, "m", "1") {
		t.Error("the digest must change with a name or a cell, and only then")
	}
}

func TestNotesOnDoubtfulLines(t *testing.T) {
	for content, want := range map[string]string{
		"Title\nid,topic\n1,a\n":                "r.csv:2: this is the header",
		"topic,n,n\na,1,2\n":                    `r.csv:1: another column is named "n"; this one is read as "n_2"`,
		"id,topic\n1,\"oops\n2,b\n3,nail 5\"\n": "r.csv:2: a quoted cell holds lines that look like rows",
	} {
		wantNote(t, write(t, "r.csv", content), needTopic, want)
	}
	wantNote(t, write(t, "r.jsonl", `{"topic": "a", "lang": "de"}`+"\n"+`{"topic": "b", "lnag": "de"}`), Options{Uses: []string{"topic", "lang", "tone"}},
		`r.jsonl:2: "lang" is missing from 1 of 2 rows`)
	wantNote(t, write(t, "r.csv", "Export,2024\n\nid,topic\n1,a\n"), Options{}, "r.csv:1: this is read as the header, though a blank line follows")
}

func wantNote(t *testing.T, path string, options Options, want string) {
	t.Helper()
	source, err := Open(path, options)
	must(t, err)
	if summary, err := source.Check(t.Context()); len(summary.Notes) != 1 || !strings.Contains(summary.Notes[0], want) {
		t.Errorf("got %q %v, want %q", summary.Notes, err, want)
	}
}

func TestInputsWithDefaultsFindTheHeader(t *testing.T) {
	for content, want := range map[string]string{
		"Export,2024\n\nid,topic\n1,a\n": "4:id=1|topic=a",
		"a,b,c;topic\n1,2,3;x\n":         "2:a,b,c=1,2,3|topic=x",
		"id,kind\n1,a\n":                 "2:id=1|kind=a",
		"Export,2024\nid,topic\n1,a\n":   "r.csv:2: this line names the columns",
	} {
		wantStart(t, write(t, "r.csv", content), Options{Uses: []string{"topic", "tone"}}, want)
	}
}

func TestAliasesCannotMultiplyAcrossRows(t *testing.T) {
	text := "- &a0 {topic: " + strings.Repeat("x", 1<<20) + "}\n"
	for i := range 3 {
		text += fmt.Sprintf("- &a%d {topic: [*a%d, *a%[2]d, *a%[2]d]}\n", i+1, i)
	}
	wantStart(t, write(t, "r.yaml", text), needTopic, "r.yaml:4: with its aliases expanded this is over the limit of 16 MiB")
}

func TestFileSavedWhileItIsRead(t *testing.T) {
	const row = "1,the first version\n"
	path := write(t, "r.csv", "id,topic\n"+strings.Repeat(row, 20000))
	source, err := Open(path, needTopic)
	if err != nil {
		t.Fatal(err)
	}
	var last error
	for got, err := range source.All() {
		if got.Line == 2 {
			if err := os.WriteFile(path, []byte("id,topic\n"+strings.Repeat("2,other\n", 60000)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		last = err
		if err == nil && strings.Join(got.Values, ",")+"\n" != row {
			t.Fatalf("got %v", got)
		}
	}
	if last == nil || !strings.Contains(last.Error(), "the file changed") {
		t.Errorf("got %v", last)
	}
}

func TestALongWrappedYAMLListIsStreamed(t *testing.T) {
	const count = 17_000 // past the limit for one document
	item := "- topic: " + strings.Repeat("x", 1000) + "\n"
	for _, indent := range []string{"", "  "} {
		list := "source: export\ndata:\n" + strings.Repeat(indent+item, count) + indent + "- topic: last\n"
		rows, problems := read(t, write(t, "rows.yaml", list+"count: 1\n"), needTopic)
		if len(rows) != count+1 || rows[count] != fmt.Sprint(count+3, ":topic=last") {
			t.Errorf("%d rows, %s", len(rows), problems)
		}
	}
	_, problems := read(t, write(t, "rows.yaml", "data:\n"+strings.Repeat(item, 300)+"more:\n"+item), needTopic)
	if !strings.HasPrefix(problems, `rows.yaml:302: "more" follows`) {
		t.Error(problems)
	}
}
