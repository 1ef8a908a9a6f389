package expression

import (
	stdjson "encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// This file reads the JSON in results and inputs.

// Holds reports a text that is a JSON object or list.
func Holds(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[') && gjson.Valid(text)
}

// Value is JSON as an expression sees it. A whole number keeps all its digits: one beyond 64 bits, which is most likely an
// id, can be passed on and made a string, and any arithmetic on it fails.
func Value(json gjson.Result) any {
	switch {
	case json.IsObject():
		object := map[string]any{}
		for key, field := range json.ForEach {
			object[key.Str] = Value(field)
		}
		return object
	case json.IsArray():
		list := []any{}
		for _, item := range json.ForEach {
			list = append(list, Value(item))
		}
		return list
	case json.Type == gjson.Number:
		if whole, err := strconv.Atoi(json.Raw); err == nil {
			return whole
		} else if !strings.ContainsAny(json.Raw, ".eE") {
			return stdjson.Number(json.Raw)
		}
	}
	return json.Value()
}

// InputValue is an input as an expression sees it: the object or list that it holds, or else its text.
func InputValue(text string) any {
	if Holds(text) {
		return Value(gjson.Parse(text))
	}
	return text
}

// Field follows names with dots between them, where a number counts a list's items from 0. Whatever lies within null is null.
func Field(json gjson.Result, path string) (field gjson.Result, found bool) {
	for name := range strings.SplitSeq(path, ".") {
		if path == "" || json.Type == gjson.Null {
			break
		} else if json = json.Get(gjson.Escape(name)); !json.Exists() {
			return json, false
		}
	}
	return json, true
}

// Text is JSON as a placeholder gives it: a text without its quotes, nothing for null, and anything else as it is.
func Text(json gjson.Result) string {
	if json.Type == gjson.String || json.Type == gjson.Null {
		return json.Str
	}
	return json.Raw
}
