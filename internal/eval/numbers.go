package eval

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

var (
	leadingZero = lazy.Regexp(`^0\d`)
	// decimal bounds the exponent, since the number is worked out exactly.
	decimal  = lazy.Regexp(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)
	currency = lazy.Regexp(`^([+-]?)\p{Sc}\p{Zs}*|\p{Zs}*\p{Sc}$`)
	// oneSeparator may mark thousands in one country, and decimals in another.
	oneSeparator = lazy.Regexp(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// A spelling has a number's whole part, and then any decimals.
	spellings = []*regexp.Regexp{
		regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{3})+)(?:\.(\d+))?$`),
		regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(?:,(\d+))?$`),
		regexp.MustCompile(`^([+-]?\d+)(?:[.,](\d+))?$`),
	}
	thousands = lazy.Regexp(`[^\d+-]`)
)

// readNumber reads a number as a spreadsheet shows it. It keeps every digit, so that long ids do not become equal.
func readNumber(written string, whole bool) (string, error) {
	text := strings.Replace(written, "−", "-", 1)
	if whole && oneSeparator().MatchString(text) && strings.HasSuffix(text, ".000") {
		return "", fmt.Errorf("%q may have thousands or decimals; write it without the point", written)
	} else if !decimal().MatchString(text) {
		if text = currency().ReplaceAllString(text, "$1"); oneSeparator().MatchString(text) && !whole {
			return "", fmt.Errorf("%q may have thousands or decimals, unlike %s", written, thousands().ReplaceAllString(text, ""))
		}
		for _, spelling := range spellings {
			if parts := spelling.FindStringSubmatch(text); parts != nil {
				text = thousands().ReplaceAllString(parts[1], "") + "." + parts[2]
				break
			}
		}
	}
	if !decimal().MatchString(text) {
		return "", fmt.Errorf("%.80q is not a number", written)
	}
	value, _ := new(big.Rat).SetString(text)
	if whole && !value.IsInt() {
		return "", fmt.Errorf("%.80q is not a whole number", written)
	}
	return value.RatString(), nil
}
