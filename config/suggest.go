package config

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// fold is the form in which keys are compared: letter case, _ and - do not matter.
func fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

// mostCompared keeps suggestions quick in a generated file with a great many names.
const mostCompared = 1000

// nearest returns the known name that was probably meant, or nothing.
func nearest(name string, known []string) string {
	if len(known) > mostCompared {
		return ""
	}
	typed := fold(brief(name))
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, candidate := range known {
		folded := fold(brief(candidate))
		distance := levenshtein.ComputeDistance(typed, folded)
		if distance < bestDistance && distance < len(typed) {
			best, bestDistance = candidate, distance
		}
		if best == "" && len(typed) > 2 && (strings.HasPrefix(folded, typed) || strings.HasSuffix(folded, typed)) {
			best = candidate
		}
	}
	return best
}

// unknown words a name that is not among the known ones, with the fix.
func (r *report) unknown(kind, name string, known iter.Seq[string]) string {
	if r.full() {
		return ""
	}
	const mostListed = 25
	var names []string
	for candidate := range known {
		if names = append(names, candidate); len(names) > mostCompared {
			break
		}
	}
	slices.Sort(names)
	message := fmt.Sprintf("unknown %s %q; ", kind, brief(name))
	if meant := nearest(name, names); meant != "" {
		return message + fmt.Sprintf("did you mean %q?", brief(meant))
	}
	if len(names) == 0 || len(names) > mostListed {
		return message + "define it under " + kind + "s:"
	}
	return message + "use one of " + strings.Join(names, ", ")
}

// oneOf reports a value that is set and is none of the choices.
func (r *report) oneOf(at place, value string, choices []string) {
	if value != "" && !slices.Contains(choices, value) {
		r.add(at, "%s", r.unknown("value", value, slices.Values(choices)))
	}
}
