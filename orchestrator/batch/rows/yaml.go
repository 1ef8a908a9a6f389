package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"gopkg.in/yaml.v3"
)

// readYAML reads documents that are each a list of rows or one row.
func readYAML(p *pass) error {
	return p.withLines(func(in *lines) error {
		feed := &yamlFeed{in: in, need: p.need}
		decoder := yaml.NewDecoder(feed)
		for {
			var document yaml.Node
			if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return feed.explain(err)
			}
			for _, node := range p.yamlRows(document.Content[0]) {
				if err := p.yamlRow(feed.fileLine(node.Line), node); err != nil {
					return err
				}
			}
		}
	})
}

func (p *pass) yamlRows(root *yaml.Node) []*yaml.Node {
	if root.Kind == yaml.SequenceNode {
		return root.Content
	}
	var names []string
	var lists []*yaml.Node
	for pair := range slices.Chunk(root.Content, 2) {
		names = append(names, pair[0].Value)
		if list := pair[1]; list.Kind == yaml.SequenceNode && len(list.Content) > 0 && list.Content[0].Kind == yaml.MappingNode {
			lists = append(lists, list)
		}
	}
	if p.need.wrapsRows(names, len(lists)) {
		return lists[0].Content
	}
	return []*yaml.Node{root}
}

func (p *pass) yamlRow(line int, node *yaml.Node) error {
	node = followAlias(node)
	if node.Tag == "!!null" && node.Value == "" {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return p.report(problem(line, `a row must be a mapping, such as "- topic: tea"`))
	}
	var e expansion
	row := Row{Line: line}
	for pair := range slices.Chunk(e.pairs(node, 0), 2) {
		row.Names, row.Values = append(row.Names, e.text(pair[0])), append(row.Values, e.text(pair[1]))
	}
	if e.exceeded() {
		return problem(line, "with its aliases expanded, the row is endless or larger than the limit of 16 MiB")
	}
	if e.badMerge {
		return p.report(problem(line, "<< must be followed by a mapping or a list of mappings"))
	}
	return p.object(row)
}

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// expansion turns one row's nodes into text, and gives up on aliases that multiply or loop.
type expansion struct {
	size     int
	badMerge bool
}

func (e *expansion) exceeded() bool { return e.size > maxRowBytes }

// visit counts a node and reports whether to go on.
func (e *expansion) visit(node *yaml.Node, depth int) bool {
	const maxDepth, leastNodeBytes = 200, 4
	e.size += len(node.Value) + leastNodeBytes
	if depth > maxDepth {
		e.size += maxRowBytes
	}
	return !e.exceeded()
}

// pairs returns a mapping's keys and values in turn, with those merged in by << at the end.
func (e *expansion) pairs(mapping *yaml.Node, depth int) []*yaml.Node {
	var own, merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !e.visit(followAlias(pair[0]), depth) {
			return nil
		}
		if pair[0].Tag != "!!merge" {
			own = append(own, pair...)
			continue
		}
		others := []*yaml.Node{pair[1]}
		if list := followAlias(pair[1]); list.Kind == yaml.SequenceNode {
			others = list.Content
		}
		for _, other := range others {
			if other = followAlias(other); other.Kind != yaml.MappingNode {
				e.badMerge = true
			} else if e.visit(other, depth) {
				merged = append(merged, e.pairs(other, depth+1)...)
			}
		}
	}
	if len(merged) == 0 {
		return own
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(own, 2) {
		seen[pair[0].Value] = true
	}
	for pair := range slices.Chunk(merged, 2) {
		if !seen[pair[0].Value] {
			seen[pair[0].Value] = true
			own = append(own, pair...)
		}
	}
	return own
}

func (e *expansion) text(node *yaml.Node) string {
	if node = followAlias(node); node.Kind == yaml.ScalarNode {
		return node.Value
	}
	var out bytes.Buffer
	e.writeJSON(&out, node, 0)
	return out.String()
}

func (e *expansion) writeJSON(out *bytes.Buffer, node *yaml.Node, depth int) {
	if node = followAlias(node); !e.visit(node, depth) {
		return
	}
	switch {
	case node.Kind == yaml.SequenceNode:
		out.WriteByte('[')
		for i, item := range node.Content {
			if i > 0 {
				out.WriteByte(',')
			}
			e.writeJSON(out, item, depth+1)
		}
		out.WriteByte(']')
	case node.Kind == yaml.MappingNode:
		out.WriteByte('{')
		pairs := e.pairs(node, depth)
		for i := 0; i < len(pairs); i += 2 {
			if i > 0 {
				out.WriteByte(',')
			}
			writeJSONString(out, followAlias(pairs[i]).Value)
			out.WriteByte(':')
			e.writeJSON(out, pairs[i+1], depth+1)
		}
		out.WriteByte('}')
	case node.Tag == "!!null":
		out.WriteString("null")
	case node.Tag != "!!str" && json.Valid([]byte(node.Value)):
		out.WriteString(node.Value)
	default:
		writeJSONString(out, node.Value)
	}
}

func writeJSONString(out *bytes.Buffer, text string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	out.Truncate(out.Len() - len("\n"))
}
