package parser

import (
	"fmt"
	"strings"
)

var segmentEnds = setOf("\n|\xEF") // with the first byte of "｜"

// cutSegment splits off a title or a field, which ends at a pipe or with its line.
func cutSegment(text string) (segment, rest string) {
	for i := range len(text) {
		if !segmentEnds[text[i]] {
			continue
		}
		if text[i] == '\n' {
			return strings.TrimSpace(text[:i]), withoutLeadingPipe(strings.TrimSpace(text[i:]))
		}
		if width := pipeWidth(text, i); width > 0 {
			return strings.TrimSpace(strings.TrimSuffix(text[:i], `\`)), strings.TrimSpace(text[i+width:])
		}
	}
	return text, ""
}

// The named fields.
const (
	roleField = iota
	afterField
	groupField
)

var fieldNames = [...]string{roleField: "role", afterField: "after", groupField: "group"}

// cutField takes a field's name off the front of a text. It returns -1 when there is none.
func cutField(text string) (field int, rest string) {
	c := cursor(text)
	c.pad(fieldMarks)
	word := c.word()
	for field, name := range fieldNames {
		if len(word) == len(name) && strings.EqualFold(word, name) {
			c.pad(fieldMarks)
			if c.take(":", "=", "：") {
				return field, string(c)
			}
		}
	}
	return -1, text
}

func (c *Command) readFields(body string, idsLeft *int) (reason string) {
	var values [len(fieldNames)]string
	var given [len(fieldNames)]bool
	for {
		field, rest := cutField(body)
		if field < 0 || c.Verb != Create && field != roleField {
			break
		}
		var value string
		value, body = cutSegment(rest)
		if value = strings.TrimSpace(value); given[field] && values[field] != value {
			return fmt.Sprintf("it gives %s: twice", fieldNames[field])
		}
		values[field], given[field] = value, true
	}
	c.Text, c.Role = body, unquote(values[roleField])
	c.Group = strings.Trim(values[groupField], "*\"“” ")
	if c.Verb == Assign && c.Role == "" {
		c.Role, c.Text = unquote(body), ""
	}
	if given[afterField] {
		return c.readAfter(values[afterField], idsLeft)
	}
	return ""
}

// unquote strips the decoration round a name.
func unquote(name string) string {
	return strings.TrimFunc(name, func(r rune) bool {
		return r < 0x80 && decoration[r] || r >= 0x80 && strings.ContainsRune("“”‘’«»", r)
	})
}

func (c *Command) readAfter(value string, idsLeft *int) (reason string) {
	if value == "[]" || strings.EqualFold(unquote(strings.TrimSuffix(value, ".")), "none") {
		c.After = []int{}
		return ""
	}
	after, ok, reason := readRanges(value, idsLeft)
	c.After = after
	if !ok || len(after) == 0 {
		return "after: takes task ids, as in after: 1, 2 or after: 1-8, or none"
	}
	return reason
}
