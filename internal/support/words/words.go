// Package words splits texts into the words by which they are found. Both databases index what it gives,
// so that they find the same. Its output is a stored format.
package words

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/support/lazy"
)

const (
	// longest is how many characters of a word count.
	longest = 64
	// mostWanted is how many words of a search count.
	mostWanted = 100
)

// Set is the words of some texts.
type Set map[string]bool

// Add takes the words of a text. Of JSON it takes the keys and values, so that no escape becomes part of a word.
func (s Set) Add(text string) {
	if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") || strings.HasPrefix(text, `"`)) && gjson.Valid(text) {
		text = unescape(text)
	}
	for word, unspaced := range split(text) {
		if !unspaced {
			s[word] = true
			continue
		}
		for _, length := range [...]int{1, 2} {
			for _, part := range parts(word, length) {
				s[part] = true
			}
		}
	}
}

// unescape decodes the strings of valid JSON where they stand.
func unescape(json string) string {
	if !strings.Contains(json, `\`) {
		return json
	}
	var plain strings.Builder
	for {
		before, _, found := strings.Cut(json, `"`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		text := gjson.Parse(json[len(before):])
		plain.WriteString(" " + text.Str + " ")
		json = json[len(before)+len(text.Raw):]
	}
}

// List has the words in no order.
func (s Set) List() []string { return slices.AppendSeq(make([]string, 0, len(s)), maps.Keys(s)) }

// HasAll reports whether a search finds the set.
func (s Set) HasAll(wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !s[word] })
}

// Wanted returns the words that a text must all have for a search to find it. A search of only punctuation finds nothing.
func Wanted(search string) (wanted []string) {
	for word, unspaced := range split(search) {
		if unspaced && utf8.RuneCountInString(word) > 1 {
			wanted = append(wanted, parts(word, 2)...)
		} else {
			wanted = append(wanted, word)
		}
	}
	if len(wanted) == 0 && strings.TrimSpace(search) != "" {
		return []string{Tag()}
	}
	return wanted[:min(len(wanted), mostWanted)]
}

// Tag is a word that stands for a fact, such as a field's value. No text has it.
func Tag(fact ...string) string {
	digest := sha256.Sum256([]byte(strings.Join(fact, "\x00")))
	return "§" + hex.EncodeToString(digest[:8])
}

// split yields each stretch of letters and digits, and whether it is of a script in which spaces do not mark the words.
func split(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		text := joinDecimals(fold(text)) + " "
		start, length, end, wasUnspaced := 0, 0, 0, false
		for at, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsNumber(r) || r == decimalPoint || r >= utf8.RuneSelf && length > 0 && unicode.IsMark(r)
			unspaced := inWord && isUnspaced(r)
			if length > 0 && (!inWord || unspaced != wasUnspaced) {
				length = 0
				if !yield(text[start:end], wasUnspaced) {
					return
				}
			}
			if !inWord {
				continue
			} else if length == 0 {
				start, wasUnspaced = at, unspaced
			}
			length++
			if length <= longest || unspaced {
				end = at + utf8.RuneLen(r)
			}
		}
	}
}

// decimalPoint stands for a point between digits, at which the databases would split a word.
const decimalPoint = '٫'

var pointInNumber = lazy.Regexp(`\d(\.\d+)+`)

// joinDecimals keeps 1.5 one word, so that it is not found wherever 1 and 5 are.
func joinDecimals(text string) string {
	return pointInNumber().ReplaceAllStringFunc(text, func(number string) string {
		return strings.ReplaceAll(number, ".", string(decimalPoint))
	})
}

// isUnspaced includes Korean, whose particles are written onto their words.
func isUnspaced(r rune) bool {
	const firstThai, longVowel = 0x0E00, 'ー'
	return r >= firstThai && (r == longVowel ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// fold takes away letter case, accents and the wide forms of letters.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if 0x0300 <= r && r <= 0x036F || unicode.Is(unicode.Variation_Selector, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text))))
}

// parts lists every run of so many characters in a text.
func parts(text string, length int) (all []string) {
	characters := []rune(text)
	for at := 0; at+length <= len(characters); at++ {
		all = append(all, string(characters[at:at+length]))
	}
	return all
}
