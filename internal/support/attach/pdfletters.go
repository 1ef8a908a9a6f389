package attach

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/support/lazy"
)

// This file turns what is drawn back into what was typed.

var ligatures = strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "ﬅ", "st", "ﬆ", "st")

var accents = map[string]string{
	"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306", "˙": "\u0307",
	"¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327",
}

// withAccent joins a letter and the accent that TeX draws over it as a glyph of its own.
func withAccent(letter, accent string) string {
	return norm.NFC.String(strings.ReplaceAll(letter, "ı", "i") + accents[accent])
}

// The digits of these scripts run from the left, so they are not among the letters.
const leftwardLetters = `[\p{Hebrew}\x{620}-\x{65f}\x{66e}-\x{6ef}\x{6fa}-\x{6ff}\x{fb50}-\x{fdff}\x{fe70}-\x{fefc}]+`

var leftward = lazy.Regexp(leftwardLetters + `( ` + leftwardLetters + `)*`)

// turned reverses Hebrew and Arabic words, which are drawn from their end.
func turned(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= '\u0590' }) {
		return text
	}
	return leftward().ReplaceAllStringFunc(text, func(words string) string {
		letters := []rune(words)
		slices.Reverse(letters)
		return string(letters)
	})
}
