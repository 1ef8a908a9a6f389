package config

import (
	"sort"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/yamltext"
)

var (
	bareNullable   = lazy.Regexp(`(?i)\b(string|integer|number|boolean)\?\s*[,}\]]`)
	opensAsBracket = lazy.Regexp(`(^\s*-|:)\s+\[(\[|/?(?i:task)\b)`)
)

// explainSyntax gives a parser error its true line, and the likely fix.
func explainSyntax(err error, text string) error {
	line, cause := yamltext.SplitError(err)
	lines := strings.SplitAfter(text, "\n")
	// The parser names the line where the enclosing block starts, or none. The shortest start of
	// the file that fails in the same way ends at the mistake.
	const mostSearched = 1 << 20
	if len(text) <= mostSearched {
		line = 1 + sort.Search(len(lines), func(i int) bool {
			_, again := parseYAML(strings.Join(lines[:i+1], ""))
			return again != nil && again.Error() == err.Error()
		})
	}
	line = min(max(line, 1), len(lines))
	mistake := yamltext.Syntax{Cause: cause, Line: line, Text: lines[line-1]}
	if line > 1 {
		mistake.Above = lines[line-2]
	}
	switch {
	case strings.Contains(cause, "escape"):
		// The parser is sure of this one, whatever else the line holds.
	case opensAsBracket().MatchString(mistake.Text):
		return yamltext.Invalid(line, "text that starts with [ is read as a list", yamltext.QuoteFix)
	case bareNullable().MatchString(mistake.Text):
		return yamltext.Invalid(line, "inside { } or [ ] a ? ends unquoted text", `put it in quotes, as in "string?"`)
	}
	return mistake.Explain()
}
