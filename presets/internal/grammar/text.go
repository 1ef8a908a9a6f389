package grammar

import (
	"fmt"
	"strings"
	"sync"
)

// The insides of character classes.
const (
	blanks  = `\x00-\x20\x7F-\xA0\u1680\u2000-\u200F\u2028-\u202F\u205F\u2060\u3000\uFEFF`
	pipes   = `|\uFF5C`
	breaks  = `\x00-\x1F\x85\u2028\u2029`
	letters = `\u00C0-\u167F\u1681-\u1FFF\u3041-\uD7A3`
	// padding may stand between a bracket and its word without hiding the tag from the parser.
	padding = ` \t\n\r/*_\x5C\x60`
	openers = `\x5B<`
)

// tags are what no text may hold: a bracket, any padding, and a word in any letter case.
var tags = []struct{ bracket, word string }{{"[", "task"}, {"<", "think"}}

// fields may not open a title or a description. No two start with the same letter.
var fields = []string{"role", "after", "group", "description", "title"}

// textRules defines text, description and title. GBNF cannot say "anything but", so each is spelt
// out as an automaton with a rule for each state.
var textRules = sync.OnceValue(func() string {
	var w writer
	w.tagless("any")
	// The bound moves a tiny model on to the role, where it would ramble to the token limit.
	w.rule("line", "[^"+pipes+breaks+openers+"]{0,100}")
	// A text opens neither with the dots of an example, nor with what a small model writes when it
	// would rather close the command at once.
	w.rule("text", "[^"+blanks+pipes+`.\u2026\x5B<] any`, `"<" any-think-0`, `"[" [0-9{"] any`)
	w.fieldless("description", "any")
	w.fieldless("title", "line")
	return w.String()
})

// tagless defines name as any text, even none, without tags.
func (w *writer) tagless(name string) {
	w.rule(name, "("+strings.Join(leaving(name, ""), " | ")+")?")
	var starts []string
	for _, tag := range tags {
		state := func(matched int) string { return fmt.Sprint(name, "-", tag.word, "-", matched) }
		starts = append(starts, `"`+tag.bracket+`" `+state(0))
		for i := range tag.word {
			expected := bothCases(tag.word[i])
			var ways []string
			if i+1 < len(tag.word) {
				ways = append(ways, "["+expected+"] "+state(i+1))
			}
			if i == 0 {
				ways = append(ways, "["+padding+"] "+state(0))
				expected += padding
			}
			w.rule(state(i), "("+strings.Join(append(ways, leaving(name, expected)...), " | ")+")?")
		}
	}
	w.rule(name+"-tag", starts...)
}

// leaving lists the ways to go on as rest, a line or any text, with any character but those excluded.
func leaving(rest, excluded string) []string {
	if rest == "line" {
		return []string{"[^" + excluded + pipes + breaks + openers + "] line"}
	}
	return []string{"[^" + excluded + openers + "] any", "any-tag"}
}

// fieldless defines name as a text of the kind rest that starts with a letter, so with no id and no
// decoration, and is not a field: a field's name may open it only as a word of a sentence.
func (w *writer) fieldless(name, rest string) {
	var starts []string
	others := letters
	for letter := byte('a'); letter <= 'z'; letter++ {
		others += bothCases(letter)
	}
	for _, field := range fields {
		state := func(matched int) string { return fmt.Sprint(name, "-", field, "-", matched) }
		others = strings.Replace(others, bothCases(field[0]), "", 1)
		starts = append(starts, "["+bothCases(field[0])+"] "+state(1))
		for i := 1; i < len(field); i++ {
			expected := bothCases(field[i])
			w.rule(state(i), "(["+expected+"] "+state(i+1)+" | "+strings.Join(leaving(rest, expected), " | ")+")?")
		}
		w.rule(state(len(field)), `[s,]? " "? [a-z] [a-z ] `+rest)
	}
	w.rule(name, append(starts, "["+others+"] "+rest)...)
}

func bothCases(letter byte) string { return string([]byte{letter, letter - 'a' + 'A'}) }
