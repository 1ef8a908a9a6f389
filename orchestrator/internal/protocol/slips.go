package protocol

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/orchestrator/internal/nearjson"
)

// This file recognises texts that would pass for a result, and are none.

// callMarkup is how chat templates open a tool call, at the start of a line.
var callMarkup = regexp.MustCompile(`(?m)^\s*(<tool_calls?>|<\|tool_call|\[TOOL_CALLS\]|<\|python_tag\|>|<function[=_ ]|<invoke name=)`)

// IsWrittenCall reports a reply that is a tool call written as text, which the server did not take
// for one. A reply that only shows such markup in a code fence is none.
func IsWrittenCall(reply string) bool {
	prose, _, _ := strings.Cut(reply, "```")
	if strings.ContainsAny(prose, "<[") && callMarkup.MatchString(prose) || strings.HasSuffix(reply, "</tool_call>") {
		return true
	}
	if inner, isList := strings.CutPrefix(reply, "["); isList && gjson.Valid(reply) {
		reply = gjson.Parse("[" + inner).Get("0").Raw
	} else if last := strings.LastIndex(reply, "\n{"); last >= 0 && !strings.HasSuffix(reply, "```") && !strings.HasPrefix(reply, "{") {
		reply = reply[last:] // after a sentence that announces it
	}
	object, ok := nearjson.Whole(reply)
	if !ok {
		return false
	}
	call := gjson.ParseBytes(object)
	if function := call.Get("function"); function.IsObject() {
		call = function
	}
	hasName := call.Get("name").Type == gjson.String || call.Get("tool").Type == gjson.String
	hasArguments := call.Get("arguments").Exists() || call.Get("parameters").IsObject() || call.Get("args").IsObject()
	return hasName && hasArguments && !call.Get("description").Exists()
}

const (
	// maxPointerBytes is the longest body that can be nothing but a pointer.
	maxPointerBytes = 160
	// minReportBytes is the least text round a bare "Done." that is taken for the real result.
	minReportBytes = 200
)

var (
	// pointer has the words for "above" and "below" where no object follows them, as it does in "above 30".
	pointer = regexp.MustCompile(`(?i)\b(above|below)\s*($|[.,;:!)\]]|(is|are|for|and)\b)|\b(see|the|as) (above|below)\b|` +
		`\b(previous|preceding|last) (message|reply|response)\b|\b(siehe|wie|steht|stehen) (\pL+ )*(oben|unten)\b|\b(oben|unten)(stehend\pL*|[.!]?$)|` +
		`ci-dess(us|ous)|\b(arriba|acima|abaixo|sopra|hierboven|ovan)[.!]?$|(выше|ниже)[.!]?$|如上|见上|見上|上文|上述|上記|前述`)
	bareStatus = regexp.MustCompile(`(?i)^\W*((the )?(task|work|it) (is |has been |was )?)?(done|completed?|finished)( successfully)?\W*$`)
)

// OnlyPoints reports a command's body that says where the result is, or that there is one, while the
// result itself stands among so many bytes outside the command.
func OnlyPoints(body string, outside int) bool {
	return len(body) <= maxPointerBytes && outside > 0 &&
		(outside > len(body)/2 && pointer.MatchString(body) || outside >= minReportBytes && bareStatus.MatchString(body))
}
