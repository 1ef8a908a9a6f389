package examples_test

import (
	"testing"

	"github.com/baton/baton/orchestrator/transcript/transcripttest"
)

func TestTranscripts(t *testing.T) { transcripttest.Run(t, ".") }
