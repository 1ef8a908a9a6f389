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
	"github.com/baton/baton/parser"
	"github.com/baton/baton/presets/providers"
)

var goals = []string{
	"Report on Q1: revenue was 120, 135 and 150 thousand by month.",
	"Compare tea and coffee as a morning drink.",
	"Explain to a child why the sky is blue.",
	"Write a thank-you note to a neighbour who watered our plants.",
	"Summarise the risks of keeping passwords in a spreadsheet.",
	"Describe a three-day walking holiday in Scotland.",
	"Advise a bakery whose sales fell from 900 to 700 loaves a week.",
	"Write a job advert for a night-shift nurse.",
	"Explain what a database index is.",
	"List the pros and cons of working from home.",
	"Announce that the library closes on Mondays from May.",
	"Review a hotel with a fine view and thin walls.",
	"Tell the board why support tickets doubled after the new release.",
	"Suggest a name and a slogan for a bicycle repair shop.",
	"Explain the difference between weather and climate.",
	"Write a short apology for a late delivery.",
	"Outline how to prepare for a first 10 km run.",
	"Assess a budget of 500 for rent, 200 for food and 100 for travel.",
	"Describe how bees make honey.",
	"Recommend whether a small firm should move its files to the cloud.",
	"Write a safety notice for a wet floor in a school.",
	"Summarise a survey in which 60 of 80 customers were satisfied.",
}

// TestLiveGoals runs the quarterly report's team on a llama.cpp server, with its grammar and
// without. Set BATON_LIVE_DB to keep the runs for reading.
func TestLiveGoals(t *testing.T) {
	url := os.Getenv("BATON_LIVE_LLAMACPP")
	if url == "" {
		t.Fatal("set BATON_LIVE_LLAMACPP to the server's base URL, such as http://127.0.0.1:8080/v1")
	}
	db := cmp.Or(os.Getenv("BATON_LIVE_DB"), filepath.Join(t.TempDir(), "live.db"))
	engine, err := orchestrator.Open(t.Context(), orchestrator.Options{DB: db, NewModel: providers.New})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	for name, provider := range map[string]string{"grammar": config.LlamaCpp, "free": config.OpenAI} {
		t.Run(name, func(t *testing.T) {
			var s score
			for i, goal := range goals {
				agent, err := config.Loader{Overrides: config.Overrides{Goal: goal, Model: "llamacpp/live"}}.Load("quarterly-report/agent.yaml")
				if err != nil {
					t.Fatal(err)
				}
				agent.Models[agent.Overrides.Model] = config.Model{
					Provider: provider, Model: "live", BaseURL: url, MaxOutputTokens: 300, ContextTokens: 8192,
					Params: map[string]any{"temperature": 0.3, "seed": 1, "repeat_penalty": 1.1},
				}
				agent.Limits.Calls = 60
				t.Run(strconv.Itoa(i+1), func(t *testing.T) { s.add(t, engine, agent, provider == config.LlamaCpp) })
			}
			t.Logf("%d of %d runs done; %d of %d first replies accepted; of %d replies, %d cut off and %d more ill-formed",
				s.done, s.runs, s.firstReplies-s.firstCorrected, s.firstReplies, s.replies, s.cutOff, s.illFormed)
		})
	}
}

type score struct{ runs, done, firstReplies, firstCorrected, replies, cutOff, illFormed int }

func (s *score) add(t *testing.T, engine *orchestrator.Engine, agent *config.Agent, grammar bool) {
	t.Helper()
	corrected := map[int]bool{} // by the Seq of the reply
	result, err := engine.Run(t.Context(), agent, orchestrator.RunOptions{Attendance: orchestrator.Attendance{OnEvent: func(e orchestrator.Event) {
		corrected[e.Seq] = corrected[e.Seq] || e.Kind == orchestrator.EventCorrection
	}}})
	if err != nil || result.Halt != nil {
		t.Fatal(err, result)
	}
	if s.runs++; result.Status == orchestrator.Done {
		s.done++
	}
	for turn, err := range engine.Turns(t.Context(), result.Run) {
		if err != nil {
			t.Fatal(err)
		}
		if s.replies++; len(turn.Messages) == 1 {
			s.firstReplies++
			if corrected[turn.Seq] || turn.Failed {
				s.firstCorrected++
			}
		}
		if turn.CutOff {
			s.cutOff++
		} else if !turn.Failed && len(parser.Parse(turn.Reply).Commands) == 0 {
			if s.illFormed++; grammar {
				t.Errorf("the grammar let this through: %q", turn.Reply)
			}
		}
	}
}
