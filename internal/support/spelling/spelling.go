// Package spelling finds the name that a person probably meant.
package spelling

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Fold is the form in which keys are compared: letter case, _ and - do not matter.
func Fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

// These keep suggestions quick in a generated file with very many names, or very long ones.
const (
	MostCompared    = 1000
	longestCompared = 80
)

// Nearest returns the known name that was probably meant, or nothing. Two swapped letters are one slip. A short name
// may have only one, since two would turn "date" into "name".
func Nearest(name string, known []string) string {
	if len(known) > MostCompared {
		return ""
	}
	typed := Fold(name[:min(len(name), longestCompared)])
	best, bestDistance := "", max(1, len(typed)/3)+1
	for _, candidate := range known {
		folded := Fold(candidate[:min(len(candidate), longestCompared)])
		distance := edlib.OSADamerauLevenshteinDistance(typed, folded)
		if distance < bestDistance && distance < len(typed) {
			best, bestDistance = candidate, distance
		}
		if best == "" && len(typed) > 2 && (strings.HasPrefix(folded, typed) || strings.HasSuffix(folded, typed)) {
			best = candidate
		}
	}
	return best
}
