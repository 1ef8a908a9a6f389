package session

import (
	"regexp"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/support/lazy"
)

// Vetted reports an agent whose answer may yet be turned down, and so is shown only once it has passed.
func Vetted(agent *config.Agent) bool {
	return config.AnswerOutput(agent) != nil || len(agent.Checks) > 0 || len(agent.Validators) > 0
}

// draft picks what is meant for the user out of a reply that is still arriving. Holding text back
// is always safe, since the answer follows whole.
type draft struct {
	text strings.Builder
	due  time.Time // when text may be read again; zero just after it was
	// startsThinking is set once the model has closed reasoning that it never opened, as those do
	// whose chat template opens it for them.
	startsThinking bool
}

// longestTag bounds the text that is held back because it may turn out to be markup.
const longestTag = 48

func (d *draft) reset() {
	d.text.Reset()
	d.due = time.Time{}
}

// A reply is read whole each time, so a long one is read less often: at most 5 MB of it a second.
const (
	shortReply  = 4 << 10
	restPerByte = 200 * time.Nanosecond
)

// add takes a piece, and reports whether the reply is due to be read again.
func (d *draft) add(piece string, now time.Time) bool {
	d.text.WriteString(piece)
	switch size := d.text.Len(); {
	case size <= shortReply:
		return true
	case d.due.IsZero(): // the rest begins only now, or a slow reading would use it all up
		d.due = now.Add(time.Duration(size) * restPerByte)
	case !now.Before(d.due):
		d.due = time.Time{}
		return true
	}
	return false
}

// end takes note of the whole reply.
func (d *draft) end(reply string) {
	if strings.TrimSpace(reply) != "" {
		_, d.startsThinking = parser.Unsettled(reply)
	}
	d.reset()
}

// settled is the reply so far, less reasoning that is still open and half a character.
func (d *draft) settled() string {
	text := strings.TrimRight(withoutPartOfTag(d.text.String()), `*\`)
	// Parse takes an opener in the middle of a line for prose until it is closed.
	open, loneCloser := parser.Unsettled(text)
	if d.startsThinking && !loneCloser {
		return ""
	}
	return strings.ToValidUTF8(text[:open], "")
}

// withoutPartOfTag cuts off an end that may be the start of a tag.
func withoutPartOfTag(text string) string {
	from := max(0, len(text)-longestTag)
	from += strings.LastIndexAny(text[from:], "]>］】▷\n") + 1
	if open := strings.IndexAny(text[from:], "[<［【◁"); open >= 0 {
		text = text[:from+open]
	}
	for { // a channel's marker is several <|tokens|> with words between them
		from = max(0, len(text)-longestTag)
		token := strings.Index(text[from:], "<|")
		if token < 0 {
			return text
		}
		text = text[:from+token]
	}
}

const openingTag = `(?i)[*\\]*[\[［【][ \t*\\/]*task`

var (
	commandStart = lazy.Regexp(openingTag)
	askStart     = lazy.Regexp(openingTag + `\PL*ask`)
	// mayBeUse matches a body that is, or may grow to be, "use: 3".
	mayBeUse = lazy.Regexp(`(?i)^[^\pL\pN]*(u?$|us$|use($|\PL))`)
	// mayBeJSON matches a reply that is, or may grow to be, an object, with or without a code fence.
	mayBeJSON = lazy.Regexp("^({|[`~]+ *\\w*\\s*({|$))")
)

// before is a text up to the first match.
func before(start *regexp.Regexp, text string) string {
	if at := start.FindStringIndex(text); at != nil {
		return strings.TrimSpace(text[:at[0]])
	}
	return text
}

// ofSolo is a solo agent's reply without its reasoning, up to any question.
func (d *draft) ofSolo() string { return before(askStart(), parser.Parse(d.settled()).Text) }

// soloProse is ofSolo for a whole reply, in which a command is text unless it is a closing question.
func soloProse(reply string) string {
	reading := parser.Parse(reply)
	if len(reading.Commands) == 1 && reading.Commands[0].Verb == parser.Ask {
		return strings.TrimSpace(strings.TrimSuffix(reading.Text, reading.Commands[0].Source))
	}
	return reading.Text
}

// ofPlanner is the body of [task finish] or, where prose can be the answer, the prose.
func (d *draft) ofPlanner(proseAnswers bool) string {
	text := d.settled()
	reading := parser.Parse(text)
	if len(reading.Commands) == 0 && commandStart().MatchString(reading.Text) {
		reading.Commands = parser.Parse(text + "[/task]").Commands
	}
	finishes := len(reading.Commands) == 1 && reading.Commands[0].Verb == parser.Finish
	switch {
	case mayBeJSON().MatchString(reading.Text), finishes && mayBeUse().MatchString(reading.Commands[0].Text):
		return ""
	case finishes:
		return strings.TrimRight(reading.Commands[0].Text, "* \n") // they may yet belong to the closer
	case proseAnswers:
		return before(commandStart(), reading.Text)
	default:
		return ""
	}
}
