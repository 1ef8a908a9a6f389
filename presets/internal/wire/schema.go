package wire

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
)

// What the strict modes of OpenAI and Anthropic both take.
const (
	maxStrictDepth = 5
	maxStrictNodes = 100
	maxStrictEnum  = 250
)

// StrictSchema rewrites a schema for a strict mode, which wants every object closed and every
// property required. It returns nil for a schema that such a mode might refuse, or would bend by
// forcing an optional property. The order of properties is kept, since models write them in it.
func StrictSchema(schema json.RawMessage) json.RawMessage {
	root := gjson.ParseBytes(schema)
	var s strictWriter
	if root.Get("type").Str != "object" || !s.node(root, 0) {
		return nil
	}
	return json.RawMessage(s.String())
}

type strictWriter struct {
	strings.Builder
	nodes int
}

func (s *strictWriter) node(node gjson.Result, depth int) bool {
	kind := node.Get("type")
	if s.nodes++; s.nodes > maxStrictNodes || depth > maxStrictDepth {
		return false
	}
	if !kind.Exists() && node.Get("enum.0").Type == gjson.String {
		kind = gjson.Parse(`"string"`)
	}
	if kind.Type != gjson.String {
		return false
	}
	s.WriteString(`{"type":` + kind.Raw)
	ok := true
	node.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type", "properties", "required", "items", "$schema", "title":
		case "description":
			s.WriteString(`,"description":` + value.Raw)
		case "enum":
			s.WriteString(`,"enum":` + value.Raw)
			ok = len(value.Array()) <= maxStrictEnum && !strings.Contains(value.Raw, `\`)
			for _, choice := range value.Array() {
				ok = ok && (choice.Type == gjson.String) == (kind.Str == "string") && choice.Type != gjson.JSON && choice.Type != gjson.Null
			}
		case "additionalProperties":
			ok = value.Type == gjson.False
		default:
			ok = false
		}
		return ok
	})
	switch kind.Str {
	case "object":
		ok = ok && s.properties(node, depth)
	case "array":
		s.WriteString(`,"items":`)
		ok = ok && s.node(node.Get("items"), depth+1)
	}
	s.WriteString("}")
	return ok
}

func (s *strictWriter) properties(object gjson.Result, depth int) bool {
	required := map[string]bool{}
	for _, name := range object.Get("required").Array() {
		required[name.Str] = true
	}
	s.WriteString(`,"properties":{`)
	count, ok := 0, true
	object.Get("properties").ForEach(func(name, property gjson.Result) bool {
		if count++; count > 1 {
			s.WriteString(",")
		}
		s.WriteString(name.Raw + ":")
		ok = required[name.Str] && s.node(property, depth+1)
		return ok
	})
	s.WriteString(`},"required":` + object.Get("required").Raw + `,"additionalProperties":false`)
	return ok && count > 0 && count == len(required)
}

// Structured reports whether the request's schema should go to the server. known says whether that
// kind of server is known to take one.
func Structured(model config.Model, request presets.Request, known bool) bool {
	if model.StructuredOutput != nil {
		known = *model.StructuredOutput
	}
	return known && len(request.Schema) > 0
}
