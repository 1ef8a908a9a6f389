package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/spelling"
	"github.com/baton/baton/internal/support/yamltext"
)

// maxBytes bounds an agent file, with its aliases expanded and the files it names read in.
const maxBytes = 8 << 20

var errTooLarge = errors.New("the agent is over the limit of 8 MiB; move bulky text into the workspace, or rows into a file of their own")

// readText returns a file's text with Unix line ends, if it has no more than room bytes.
func readText(path string, room int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(room)+1))
	if err != nil {
		return "", unreadable(err)
	}
	if len(data) > room {
		return "", errTooLarge
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", &yamltext.Error{Line: number, Message: "the text is not UTF-8; save the file as UTF-8"}
		}
	}
	return text, nil
}

// unreadable drops the path from an error, since the message already starts with it.
func unreadable(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read the file: %w; check the path", err)
}

// A document is parsed YAML in which no alias or merge key is left.
type document struct {
	root *yaml.Node
	size int // with aliases expanded
}

func parseDocument(text string) (*document, error) {
	roots, err := parseYAML(text)
	switch {
	case err != nil:
		return nil, explainSyntax(err, text)
	case len(roots) == 0:
		return nil, &yamltext.Error{Line: 1, Message: "the file is empty; baton init writes one to start from"}
	case len(roots) > 1:
		return nil, &yamltext.Error{Line: roots[1].Line, Message: "a second YAML document starts here; keep one agent in a file, and remove the --- above"}
	}
	size, mistake := yamltext.ExpandAliases(roots[0], len(text), maxBytes)
	if mistake != nil {
		return nil, mistake
	}
	return &document{root: roots[0], size: size}, nil
}

// parseYAML returns the documents that hold anything.
func parseYAML(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for parser := yaml.NewDecoder(strings.NewReader(yamltext.Mark(text))); len(roots) < 2; {
		var node yaml.Node
		if err := parser.Decode(&node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		yamltext.Settle(&node)
		if len(node.Content) > 0 && !yamltext.IsNull(node.Content[0]) {
			roots = append(roots, node.Content[0])
		}
	}
	return roots, nil
}

// line finds a place, or the nearest that encloses it, and in a block of text the given words.
func (d *document) line(at place, words string) int {
	if at.isOverride() {
		return 0
	}
	node, line := d.root, d.root.Line
	for _, step := range at {
		start, value := child(node, step)
		if value == nil {
			break
		}
		node, line = value, start.Line
	}
	if before, _, found := strings.Cut(node.Value, words); found && words != "" && node.Style&yaml.LiteralStyle != 0 {
		return node.Line + 1 + strings.Count(before, "\n")
	}
	return line
}

// child returns the value that a step leads to, and the node at which its entry starts.
func child(n *yaml.Node, step string) (start, value *yaml.Node) {
	if n.Kind == yaml.SequenceNode {
		if position, _ := strconv.Atoi(step); position >= 1 && position <= len(n.Content) {
			return n.Content[position-1], n.Content[position-1]
		}
		return nil, nil
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Value == step {
			return key, n.Content[i+1]
		}
		if value == nil && (spelling.Fold(key.Value) == spelling.Fold(step) || step == "prompt" && spelling.Fold(key.Value) == "promptfile") {
			start, value = key, n.Content[i+1]
		}
	}
	return start, value
}
