package prompt

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/presets"
)

// This file makes a conversation shorter. It goes by bytes alone, which a replay knows too, and in large
// steps, so that the provider's cache serves many turns between them.

type compaction struct {
	// Summarizing reports that the next reply is to be a summary of the conversation.
	Summarizing bool
	// limit is the bytes that a request may take, once the server has refused one that seemed to fit.
	limit int
}

const (
	// toolBytes allows for a tool's description, which only the engine has.
	toolBytes = 500
	// leastCleared is the size of a result that is worth replacing.
	leastCleared    = 300
	leastSummarized = 1000
)

// fixed is the size of what cannot give way. It does not measure baton's wording, so that a change to that breaks no transcript.
func (c *Conversation) fixed() int {
	size := wordingBytes + toolBytes*len(c.Preset.Tools) + c.opening.quoted
	for _, text := range c.system.keyed {
		size += len(text)
	}
	return size
}

// Space is the bytes that its messages may take beside the brief.
func (c *Conversation) Space() int {
	limit := c.Model.ContextBytes - c.Model.ReplyBytes
	if c.limit > 0 {
		limit = min(limit, c.limit)
	}
	return max(0, limit-c.fixed())
}

// BriefTooLong reports an unanswered brief that is far too long by itself, so that nothing is gained if earlier messages give way.
func (c *Conversation) BriefTooLong() bool {
	return len(c.messages) == c.openingAt+1 && c.opening.quoted > c.Model.ContextBytes*3/2
}

// Bytes is the size of its messages beside the brief.
func (c *Conversation) Bytes() int { return c.bytes }

// Overflowed lowers the limit, for a conversation that its server has found too long.
func (c *Conversation) Overflowed() { c.limit = (c.fixed() + c.bytes) * 3 / 4 }

// lastStep is where the preset's last reply stands, or the end if it has given none since its brief.
func (c *Conversation) lastStep() int {
	for i := len(c.messages) - 1; i > c.openingAt; i-- {
		if c.messages[i].Speaker == presets.Assistant {
			return i
		}
	}
	return len(c.messages)
}

// ToClear says up to which message results must be cleared for the messages to take only so many bytes, and is 0 if none
// can be. Those that the preset has yet to see go only while they do not fit at all, and the very last only if it must.
func (c *Conversation) ToClear(bytes int, must bool) (upTo int) {
	size, unseen := c.bytes, c.lastStep()
	for i, m := range c.messages {
		if size <= bytes || i > unseen && (size <= c.Space() || i == len(c.messages)-1 && (!must || upTo > 0)) {
			break
		} else if isClearable(m) {
			size, upTo = size-len(m.Text)+len(clearedText(m)), i+1
		}
	}
	return upTo
}

func isClearable(m presets.Message) bool {
	return m.Speaker == presets.ToolResult && len(m.Text) > leastCleared
}

func clearedText(m presets.Message) string {
	return "[" + strconv.Itoa(len(m.Text)) + " bytes were cleared to make room. To get them again, repeat the call, unless it changes things, or ask for less at a time.]"
}

// Clear replaces the long tool results among the first so many messages.
func (c *Conversation) Clear(upTo int) {
	cleared := slices.Clone(c.messages[:min(upTo, len(c.messages))])
	for i, m := range cleared {
		if isClearable(m) {
			cleared[i].Text = clearedText(m)
		}
	}
	c.replace(0, len(cleared), cleared...)
	c.unhashed = append(c.unhashed, []string{"cleared", strconv.Itoa(upTo)})
}

// isTrimmable reports a reply that takes much of the space by itself.
func (c *Conversation) isTrimmable(m presets.Message) bool {
	return m.Speaker == presets.Assistant && sizes.Message(m) > max(c.Space()/2, 4*leastSummarized) && sizes.Message(trimmed(m)) < sizes.Message(m)/2
}

// CanTrim reports whether Trim would change anything.
func (c *Conversation) CanTrim() bool { return slices.ContainsFunc(c.messages, c.isTrimmable) }

// Trim shortens the preset's longest replies. It is a late step, since a model may copy the form of what it seems to have written.
func (c *Conversation) Trim() {
	all := slices.Clone(c.messages)
	for i, m := range all {
		if c.isTrimmable(m) {
			all[i] = trimmed(m)
		}
	}
	c.replace(0, len(all), all...)
	c.unhashed = append(c.unhashed, []string{"trimmed"})
}

func trimmed(m presets.Message) presets.Message {
	trim := func(long string) string {
		if len(long) <= leastSummarized {
			return long
		}
		return text.Shorten(long, leastCleared) + "\n[The middle of these " + strconv.Itoa(len(long)) + " bytes was cleared afterwards, to make room.]"
	}
	m.Text, m.Raw, m.ToolCalls = trim(m.Text), nil, slices.Clone(m.ToolCalls)
	for i, call := range m.ToolCalls {
		args := map[string]any{}
		for name, value := range gjson.Parse(call.Args).ForEach {
			args[name.Str] = value.Value()
			if len(value.Raw) > leastSummarized {
				args[name.Str] = trim(value.String())
			}
		}
		if encoded, err := json.Marshal(args); err == nil && len(encoded) < len(call.Args)/2 {
			m.ToolCalls[i].Args = string(encoded)
		}
	}
	return m
}

// replace leaves the old array alone, since earlier requests may still share it.
func (c *Conversation) replace(from, to int, with ...presets.Message) {
	c.messages = slices.Concat(c.messages[:from], with, c.messages[to:])
	c.bytes = sizes.Request(presets.Request{Messages: c.messages})
	if c.openingAt < len(c.messages) {
		c.bytes -= len(c.messages[c.openingAt].Text)
	}
}

// kept is where the messages start that stand beside a summary: the last step, unless that takes much of the space.
func (c *Conversation) kept() int {
	if from := c.lastStep(); sizes.Request((presets.Request{Messages: c.messages[from:]})) <= c.Space()/2 || c.messages[len(c.messages)-1].Speaker == presets.User {
		return from
	}
	return len(c.messages)
}

// Earlier is the size of what a summary would replace.
func (c *Conversation) Earlier() int {
	return c.bytes - sizes.Request(presets.Request{Messages: c.messages[c.kept():]})
}

// WorthSummarizing reports that a summary would make the conversation much shorter.
func (c *Conversation) WorthSummarizing() bool {
	return c.Earlier() > max(c.Space()/3, leastSummarized)
}

// SummaryBytes is the most that is kept of a summary.
func (c *Conversation) SummaryBytes() int { return max(c.Space()/3, leastSummarized*3/4) }

func (c *Conversation) summaryPrompt() string {
	const bytesPerWord, mostWords = 10, 1500
	return "Before you go on: the messages above are about to be replaced by your notes on them, and only your latest instructions will stay. " +
		"Write those notes now, in plain text of at most " + strconv.Itoa(min(c.SummaryBytes()/bytesPerWord, mostWords)) + " words, with no command and no tool call: " +
		"what was asked and decided, what you have found, which files you changed and how, and what is left to do."
}

// BeginSummary makes the next request one for a summary.
func (c *Conversation) BeginSummary() {
	c.Summarizing, c.unhashed = true, append(c.unhashed, []string{"summarize"})
}

// Summarize puts a summary ahead of the brief, in the place of the earlier messages.
func (c *Conversation) Summarize(summary string) {
	notes := presets.Message{Speaker: presets.User, Text: "Your notes on the conversation and your work so far:\n<notes>\n" + summary + "\n</notes>\nGo on from them."}
	opening, kept := c.messages[c.openingAt], c.kept()
	c.openingAt, c.Summarizing = 1, false
	c.replace(0, kept, notes, opening)
	c.unhashed = append(c.unhashed, []string{"summary", summary})
}

// ToForget says up to which message a conversation must be dropped to halve what a summary would replace, and is 0 if none can be.
func (c *Conversation) ToForget() (upTo int) {
	half, kept := c.Earlier()/2, c.kept()
	for i := 1; i <= kept && i < len(c.messages); i++ {
		if i-1 != c.openingAt {
			half -= sizes.Message(c.messages[i-1])
		}
		// What is left must start with a user's message, and hold no result without its call.
		starts := presets.User
		if i > c.openingAt {
			starts = presets.Assistant
		}
		if c.messages[i].Speaker == starts && (c.openingAt > 0 || i > 1) {
			upTo = i
			if half <= 0 {
				break
			}
		}
	}
	return upTo
}

// Forget drops the first so many messages, but for the brief.
func (c *Conversation) Forget(upTo int) {
	if upTo = min(upTo, len(c.messages)); upTo <= c.openingAt {
		c.openingAt -= upTo
		c.replace(0, upTo)
	} else {
		opening := c.messages[c.openingAt]
		c.openingAt = 0
		c.replace(0, upTo, opening)
	}
	c.unhashed = append(c.unhashed, []string{"forgot", strconv.Itoa(upTo)})
}
