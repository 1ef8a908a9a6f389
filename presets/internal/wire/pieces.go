package wire

import (
	"slices"

	"github.com/baton/baton/presets"
)

// Piece is one part of a message's content: an Attachment, or else a text.
type Piece struct {
	Text       string
	Marked     bool // for the provider's cache
	Attachment *presets.Attachment
}

// Pieces lays a message out. Attachments go ahead of its text, as the makers advise, but behind the part that is
// marked for the cache. Of several, each follows its name.
func Pieces(message presets.Message, text Parts) (pieces []Piece) {
	if text.Stable == "" {
		text.Rest = message.Text
	} else {
		pieces = append(pieces, Piece{Text: text.Stable, Marked: true})
	}
	for _, a := range message.Attachments {
		if len(message.Attachments) > 1 {
			pieces = append(pieces, Piece{Text: a.Name + ":"})
		}
		pieces = append(pieces, Piece{Attachment: &a})
	}
	if !Blank(text.Rest) {
		pieces = append(pieces, Piece{Text: text.Rest})
	}
	return pieces
}

// AttachAfterResults moves the attachments of tool results to a user message behind the last of those, for an
// API whose results are only text.
func AttachAfterResults(messages []presets.Message) []presets.Message {
	if !slices.ContainsFunc(messages, func(m presets.Message) bool { return len(m.Attachments) > 0 }) {
		return messages
	}
	moved := make([]presets.Message, 0, len(messages)+1)
	var held []presets.Attachment
	for i, m := range messages {
		switch m.Speaker {
		case presets.ToolResult:
			held, m.Attachments = append(held, m.Attachments...), nil
		case presets.User:
			held, m.Attachments = nil, slices.Concat(held, m.Attachments)
		case presets.Assistant:
		}
		moved = append(moved, m)
		if len(held) > 0 && (i+1 == len(messages) || messages[i+1].Speaker == presets.Assistant) {
			moved, held = append(moved, presets.Message{Speaker: presets.User, Text: "These are the attachments of the tool results above.", Attachments: held}), nil
		}
	}
	return moved
}
