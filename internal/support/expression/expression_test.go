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

func TestAnInputIsNotComparedWithANumberOrABoolean(t *testing.T) {
	item := expression.Value(gjson.Parse(`{"n": 15, "part": 1.5, "ok": true, "text": "15", "none": null}`))
	for source, want := range map[string]string{
		"item.n == input.Total":         "write float(input.total)",
		"input.total != item.part * 10": "write float(input.total)",
		"item.ok == input.total":        "lower(input.total)",
		"item.n == float(input.total)":  "true <nil>",
		"item.text == input.total":      "true <nil>",
		"input.total == input.total":    "true <nil>",
		"item.none != input.total":      "true <nil>",
		"input.total != nil":            "true <nil>",
	} {
		compiled, err := expression.Compile(source)
		if err != nil {
			t.Fatal(source, err)
		}
		if got := fmt.Sprintln(compiled.Run(map[string]any{"total": "15"}, nil, item)); !strings.Contains(got, want) {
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
