package chat

import (
	"regexp"
	"strings"

	"github.com/baton/baton/parser"
)

// draft picks what is meant for the user out of a reply that is still arriving. Holding text back
// is always safe, since the answer follows whole.
type draft struct {
	text strings.Builder
	read int // how long text was when it was last read
	// startsThinking is set once the model has closed reasoning that it never opened, as those do
	// whose chat template opens it for them.
	startsThinking bool
}

// longestTag bounds the text that is held back because it may turn out to be markup.
const longestTag = 48

func (d *draft) reset() {
	d.text.Reset()
	d.read = 0
}

// add takes a piece, and reports whether the reply is worth reading again. Reading it after every
// piece would take quadratic time.
func (d *draft) add(piece string) bool {
	d.text.WriteString(piece)
	if d.text.Len() <= d.read+d.read/256 {
		return false
	}
	d.read = d.text.Len()
	return true
}

// end takes note of the whole reply.
func (d *draft) end(reply string) {
	if reply = strings.ToLower(reply); strings.TrimSpace(reply) != "" {
		d.startsThinking = strings.Contains(reply, "</think") && !strings.Contains(reply, "<think")
	}
	d.reset()
}

// settled is the reply so far, less an end that may be the start of a tag or half a character.
func (d *draft) settled() string {
	text := d.text.String()
	from := max(0, len(text)-longestTag)
	from += strings.LastIndexAny(text[from:], "]>］】\n") + 1
	if open := strings.IndexAny(text[from:], "[<［【"); open >= 0 {
		text = text[:from+open]
	}
	text = strings.TrimRight(text, `*\`)
	// The parser takes a <think> in the middle of a line for prose until it is closed.
	lower := strings.ToLower(text)
	if d.startsThinking && !strings.Contains(lower, "</think") {
		return ""
	}
	if open := strings.LastIndex(lower, "<think"); open > strings.LastIndex(lower, "</think") && len(lower) == len(text) {
		text = text[:open]
	}
	return strings.ToValidUTF8(text, "")
}

// ofSolo is a solo agent's reply without its reasoning.
func (d *draft) ofSolo() string { return parser.Parse(d.settled()).Text }

var commandStart = regexp.MustCompile(`(?i)[*\\]*[\[［【][ \t*\\/]*task`)

// ofPlanner is the body of [task finish] or, where prose can be the answer, the prose.
func (d *draft) ofPlanner(proseAnswers bool) string {
	text := d.settled()
	reading := parser.Parse(text)
	command := commandStart.FindStringIndex(reading.Text)
	if command != nil && len(reading.Commands) == 0 {
		reading.Commands = parser.Parse(text + "[/task]").Commands
	}
	switch {
	case len(reading.Commands) == 1 && reading.Commands[0].Verb == parser.Finish:
		return strings.TrimRight(reading.Commands[0].Text, "* \n") // they may yet belong to the closer
	case !proseAnswers:
		return ""
	case command != nil:
		return strings.TrimSpace(reading.Text[:command[0]])
	default:
		return reading.Text
	}
}
