package toolschema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/support/lazy"
)

const maxNameBytes = 64

var (
	notInToolName = lazy.Regexp(`[^A-Za-z0-9_-]`)
	// Anthropic also takes dots and hyphens in a field's name, but Gemini does not.
	notInFieldName = lazy.Regexp(`[^A-Za-z0-9_]+`)
)

// Names are the names that are taken.
type Names map[string]bool

// Claim returns the first of the wanted names that is free, or else the last with a number. Each is
// spelled as every provider accepts a tool's name.
func (taken Names) Claim(wanted ...string) string {
	var name string
	for _, w := range wanted {
		if name = fitName(notInToolName().ReplaceAllString(w, "_")); !taken[name] {
			break
		}
	}
	for base, n := name, 2; taken[name]; n++ {
		suffix := "_" + strconv.Itoa(n)
		name = base[:min(len(base), maxNameBytes-len(suffix))] + suffix
	}
	taken[name] = true
	return name
}

// fitName gives an ASCII name a start and a length that every provider accepts.
func fitName(name string) string {
	if name == "" || name[0] != '_' && !unicode.IsLetter(rune(name[0])) {
		name = "_" + name
	}
	return name[:min(len(name), maxNameBytes)]
}

// FieldNames maps each field to a name of its own that every provider accepts. A name that is
// acceptable already is kept.
func FieldNames(fields []string) map[string]string {
	shown, taken := map[string]string{}, Names{}
	for _, field := range fields {
		if field == fitName(field) && !notInFieldName().MatchString(field) {
			shown[field], taken[field] = field, true
		}
	}
	// Sorted, so that a stored call means the same after a server has changed its order.
	for _, field := range slices.Sorted(slices.Values(fields)) {
		if shown[field] == "" {
			name := strings.Trim(notInFieldName().ReplaceAllString(withoutAccents(field), "_"), "_")
			shown[field] = taken.Claim(cmp.Or(name, "field"))
		}
	}
	return shown
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}
