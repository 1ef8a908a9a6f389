package rows

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/xuri/nfp"

	"github.com/baton/baton/internal/support/lazy"
)

// This file reads a number format's code, from the tokens of excelize's parser.

// builtInFormat knows the numbered formats of ECMA-376, with the East Asian and Thai ones.
func builtInFormat(id int) numberFormat {
	within := func(low, high int) bool { return low <= id && id <= high }
	return numberFormat{{
		percent: within(9, 10),
		date:    within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock:   within(18, 22) || within(32, 35) || id == 45 || id == 47 || within(75, 78),
		elapsed: id == 46 || id == 79,
	}}
}

func parseFormat(code string) numberFormat {
	parser := nfp.NumberFormatParser()
	var format numberFormat
	for _, written := range parser.Parse(code) {
		if written.Type != nfp.TokenSectionText || len(format) == 0 {
			format = append(format, parseSection(written.Items))
		}
	}
	// The middle one of three sections is for negative numbers, unless it says otherwise.
	if len(format) > 2 && format[1].when == nil {
		format[1].when = comparison("<", 0)
	}
	return format
}

func parseSection(tokens []nfp.Token) section {
	var s section
	var shown []nfp.Token
	var codes strings.Builder
	for _, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeCondition:
			s.when = parseCondition(token)
			continue
		case nfp.TokenTypeColor, nfp.TokenTypeCurrencyLanguage, nfp.TokenTypeAlignment, nfp.TokenTypeRepeatsChar, nfp.TokenTypeUnknown:
			continue
		case nfp.TokenTypeDateTimes:
			codes.WriteString(token.TValue)
		case nfp.TokenTypeElapsedDateTimes:
			s.elapsed = true
		case nfp.TokenTypePercent:
			s.percent = true
		}
		shown = append(shown, token)
	}
	s.onlyText = !slices.ContainsFunc(shown, func(token nfp.Token) bool { return token.TType != nfp.TokenTypeLiteral })
	switch letters := strings.ToLower(codes.String()); {
	case letters == "" || s.elapsed:
		s.mask = maskOf(shown)
	case showsMoment(shown):
		s.clock = strings.ContainsAny(letters, "hs")
		s.date = strings.ContainsAny(letters, "yd") || !s.clock
	}
	return s
}

func parseCondition(token nfp.Token) func(float64) bool {
	if len(token.Parts) != 2 {
		return nil
	}
	bound, err := strconv.ParseFloat(strings.TrimSpace(token.Parts[1].Token.TValue), 64)
	if err != nil {
		return nil
	}
	return comparison(token.Parts[0].Token.TValue, bound)
}

// comparison takes one of < <= > >= = and <>.
func comparison(operator string, bound float64) func(float64) bool {
	return func(value float64) bool {
		return value < bound && strings.Contains(operator, "<") || value > bound && strings.Contains(operator, ">") ||
			value == bound && strings.Contains(operator, "=")
	}
}

func isDigitPlace(token nfp.Token) bool {
	return slices.Contains([]string{
		nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder, nfp.TokenTypeDigitalPlaceHolder, nfp.TokenTypeGeneral,
	}, token.TType)
}

// startsAsMoment matches a year, two codes with punctuation between them, or seconds up to their fraction.
var startsAsMoment = lazy.Regexp(`yy|[ymdhs][^a-zX]+[ymdhs]|(^|[^a-z]|s)s[.,]$`)

// showsMoment tells the date codes in mm:ss.000 from the same letters in 0.00 USD. A date or a time
// has no place for digits, or is well under way before the first.
func showsMoment(tokens []nfp.Token) bool {
	first := slices.IndexFunc(tokens, isDigitPlace)
	if first < 0 {
		return true
	}
	var start strings.Builder // date codes in lower case, and X for any other letter
	for _, token := range tokens[:first] {
		for _, c := range strings.ToLower(token.TValue) {
			if token.TType != nfp.TokenTypeDateTimes && unicode.IsLetter(c) {
				c = 'X'
			}
			start.WriteRune(c)
		}
	}
	return startsAsMoment().MatchString(start.String())
}

// maskOf returns nil unless the tokens are digits and text alone, and can add leading zeros.
func maskOf(tokens []nfp.Token) *mask {
	m := &mask{texts: []string{""}}
	for _, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder:
			m.places += token.TValue
			m.texts = append(m.texts, make([]string, len(token.TValue))...)
		case nfp.TokenTypeLiteral:
			m.texts[len(m.texts)-1] += token.TValue
		default:
			return nil
		}
	}
	if first := strings.IndexByte(m.places, '0'); first < 0 || first == len(m.places)-1 {
		return nil
	}
	return m
}
