// Package nearjson finds the JSON object in a model's reply.
//
// It takes the slips that have one meaning: trailing commas, comments, raw line breaks and tabs in
// strings, single quotes, unquoted keys, and Python's True, False and None. It never completes or
// guesses. Strings, the digits of numbers and the order of keys are kept, and valid JSON comes back
// byte for byte. The time taken is linear in the length of the text.
package nearjson

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode"
)

var (
	errNone      = errors.New("there is no JSON object")
	errTwo       = errors.New("there are two different JSON objects")
	errCutOff    = errors.New("a JSON object is cut off before its end")
	errList      = errors.New("the JSON object is inside a list")
	errUnmatched = errors.New("there is a } that closes nothing")
)

// Whole returns the object if the text is just one, apart from white space and a code fence.
func Whole(text string) (json.RawMessage, bool) {
	const fenceMarks = "`~"
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	fenced := strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
	if fenced {
		text = strings.TrimLeft(strings.TrimLeft(text, fenceMarks), " ")
		text = strings.TrimLeftFunc(strings.TrimLeftFunc(text, isWordPart), unicode.IsSpace)
	}
	if !strings.HasPrefix(text, "{") {
		return nil, false
	}
	r := reader{text: text}
	err := r.value(0)
	rest := strings.TrimSpace(text[r.at:])
	if fenced {
		rest = strings.TrimLeft(rest, fenceMarks)
	}
	if err != nil || rest != "" {
		return nil, false
	}
	return r.result(), true
}

// Only returns the one object in a text, whatever prose or code fences are round it. The same object
// twice counts once. A broken object is an error even beside a whole one, as it may be meant to
// replace that one.
func Only(text string) (json.RawMessage, error) {
	var first *reader
	openLists := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '[':
			openLists++
		case ']':
			openLists = max(openLists-1, 0)
		case '}':
			// What was found may be only a part of an object that lacks a {.
			return nil, errUnmatched
		case '{':
			if length := proseLength(text[at:]); length > 0 {
				at += length - 1
				continue
			}
			if openLists > 0 && awaitsItem(text[:at]) {
				return nil, errList
			}
			r := &reader{text: text[at:]}
			if err := r.value(0); err != nil {
				return nil, err
			}
			if first == nil {
				first = r
			} else if !sameValue(first.out, r.out) {
				return nil, errTwo
			}
			at += r.at - 1
		}
	}
	if first == nil {
		return nil, errNone
	}
	return first.result(), nil
}

func awaitsItem(before string) bool {
	before = strings.TrimRightFunc(before, unicode.IsSpace)
	return strings.HasSuffix(before, "[") || strings.HasSuffix(before, ",")
}

// proseLength measures the braces at the start of text if they are prose, as {name} is. It returns 0
// if they are empty, never close, or hold a sign of an object: a colon, a string or a comment. So no
// object with a key is ever inside braces that are passed over.
func proseLength(text string) int {
	inside := strings.TrimLeftFunc(text[1:], unicode.IsSpace)
	if strings.HasPrefix(inside, "}") || strings.HasPrefix(inside, "'") {
		return 0
	}
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == ':', c == '"', startsComment(text[i:]):
			return 0
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}
