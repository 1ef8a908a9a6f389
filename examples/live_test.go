//go:build live

package examples_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets/providers"
)

var goals = []string{
	"Write a two-sentence notice that the library closes on Mondays from May, and translate it into French.",
	"Suggest a name and a slogan for a bicycle repair shop.",
	"Write a short apology for a late delivery.",
	"List two pros and two cons of working from home.",
	"Write a safety notice for a wet floor in a school.",
	"Explain to a child in three sentences why the sky is blue.",
	"Summarise in one sentence a survey in which 60 of 80 customers were satisfied.",
	"Name three fruits, then write a rhyme about one of them.",
}

// live opens a store, and returns the example team's model as the server in BATON_LIVE_URL has it. BATON_LIVE_PROVIDER is
// ollama or llamacpp. Set BATON_LIVE_DB to keep the runs for reading.
func live(t *testing.T) (*orchestrator.Engine, *config.Agent) {
	t.Helper()
	agent, err := config.Load("local-team/agent.yaml")
	if err != nil {
		t.Fatal(err)
	}
	model := agent.Models[agent.Model]
	model.Provider, model.BaseURL = cmp.Or(os.Getenv("BATON_LIVE_PROVIDER"), model.Provider), os.Getenv("BATON_LIVE_URL")
	model.Model = cmp.Or(os.Getenv("BATON_LIVE_MODEL"), model.Model)
	agent.Models[agent.Model], agent.Limits.Calls = model, 30

	db := cmp.Or(os.Getenv("BATON_LIVE_DB"), filepath.Join(t.TempDir(), "live.db"))
	engine, err := orchestrator.Open(t.Context(), orchestrator.Options{DB: db, NewModel: providers.New})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return engine, agent
}

func TestLiveTeam(t *testing.T) {
	engine, agent := live(t)
	var done, replies, corrections int
	count := func(e orchestrator.Event) {
		if e.Kind == orchestrator.EventCorrection {
			corrections++
		}
	}
	for i, goal := range goals {
		t.Run(strconv.Itoa(i+1), func(t *testing.T) {
			agent.Goal = goal
			result, err := engine.Run(t.Context(), agent, orchestrator.RunOptions{Attendance: orchestrator.Attendance{OnEvent: count}})
			if err != nil || result.Halt != nil {
				t.Fatal(err, result)
			}
			replies += result.Usage.Calls
			if result.Status == orchestrator.Done {
				done++
			}
			t.Logf("%s, %d tasks, %d calls: %q", result.Status, len(result.Tasks), result.Usage.Calls, cmp.Or(result.Error, result.Answer))
		})
	}
	t.Logf("%d of %d runs done; %d of %d replies corrected", done, len(goals), corrections, replies)
	if done == 0 {
		t.Error("no run was done")
	}
}

func TestLiveSoloAgentMakesAFileAndStops(t *testing.T) {
	engine, team := live(t)
	agent := &config.Agent{
		Goal: "Create the file a.txt with the text hello.", Model: team.Model, Models: team.Models, Planner: "me",
		Presets: map[string]config.Preset{"me": {Tools: []string{config.WriteFile}}},
	}
	folder := t.TempDir()
	result, err := engine.Run(t.Context(), agent, orchestrator.RunOptions{Dir: folder})
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(folder, "a.txt"))
	t.Logf("%s after %d calls, with %q in the file: %q", result.Status, result.Usage.Calls, content, cmp.Or(result.Error, result.Answer))
	if err != nil || result.Status != orchestrator.Done {
		t.Errorf("the run is %s, and reading the file gives %v", result.Status, err)
	}
}
