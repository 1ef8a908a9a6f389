package toolschema

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// formsKey holds the words for alternatives that were joined into one object.
	formsKey = "$forms"
	// References that are written out can grow a schema exponentially. They are followed less far
	// until it has at most maxParts parts.
	maxRefDepth = 8
	maxParts    = 2000
)

// An inliner writes out references and allOf, and turns oneOf into anyOf and const into enum. A
// reference that it does not follow stays, beside the type that it leads to.
type inliner struct {
	*Schema
	refDepth  int
	firstOnly bool // keep the first of each set of alternatives
	parts     int
}

func (s *Schema) inlineRoot(firstOnly bool) object {
	for depth := maxRefDepth; ; depth-- {
		in := &inliner{Schema: s, refDepth: depth, firstOnly: firstOnly}
		if root := in.inline(s.own, []string{"#"}, true); !in.isFull() {
			return root
		}
	}
}

func (in *inliner) isFull() bool { return in.parts > maxParts && in.refDepth > 1 }

// inline returns a new schema. refs are those that led here, and flat asks for one object in place of alternatives.
func (in *inliner) inline(value any, refs []string, flat bool) object {
	own, schema := asObject(value), object{}
	in.parts++
	if in.isFull() {
		return schema
	}
	maps.Copy(schema, own)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "const", "prefixItems", "items", "properties"} {
		delete(schema, keyword)
	}
	if only, ok := own["const"]; ok {
		schema["enum"] = []any{only}
	}
	in.inlineContents(schema, own, refs)
	flat = flat || properties(schema) != nil
	if ref, ok := own["$ref"].(string); ok {
		merge(schema, in.follow(ref, refs, flat))
	}
	for _, part := range asList(own["allOf"]) {
		merge(schema, in.inline(part, refs, flat))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		switch forms := in.inlineEach(asList(own[keyword]), refs, flat); {
		case len(forms) == 0:
		case len(forms) == 1 || in.firstOnly:
			merge(schema, asObject(forms[0]))
		case flat:
			merge(schema, in.joinForms(forms, keyword == "oneOf"))
		default:
			merge(schema, object{"anyOf": forms})
		}
	}
	return schema
}

// inlineContents fills in the schemas of an object's fields or a list's items.
func (in *inliner) inlineContents(schema, own object, refs []string) {
	if properties(own) != nil {
		fields := object{}
		for name, field := range properties(own) {
			if field != false {
				fields[name] = in.inline(field, refs, false)
			}
		}
		schema["properties"] = fields
	}
	if others := asObject(own["additionalProperties"]); others != nil {
		schema["additionalProperties"] = in.inline(others, refs, false)
	}
	items := in.inlineEach(slices.Concat(asList(own["prefixItems"]), asList(own["items"])), refs, false)
	if len(items) > 0 {
		schema["prefixItems"] = items
	}
	if rest := asObject(own["items"]); rest != nil {
		items = append(slices.Clip(items), in.inline(rest, refs, false))
	}
	if len(items) > 0 {
		schema["items"] = either(items)
	}
}

func (in *inliner) inlineEach(schemas []any, refs []string, flat bool) []any {
	var all []any
	for _, schema := range schemas {
		if schema != false {
			all = append(all, in.inline(schema, refs, flat))
		}
	}
	return all
}

func (in *inliner) follow(ref string, refs []string, flat bool) object {
	target := in.target(ref)
	isInside := slices.Contains(refs, ref)
	if !isInside && len(refs) <= in.refDepth {
		return in.inline(target, append(slices.Clip(refs), ref), flat)
	}
	stub := object{"$ref": ref}
	if kind, ok := target["type"]; ok {
		stub["type"] = kind
	}
	if isInside {
		stub[formsKey] = "It has the same form as a value that it is part of."
	}
	return stub
}

// target returns the schema that a JSON Pointer leads to, or nil.
func (s *Schema) target(ref string) object {
	pointer, _ := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if steps[0] != "#" {
		return nil
	}
	var at any = s.own
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(asList(at)) {
			at = asList(at)[i]
		} else {
			at = asObject(at)[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return asObject(at)
}
