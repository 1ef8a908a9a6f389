package nearjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the stack, here and in whatever walks the result.
const maxDepth = 200

var errTooDeep = fmt.Errorf("the JSON is nested more than %d levels deep", maxDepth)

var literals = map[string]string{
	"true": "true", "false": "false", "null": "null",
	"True": "true", "False": "false", "None": "null",
}

// A reader rewrites the value at the start of a text as compact JSON.
type reader struct {
	text string
	at   int // the next byte of text
	out  []byte
}

// result is the value that was read, as it was written if that is valid JSON.
func (r *reader) result() json.RawMessage {
	if written := []byte(r.text[:r.at]); json.Valid(written) {
		return written
	}
	return r.out
}

func (r *reader) value(depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	switch r.peek() {
	case '{':
		seen := map[string][]byte{}
		return r.sequence('}', func() error { return r.member(seen, depth+1) })
	case '[':
		return r.sequence(']', func() error { return r.value(depth + 1) })
	case '"', '\'':
		return r.quoted()
	}
	word := r.word()
	if literal, ok := literals[word]; ok {
		r.out = append(r.out, literal...)
	} else if json.Valid([]byte(word)) { // a number, as a word holds no quote or bracket
		r.out = append(r.out, word...)
	} else if r.at+len(word) == len(r.text) {
		return errCutOff
	} else {
		return r.expected("a value, with any text in quotes,")
	}
	r.at += len(word)
	return nil
}

// sequence reads an object or a list, from its opening bracket.
func (r *reader) sequence(closer byte, item func() error) error {
	r.out = append(r.out, r.text[r.at])
	r.at++
	for r.peek() != closer {
		length := len(r.out)
		if err := item(); err != nil {
			return err
		}
		if len(r.out) > length {
			r.out = append(r.out, ',')
		}
		if next := r.peek(); next == ',' {
			r.at++
		} else if next != closer {
			return r.expected("a comma or " + string(closer))
		}
	}
	r.at++
	r.out = append(bytes.TrimSuffix(r.out, []byte(",")), closer)
	return nil
}

// member reads a key and its value. It writes nothing for one that repeats a member in seen.
func (r *reader) member(seen map[string][]byte, depth int) error {
	start := len(r.out)
	key, err := r.key()
	if err != nil {
		return err
	}
	if r.peek() != ':' {
		return r.expected("a colon")
	}
	r.at++
	r.out = append(r.out, ':')
	valueStart := len(r.out)
	if err := r.value(depth); err != nil {
		return err
	}
	switch earlier, repeated := seen[key]; {
	case !repeated:
		seen[key] = r.out[valueStart:]
	case sameValue(earlier, r.out[valueStart:]):
		r.out = r.out[:start]
	default:
		return fmt.Errorf("the key %.40q is given twice, with different values", key)
	}
	return nil
}

func (r *reader) key() (key string, err error) {
	if next := r.peek(); next == '"' || next == '\'' {
		start := len(r.out)
		if err := r.quoted(); err != nil {
			return "", err
		}
		return gjson.ParseBytes(r.out[start:]).Str, nil
	}
	if key = r.word(); key == "" {
		return "", r.expected("a key")
	}
	r.at += len(key)
	r.out = fmt.Appendf(r.out, `"%s"`, key)
	return key, nil
}

// quoted reads a string, from its opening quote.
func (r *reader) quoted() error {
	quote := r.text[r.at]
	r.out = append(r.out, '"')
	for r.at++; r.at < len(r.text); r.at++ {
		switch c := r.text[r.at]; {
		case c == quote:
			r.at++
			r.out = append(r.out, '"')
			return nil
		case c == '\\':
			if err := r.escape(); err != nil {
				return err
			}
		case c == '"':
			r.out = append(r.out, `\"`...)
		case c < ' ':
			r.out = append(r.out, controlEscapes[c]...)
		default:
			r.out = append(r.out, c)
		}
	}
	return errCutOff
}

var controlEscapes = func() (escapes [' ']string) {
	for c := range escapes {
		quoted, _ := json.Marshal(string(rune(c))) // a string always has a JSON form
		escapes[c] = strings.Trim(string(quoted), `"`)
	}
	return escapes
}()

// escape reads from a backslash, and stops on the last byte of the escape. One that JSON lacks is
// refused: if the \d of "C:\dir\new" were kept, its \n would still become a line break.
func (r *reader) escape() error {
	rest, length := r.text[r.at:], len(`\n`)
	if strings.HasPrefix(rest, `\u`) {
		length = len(`\u0000`)
	}
	switch {
	case len(rest) < length:
		return errCutOff
	case rest[1] == '\'':
		r.out = append(r.out, '\'')
	case json.Valid([]byte(`"` + rest[:length] + `"`)):
		r.out = append(r.out, rest[:length]...)
	default:
		return r.expected("a second backslash")
	}
	r.at += length - 1
	return nil
}

// word returns the unquoted key, number or literal that comes next.
func (r *reader) word() string {
	rest := r.text[r.at:]
	return rest[:len(rest)-len(strings.TrimLeftFunc(rest, isWordPart))]
}

func isWordPart(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) || strings.ContainsRune("_$-+.", c)
}

// peek passes white space and comments, and returns the next byte, or 0 at the end of the text.
func (r *reader) peek() byte {
	rest := strings.TrimLeftFunc(r.text[r.at:], unicode.IsSpace)
	for startsComment(rest) {
		end := "\n"
		if strings.HasPrefix(rest, "/*") {
			end = "*/"
		}
		_, rest, _ = strings.Cut(rest[2:], end)
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	}
	r.at = len(r.text) - len(rest)
	if rest == "" {
		return 0
	}
	return rest[0]
}

func startsComment(text string) bool {
	return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "# ")
}

func (r *reader) expected(what string) error {
	if r.at == len(r.text) {
		return errCutOff
	}
	return fmt.Errorf("the JSON needs %s at %.30q", what, r.text[r.at:])
}

// sameValue compares two values that a reader wrote. Escapes and the order of keys do not matter.
func sameValue(a, b []byte) bool {
	return bytes.Equal(a, b) || reflect.DeepEqual(decode(a), decode(b))
}

func decode(valid []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber() // long numbers that differ may be the same float
	_ = decoder.Decode(&value)
	return value
}
