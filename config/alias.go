package config

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

const (
	maxDepth = 100
	// mergedTag marks a key that came from <<, and so gives way to an earlier one.
	mergedTag = "!merged"
)

// An extent is how large a node is once its aliases are expanded.
type extent struct{ bytes, depth int }

// An expander points aliases at their anchors' nodes. Nothing is copied, so an alias bomb is
// measured without being set off.
type expander struct {
	size     int
	anchored map[*yaml.Node]extent
}

// expandAliases removes aliases and merge keys, and returns size plus what they stood for.
func expandAliases(root *yaml.Node, size int) (int, error) {
	e := expander{size: size, anchored: map[*yaml.Node]extent{}}
	_, err := e.expand(root)
	return e.size, err
}

func (e *expander) expand(n *yaml.Node) (extent, error) {
	whole := extent{bytes: len(n.Value) + 2}
	for i, item := range n.Content {
		var part extent
		var err error
		if item.Kind == yaml.AliasNode {
			n.Content[i] = item.Alias
			part, err = e.follow(item)
		} else {
			part, err = e.expand(item)
		}
		if err != nil {
			return whole, err
		}
		whole = extent{whole.bytes + part.bytes, max(whole.depth, part.depth+1)}
	}
	if whole.depth > maxDepth {
		return whole, &lineError{n.Line, fmt.Sprintf("values are nested more than %d deep; flatten them", maxDepth)}
	}
	if n.Anchor != "" {
		e.anchored[n] = whole
	}
	if n.Kind == yaml.MappingNode {
		return whole, merge(n)
	}
	return whole, nil
}

func (e *expander) follow(alias *yaml.Node) (extent, error) {
	target, complete := e.anchored[alias.Alias]
	if !complete {
		return target, &lineError{alias.Line, fmt.Sprintf("alias *%s is inside its own anchor; remove it", brief(alias.Value))}
	}
	if e.size += target.bytes; e.size > maxBytes {
		return target, &lineError{alias.Line, "with its aliases expanded the file is over the limit of 8 MiB; use fewer aliases"}
	}
	return target, nil
}

// merge replaces each << of a mapping with the entries that it names, after the mapping's own.
func merge(n *yaml.Node) error {
	var merged []*yaml.Node
	own := n.Content[:0]
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if key.Tag != "!!merge" {
			own = append(own, key, value)
			continue
		}
		for _, source := range items(value) {
			if source.Kind != yaml.MappingNode {
				return &lineError{key.Line, "<< merges mappings only; write <<: *anchor"}
			}
			for j := 0; j+1 < len(source.Content); j += 2 {
				inherited := *source.Content[j]
				inherited.Tag = mergedTag
				merged = append(merged, &inherited, source.Content[j+1])
			}
		}
	}
	n.Content = append(own, merged...)
	return nil
}

// items reads a single value as a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}
