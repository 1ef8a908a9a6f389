package parser

import (
	"strings"
	"unicode/utf8"
)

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
}

// maxTagBytes keeps the work at each bracket constant.
const maxTagBytes = 48

var verbs = map[string]Verb{
	"": Create, "create": Create, "add": Create, "new": Create,
	"assign": Assign, "retry": Retry, "skip": Skip, "commit": Commit,
	"finish": Finish, "finished": Finish,
	"done": Done, "complete": Done, "completed": Done,
	"fail": Fail, "failed": Fail,
	"approve": Approve, "approved": Approve,
	"reject": Reject, "rejected": Reject,
	"list": List, "show": Show,
}

type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

var (
	startsTag  = setOf("[<\xEF\xE3") // with the first bytes of "［" and "【"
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
		if i+1 < len(text) && letters[text[i+1]] && text[i+1]|0x20 != 't' {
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

// cursor is text that is read from the front.
type cursor string

func (c *cursor) tag() (tag, bool) {
	// The two commonest tags are spared the search for slips.
	switch {
	case strings.HasPrefix(string(*c), "[/task]"):
		*c = (*c)[len("[/task]"):]
		return tag{kind: closer}, true
	case strings.HasPrefix(string(*c), "[task]"):
		*c = (*c)[len("[task]"):]
		return tag{kind: opener, verb: Create}, true
	case c.take("<"):
		return c.thinkTag()
	}
	if !c.take("[", "［", "【") {
		return tag{}, false
	}
	t := tag{kind: opener}
	if c.skip(tagMarks); c.take("/") {
		t.kind = closer
	}
	if c.skip(spaces); !strings.EqualFold(c.word(), "task") {
		return tag{}, false
	}
	c.skip(separators)
	word := c.word()
	if word != "" || t.kind == opener {
		t.verb = verbs[strings.ToLower(word)]
	}
	c.skip(separators)
	c.take("id=", "id:", "id ")
	c.skip(separators)
	t.id, t.hasID = c.number()
	c.skip(tagMarks)
	// "[Task 1]" is how people and models label a heading.
	heading := t.kind == opener && word == "" && t.hasID
	return t, c.take("]", "］", "】") && !heading
}

func (c *cursor) thinkTag() (tag, bool) {
	t := tag{kind: thinkOpener}
	if c.take("/") {
		t.kind = thinkCloser
	}
	word := c.word()
	return t, (strings.EqualFold(word, "think") || strings.EqualFold(word, "thinking")) && c.take(">")
}

// take consumes the first of the prefixes that is there.
func (c *cursor) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(string(*c), prefix); ok {
			*c = cursor(rest)
			return true
		}
	}
	return false
}

func (c *cursor) word() string { return c.skip(letters) }

// number consumes digits. A number too large for any task comes back as one that no task has.
func (c *cursor) number() (n int, ok bool) {
	for {
		digit, width := utf8.DecodeRuneInString(string(*c))
		if '０' <= digit && digit <= '９' {
			digit += '0' - '０'
		}
		if digit < '0' || digit > '9' {
			return n, ok
		}
		n, ok, *c = min(n*10+int(digit-'0'), 99_999_999), true, (*c)[width:]
	}
}

// skip consumes and returns any run of the given bytes.
func (c *cursor) skip(set *byteSet) string {
	n := 0
	for n < len(*c) && set[(*c)[n]] {
		n++
	}
	taken := string((*c)[:n])
	*c = (*c)[n:]
	return taken
}
