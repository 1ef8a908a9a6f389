package expression_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/support/expression"
	_ "github.com/baton/baton/internal/testkit/seeded"
)

func TestValues(t *testing.T) {
	tasks := map[string]any{"a": expression.Value(gjson.Parse(`{"id": 9007199254740993, "by": {"z": 1, "b": 2.5}, "none": null}`))}
	for source, want := range map[string]string{
		"task.a.id":                         "9007199254740993",
		"keys(task.a.by)":                   `["b","z"]`,
		"values(task.a.by)":                 "[2.5,1]",
		"task.a.none?.x ?? input.Country":   `"DE"`,
		`chunks("One. Two.\n\nThree.", 14)`: `["One. Two.\n\n","Three."]`,
		"chunks(task.a.none, 5)":            "[]",
	} {
		compiled, err := expression.Compile(source)
		if err != nil {
			t.Fatal(source, err)
		}
		value, err := compiled.Run(map[string]any{"country": "DE"}, tasks, nil)
		if got, _ := json.Marshal(value); err != nil || string(got) != want {
			t.Errorf("%s: got %s (%v), want %s", source, got, err, want)
		}
	}
}

func TestTextIsNotQuietlyUnequalToItsValue(t *testing.T) {
	const slip, yes, no = "is compared with", "true <nil>", "false <nil>"
	item := expression.Value(gjson.Parse(`{"n": 15, "part": 1.5, "ok": true, "text": "15", "list": [1, 15], "mixed": [1, "15"], "none": null}`))
	inputs := map[string]any{"total": "15", "flag": "TRUE", "word": "n/a", "inputs": map[string]any{"id": "5"}}
	for source, want := range map[string]string{
		"item.n == input.Total":                              slip,
		"input.total != item.part * 10":                      slip,
		"item.ok == input.flag":                              slip,
		"input.total not in item.list":                       slip,
		"input.total in 1..20":                               slip,
		"item.n in split('3,15', ',')":                       slip,
		"let v = input.total; v == 15":                       slip,
		"item.list == split('1,15', ',')":                    slip,
		"item.ok == item.list[0]":                            slip,
		"(input.none ?? 'yes') == item.ok":                   slip,
		"(input.none ?? '$1,000') != item.n":                 slip,
		"(input.none ?? '2024-01-02') == date('2024-01-02')": slip,
		"item.list == [1, 16]":                               no,
		"item.list == item.inputs":                           no,
		"input.inputs == item.ok":                            no,
		"int(input.total) in 1..900000000":                   yes,
		"input.inputs.id == 5":                               slip,
		"item.n == float(input.total)":                       yes,
		"float(input.total) in 1..20":                        yes,
		"item.text == input.total":                           yes,
		"input.total in item.mixed":                          yes,
		"input.flag == 'true'":                               yes,
		"'id' in input.inputs":                               yes,
		"item.list == [1, 15]":                               yes,
		"item.none != input.total":                           yes,
		"item.none?.x == nil":                                yes,
		"any(item.list, # == 15)":                            yes,
		"input.word == item.n":                               no,
		"input.word == 'N/A'":                                no,
		"input.word in item.list":                            no,
		"input.total == nil":                                 no,
		"'x' in item.none":                                   no,
		"date('2024-01-02') == date('2024-01-03')":           no,
	} {
		compiled, err := expression.Compile(source)
		if err != nil {
			t.Fatal(source, err)
		}
		if got := fmt.Sprintln(compiled.Run(inputs, nil, item)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestChunksLoseNothing(t *testing.T) {
	compiled, err := expression.Compile("chunks(input.text, item)")
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"word", " ", ". ", "\n", "\n\n", "é🙂", "。"})).Draw(t, "text"), "")
		most := rapid.IntRange(1, 30).Draw(t, "most")
		parts, err := compiled.Run(map[string]any{"text": text}, nil, most)
		if err != nil {
			t.Fatal(err)
		}
		var joined strings.Builder
		for _, part := range parts.([]any) {
			joined.WriteString(part.(string))
			if !utf8.ValidString(part.(string)) || utf8.RuneCountInString(part.(string)) > most {
				t.Fatalf("a part is %q", part)
			}
		}
		if solid := func(s string) string { return strings.Join(strings.Fields(s), "") }; solid(joined.String()) != solid(text) {
			t.Fatalf("the parts are %q", parts)
		}
	})
}
