package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/baton/baton/internal/support/lazy"
)

// jsonStream feeds a decoder, and keeps the bytes past the last value to turn offsets into lines.
type jsonStream struct {
	source  *Source
	text    io.Reader
	decoder *json.Decoder
	pending []byte
	offset  int64 // of pending
	line    int   // of pending
}

func newJSONStream(source *Source, text io.Reader, line int) *jsonStream {
	in := &jsonStream{source: source, text: text, line: line}
	in.decoder = json.NewDecoder(in)
	return in
}

func (in *jsonStream) Read(buffer []byte) (int, error) {
	if len(in.pending) > maxRowBytes+bufferBytes {
		line, _ := in.upcoming()
		return 0, problem(line, "this value is larger than the row limit of 16 MiB; "+
			"if it holds the rows, make their list the whole file")
	}
	n, err := in.text.Read(buffer[:min(len(buffer), bufferBytes)])
	in.pending = append(in.pending, buffer[:n]...)
	return n, err
}

func (in *jsonStream) advance(offset int64) {
	n := offset - in.offset
	in.line += countLineEnds(in.pending[:n])
	in.pending, in.offset = in.pending[n:], offset
}

// upcoming returns the text from the start of the next value on, and its line.
func (in *jsonStream) upcoming() (int, []byte) {
	rest := bytes.TrimLeft(in.pending[in.decoder.InputOffset()-in.offset:], ", \t\r\n")
	return in.line + countLineEnds(in.pending[:len(in.pending)-len(rest)]), rest
}

func (in *jsonStream) atList() bool { return in.pending[in.decoder.InputOffset()-in.offset] == '[' }

func (in *jsonStream) value() (int, string, error) {
	var raw json.RawMessage
	if err := in.decoder.Decode(&raw); err != nil {
		return 0, "", in.explain(err)
	}
	in.advance(in.decoder.InputOffset() - int64(len(raw)))
	line := in.line
	in.advance(in.decoder.InputOffset())
	text := string(raw)
	if in.source.checkText(line, text) != nil {
		return 0, "", in.badText(line, raw)
	}
	return line, text, nil
}

// badText finds the first wrongly decoded line of a text that starts at line, if there is one.
func (in *jsonStream) badText(line int, text []byte) error {
	search := in.source.newLines(bytes.NewReader(text))
	search.number = line - 1
	for more := true; more; {
		_, more = search.next()
	}
	return search.err
}

// explain places a decoder's error. Its own offsets do not count the bytes read as tokens.
func (in *jsonStream) explain(err error) error {
	line, rest := in.upcoming()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return problem(line, "invalid JSON: the file ends before this is complete; add the closing quote or bracket")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return err
	}
	if bytes.IndexByte(rest, 0) >= 0 {
		return in.badText(line, rest)
	}
	inner, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(rest)).Decode(new(json.RawMessage)))
	if ok && inner.Error() == err.Error() {
		line += countLineEnds(rest[:max(inner.Offset-1, 0)])
	}
	return invalidJSON(line, err, "check the commas, quotes and brackets here")
}

// misplacedCharacter finds the character that a parser met where a key or a value should start.
var misplacedCharacter = lazy.Regexp(`^invalid character '\\?(.)' looking for beginning of`)

// invalidJSON names what people and other languages write that JSON lacks, or else gives the usual fix.
func invalidJSON(line int, err error, fix string) error {
	if match := misplacedCharacter().FindStringSubmatch(err.Error()); match != nil {
		switch match[1] {
		case "N", "I":
			fix = "JSON has no NaN, None or Infinity, so write null or put the word in quotes"
		case "/", "#":
			fix = "JSON has no comments, so remove this one"
		case "]", "}":
			fix = "if a comma comes before this bracket, remove it"
		case "'":
			fix = "JSON takes only double quotes"
		}
	}
	return problem(line, "invalid JSON: %v; %s", err, fix)
}
