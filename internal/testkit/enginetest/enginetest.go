// Package enginetest gives the tests of front ends a real engine.
package enginetest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// Open writes some files, given as a name and a text in turn, and loads the first as the agent. Every model is the given function.
func Open(t *testing.T, model presets.ModelFunc, files ...string) (*orchestrator.Engine, *config.Agent) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	agent, err := config.Loader{}.Load(filepath.Join(dir, files[0]))
	if err != nil {
		t.Fatal(err)
	}
	engine, err := orchestrator.Open(t.Context(), orchestrator.Options{
		DB: filepath.Join(dir, "baton.db"), NewModel: func(config.Model) (presets.Model, error) { return model, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return engine, agent
}
