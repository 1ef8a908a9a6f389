package config

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
)

const quoteFix = "put the text in quotes, or write | and start it on the next line"

var (
	yamlError      = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	tabIndent      = regexp.MustCompile(`^ *\t`)
	bareNullable   = regexp.MustCompile(`(?i)\b(string|integer|number|boolean)\?\s*[,}\]]`)
	opensAsBracket = regexp.MustCompile(`(^\s*-|:)\s+\[(\[|/?(?i:task)\b)`)
)

// explainSyntax gives a parser error its true line, and the likely fix.
func explainSyntax(err error, lines []string) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	// The parser names the line where the enclosing block starts, or none. The shortest start of
	// the file that fails in the same way ends at the mistake.
	const mostSearched = 1 << 20
	if len(strings.Join(lines, "")) <= mostSearched {
		line = 1 + sort.Search(len(lines), func(i int) bool {
			_, again := parseYAML(strings.Join(lines[:i+1], ""))
			return again != nil && again.Error() == err.Error()
		})
	}
	line = min(max(line, 1), len(lines))
	cause, fix := brief(parts[2]), "check the indentation, quotes and brackets here"
	switch text := lines[line-1]; {
	case strings.Contains(cause, "escape"):
		fix = `inside double quotes \ starts an escape, so use single quotes, or write the character itself`
	case tabIndent.MatchString(text):
		cause, fix = "a tab is used to indent", "use spaces"
	case strings.HasPrefix(text, "```"):
		cause, fix = "this is a Markdown code fence", "remove it, and the one at the end"
	case opensAsBracket.MatchString(text):
		cause, fix = "text that starts with [ is read as a list", quoteFix
	case bareNullable.MatchString(text):
		cause, fix = "inside { } or [ ] a ? ends unquoted text", `put it in quotes, as in "string?"`
	case strings.Contains(cause, "mapping values"):
		fix = `check the indentation; if ": " is part of a text, ` + quoteFix
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "anchor"), strings.Contains(cause, "alphabetic"):
		fix = "if this is text, " + quoteFix
	case strings.Contains(cause, "control characters"):
		fix = "remove the invisible character"
	}
	// The parser stumbles only on the line after such a key.
	for i := max(line-2, 0); i < line; i++ {
		if strings.Contains(lines[i], ":\u00a0") {
			return &lineError{i + 1, "not valid YAML: a no-break space follows the colon; type an ordinary space"}
		}
	}
	return &lineError{line, "not valid YAML: " + cause + "; " + fix}
}
