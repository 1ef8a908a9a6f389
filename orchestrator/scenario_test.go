package orchestrator_test

import (
	"testing"

	"github.com/baton/baton/orchestrator/transcript/transcripttest"
)

func TestScenarios(t *testing.T) { transcripttest.Run(t, "testdata/scenarios") }
