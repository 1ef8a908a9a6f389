package yamltext

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/lazy"
)

// FirstMisreading looks for each kind of misread text in a node whose aliases are expanded.
func FirstMisreading(n *yaml.Node) *Error {
	if err := ReadAsTag(n); err != nil {
		return err
	}
	if err := CutAtHash(n); err != nil {
		return err
	}
	for i, item := range n.Content {
		if err := CutAtComma(n, i); err != nil {
			return err
		}
		if isKey(n, i) {
			continue
		}
		if err := FirstMisreading(item); err != nil {
			return err
		}
	}
	return nil
}

func isKey(n *yaml.Node, i int) bool { return n.Kind == yaml.MappingNode && i%2 == 0 }

// ReadAsTag reports a text that lost its first word, as "!important notice" does.
func ReadAsTag(n *yaml.Node) *Error {
	if n.Kind != yaml.ScalarNode || n.Style&yaml.TaggedStyle == 0 || strings.HasPrefix(n.Tag, "!!") {
		return nil
	}
	return errorAt(n.Line, "text that starts with ! is read as a YAML tag; %s", QuoteFix)
}

var (
	// readsAsText matches a comment that looks like the rest of a sentence: "#12", "# 12", "# of words".
	readsAsText = lazy.Regexp(`^#([^\s#]|\s+(\d|\[\[|(of|and|or|is|signs?|symbols?|characters?)\b))`)
	// breaksOff matches a text that cannot end where it does: "Start headings with".
	breaksOff = lazy.Regexp(`(\s(a|an|the|and|or|with|by|of|as|no)|(^|\s)[Uu]se)$`)
)

// CutAtHash reports a comment that is probably part of an unquoted text.
func CutAtHash(n *yaml.Node) *Error {
	if n.Kind != yaml.ScalarNode || n.Style != 0 || n.LineComment == "" ||
		!readsAsText().MatchString(n.LineComment) && !breaksOff().MatchString(n.Value) {
		return nil
	}
	return errorAt(n.Line, "%.80q is read as a comment, which cuts the text short; put the text in quotes, "+
		"or for a comment put two spaces ahead of the #", n.LineComment)
}

// CutAtComma reports that item i of a node is a key, but really the rest of the value before it, as
// John is in {name: Smith, John}. Such a key has no room for ": " between it and its empty value.
func CutAtComma(n *yaml.Node, i int) *Error {
	if i == 0 || !isKey(n, i) || n.Style&yaml.FlowStyle == 0 {
		return nil
	}
	before, key, value := n.Content[i-1], n.Content[i], n.Content[i+1]
	followsText := before.Kind == yaml.ScalarNode && before.Style == 0 && before.Value != ""
	hasNoValue := IsNull(value) && value.Value == "" && value.Line == key.Line &&
		value.Column <= key.Column+utf8.RuneCountInString(key.Value)+1
	if !followsText || !hasNoValue || key.Style != 0 || strings.Contains(key.Value, ":") {
		return nil
	}
	return errorAt(key.Line, "inside { } a comma ends an unquoted value, so %.80q is cut off from it; put the value in quotes", key.Value)
}
