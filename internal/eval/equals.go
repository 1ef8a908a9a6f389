package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/lazy"
)

// This file reads a label as a value of the field that it is for.

var (
	anyList   = gjson.Parse(`{"type":"array"}`)
	anyNumber = gjson.Parse(`{"type":"number"}`)
)

// equal reports whether a result means what a label does. Where the schema names no type, the two of them suggest one.
func equal(got gjson.Result, label string, schema gjson.Result) bool {
	switch expected := parsed(textValue(label)); {
	case kindOf(schema) != "":
	case parsed(got).IsArray() || expected.IsArray():
		schema = anyList
	case got.Type == gjson.Number:
		schema = anyNumber
	}
	if got.Type == gjson.Null {
		return fold(label) == null
	}
	is, err := meaning(got, schema)
	wanted, other := meaning(textValue(label), schema)
	return err == nil && other == nil && is == wanted
}

const null = "null"

func textValue(text string) gjson.Result { return gjson.Result{Type: gjson.String, Str: text} }

// parsed is the object or list that a text holds, or else the value as it is.
func parsed(value gjson.Result) gjson.Result {
	if value.Type == gjson.String && expression.Holds(value.Str) {
		return gjson.Parse(value.Str)
	}
	return value
}

// fold drops outer spaces, letter case, and the way in which accents are encoded.
func fold(text string) string { return norm.NFC.String(cases.Fold().String(strings.TrimSpace(text))) }

// kindOf is the one type that a schema allows besides null, if there is just one.
func kindOf(schema gjson.Result) string {
	kinds := slices.DeleteFunc(schema.Get("type").Array(), func(kind gjson.Result) bool { return kind.Str == null })
	if len(kinds) != 1 {
		return ""
	}
	return kinds[0].Str
}

// meaning is one text for all the ways to write a value. Its error says why the schema has no such value.
func meaning(value, schema gjson.Result) (string, error) {
	meant, err := meaningByKind(value, schema)
	choices := schema.Get("enum")
	if err != nil || meant == null || !choices.Exists() {
		return meant, err
	}
	for _, choice := range choices.Array() {
		if allowed, _ := meaningByKind(choice, schema); allowed == meant {
			return meant, nil
		}
	}
	return "", fmt.Errorf("%.80q is not one of %.300s", strings.TrimSpace(expression.Text(value)), choices.Raw)
}

func meaningByKind(value, schema gjson.Result) (string, error) {
	kind, written := kindOf(schema), strings.TrimSpace(expression.Text(value))
	text, nullable := fold(written), slices.ContainsFunc(schema.Get("type").Array(), func(k gjson.Result) bool { return k.Str == null })
	switch value = parsed(value); {
	case value.Type == gjson.Null, text == null && (nullable || kind == ""):
		return null, nil
	case kind == "array", kind == "" && value.IsArray():
		return meaningOfList(value, schema.Get("items"))
	case value.IsObject() && (kind == "object" || kind == ""):
		return meaningOfObject(value, schema)
	case kind == "object":
		return "", fmt.Errorf("%.80q is not a JSON object", written)
	case kind == "number", kind == "integer":
		return readNumber(written, kind == "integer")
	case kind == "boolean":
		if value, ok := expression.ReadBoolean(text); ok {
			return fmt.Sprintf(`"%t"`, value), nil
		}
		return "", fmt.Errorf("%.80q is neither true nor false", written)
	case kind == "" && decimal().MatchString(text) && !leadingZero().MatchString(text): // as texts, 007 and 7 are different codes
		return readNumber(text, false)
	}
	return strconv.Quote(text), nil
}

// meaningOfList takes a list for a set.
func meaningOfList(list, schema gjson.Result) (string, error) {
	items := list.Array()
	if list.Type == gjson.String {
		text := strings.TrimSpace(list.Str)
		if kind := kindOf(schema); (kind == "number" || kind == "integer") && oneSeparator().MatchString(text) && strings.Contains(text, ",") {
			return "", fmt.Errorf("%q may be one number or two", text)
		}
		items = itemsOf(text)
	}
	meant, problems := make([]string, len(items)), make([]error, len(items))
	for i, item := range items {
		meant[i], problems[i] = meaning(item, schema)
	}
	slices.Sort(meant)
	return "[" + strings.Join(slices.Compact(meant), ",") + "]", cmp.Or(problems...)
}

// quotedItems are a list, set or tuple of texts, with or without its brackets.
var quotedItems = lazy.Regexp(`(?s)^[{(]?(['"].*['"]),?[})]?$`)

// itemsOf reads a list as Python prints it, as bullet points, or as a person would write it in a cell.
func itemsOf(text string) (items []gjson.Result) {
	var texts []string
	if yaml.Unmarshal([]byte(quotedItems().ReplaceAllString(text, "[$1]")), &texts) != nil || texts == nil {
		separators := ";|\n"
		if !strings.ContainsAny(text, separators) { // beside those, a comma is part of an item
			separators = ","
		}
		texts = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	for _, item := range texts {
		if strings.TrimSpace(item) != "" {
			items = append(items, textValue(item))
		}
	}
	return items
}

// meaningOfObject takes a missing field for null.
func meaningOfObject(object, schema gjson.Result) (string, error) {
	var fields []string
	known := schema.Get("properties").Map()
	for name, value := range object.ForEach {
		meant, err := meaning(value, known[name.Str])
		if err != nil {
			return "", fmt.Errorf("in %s, %w", name.Str, err)
		} else if meant != null {
			fields = append(fields, strconv.Quote(name.Str)+":"+meant)
		}
	}
	slices.Sort(fields)
	return "{" + strings.Join(fields, ",") + "}", nil
}
