package prompt

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// Form is how a preset is asked to reply.
type Form uint8

// The forms.
const (
	Tags    Form = iota // bracket commands
	Grammar             // bracket commands, which its server enforces
	JSON                // the same commands as JSON, which its server enforces
	Tool                // calls of the task tool
	Bare                // its result or answer alone
	Stdout              // it is a command, or a child agent
)

// Conversation is what a preset has seen and said since it was briefed. It is only appended to, until it is compacted.
type Conversation struct {
	Task     int // 0 for the planner, and for a validator of the answer
	Seat     record.Seat
	Preset   *program.Preset
	Model    *program.Model
	Standard *program.Standard // of its job
	MayAsk   bool
	Began    int64 // Unix milliseconds

	// Pending are the tool calls of the last reply that have no result yet.
	Pending []presets.ToolCall
	// LeftOut counts the results that its brief had no room for, and Fetchable lists the first of them.
	LeftOut   int
	Fetchable []int
	// Forgotten counts the exchanges of a chat that its brief had no room for.
	Forgotten int
	// ChangesLeftOut counts the bytes of a diff that it had no room for.
	ChangesLeftOut int
	// FeedbackLeftOut is the same for feedback and the output of checks.
	FeedbackLeftOut int

	buffers  *textBuffers
	system   promptText
	promptAt int // where in system the author's prompt starts, if that is filled
	opening  promptText
	// messages are what it remembers from before, its opening, and all that has followed.
	messages  []presets.Message
	openingAt int
	bytes     int // of the messages, less the opening
	compaction

	unhashed [][]string // what the turn key covers of the messages, beyond digest
	digest   [sha256.Size]byte
	hashed   bool // digest covers the system prompt and the opening
}

// Form is how the preset is asked to reply at first.
func (c *Conversation) Form() Form {
	switch p := c.Preset; {
	case len(p.Command) > 0 || p.Child != nil:
		return Stdout
	case c.Seat == record.Solo, c.Seat == record.Role && p.Protocol == config.ProtocolPlain:
		return Bare
	case p.Protocol == config.ProtocolTools:
		return Tool
	case c.Seat == record.Role && c.Standard.Shape != nil:
		return Bare
	case p.HasTools: // a server that enforces a form leaves no way to call them
		return Tags
	case c.Model.SchemaFirst:
		return JSON
	case c.Model.Grammar:
		return Grammar
	default:
		return Tags
	}
}

// System is the system prompt.
func (c *Conversation) System() string { return c.system.String() }

// Messages are those of the next request.
func (c *Conversation) Messages() []presets.Message {
	if opening := &c.messages[c.openingAt]; opening.Text == "" {
		opening.Text = c.Opening()
	}
	if c.Summarizing {
		return append(slices.Clip(c.messages), presets.Message{Speaker: presets.User, Text: c.summaryPrompt()})
	}
	return slices.Clip(c.messages)
}

// Opening is the brief.
func (c *Conversation) Opening() string { return c.opening.String() }

// Crowded reports that the last reply, being faulty, should be left out to make room for another.
func (c *Conversation) Crowded() bool {
	return len(c.messages) > c.openingAt+1 && c.system.size()+c.opening.size()+c.bytes > c.Model.ContextBytes*3/4
}

func (c *Conversation) add(message presets.Message, keyed ...string) {
	if strings.TrimSpace(message.Text) == "" && len(message.ToolCalls) == 0 {
		message.Text = "(empty)" // providers refuse blank messages
	}
	c.messages, c.bytes = append(c.messages, message), c.bytes+sizes.Message(message)
	c.unhashed = append(c.unhashed, append([]string{string(message.Speaker)}, keyed...))
}

// AddReply adds what the preset said. Its tool calls are then Pending.
func (s *Scene) AddReply(c *Conversation, in record.Input) {
	s.countReply(in.Key)
	if c.Summarizing {
		return
	}
	message, keyed := presets.Message{Speaker: presets.Assistant, Text: in.Text}, []string{in.Text}
	if !in.CutOff {
		message.ToolCalls, message.Raw, message.Prefix, c.Pending = in.ToolCalls, in.Raw, in.Prefix, in.ToolCalls
	}
	for _, call := range message.ToolCalls {
		keyed = append(keyed, call.Name, call.Args)
	}
	c.add(message, keyed...)
}

// AddResult answers the first Pending call, with any advice behind the result. The turn key leaves
// out the advice, and the results of the board's tools, which show the live board.
func (s *Scene) AddResult(c *Conversation, e record.Event, onBoard bool, advice string) {
	call := c.Pending[0]
	c.Pending = c.Pending[1:]
	message := presets.Message{Speaker: presets.ToolResult, Text: e.Text + advice, CallID: call.ID, Tool: call.Name, Failed: e.Failed}
	if onBoard {
		c.add(message)
	} else {
		c.add(message, s.keyTextOf(e.Text))
	}
}

// Tell adds baton's answer to the last reply: as the result of its tool calls, if it made any.
func (s *Scene) Tell(c *Conversation, e record.Event) {
	if e.Kind == record.Corrected && c.Crowded() {
		last := len(c.messages) - 1
		c.replace(last, last+1, presets.Message{Speaker: presets.Assistant, Text: "(left out: too long)"})
		c.Pending = nil
	}
	var answer promptText
	if e.Text != "" {
		answer.addUnkeyed(e.Text)
	}
	if e.Keyed != "" {
		answer.keyed = append(answer.keyed, e.Keyed)
	}
	for _, id := range e.TaskIDs {
		if t := s.Board.Get(id); t != nil {
			s.addDetails(&answer, t)
		}
	}
	text := answer.String()
	if len(c.Pending) == 0 {
		c.add(presets.Message{Speaker: presets.User, Text: text}, answer.keyed...)
	}
	for _, call := range c.Pending {
		message := presets.Message{Speaker: presets.ToolResult, Text: text, CallID: call.ID, Tool: call.Name, Failed: e.Kind == record.Corrected}
		c.add(message, answer.keyed...)
		text, answer.keyed = "See the first result.", nil
	}
	c.Pending = nil
}

func (s *Scene) addDetails(p *promptText, t *tasks.Task) {
	p.paragraph(t.Line(), " (attempts: ", strconv.Itoa(t.Attempts), ")")
	for _, field := range [][2]string{{"Description", t.Description}, {"Result", t.Result}, {"Note", t.Note}} {
		if field[0] == "Note" && t.BlockedBy != 0 {
			p.addUnkeyed("\nIt ", t.Note)
		} else if field[1] != "" {
			p.addUnkeyed("\n", field[0], ": ")
			s.addKeyed(p, field[0], field[1])
		}
	}
}
