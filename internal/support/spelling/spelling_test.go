package spelling_test

import (
	"testing"

	"github.com/baton/baton/internal/support/spelling"
)

func TestNearestFindsSlipsAndNoOtherWords(t *testing.T) {
	known := []string{"tone", "name", "type", "language", "max_attempts"}
	for typed, want := range map[string]string{
		"tnoe": "tone", "tones": "tone", "nme": "name", "lagnuage": "language", "lagnauge": "language", "lang": "language", "MaxAtempts": "max_attempts",
		"note": "", "date": "", "text": "", "id": "",
	} {
		if got := spelling.Nearest(typed, known); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
