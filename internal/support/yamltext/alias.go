package yamltext

import "gopkg.in/yaml.v3"

const (
	maxDepth = 100
	// MergedTag marks a key that came from <<, and so gives way to an earlier one.
	MergedTag = "!merged"
)

// An extent is how large a node is once its aliases are expanded.
type extent struct{ bytes, depth int }

// An expander points aliases at their anchors' nodes. Nothing is copied, so an alias bomb is
// measured without being set off.
type expander struct {
	size, limit int
	anchored    map[*yaml.Node]*extent // nil for a node that is being expanded
}

// ExpandAliases removes the aliases and merge keys below root. It returns size plus the bytes that
// they stood for, which may not pass limit. An anchor may be outside root.
func ExpandAliases(root *yaml.Node, size, limit int) (int, *Error) {
	e := expander{size: size, limit: limit, anchored: map[*yaml.Node]*extent{}}
	_, err := e.expand(root)
	return e.size, err
}

func (e *expander) expand(n *yaml.Node) (extent, *Error) {
	if n.Anchor != "" {
		if known := e.anchored[n]; known != nil {
			return *known, nil
		}
		e.anchored[n] = nil
	}
	whole := extent{bytes: len(n.Value) + 2}
	for i, item := range n.Content {
		var part extent
		var err *Error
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
		return whole, errorAt(n.Line, "values are nested more than %d deep; flatten them", maxDepth)
	}
	if n.Anchor != "" {
		e.anchored[n] = new(whole)
	}
	if n.Kind == yaml.MappingNode {
		return whole, merge(n)
	}
	return whole, nil
}

func (e *expander) follow(alias *yaml.Node) (extent, *Error) {
	if known, started := e.anchored[alias.Alias]; started && known == nil {
		return extent{}, errorAt(alias.Line, "alias *%.80s is inside its own anchor; remove it", alias.Value)
	}
	target, err := e.expand(alias.Alias)
	e.size += target.bytes
	if err == nil && e.size > e.limit {
		err = errorAt(alias.Line, "with its aliases expanded this is over the limit of %d MiB; use fewer aliases", e.limit>>20)
	}
	return target, err
}

// merge replaces each << of a mapping with the entries that it names, after the mapping's own.
func merge(n *yaml.Node) *Error {
	var merged []*yaml.Node
	own := n.Content[:0]
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if key.Tag != "!!merge" {
			own = append(own, key, value)
			continue
		}
		for _, source := range Items(value) {
			if source.Kind != yaml.MappingNode {
				return errorAt(key.Line, "<< merges mappings only; write <<: *anchor")
			}
			for j := 0; j+1 < len(source.Content); j += 2 {
				inherited := *source.Content[j]
				inherited.Tag = MergedTag
				merged = append(merged, &inherited, source.Content[j+1])
			}
		}
	}
	n.Content = append(own, merged...)
	return nil
}

// Items reads a single value as a list of one.
func Items(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}
