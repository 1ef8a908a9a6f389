package record

import (
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

var numbers = lazy.Regexp(`\d+(?:\.\d+)?`)

// Gist makes the Group of a stop out of a text from outside, such as a provider's message or a
// validator's feedback: the start of its first line, less the numbers that differ from run to run.
func Gist(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text[:min(len(text), 2000)]), "\n")
	line = numbers().ReplaceAllString(line, "N")
	return strings.ReplaceAll(strings.ToValidUTF8(line[:min(len(line), 120)], ""), "\x00", "")
}
