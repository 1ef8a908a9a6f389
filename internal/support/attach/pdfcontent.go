package attach

import (
	"bytes"
	"encoding/hex"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/ledongthuc/pdf"

	"github.com/baton/baton/internal/support/lazy"
)

// This file splits a PDF's content streams and character maps into operators. The library's own reader takes the
// bytes of an inline image for operators, and never returns from a string that is cut off.

// operand is a token. Lists and dictionaries are left flat, between their brackets.
type operand struct {
	kind   byte // '0' for a number, '(' for a string, '/' for a name, 'a' for an operator, or else the bracket
	number float64
	text   string
}

type operands []operand

// at gives a missing operand as an empty one.
func (o operands) at(i int) operand {
	if i < 0 || i >= len(o) {
		return operand{}
	}
	return o[i]
}

// contentOf unpacks a stream, or a list of them that is read as one.
func (d *pdfDocument) contentOf(streams pdf.Value) (content []byte) {
	for i := range streams.Len() {
		if stream := streams.Index(i); stream.Kind() == pdf.Stream {
			content = append(append(content, d.contentOf(stream)...), '\n')
		}
	}
	if streams.Kind() != pdf.Stream {
		return content
	}
	content, err := io.ReadAll(io.LimitReader(streams.Reader(), int64(d.contentRoom)+1))
	if err != nil {
		panic(err)
	}
	d.contentRoom -= len(content)
	if d.contentRoom < 0 {
		panic("its content has no end")
	}
	return content
}

const (
	blanks      = "\x00\t\n\f\r "
	maxOperands = 1 << 18
)

// The bytes of an image may spell EI too, but are then hardly followed by text.
var endOfImage = lazy.Regexp(`[\0\s>]EI(\s[\s -~]{8}|[\s -~]*$)`)

// operations yields each operator with its operands, which last until the next.
func operations(content []byte) iter.Seq2[string, operands] {
	return func(yield func(string, operands) bool) {
		var args operands
		for rest := content; len(rest) > 0; {
			var token operand
			if token, rest = nextToken(rest); token.kind == 'a' {
				if !yield(token.text, args) {
					return
				}
				args = args[:0]
			} else if token.kind != 0 && len(args) < maxOperands {
				args = append(args, token)
			}
			if token.kind == 'a' && token.text == "ID" {
				end := endOfImage().FindIndex(rest)
				if end == nil {
					panic("an image in it has no end")
				}
				rest = rest[end[0]+1:]
			}
		}
	}
}

// nextToken gives a blank or a comment as a token of no kind.
func nextToken(in []byte) (token operand, rest []byte) {
	switch first := in[0]; {
	case strings.IndexByte(blanks, first) >= 0:
		return token, in[1:]
	case first == '%':
		_, rest = cutBefore(in, "\r\n")
		return token, rest
	case first == '(':
		return literalString(in[1:])
	case bytes.HasPrefix(in, []byte("<<")):
		return operand{kind: first}, in[2:]
	case first == '<':
		digits, rest, _ := bytes.Cut(in[1:], []byte(">"))
		text, _ := hex.AppendDecode(nil, append(bytes.Join(bytes.Fields(digits), nil), '0')) // a last digit may be left out
		return operand{kind: '(', text: string(text)}, rest
	case strings.IndexByte("[]{}>)", first) >= 0:
		return operand{kind: first}, in[1:]
	}
	word, rest := cutBefore(in[1:], blanks+"%()<>[]{}/")
	if in[0] == '/' {
		return operand{kind: '/', text: unescapeName(string(word))}, rest
	}
	word = in[:len(word)+1]
	if strings.IndexByte("+-.0123456789", in[0]) < 0 {
		return operand{kind: 'a', text: string(word)}, rest
	}
	number, _ := strconv.ParseFloat(string(word), 64) // viewers too take a bad one for 0
	return operand{kind: '0', number: number}, rest
}

func cutBefore(in []byte, ends string) (before, rest []byte) {
	if end := bytes.IndexAny(in, ends); end >= 0 {
		return in[:end], in[end:]
	}
	return in, nil
}

var nameEscape = lazy.Regexp(`#[[:xdigit:]]{2}`)

func unescapeName(name string) string {
	return nameEscape().ReplaceAllStringFunc(name, func(escape string) string {
		char, _ := hex.DecodeString(escape[1:]) // the pattern has checked it
		return string(char)
	})
}

var stringEscape = lazy.Regexp(`(?s)^([0-7]{1,3}|\r\n|.)`)

func literalString(in []byte) (token operand, rest []byte) {
	var text []byte
	for depth := 1; len(in) > 0; {
		char := in[0]
		in = in[1:]
		switch char {
		case '\\':
			escape := stringEscape().Find(in)
			text, in = append(text, unescape(string(escape))...), in[len(escape):]
			continue
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return operand{kind: '(', text: string(text)}, in
			}
		}
		text = append(text, char)
	}
	panic("a text in it has no end")
}

// unescape takes what follows a backslash.
func unescape(escape string) string {
	if code, err := strconv.ParseUint(escape, 8, 16); err == nil {
		return string([]byte{byte(code)})
	} else if i := strings.Index("nrtbf", escape); i >= 0 {
		return "\n\r\t\b\f"[i : i+1]
	}
	return strings.Trim(escape, "\r\n")
}
