// Package term shows runs on a terminal, line by line, and asks its user their questions.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	xterm "golang.org/x/term"
)

// Safe keeps a text from driving a terminal: control characters, and those that reverse the
// direction of writing, are shown as escapes. Line breaks and tabs stay.
func Safe(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unsafe(r) {
			safe.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func unsafe(r rune) bool {
	if r < 0x80 {
		return r == 0x7f || r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.IsControl(r) || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}

// Line is Safe for one line of at most so many characters. It marks what it leaves out.
func Line(text string, most int) string {
	text = Safe(strings.Join(strings.Fields(text), " "))
	for at := range text {
		most--
		if most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}

// Write writes a model's text: made Safe for a terminal, and as it is for a file or a pipe.
func Write(w io.Writer, text string) error {
	if Is(w) {
		text = Safe(text)
	}
	_, err := io.WriteString(w, text)
	return err
}

// Indent makes a text Safe and puts a prefix ahead of each line.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(Safe(strings.TrimRight(text, "\n")), "\n", "\n"+prefix)
}

// Count writes a number with its noun, as in "1 call" and "6 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Cost writes an amount in the unit of the agent file's prices.
func Cost(cost float64) string {
	if cost >= 1 || cost == 0 {
		return fmt.Sprintf("%.2f", cost)
	}
	return fmt.Sprintf("%.4f", cost)
}
