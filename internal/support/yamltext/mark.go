package yamltext

import (
	"encoding/json"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/lazy"
)

// Only the parser knows whether a character is inside quotes, in other text or in a comment. So the
// places that need that knowledge are marked before parsing, and settled afterwards.

const (
	// The marks are noncharacters, which Unicode sets aside for a program's own use.
	escapeMark = "\ufdd0" // in place of a backslash
	hashMark   = "\ufdd1" // after a spacedHash
	// Two spaces ahead of a # say that it starts a real comment.
	spacedHash = "  #"
	markedHash = "#" + hashMark
)

var (
	// jsonEscape matches the escapes of JSON that the parser lacks: \/, and the pairs that spell emoji.
	// It matches \\ too, so that the second backslash starts no escape.
	jsonEscape   = lazy.Regexp(`\\[\\/]|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	markedEscape = lazy.Regexp(escapeMark + `(/|u[[:xdigit:]]{4}` + escapeMark + `u[[:xdigit:]]{4})`)
)

// Mark prepares whole lines for the parser. What the parser returns must go through Settle.
func Mark(text string) string {
	if strings.Contains(text, `\`) {
		text = jsonEscape().ReplaceAllStringFunc(text, func(escape string) string {
			if escape == `\\` {
				return escape
			}
			return strings.ReplaceAll(escape, `\`, escapeMark)
		})
	}
	return strings.ReplaceAll(text, spacedHash, spacedHash+hashMark)
}

// Settle removes the marks from a parsed document. Afterwards a value's LineComment is set only if
// the comment may be part of the text.
func Settle(n *yaml.Node) {
	if strings.HasPrefix(n.LineComment, markedHash) {
		n.LineComment = ""
	}
	n.Value, n.LineComment = unmark(n.Value, n.Style&yaml.DoubleQuotedStyle != 0), unmark(n.LineComment, false)
	for i, item := range n.Content {
		Settle(item)
		// In "goal: #12" the parser gives the comment to the key.
		if n.Kind == yaml.MappingNode && i%2 == 1 && IsNull(item) && item.LineComment == "" {
			item.LineComment = n.Content[i-1].LineComment
		}
	}
}

func unmark(text string, hasEscapes bool) string {
	text = strings.ReplaceAll(text, markedHash, "#")
	if !strings.Contains(text, escapeMark) {
		return text
	}
	return markedEscape().ReplaceAllStringFunc(text, func(marked string) string {
		escape := strings.ReplaceAll(marked, escapeMark, `\`)
		var character string
		if hasEscapes && json.Unmarshal([]byte(`"`+escape+`"`), &character) == nil {
			return character
		}
		return escape
	})
}

// IsNull reports whether a node is empty, ~ or null.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }
