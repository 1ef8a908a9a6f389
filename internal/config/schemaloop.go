package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var (
	// sameValue are the keywords whose schemas apply to the value at hand, and not to a part of it.
	sameValue = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"}
	// holdNamed are the keywords that hold a schema for each name.
	holdNamed = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
	// dataOnly are the keywords that hold no schema.
	dataOnly = []string{"const", "enum", "default", "examples"}

	pointerStep = strings.NewReplacer("~", "~0", "/", "~1")
)

// CheckSchemaLoops refuses a JSON Schema in which a $ref leads back to itself for the same value.
// Validating against one overflows the stack, which ends the process.
func CheckSchemaLoops(schema json.RawMessage) error {
	var root any
	if err := json.Unmarshal(schema, &root); err != nil {
		return err
	}
	g := schemaGraph{next: map[string][]string{}, ended: map[string]bool{}}
	g.add(root, "#", &url.URL{}, "#")
	for _, place := range slices.Sorted(maps.Keys(g.next)) {
		if again := g.loopFrom(place); again != "" {
			return fmt.Errorf("the $ref at %s leads back to itself; a schema may refer to itself only for a property or an item", brief(again))
		}
	}
	return nil
}

// schemaGraph links each address of a schema to those that apply to the same value.
type schemaGraph struct {
	next  map[string][]string
	ended map[string]bool // false while an address is being followed
}

func (g schemaGraph) link(from, to string) {
	g.next[from] = append(g.next[from], to)
}

// add takes in the schema at a place. top is the place of the nearest schema with an $id, which is base.
func (g schemaGraph) add(value any, place string, base *url.URL, top string) {
	schema, _ := value.(map[string]any)
	address := func(keyword string) (u *url.URL, ok bool) {
		text, ok := schema[keyword].(string)
		u, err := base.Parse(text)
		return u, ok && err == nil
	}
	if id, ok := address("$id"); ok && id.Fragment != "" {
		g.link(addressOf(id, id.Fragment), place)
	} else if ok {
		base, top = id, place
	}
	if own := addressOf(base, place[len(top):]); own != place {
		g.link(own, place)
	}
	for keyword, content := range schema {
		name, _ := content.(string)
		switch keyword {
		case "$anchor":
			g.link(addressOf(base, name), place)
		case "$dynamicAnchor":
			g.link(addressOf(base, name), place)
			g.link("dynamic "+name, place)
		case "$ref", "$dynamicRef":
			if target, ok := address(keyword); ok {
				g.link(place, addressOf(target, target.Fragment))
				if keyword == "$dynamicRef" {
					g.link(place, "dynamic "+target.Fragment)
				}
			}
		}
		for step, part := range schemasUnder(keyword, content) {
			g.add(part, place+step, base, top)
			if slices.Contains(sameValue, keyword) {
				g.link(place, place+step)
			}
		}
	}
}

func addressOf(resource *url.URL, fragment string) string {
	whole, _, _ := strings.Cut(resource.String(), "#")
	return strings.TrimSuffix(whole, "/") + "#" + fragment
}

// schemasUnder returns what may be schemas in a keyword's content, by the steps that lead to them.
func schemasUnder(keyword string, content any) map[string]any {
	if slices.Contains(dataOnly, keyword) {
		return nil
	}
	parts, step := map[string]any{}, "/"+pointerStep.Replace(keyword)
	switch content := content.(type) {
	case []any:
		for i, part := range content {
			parts[step+"/"+strconv.Itoa(i)] = part
		}
	case map[string]any:
		if !slices.Contains(holdNamed, keyword) {
			return map[string]any{step: content}
		}
		for name, part := range content {
			parts[step+"/"+pointerStep.Replace(name)] = part
		}
	}
	return parts
}

// loopFrom returns an address that leads back to itself, if one is reached.
func (g schemaGraph) loopFrom(address string) string {
	if ended, met := g.ended[address]; ended {
		return ""
	} else if met {
		return address
	}
	g.ended[address] = false
	for _, next := range g.next[address] {
		if again := g.loopFrom(next); again != "" {
			return again
		}
	}
	g.ended[address] = true
	return ""
}
