package wire

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/presets"
)

// Servers name the end of a reply as they like, so a reason is read by its words.
var (
	brokenWords = []string{
		"error", "failed", "abort", "aborted", "cancel", "cancelled", "canceled", "interrupted", "user", "unload", "suspended",
		"timeout", "timed", "time", "deadline", "rate", "insufficient", "malformed", "unexpected", "invalid",
	}
	slipWords   = []string{"malformed", "unexpected", "invalid"}
	callWords   = []string{"function", "tool"}
	filterWords = []string{"filter", "filtered", "safety", "recitation", "refusal", "prohibited", "blocklist", "blocked", "spii", "sensitive", "guardrail"}
	limitWords  = []string{"length", "max", "limit", "context", "exceeded", "truncated", "incomplete", "pause"}

	reasonWord = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+`)
)

// ReadFinish says what a server's reason for ending a reply means. Any that speaks of no fault, filter
// or limit is a normal end.
func ReadFinish(reason string) (cutOff bool, err error) {
	if reason == "stop" {
		return false, nil
	}
	words := reasonWord().FindAllString(reason, -1)
	has := func(known []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(known, strings.ToLower(word)) })
	}
	switch {
	case has(slipWords) && has(callWords):
		return false, ReplyError{unparsed, headlines[unparsed] + " (" + reason + ")"}
	case has(brokenWords):
		return false, ReplyError{Fault: presets.Outage, What: "broke off its reply (" + reason + ")"}
	case has(filterWords):
		return false, Declined("the reply was filtered (" + reason + ")")
	}
	return has(limitWords), nil
}
