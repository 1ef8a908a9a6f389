package parser

import (
	"slices"
	"strings"
)

const oneID = "a command takes one task id"

// maxRangeIDs bounds the ids that the ranges of one reply stand for, which keeps reading it linear.
const maxRangeIDs = 1_000_000

var (
	betweenIDs = setOf(blanks + emphasis + "#,;&:=\"'[]<>()")
	// numberSigns stand ahead of an id, the longer of two that start alike first.
	numberSigns = []string{"#", "＃", "№", "第", "nº", "n°", "n.º", "no.", "nr.", "nr", "núm.", "num."}
	rangeMarks  = []string{"-", "–", "—", "..", "to ", "through "}
	idWords     = []string{"task", "tasks", "id", "ids", "and"}
)

func (c *cursor) numberSign() bool { return slices.ContainsFunc(numberSigns, c.takeFolded) }

// nextID reads on to the next id in text such as "#1, 2 and task 3". It stops at anything else.
func (c *cursor) nextID() (id int, found bool) {
	for {
		c.pad(betweenIDs)
		if id, found = c.number(); found {
			c.take("号", "番")
			return id, true
		}
		rest := *c
		if rest == "" {
			return 0, false
		} else if !rest.numberSign() {
			word := rest.word()
			if !slices.ContainsFunc(idWords, func(known string) bool { return strings.EqualFold(word, known) }) {
				return 0, false
			}
		}
		*c = rest
	}
}

// readIDs reads a list of ids, and reports whether the text holds nothing else.
func readIDs(text string) (ids []int, ok bool) {
	c := cursor(text)
	for id, found := c.nextID(); found; id, found = c.nextID() {
		ids = append(ids, id)
	}
	return ids, c == ""
}

// readRanges is readIDs for a list that may hold ranges such as "1-8". A list that is well formed
// and cannot be used has a reason.
func readRanges(text string, idsLeft *int) (ids []int, ok bool, reason string) {
	c := cursor(text)
	for first, found := c.nextID(); found; first, found = c.nextID() {
		ids = append(ids, first)
		c.pad(spaces)
		if !c.take(rangeMarks...) {
			continue
		}
		last, found := c.nextID()
		switch {
		case !found:
			return nil, false, ""
		case last < first:
			reason = "a range goes from the lower id to the higher"
		case last-first > *idsLeft:
			reason = "the range holds more tasks than a run can"
		default:
			*idsLeft -= last - first
			for id := first + 1; id <= last; id++ {
				ids = append(ids, id)
			}
		}
	}
	return ids, c == "", reason
}

// continuesList reports that a further number follows, as after the 1 of "1-3" or "1, 2 and 3".
func (c cursor) continuesList() bool {
	c.pad(spaces)
	joined := c.take(rangeMarks...) || c.take(",", "&", "/", "and ")
	c.pad(spaces)
	c.numberSign()
	_, found := c.number()
	return joined && found
}

func startsWithID(body string) bool {
	head, _, piped := cutPipe(body, maxHeadBytes)
	if !piped {
		return false
	}
	ids, ok := readIDs(head)
	return ok && len(ids) > 0
}
