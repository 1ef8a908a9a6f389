package rows

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/yamltext"
)

// yamlFeed hands the parser each item of a top-level list as a document of its own, since the
// parser holds a whole document in memory. Anchors outlive their document, so aliases still work.
type yamlFeed struct {
	in      *lines
	buffer  bytes.Buffer
	started bool   // the document has content
	marker  string // the indent and dash of an item, if the document is a block list
	start   int    // the file's line at which the parser's document starts
	size    int    // of the parser's document
	fed     int    // lines
	added   []int  // where lines were added, among those fed
	passed  int    // added lines that fileLine has left behind

	// A large list under a top-level key is split too, once the keys so far show that it holds the rows.
	need      needs
	keys      []string
	wrapped   string // the marker of the last key's items; unknown when empty
	unwrapped bool
}

func newYAMLFeed(in *lines, need needs) *yamlFeed {
	f := &yamlFeed{in: in, need: need}
	f.addLine("") // the parser names no line for a mistake on its first
	return f
}

func (f *yamlFeed) addLine(text string) {
	f.buffer.WriteString(text + "\n")
	f.fed++
	f.added = append(f.added, f.fed)
}

func (f *yamlFeed) Read(buffer []byte) (int, error) {
	if f.buffer.Len() == 0 {
		text, ok := f.in.next()
		if !ok && f.in.err == nil {
			return 0, io.EOF
		}
		if ok {
			f.feed(text)
		}
		if f.in.err != nil {
			return 0, f.in.err
		}
	}
	return f.buffer.Read(buffer)
}

func (f *yamlFeed) feed(text string) {
	content := strings.TrimLeft(text, " ")
	switch {
	case startsWithWord(text, "---"):
		after := strings.TrimSpace(text[len("---"):])
		f.started, f.marker = after != "" && after[0] != '#', ""
		f.start, f.size = f.in.number, 0
		f.keys, f.wrapped, f.unwrapped = nil, "", false
	case f.marker != "" && startsWithWord(text, f.marker) || f.unwrap(text):
		f.addLine("---")
		f.start, f.size = f.in.number, 0
	case !f.started && content != "" && content[0] != '#' && text[0] != '%':
		f.started, f.start = true, f.in.number
		if startsWithWord(content, "-") {
			f.marker = text[:len(text)-len(content)+1]
		}
	}
	if f.marker == "" || f.unwrapped {
		text = f.followKeys(text)
	}
	f.fed++
	f.buffer.WriteString(yamltext.Mark(text))
	f.buffer.WriteByte('\n')
	f.size += len(text) + 1
	if f.size > maxRowBytes {
		f.in.err = problem(f.start, `this is larger than the row limit of 16 MiB; if it holds many rows, `+
			`make the file one list whose rows start with "- "`)
	}
}

// wholeBytes is the size up to which a document with a wrapped list is parsed as one.
const wholeBytes = 256 << 10

var topLevelKey = lazy.Regexp(`^["']?([^\s"'#:-][^"':]*)["']? *:(?:\s|$)`)

// unwrap reports the item from which on a wrapped list is split.
func (f *yamlFeed) unwrap(text string) bool {
	if f.marker != "" || f.size < wholeBytes || !strings.HasSuffix(f.wrapped, "-") || !startsWithWord(text, f.wrapped) || !f.need.wrapsRows(f.keys, 1) {
		return false
	}
	f.marker, f.unwrapped = f.wrapped, true
	return true
}

// followKeys notes the top-level keys and the lists under them. It blanks a key that follows a split
// list, such as a count, and refuses one that may hold data.
func (f *yamlFeed) followKeys(text string) string {
	content := strings.TrimLeft(text, " ")
	if key := topLevelKey().FindStringSubmatch(text); key != nil {
		f.keys, f.wrapped = append(f.keys, key[1]), ""
		if !f.unwrapped {
			return text
		}
		if value := strings.TrimSpace(text[len(key[0]):]); value == "" || strings.ContainsAny(value[:1], "#[{|>&") || !f.need.wrapsRows(f.keys, 1) {
			f.in.err = problem(f.in.number, "%q follows a long list of rows; move it above them, or remove it", key[1])
		}
		return ""
	}
	if f.wrapped == "" && content != "" && content[0] != '#' {
		f.wrapped = text[:len(text)-len(content)+1]
	}
	return text
}

func startsWithWord(text, word string) bool {
	rest, ok := strings.CutPrefix(text, word)
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// fileLine turns the parser's line into the file's. Lines must be asked for in order.
func (f *yamlFeed) fileLine(line int) int {
	for len(f.added) > 0 && f.added[0] <= line {
		f.added, f.passed = f.added[1:], f.passed+1
	}
	return max(line-f.passed, 1)
}

func (f *yamlFeed) explain(err error) error {
	if f.in.err != nil {
		return f.in.err
	}
	fed, cause := yamltext.SplitError(err)
	mistake := yamltext.Syntax{Cause: cause, Line: f.in.number}
	if fed > 0 {
		// The parser counts from 0 for some errors, which puts them on the line added above.
		if slices.Contains(f.added, fed) {
			fed++
		}
		mistake.Line = f.fileLine(fed)
	}
	// The feed keeps no lines, so the file is read again. Without them the fix is only less exact.
	_ = f.in.source.withLines(func(in *lines) error {
		for text, ok := in.next(); ok && in.number <= mistake.Line; text, ok = in.next() {
			mistake.Above, mistake.Text = mistake.Text, text
		}
		return nil
	})
	explained := mistake.Explain()
	return problem(explained.Line, "%s", explained.Message)
}
