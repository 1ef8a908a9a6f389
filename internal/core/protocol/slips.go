package protocol

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/nearjson"
)

// This file recognises texts that would pass for a result, and are none.

// ToolNames are the tools of a preset.
type ToolNames struct {
	Known []string
	More  bool // it has others, whose names only their server knows
}

var (
	// callMarkup is how chat templates open a tool call, at the start of a line.
	callMarkup = lazy.Regexp(`(?m)^\s*(<tool_calls?>|<\|tool_call|[<‹][|｜]tool▁call|\[TOOL_CALLS\]|<\|python_tag\|>|<function[=_ ]|<invoke name=|` +
		`Action: *\S+\s+Action Input:)`)
	pythonCall = lazy.Regexp(`(?s)^\[?(?:print\()?(?:default_api\.)?(\w+)\((?:\w+\s*=.*)?\)\]?$`)
	lastFence  = lazy.Regexp("(?s)^([^`]*)```\\w*\\s*(.*?)\\s*```$")
)

// IsWrittenCall reports a reply that is a tool call written as text, which the server did not take
// for one. A reply that only shows a call in a code fence is none, unless it ends so and has that tool.
func IsWrittenCall(reply string, tools ToolNames) bool {
	if !strings.ContainsAny(reply, "<‹[{(") {
		return false
	}
	prose, _, _ := strings.Cut(reply, "```")
	if callMarkup().MatchString(prose) || strings.HasSuffix(reply, "</tool_call>") {
		return true
	}
	announced := false
	if strings.HasSuffix(reply, "```") && len(prose) <= maxPointerBytes {
		if fence := lastFence().FindStringSubmatch(reply); fence != nil {
			reply, announced = fence[2], fence[1] != ""
		}
	}
	if call := pythonCall().FindStringSubmatch(reply); call != nil {
		return slices.Contains(tools.Known, call[1])
	}
	call := objectOf(reply)
	if function := call.Get("function"); function.IsObject() {
		call = function
	}
	name, arguments := cmp.Or(call.Get("name").Str, call.Get("tool").Str), call.Get("arguments")
	hasArguments := arguments.IsObject() || gjson.Parse(arguments.Str).IsObject()
	switch {
	case name == "" || call.Get("description").Exists():
		return false
	case slices.Contains(tools.Known, name) || tools.More && !announced:
		return hasArguments || call.Get("parameters").IsObject() || call.Get("args").IsObject()
	default: // a tool that it made up
		return hasArguments && !announced
	}
}

// objectOf is the object that a reply is, or that is first in its list, or that follows a sentence.
func objectOf(reply string) gjson.Result {
	if strings.HasPrefix(reply, "[") && gjson.Valid(reply) {
		return gjson.Get(reply, "0")
	} else if last := strings.LastIndex(reply, "\n{"); last >= 0 && !strings.HasPrefix(reply, "{") {
		reply = reply[last:]
	}
	object, _ := nearjson.Whole(reply)
	return gjson.ParseBytes(object)
}

// IsWrittenPlan reports a reply that has the JSON form of new tasks, from a planner that was not asked for it.
func IsWrittenPlan(reply string) bool {
	object, _ := nearjson.Whole(reply)
	root := gjson.ParseBytes(object)
	if wrapped := root.Get(wrapper); wrapped.IsObject() {
		root = wrapped
	}
	return len(root.Map()) == 1 && root.Get("tasks.0.title").Exists() && root.Get("tasks.0.role").Exists()
}

const useOfTask = `use"?\s*[:=]\s*\[?(the )?(results? of )?(tasks? )?#?\d`

var (
	opensWithUse = lazy.Regexp(`^\W*` + useOfTask)
	namesResult  = lazy.Regexp(`\b` + useOfTask + `|(?i:^\W*(please )?(see|use|refer to) (the )?(\w+ (of|in|from) )?tasks? #?\d)`)
)

// NamesResults reports an answer that tries to name results as use: does, and is not just that.
func NamesResults(answer string) bool {
	return opensWithUse().MatchString(answer[:min(len(answer), maxPointerBytes)]) || len(answer) <= maxPointerBytes && namesResult().MatchString(answer)
}

// takesBack is text behind a command that makes it part of a sentence, of an aside, or of two verdicts.
var takesBack = lazy.Regexp(`^[*_"”,; ]*\p{Ll}|(?s:</\w+>\s*\pL)|(?i:verdict\W+reject)`)

// IsTakenBack reports an approval whose reply may mean the opposite, as in "I cannot give APPROVAL because …".
func IsTakenBack(reply, approval string) bool {
	_, after, _ := strings.Cut(reply, approval)
	return after != "" && takesBack().MatchString(after)
}

const (
	// maxPointerBytes is the longest body that can be nothing but a pointer.
	maxPointerBytes = 160
	// minReportBytes is the least text round a bare "Done." that is taken for the real result.
	minReportBytes = 200
)

var (
	// pointer has the words for "above" and "below" where no object follows them, as it does in "above 30".
	pointer = lazy.Regexp(`(?i)\b(above|below)\s*($|[.,;:!)\]]|(is|are|for|and)\b)|\b(see|the|as) (above|below)\b|` +
		`\b(previous|preceding|last|in my|in this) (message|reply|response)\b|\b(siehe|wie|steht|stehen) (\pL+ )*(oben|unten)\b|\b(oben|unten)(stehend\pL*|[.!]?$)|` +
		`ci-dess(us|ous)|\b(arriba|acima|abaixo|sopra|hierboven|ovan)[.!]?$|(выше|ниже)[.!]?$|如上|见上|見上|上文|上述|上記|前述`)
	// barePointer is no result even where nothing stands round it.
	barePointer = lazy.Regexp(`(?i)^\W*((done|please)\W+)?see (the |my )?(\w+ )?(above|below)\W*$`)
	bareStatus  = lazy.Regexp(`(?i)^\W*(((the )?(task|work|it) (is |has been |was )?)?(done|completed|finished)|task complete)( successfully)?\W*$|` +
		`^\W*here('s| is| are) (the|my|your) [\pL ]+\W*$|^[\pL ]+ as requested\W*$|\bno (further )?changes? (\w+ ){0,2}(to|in) (the|my) draft\W*$|` +
		`^\W*(the |my )?draft (is |stays |remains )?unchanged\W*$`)
)

// OnlyPoints reports a body that says where the result is, or that there is one. So many bytes stand
// outside it in its reply, and in the longest earlier text of its author that is not kept.
func OnlyPoints(body string, outside, earlier int) bool {
	if len(body) > maxPointerBytes || !strings.Contains(body, " ") && outside+earlier == 0 {
		return false
	}
	report := max(outside, earlier) >= minReportBytes
	return (report || outside > len(body)/2) && pointer().MatchString(body) || report && bareStatus().MatchString(body) || barePointer().MatchString(body)
}

// Replaces reports a result that is too short to hold what a draft of so many bytes did.
func Replaces(result string, draft int) bool {
	return draft >= minReportBytes && len(result) <= min(maxPointerBytes, draft/4)
}
