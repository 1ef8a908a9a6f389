package prompt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/presets"
)

// This file carries a chat from one conversation to the next.

// memory is what a chat's solo agent or planner knows at the start of a conversation.
type memory struct {
	messages     []presets.Message
	bytes, limit int

	// Of the exchange under way: whether the messages have it, and else the planner's calls of its own tools.
	whole bool
	// tooLong marks a message that could not be sent, and would keep later ones from being.
	tooLong bool
	steps   []presets.Message
}

func (m *memory) add(messages ...presets.Message) {
	for _, message := range messages {
		m.messages, m.bytes = append(m.messages, message), m.bytes+sizes.Message(message)
	}
}

const stopped = "(stopped without an answer)"

// recall starts a conversation of a chat. A validator gets only the last asks and answers. Turn keys cover just those
// for anyone, since the rest follows from earlier turns.
func (s *Scene) recall(c *Conversation) {
	const mostForScripts = 96_000
	earlier := s.Chat[:len(s.Chat)-1]
	from, room := len(earlier), c.Model.ContextBytes/4
	if c.Model.Name == "" {
		room = mostForScripts
	}
	for ; from > 0; from-- {
		room -= len(earlier[from-1].Ask) + len(earlier[from-1].Answer)
		if room < 0 {
			break
		}
	}
	for _, exchange := range earlier[from:] {
		for _, asked := range exchange.Clarifications {
			c.opening.keyed = append(c.opening.keyed, "question", asked.Question, "answer", asked.Answer)
		}
		c.opening.keyed = append(c.opening.keyed, "ask", exchange.Ask, "answer", exchange.Answer)
	}
	if m := &s.memory; c.Seat != record.Validator {
		c.messages, c.bytes, c.limit = m.messages, m.bytes, m.limit
		if c.Seat == record.Planner {
			c.messages = slices.Clip(c.messages) // its other rounds start from the same
		}
		return
	}
	c.Forgotten = from
	if from > 0 {
		c.system.paragraph("The first ", strconv.Itoa(from), " exchanges of this conversation are left out, for length.")
	}
	for _, exchange := range earlier[from:] {
		c.messages = append(c.messages, messagesOf(exchange)...)
	}
	c.bytes = sizes.Request(presets.Request{Messages: c.messages})
}

// RememberConversation keeps a conversation of a chat that has ended: all of a solo agent's, and of a planner's the use of its own tools.
func (s *Scene) RememberConversation(c *Conversation, isOwnTool func(name string) bool) {
	for range c.Pending {
		s.AddResult(c, record.Event{Text: "This call was interrupted, so its outcome is unknown.", Failed: true}, false, "")
	}
	c.Summarizing = false
	if c.BriefTooLong() {
		s.memory.tooLong = true
		return
	}
	m, all := &s.memory, c.Messages()
	m.limit = c.limit
	if c.Seat == record.Solo {
		m.messages, m.bytes, m.whole = c.messages, c.bytes+len(all[c.openingAt].Text), true
		return
	}
	m.messages = all[:c.openingAt:c.openingAt] // it may have been compacted
	m.bytes = sizes.Request(presets.Request{Messages: m.messages})
	own := false
	for _, message := range all[c.openingAt:] {
		if message.Speaker != presets.ToolResult {
			own = len(message.ToolCalls) > 0 && !slices.ContainsFunc(message.ToolCalls, func(call presets.ToolCall) bool { return !isOwnTool(call.Name) })
		}
		if own {
			m.steps = append(m.steps, message)
		}
	}
}

// EndExchange is called ahead of a chat's next message.
func (s *Scene) EndExchange() {
	m := &s.memory
	if len(s.Chat) == 0 {
		return
	} else if !m.whole {
		said := messagesOf(s.Chat[len(s.Chat)-1])
		if m.tooLong {
			said[0].Text = text.Shorten(said[0].Text, leastCleared)
		}
		m.add(slices.Insert(said, 1, m.steps...)...)
	} else if m.messages[len(m.messages)-1].Speaker != presets.Assistant {
		m.add(presets.Message{Speaker: presets.Assistant, Text: stopped})
	}
	m.whole, m.tooLong, m.steps = false, false, nil
}

func messagesOf(exchange runtype.Exchange) []presets.Message {
	messages := []presets.Message{{Speaker: presets.User, Text: exchange.Ask}}
	for _, asked := range exchange.Clarifications {
		messages = append(messages, presets.Message{Speaker: presets.Assistant, Text: asked.Question}, presets.Message{Speaker: presets.User, Text: asked.Answer})
	}
	return append(messages, presets.Message{Speaker: presets.Assistant, Text: cmp.Or(strings.Join(exchange.Replies(), "\n\n"), stopped)})
}
