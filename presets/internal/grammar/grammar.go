// Package grammar writes the commands that are legal in a turn as GBNF, llama.cpp's grammar format.
package grammar

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/presets"
)

// maxCreations ends the reply of a model that would go on creating tasks.
const maxCreations = 8

type writer struct {
	strings.Builder
	legal presets.Legal
}

// Of returns the grammar of a turn, or "" when no command is legal in it.
func Of(legal presets.Legal) string {
	w := &writer{legal: legal}
	var replies []string
	var creations string
	edits := map[int][]string{}
	for _, form := range legal.Forms {
		switch form.Verb {
		case "create":
			creations = w.creations(form.IDs)
		case "commit":
			replies = append(replies, command(form.Verb, "")+then(""))
		case "finish", "ask":
			replies = append(replies, command(form.Verb, "text")+then(""))
		case "assign", "retry", "skip":
			for _, id := range form.IDs {
				if form.Verb != "assign" || len(legal.Roles) > 0 {
					edits[id] = append(edits[id], command(form.Verb, ids(id)+w.afterID(form.Verb)))
				}
			}
		default:
			if len(form.IDs) > 0 {
				replies = append(replies, command(form.Verb, ids(form.IDs...)+w.afterID(form.Verb))+then(""))
			}
		}
	}
	if plan := w.plan(edits, creations); plan != "" {
		replies = append(replies, plan)
	}
	if len(replies) == 0 {
		return ""
	}
	if len(legal.Roles) > 0 {
		w.rule("role", `" | role: " `+oneOf(legal.Roles))
	}
	w.rule("root", replies...)
	return w.String() + textRules()
}

const closer = "[/task]"

// Close completes a reply that the model ended by itself under a grammar. The grammar lets it stop
// short of the last closer, because a small model that may not stop rambles on to the token limit.
func Close(reply string) string {
	if strings.HasSuffix(strings.TrimSpace(reply), closer) {
		return reply
	}
	return reply + closer
}

func (w *writer) rule(name string, alternatives ...string) {
	fmt.Fprintf(w, "%s ::= %s\n", name, strings.Join(alternatives, " | "))
}

func command(verb, body string) string { return `"[task ` + verb + `]" ` + body }

// then ends a command, after which the reply may go on with the named rule, if any.
func then(next string) string {
	if next == "" {
		return ` ("` + closer + `")?`
	}
	return ` ("` + closer + `" ("\n" ` + next + `)?)?`
}

// afterID is the part of a command's body that follows its id.
func (w *writer) afterID(verb string) string {
	switch verb {
	case "show":
		return ""
	case "assign":
		return " role"
	case "approve":
		return ` (" | " text)?`
	case "skip":
		return ` " | " description`
	case "retry":
		if len(w.legal.Roles) == 0 {
			return ` (" | " description)?`
		}
		return ` role? (" | " description)?`
	}
	return ` " | " text`
}

// creations writes a rule for each place in the reply, since each may name the tasks before it. It
// returns the name of the first, or "".
func (w *writer) creations(existing []int) string {
	count := min(w.legal.Room, maxCreations)
	if count <= 0 || len(w.legal.Roles) == 0 {
		return ""
	}
	earlier := slices.Clone(existing)
	for k := range count {
		after, rest := `"none"`, ""
		if len(earlier) > 0 {
			w.rule(fmt.Sprint("earlier-", k), ids(earlier...))
			after = fmt.Sprintf(`("none" | earlier-%d (", " earlier-%d){0,%d})`, k, k, min(len(earlier)-1, 50))
		}
		if k+1 < count {
			rest = fmt.Sprint("create-", k+1)
		}
		w.rule(fmt.Sprint("create-", k), `"[task]" title role (" | after: " `+after+`)? (" | " description)?`+then(rest))
		earlier = append(earlier, w.legal.NextID+k)
	}
	return "create-0"
}

// plan chains the edits by rising id, so that no task gets two, ahead of the creations. It returns
// the name of the chain's first rule, or "".
func (w *writer) plan(edits map[int][]string, next string) string {
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(edits))) {
		name, edit := fmt.Sprint("edit-", id), "("+strings.Join(edits[id], " | ")+")"
		if next == "" {
			w.rule(name, edit+then(""))
		} else {
			w.rule(name, edit+then(next), next)
		}
		next = name
	}
	return next
}

func ids(numbers ...int) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.Itoa(number)
	}
	return oneOf(texts)
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

func oneOf(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = `"` + escaper.Replace(text) + `"`
	}
	return "(" + strings.Join(quoted, " | ") + ")"
}
