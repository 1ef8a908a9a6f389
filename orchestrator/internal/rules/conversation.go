package rules

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// passage is a text kept in pieces, so that folding a run copies no results into prompts that
// nobody will send. Beside it runs the part of it that the turn key covers.
type passage struct {
	pieces []string
	keyed  []string
}

// say adds what the turn key leaves out: baton's own wording, and the live board.
func (p *passage) say(pieces ...string) { p.pieces = append(p.pieces, pieces...) }

// paragraph starts a new paragraph with the given wording.
func (p *passage) paragraph(pieces ...string) {
	if len(p.pieces) > 0 {
		p.say("\n\n")
	}
	p.say(pieces...)
}

func (p *passage) String() string { return strings.Join(p.pieces, "") }

func (p *passage) size() (bytes int) {
	for _, piece := range p.pieces {
		bytes += len(piece)
	}
	return bytes
}

// conversation is what a preset has seen and said since it was woken. It is only appended to.
type conversation struct {
	system   passage
	history  []presets.Message // a chat's earlier exchanges
	opening  passage
	messages []presets.Message // those after the opening

	unhashed [][]string // what the turn key covers of the messages, beyond digest
	digest   [sha256.Size]byte
	hashed   bool // digest covers the system prompt and the opening
}

func (c *conversation) add(message presets.Message, keyed ...string) {
	if strings.TrimSpace(message.Text) == "" && len(message.ToolCalls) == 0 {
		message.Text = "(empty)" // providers refuse blank messages
	}
	c.messages = append(c.messages, message)
	c.unhashed = append(c.unhashed, append([]string{string(message.Speaker)}, keyed...))
}

func (c *conversation) addReply(message presets.Message) {
	keyed := []string{message.Text}
	for _, call := range message.ToolCalls {
		keyed = append(keyed, call.Name, call.Args)
	}
	c.add(message, keyed...)
}

func (c *conversation) allMessages() []presets.Message {
	return slices.Concat(c.history, []presets.Message{{Speaker: presets.User, Text: c.opening.String()}}, c.messages)
}

func (c *conversation) size() int {
	return c.system.size() + c.opening.size() + presets.Request{Messages: c.history}.Bytes() + presets.Request{Messages: c.messages}.Bytes()
}

// addAnswer tells a preset something in answer to its last reply: as the result of its calls of
// the task tool, if it made any.
func (s *State) addAnswer(w *waking, e Event) {
	if last := len(w.messages) - 1; e.Kind == Corrected && last >= 0 && w.size() > w.preset.contextBytes*3/4 {
		// Earlier requests may still share the array.
		w.messages = append(w.messages[:last:last], presets.Message{Speaker: presets.Assistant, Text: "(left out: too long)"})
		w.pending = nil
	}
	var answer passage
	if e.Text != "" {
		answer.say(e.Text)
	}
	if e.Keyed != "" {
		answer.keyed = append(answer.keyed, e.Keyed)
	}
	for _, id := range e.Show {
		if t := s.Board.Get(id); t != nil {
			s.addDetails(&answer, t)
		}
	}
	text := answer.String()
	if len(w.pending) == 0 {
		w.add(presets.Message{Speaker: presets.User, Text: text}, answer.keyed...)
	}
	for _, call := range w.pending {
		message := presets.Message{Speaker: presets.ToolResult, Text: text, CallID: call.ID, Tool: call.Name, Failed: e.Kind == Corrected}
		w.add(message, answer.keyed...)
		text, answer.keyed = "See the first result.", nil
	}
	w.pending = nil
}

func (s *State) addDetails(p *passage, t *tasks.Task) {
	p.paragraph(t.Line(), " (attempts: ", strconv.Itoa(t.Attempts), ")")
	for _, field := range [][2]string{{"Description", t.Description}, {"Result", t.Result}, {"Note", t.Note}} {
		if field[0] == "Note" && t.BlockedBy != 0 {
			p.say("\nIt ", t.Note)
		} else if field[1] != "" {
			p.say("\n", field[0], ": ")
			s.quote(p, field[0], field[1])
		}
	}
}

func joinText(first, second string) string  { return join(first, "\n\n", second) }
func joinLines(first, second string) string { return join(first, "\n", second) }

func join(first, separator, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + separator + second
}

// shorten keeps both ends of a text that is quoted back to its author.
func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := most*3/4, len(text)-most/4
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + "…" + text[tail:]
}

// headline makes a short title of a text.
func headline(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return shorten(strings.TrimSpace(line), 80)
}
