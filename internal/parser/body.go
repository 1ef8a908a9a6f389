package parser

import "strings"

const (
	blanks   = " \t\r\n"
	emphasis = "*_`"
	// maxHeadBytes is as far as an id and its pipe are looked for.
	maxHeadBytes = 40
)

var (
	decoration = setOf(blanks + emphasis + "\"'[]<>(){}\\")
	fieldMarks = setOf(emphasis + " \"'-")
)

// read makes a command of a span, or says why it is none.
func (s span) read(text string, idsLeft *int) (c Command, reason string) {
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
	reason = c.readBody(strings.TrimSpace(body), idsLeft)
	return c, reason
}

// body is the text between the tags, without the emphasis that wraps either tag.
func (s span) body(text string) string {
	body := text[s.opener.end:s.closer.start]
	if body == "" || !fieldMarks[body[0]] && !fieldMarks[body[len(body)-1]] {
		return body
	}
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

func (c *Command) readBody(body string, idsLeft *int) (reason string) {
	switch c.Verb {
	case Commit:
		return ""
	case List:
		c.Text = strings.ToLower(unquote(body))
		return ""
	case Finish:
		return c.readAnswer(withoutLeadingPipe(body), idsLeft)
	}
	if body, reason = c.readID(body); reason != "" {
		return reason
	}
	switch c.Verb {
	case Create:
		c.Title, body = cutSegment(body)
		if field, _ := cutField(c.Title); field >= 0 {
			return "the title must come first"
		}
		return c.readFields(body, idsLeft)
	case Assign, Retry:
		return c.readFields(body, idsLeft)
	default:
		c.Text = body
		return ""
	}
}

// readAnswer tells "use: 3, 5" from an answer that merely starts with that word.
func (c *Command) readAnswer(body string, idsLeft *int) (reason string) {
	rest := cursor(body)
	rest.pad(fieldMarks)
	if rest.takeFolded("use") {
		rest.pad(fieldMarks)
		named := rest.take(":", "=", "：")
		value := strings.TrimSuffix(strings.TrimSpace(string(rest)), ".")
		if ids, ok, reason := readRanges(value, idsLeft); ok && (named || len(ids) > 0) {
			c.Use = ids
			if reason == "" && len(ids) == 0 {
				return "use: takes the ids of done tasks, as in use: 2, 3"
			}
			return reason
		}
	}
	c.Text = body
	return ""
}

// readID takes the id off the front of a body, where there is one.
func (c *Command) readID(body string) (rest, reason string) {
	head, rest, piped := cutPipe(body, maxHeadBytes)
	ids, onlyIDs := readIDs(strings.TrimSuffix(strings.TrimSpace(head), "."))
	switch {
	case len(head) > maxHeadBytes || !piped && (c.HasID || c.Verb == Create):
	case onlyIDs && len(ids) == 1:
		if c.HasID && c.ID != ids[0] {
			return "", "it names two different tasks"
		}
		c.ID, c.HasID = ids[0], true
		return strings.TrimSpace(rest), ""
	case onlyIDs && len(ids) > 1 && (piped || c.Verb != Done):
		return "", oneID
	case piped && c.Verb != Create && strings.EqualFold(strings.TrimSpace(head), "<id>"): // copied from the instructions
		return strings.TrimSpace(rest), ""
	}
	if c.Verb == Create {
		return body, ""
	}
	if !c.HasID {
		body, reason = c.readLooseID(body)
	}
	return withoutLeadingPipe(body), reason
}

// readLooseID handles a leading number without a pipe. It is the id where one is required, and
// may as well be text where none is.
func (c *Command) readLooseID(body string) (text, reason string) {
	rest := cursor(body)
	hashed := rest.numberSign()
	rest.pad(spaces)
	id, ok := rest.number()
	if !ok {
		return body, ""
	}
	if c.Verb == Assign || c.Verb == Retry || c.Verb == Skip || c.Verb == Show {
		if rest.continuesList() {
			return "", oneID
		}
		c.ID, c.HasID = id, true
		return strings.TrimLeft(string(rest), blanks+":,-"), ""
	}
	rest.skip(spaces)
	if hashed || rest.take(": ", ":\n", "\n", "- ") {
		c.MaybeID = id
	}
	return body, ""
}

// cutPipe splits text at the first pipe that starts within limit bytes.
func cutPipe(text string, limit int) (before, after string, found bool) {
	for i := range min(len(text), limit) {
		if width := pipeWidth(text, i); width > 0 {
			return strings.TrimSuffix(text[:i], `\`), text[i+width:], true
		}
	}
	return text, "", false
}

// pipeWidth is the size of the pipe at an offset, or 0.
func pipeWidth(text string, at int) int {
	const wide = "｜"
	switch {
	case text[at] == '|':
		return 1
	case text[at] == wide[0] && strings.HasPrefix(text[at:], wide):
		return len(wide)
	}
	return 0
}

// withoutLeadingPipe drops the pipe of a missing id, but not the first one of a table or of |x|.
func withoutLeadingPipe(body string) string {
	_, rest, piped := cutPipe(body, 1)
	if !piped || strings.TrimLeft(rest, blanks) == rest && rest != "" {
		return body
	}
	if line, _, _ := strings.Cut(rest, "\n"); strings.HasSuffix(strings.TrimSpace(line), "|") {
		return body
	}
	return strings.TrimSpace(rest)
}

// CutUse reads an answer that came in another form than a command. It gives the ids of "use: 3, 5",
// or else the answer as it is.
func CutUse(answer string) (use []int, rest string) {
	var c Command
	if reason := c.readAnswer(answer, new(maxRangeIDs)); reason != "" {
		return nil, ""
	}
	return c.Use, c.Text
}
