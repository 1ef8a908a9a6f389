package config

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/baton/baton/internal/spelling"
)

// unknown words a name that is not among the known ones, with the fix.
func (r *report) unknown(kind, name string, known iter.Seq[string]) string {
	if r.full() {
		return ""
	}
	const mostListed = 25
	var names []string
	for candidate := range known {
		if names = append(names, candidate); len(names) > spelling.MostCompared {
			break
		}
	}
	slices.Sort(names)
	message := fmt.Sprintf("unknown %s %q; ", kind, brief(name))
	if meant := spelling.Nearest(name, names); meant != "" {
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
