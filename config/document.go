package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/spelling"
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
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", &lineError{number, "the text is not UTF-8; save the file as UTF-8"}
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

// A lineError is a mistake after which nothing more of a file can be read.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

// A document is parsed YAML in which no alias or merge key is left.
type document struct {
	root  *yaml.Node
	lines []string
	size  int // with aliases expanded
}

func parseDocument(text string) (*document, error) {
	text = jsonAsYAML(text)
	roots, err := parseYAML(text)
	lines := strings.SplitAfter(text, "\n")
	switch {
	case err != nil:
		return nil, explainSyntax(err, lines)
	case len(roots) == 0:
		return nil, &lineError{1, "the file is empty; baton init writes one to start from"}
	case len(roots) > 1:
		return nil, &lineError{roots[1].Line, "a second YAML document starts here; keep one agent in a file, and remove the --- above"}
	}
	size, err := expandAliases(roots[0], len(text))
	return &document{root: roots[0], lines: lines, size: size}, err
}

var jsonEscape = regexp.MustCompile(`(?i)\\[\\/]|\\ud[89ab]..\\ud[c-f]..`)

// jsonAsYAML rewrites the JSON escapes that the parser lacks: \/, and the pairs that spell emoji.
func jsonAsYAML(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		var character string
		if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil {
			return escape
		}
		return character
	})
}

// parseYAML returns the documents that hold anything.
func parseYAML(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for parser := yaml.NewDecoder(strings.NewReader(text)); len(roots) < 2; {
		var node yaml.Node
		if err := parser.Decode(&node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(node.Content) > 0 && !isNull(node.Content[0]) {
			roots = append(roots, node.Content[0])
		}
	}
	return roots, nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// line finds a place, or the nearest that encloses it, and in a block of text the given words.
func (d *document) line(at place, words string) int {
	if len(at) > 0 && strings.HasPrefix(at[0], "--") {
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
