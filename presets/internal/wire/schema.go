package wire

import (
	"encoding/json"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
)

// What the strict modes of OpenAI and Anthropic both take.
const (
	maxStrictDepth  = 5
	maxStrictNodes  = 100
	maxStrictEnum   = 250
	maxStrictUnions = 16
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
	nodes, unions int
}

// node writes a schema that allows null as an anyOf, the one form that both modes take: Anthropic's
// refuses choices beside a list of types.
func (s *strictWriter) node(node gjson.Result, depth int) bool {
	s.nodes++
	if s.nodes > maxStrictNodes || depth > maxStrictDepth {
		return false
	}
	if node.Get("anyOf").Exists() {
		return s.anyOf(node, depth)
	}
	kind, nullable := soleType(node)
	if !nullable {
		return s.typed(node, kind, depth)
	}
	s.WriteString("{")
	ok := s.orNull(func() bool { return s.typed(node, kind, depth) })
	s.WriteString("}")
	return ok
}

// anyOf takes only one alternative beside null.
func (s *strictWriter) anyOf(node gjson.Result, depth int) bool {
	alternatives := node.Get("anyOf").Array()
	others, nullable := without(alternatives, func(schema gjson.Result) bool { return schema.Get("type").Str == "null" })
	s.WriteString("{")
	ok := nullable && len(others) == 1 && s.orNull(func() bool { return s.node(others[0], depth) })
	for key, value := range node.ForEach {
		if key.Str == "description" {
			s.WriteString(`,"description":` + value.Raw)
		} else if key.Str != "anyOf" && key.Str != "title" {
			return false
		}
	}
	s.WriteString("}")
	return ok
}

func (s *strictWriter) orNull(write func() bool) bool {
	s.unions++
	s.WriteString(`"anyOf":[`)
	ok := write()
	s.WriteString(`,{"type":"null"}]`)
	return ok && s.unions <= maxStrictUnions
}

// soleType returns a schema's one type apart from null, if it has one, and whether it allows null.
func soleType(node gjson.Result) (kind gjson.Result, nullable bool) {
	kinds, nullType := without(node.Get("type").Array(), func(name gjson.Result) bool { return name.Str == "null" })
	choices, nullChoice := without(node.Get("enum").Array(), isNull)
	switch {
	case len(kinds) == 1:
		return kinds[0], nullType && (nullChoice || !node.Get("enum").Exists())
	case node.Get("type").Str == "null":
		return node.Get("type"), false
	case !node.Get("type").Exists() && len(choices) > 0 && choices[0].Type == gjson.String:
		return gjson.Parse(`"string"`), nullChoice
	}
	return gjson.Result{}, false
}

func isNull(value gjson.Result) bool { return value.Type == gjson.Null }

func without(values []gjson.Result, unwanted func(gjson.Result) bool) (rest []gjson.Result, found bool) {
	rest = slices.DeleteFunc(slices.Clone(values), unwanted)
	return rest, len(rest) < len(values)
}

// typed writes a schema as having one type, and so without null among its choices.
func (s *strictWriter) typed(node, kind gjson.Result, depth int) bool {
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
			ok = s.choices(value, kind)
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

func (s *strictWriter) choices(enum, kind gjson.Result) bool {
	choices, _ := without(enum.Array(), isNull)
	var written []string
	for _, choice := range choices {
		if (choice.Type == gjson.String) != (kind.Str == "string") || choice.Type == gjson.JSON {
			return false
		}
		written = append(written, choice.Raw)
	}
	s.WriteString(`,"enum":[` + strings.Join(written, ",") + "]")
	return len(choices) > 0 && len(choices) <= maxStrictEnum && !strings.Contains(enum.Raw, `\`)
}

func (s *strictWriter) properties(object gjson.Result, depth int) bool {
	required := map[string]bool{}
	for _, name := range object.Get("required").Array() {
		required[name.Str] = true
	}
	s.WriteString(`,"properties":{`)
	count, ok := 0, true
	object.Get("properties").ForEach(func(name, property gjson.Result) bool {
		count++
		if count > 1 {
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

// Strict is the request's schema in the form that strict modes take, or nil if it has none.
func Strict(request presets.Request) json.RawMessage {
	if request.Fitted {
		return request.Schema
	}
	strict, known := strictSchemas.Get(string(request.Schema))
	if !known {
		strict = StrictSchema(request.Schema)
		strictSchemas.Add(string(request.Schema), strict)
	}
	return strict
}

// strictSchemas spares each row of a batch the same work.
var strictSchemas, _ = lru.New[string, json.RawMessage](64) // it fails only for a size below 1
