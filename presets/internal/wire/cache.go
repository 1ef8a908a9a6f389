package wire

import (
	"strings"

	"github.com/baton/baton/presets"
)

// This file says what of a request is worth a provider's cache. Writing to one costs extra, so only what
// other calls will repeat is marked.

// LeastCached is fewer bytes than any provider caches.
const LeastCached = 1500

// Parts is a text whose Stable start is to be marked. Either may be empty.
type Parts struct{ Stable, Rest string }

// StableParts divides the system prompt and the first message of a Conversation.
func StableParts(request presets.Request, system string, messages []presets.Message) (ofSystem, ofFirst Parts) {
	stable := request.Stable
	if stable == 0 {
		stable = len(request.System)
	}
	ofSystem = divide(system, stable)
	if len(messages) > 0 {
		stable -= len(system)
		if stable < LeastCached/4 { // too little for a mark of its own
			stable = 0
		}
		ofFirst = divide(messages[0].Text, stable)
	}
	return ofSystem, ofFirst
}

// divide cuts at a line's end if one is near, and else between words, as a provider may put a break there.
func divide(text string, at int) Parts {
	const near = 200
	if at >= len(text) || Blank(text[at:]) {
		return Parts{Stable: text}
	}
	cut := strings.LastIndexByte(text[:at], '\n')
	if cut < at-near {
		cut = max(cut, strings.LastIndexByte(text[:at], ' '))
	}
	if Blank(text[:cut+1]) {
		return Parts{Rest: text}
	}
	return Parts{text[:cut+1], text[cut+1:]}
}

// GoesOn reports a conversation that further calls are likely to repeat whole.
func GoesOn(request presets.Request, messages []presets.Message) bool {
	return len(request.Tools)+len(request.Withheld) > 0 || len(messages) > 1
}
