package parser

import "strings"

type tagKind uint8

const (
	opener tagKind = iota + 1
	closer
	thinkOpener
	thinkCloser
)

// tag is one piece of markup: text[start:end].
type tag struct {
	kind       tagKind
	start, end int
	verb       Verb // empty when the word is unknown, or a closer names none
	id         int
	hasID      bool
	style      uint8 // of a reasoning tag: its index in thinkStyles
}

// maxTagBytes keeps the work at each bracket constant.
const maxTagBytes = 48

var verbs = map[string]Verb{
	"": Create, "create": Create, "add": Create, "new": Create,
	"assign": Assign, "retry": Retry, "skip": Skip, "commit": Commit,
	"finish": Finish, "finished": Finish, "ask": Ask,
	"done": Done, "complete": Done, "completed": Done,
	"fail": Fail, "failed": Fail,
	"approve": Approve, "approved": Approve,
	"reject": Reject, "rejected": Reject,
	"list": List, "show": Show,
}

var (
	startsTag  = setOf("[<\xEF\xE3\xE2") // with the first bytes of "［", "【" and "◁"
	startsWord = setOf("tTrRsc")         // the first letters of the words in tags
	spaces     = setOf(" \t\r")
	tagMarks   = setOf(" \t*\\\"")
	separators = setOf(" \t_-:=#\\\"")
	letters    = setOf("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
)

// nextTag finds the first tag at or after from. A tag that stands alone between backticks is
// being talked about, and is passed over.
func nextTag(text string, from int) (tag, bool) {
	starts := startsTag
	for i := from; i < len(text); i++ {
		if !starts[text[i]] {
			continue
		}
		if i+1 < len(text) && letters[text[i+1]] && !startsWord[text[i+1]] {
			continue // as most brackets do, it starts some other word
		}
		c := cursor(text[i:min(len(text), i+maxTagBytes)])
		size := len(c)
		t, ok := c.tag()
		if !ok {
			continue
		}
		t.start, t.end = i, i+size-len(c)
		if i > from && text[i-1] == '\\' && strings.HasSuffix(text[:t.end], `\]`) {
			t.start--
		}
		if !strings.HasSuffix(text[:t.start], "`") || !strings.HasPrefix(text[t.end:], "`") ||
			strings.HasPrefix(text[t.end:], "```") {
			return t, true
		}
	}
	return tag{}, false
}

func (c *cursor) tag() (tag, bool) {
	// The two commonest tags are spared the search for slips.
	switch {
	case strings.HasPrefix(string(*c), "[/task]"):
		*c = (*c)[len("[/task]"):]
		return tag{kind: closer}, true
	case strings.HasPrefix(string(*c), "[task]"):
		*c = (*c)[len("[task]"):]
		return tag{kind: opener, verb: Create}, true
	}
	if t, ok := c.thinkTag(); ok {
		return t, true
	}
	if !c.take("[", "［", "【") {
		return tag{}, false
	}
	t := tag{kind: opener}
	c.pad(tagMarks)
	if c.take("/") {
		t.kind = closer
	}
	c.pad(spaces)
	if !strings.EqualFold(c.word(), "task") {
		return tag{}, false
	}
	c.pad(separators)
	word := c.word()
	if word != "" || t.kind == opener {
		t.verb = verbs[strings.ToLower(word)]
	}
	c.pad(separators)
	c.take("id=", "id:", "id ")
	c.pad(separators)
	if c.numberSign() {
		c.pad(spaces)
	}
	t.id, t.hasID = c.number()
	c.pad(tagMarks)
	// "[Task 1]" is how people and models label a heading.
	heading := t.kind == opener && word == "" && t.hasID
	return t, c.take("]", "］", "】") && !heading
}
