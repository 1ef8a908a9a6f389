package record

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "github.com/baton/baton/internal/testkit/seeded"
)

func TestARecordIsWrittenAsTheStandardLibraryWouldWriteIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r Record
		fill(t, reflect.ValueOf(&r).Elem())
		for i := range r.Events {
			r.Events[i].Change.Op = "create"
		}
		r.Events = append(r.Events, Event{Kind: Began})
		r.Raw = json.RawMessage("{ \"a\":\n[1, \"<\\n\"] }")
		var got, want any
		fast, err := r.appendJSON(nil)
		standard, _ := json.Marshal(r)
		if err != nil || json.Unmarshal(fast, &got) != nil || json.Unmarshal(standard, &want) != nil || slices.Contains(fast, '\n') {
			t.Fatalf("%v: %s", err, fast)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

// fill gives about half of the fields a value, so that a field that is added later is covered too.
func fill(t *rapid.T, v reflect.Value) {
	if !v.CanSet() || v.Kind() != reflect.Struct && rapid.Bool().Draw(t, "zero") {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice, reflect.Array:
		if n := rapid.IntRange(0, 2).Draw(t, "length"); v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for _, item := range v.Seq2() {
			fill(t, item)
		}
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(t, item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("a\nkey").Convert(v.Type().Key()), item)
	case reflect.String:
		v.SetString(rapid.SampledFrom([]string{"plain", "a\nb\x00\"\\", "<é\u2028>", "\xff"}).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(rapid.Float64Range(0, 100).Draw(t, "cost"))
	case reflect.Int, reflect.Int64:
		v.SetInt(rapid.Int64Range(-1, 1<<41).Draw(t, "number"))
	}
}
