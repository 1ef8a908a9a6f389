package yamltext

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

var (
	parserError = lazy.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// textAfterClose matches a value such as [urgent] call, or "Hi" I said.
	textAfterClose = lazy.Regexp(`: +(\[[^\[\]]*\]|"[^"]*"|'[^']*') *[^\s#,}\]]`)
	hashInBraces   = lazy.Regexp(`\{[^}]* #.*\}`)
	tabIndent      = lazy.Regexp(`^ *\t`)
)

// SplitError takes a parser's error apart. The line is 0 if it names none, and may be where the
// enclosing block starts.
func SplitError(err error) (line int, cause string) {
	parts := parserError().FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1])
	return line, fmt.Sprintf("%.80s", parts[2])
}

// Syntax is a parser's complaint about a line.
type Syntax struct {
	Cause       string
	Line        int
	Text, Above string // that line, and the one before it
}

// Explain adds the likely fix.
func (s Syntax) Explain() *Error {
	const noBreakSpace = ":\u00a0"
	cause, fix := s.Cause, "check the indentation, quotes and brackets here"
	switch {
	case strings.Contains(s.Above+s.Text, noBreakSpace):
		cause, fix = "a no-break space follows the colon", "type an ordinary space"
		// The parser stumbles only on the line after such a key.
		if strings.Contains(s.Above, noBreakSpace) {
			s.Line--
		}
	case strings.Contains(cause, "escape"):
		fix = `inside double quotes \ starts an escape, so use single quotes, or write the character itself`
	case tabIndent().MatchString(s.Text):
		cause, fix = "a tab is used to indent", "use spaces"
	case strings.HasPrefix(s.Text, "```"):
		cause, fix = "this is a Markdown code fence", "remove it, and the one at the end"
	case strings.Contains(cause, "mapping values"):
		fix = `check the indentation; if ": " is part of a text, ` + QuoteFix
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "anchor"), strings.Contains(cause, "alphabetic"):
		fix = "if this is text, " + QuoteFix
	case textAfterClose().MatchString(s.Text):
		fix = "if a text starts with a bracket or a quote, " + QuoteFix
	case hashInBraces().MatchString(s.Text):
		fix = "a # after a space starts a comment, so put its text in quotes"
	case strings.Contains(cause, "control characters"):
		fix = "remove the invisible character"
	}
	return Invalid(s.Line, cause, fix)
}

// Invalid words a syntax error.
func Invalid(line int, cause, fix string) *Error {
	return errorAt(line, "not valid YAML: %s; %s", cause, fix)
}
