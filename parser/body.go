package parser

import (
	"fmt"
	"strings"
)

const (
	blanks   = " \t\r\n"
	emphasis = "*_`"
	quotes   = emphasis + "\"'“”‘’«»[]<>(){}\\"
	// maxHeadBytes is as far as an id and its pipe are looked for.
	maxHeadBytes = 40
)

// read makes a command of a span, or says why it is none.
func (s span) read(text string) (c Command, reason string) {
	c = Command{Verb: s.opener.verb, Source: text[s.opener.start:s.end()], ID: s.opener.id, HasID: s.opener.hasID}
	var body string
	switch {
	case s.opener.kind == 0:
		return c, "this text stands outside any command, ahead of a surplus [/task]"
	case c.Verb == "":
		return c, "there is no such command"
	case s.closer.kind != 0:
		if s.closer.verb != "" && s.closer.verb != c.Verb {
			return c, "its closer names another command"
		}
		body = s.body(text)
	default:
		body, _, _ = strings.Cut(text[s.opener.end:min(len(text), s.opener.end+maxHeadBytes)], "\n")
		c.Source = text[s.opener.start : s.opener.end+len(body)]
		if !c.Verb.Passive() {
			return c, "it is not closed with [/task] (to mention a tag in your text, put it between backticks)"
		}
		body, _, _ = strings.Cut(body, "[")
	}
	reason = c.readBody(strings.TrimSpace(body))
	return c, reason
}

// body is the text between the tags, without the emphasis that wraps either tag.
func (s span) body(text string) string {
	body := text[s.opener.end:s.closer.start]
	for _, mark := range []string{"**", "__", "*"} {
		openerMarked := strings.HasSuffix(text[:s.opener.start], mark)
		if openerMarked && !strings.HasPrefix(body, mark) {
			break // the emphasis wraps the whole command
		}
		if openerMarked {
			body = body[len(mark):]
		}
		closerMarked := strings.HasPrefix(text[s.closer.end:], mark) && strings.HasSuffix(body, mark)
		if closerMarked {
			body = body[:len(body)-len(mark)]
		}
		if openerMarked || closerMarked {
			break
		}
	}
	return body
}

func (c *Command) readBody(body string) (reason string) {
	switch c.Verb {
	case Commit:
		return ""
	case List:
		c.Text = strings.ToLower(strings.Trim(body, quotes+blanks))
		return ""
	case Finish:
		c.Text = withoutLeadingPipe(body)
		return ""
	}
	if body, reason = c.readID(body); reason != "" {
		return reason
	}
	switch c.Verb {
	case Create:
		c.Title, body = cutSegment(body)
		if name, _ := cutField(c.Title); name != "" {
			return "the title must come first"
		}
		return c.readFields(body)
	case Assign, Retry:
		return c.readFields(body)
	default:
		c.Text = body
		return ""
	}
}

// readID takes the id off the front of a body, where there is one.
func (c *Command) readID(body string) (rest, reason string) {
	head, rest, piped := cutPipe(body, maxHeadBytes)
	ids, onlyIDs := readIDs(head)
	switch {
	case len(head) > maxHeadBytes || !piped && (c.HasID || c.Verb == Create):
	case onlyIDs && len(ids) == 1:
		if c.HasID && c.ID != ids[0] {
			return "", "it names two different tasks"
		}
		c.ID, c.HasID = ids[0], true
		return strings.TrimSpace(rest), ""
	case onlyIDs && len(ids) > 1 && (piped || c.Verb != Done):
		return "", "a command takes one task id"
	case piped && c.Verb != Create && strings.EqualFold(strings.Trim(head, quotes+blanks), "id"):
		return strings.TrimSpace(rest), ""
	}
	if c.Verb == Create {
		return body, ""
	}
	if !c.HasID {
		body = c.readLooseID(body)
	}
	return withoutLeadingPipe(body), ""
}

// readLooseID handles a leading number without a pipe. It is the id where one is required, and
// may as well be text where none is.
func (c *Command) readLooseID(body string) string {
	rest := cursor(body)
	hashed := rest.take("#")
	id, ok := rest.number()
	if !ok {
		return body
	}
	if c.Verb == Assign || c.Verb == Retry || c.Verb == Skip || c.Verb == Show {
		c.ID, c.HasID = id, true
		return strings.TrimLeft(string(rest), blanks+":,-")
	}
	if rest.skip(" \t\r"); hashed || rest.take(": ", ":\n", "\n", "- ") {
		c.MaybeID = id
	}
	return body
}

func startsWithID(body string) bool {
	head, _, piped := cutPipe(body, maxHeadBytes)
	if !piped {
		return false
	}
	ids, ok := readIDs(head)
	return ok && len(ids) > 0
}

// readIDs reads text such as "#1, 2 and task 3", and reports whether it holds nothing else.
func readIDs(text string) (ids []int, ok bool) {
	for c := cursor(text); ; {
		if c.skip(blanks + "#,;&:=*_`\"'[]<>()"); c == "" {
			return ids, true
		}
		if id, found := c.number(); found {
			ids = append(ids, id)
			continue
		}
		switch strings.ToLower(c.word()) {
		case "task", "tasks", "id", "and":
		default:
			return nil, false
		}
	}
}

// cutPipe splits text at the first pipe that starts within limit bytes.
func cutPipe(text string, limit int) (before, after string, found bool) {
	for i := range min(len(text), limit) {
		if text[i] == '|' {
			return strings.TrimSuffix(text[:i], `\`), text[i+1:], true
		}
		if after, found := strings.CutPrefix(text[i:], "｜"); found {
			return text[:i], after, true
		}
	}
	return text, "", false
}

// withoutLeadingPipe drops the pipe of a missing id, but not the first one of a table.
func withoutLeadingPipe(body string) string {
	_, rest, piped := cutPipe(body, 1)
	if !piped {
		return body
	}
	if line, _, _ := strings.Cut(rest, "\n"); strings.HasSuffix(strings.TrimSpace(line), "|") {
		return body
	}
	return strings.TrimSpace(rest)
}

// cutSegment splits off a title or a field, which ends at a pipe or with its line.
func cutSegment(text string) (segment, rest string) {
	end := strings.IndexAny(text, "|｜\n")
	if end < 0 {
		return text, ""
	}
	segment = strings.TrimSpace(strings.TrimSuffix(text[:end], `\`))
	if text[end] == '\n' {
		return segment, withoutLeadingPipe(strings.TrimSpace(text[end:]))
	}
	_, rest, _ = cutPipe(text[end:], 1)
	return segment, strings.TrimSpace(rest)
}

// cutField returns an empty name for a segment that is no named field.
func cutField(segment string) (name, value string) {
	c := cursor(segment)
	c.skip(emphasis + " \"'-")
	name = strings.ToLower(c.word())
	c.skip(emphasis + " \"'")
	if (name == "role" || name == "after" || name == "group") && c.take(":", "=", "：") {
		return name, strings.TrimSpace(string(c))
	}
	return "", ""
}

func (c *Command) readFields(body string) (reason string) {
	given := make(map[string]string, 3)
	for {
		segment, rest := cutSegment(body)
		name, value := cutField(segment)
		if name == "" || c.Verb != Create && name != "role" {
			break
		}
		if earlier, twice := given[name]; twice && earlier != value {
			return fmt.Sprintf("it gives %s: twice", name)
		}
		given[name], body = value, rest
	}
	c.Text = body
	c.Role = strings.Trim(given["role"], quotes+blanks)
	c.Group = strings.Trim(given["group"], "*\"“”"+blanks)
	if c.Verb == Assign && c.Role == "" {
		c.Role, c.Text = strings.Trim(body, quotes+blanks), ""
	}
	if after, ok := given["after"]; ok {
		return c.readAfter(after)
	}
	return ""
}

func (c *Command) readAfter(value string) (reason string) {
	if value == "[]" || strings.EqualFold(strings.Trim(value, quotes+blanks+"."), "none") {
		c.After = []int{}
		return ""
	}
	if c.After, _ = readIDs(value); len(c.After) == 0 {
		return "after: takes task ids, as in after: 1, 2, or none"
	}
	return ""
}
