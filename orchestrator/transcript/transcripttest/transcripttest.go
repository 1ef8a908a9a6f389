// Package transcripttest runs transcripts as part of go test.
package transcripttest

import (
	"path/filepath"
	"testing"

	"github.com/baton/baton/orchestrator/transcript"
)

// Run plays every transcript at the given paths as a subtest. Finding none fails the test.
func Run(t *testing.T, paths ...string) {
	t.Helper()
	found, err := transcript.Find(paths...)
	if err != nil {
		t.Fatal(err)
	}
	var player transcript.Player
	for _, path := range found {
		t.Run(filepath.ToSlash(path), func(t *testing.T) {
			if err := player.Play(path); err != nil {
				t.Error(err)
			}
		})
	}
}
