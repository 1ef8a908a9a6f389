package eval_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/eval"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "eval")
	check(err)
	defer os.RemoveAll(dir)
	engine, err := orchestrator.Open(ctx, orchestrator.Options{DB: filepath.Join(dir, "baton.db")})
	check(err)
	defer engine.Close()
	agent, err := config.Load("../../examples/ticket-triage/agent.yaml")
	check(err)

	prepared, err := eval.Prepare(ctx, []eval.Candidate{{Name: "triage", Agent: agent}}, eval.Options{})
	check(err)
	report, err := prepared.Run(ctx, engine)
	check(err)

	report, err = eval.Load(ctx, engine, report.ID) // any process can read it again
	check(err)
	score := report.Variants[0].Scores["category"]
	fmt.Println(score.Passed, "of", score.Scored, score.Confusions[0])

	// The report's JSON is a baseline for later evaluations.
	saved, err := json.Marshal(report)
	check(err)
	check(os.WriteFile(filepath.Join(dir, "main.json"), saved, 0o600))
	baseline, err := eval.ReadBaseline(filepath.Join(dir, "main.json"))
	check(err)
	fmt.Println(baseline.Variants[0].Scores["category"].Passed)
	// Output:
	// 2 of 8 {bug question 3}
	// 2
}

// This sizes an evaluation before anything is paid for. It needs no store and no key.
func ExampleEvaluation_Estimate() {
	ctx := context.Background()
	agent, err := config.Loader{Overrides: config.Overrides{Model: "openai/gpt-6-luna"}}.Load("../../examples/ticket-triage/agent.yaml")
	check(err)
	prepared, err := eval.Prepare(ctx, []eval.Candidate{{Name: "triage", Agent: agent}}, eval.Options{Repeat: 3})
	check(err)
	estimate, err := prepared.Estimate(ctx)
	check(err)
	fmt.Println(estimate.Calls, "calls")
	// Output: 24 calls
}
