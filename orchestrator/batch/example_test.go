package batch_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/batch"
)

// This tries three tickets, then does the rest. The agent's replies are scripted; for real models,
// give the engine NewModel: providers.New.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "triage")
	check(err)
	defer os.RemoveAll(dir)
	agent, err := config.Load("../../examples/ticket-triage/agent.yaml")
	check(err)
	engine, err := orchestrator.Open(ctx, orchestrator.Options{DB: filepath.Join(dir, "runs.db")})
	check(err)
	defer engine.Close()

	for _, first := range []int{3, 0} {
		tickets, err := batch.Prepare(ctx, agent, batch.Options{Out: filepath.Join(dir, "triaged.csv"), First: first})
		check(err)
		report, err := tickets.Run(ctx, engine)
		check(err)
		fmt.Printf("%d of %d done, %d kept, %d calls\n", report.Done, report.Total, report.Kept, report.Usage.Calls)
	}
	// Output:
	// 3 of 8 done, 0 kept, 3 calls
	// 8 of 8 done, 3 kept, 5 calls
}

// This sizes a batch before anything is paid for. It needs no store and no key.
func ExampleBatch_Estimate() {
	ctx := context.Background()
	agent, err := config.Loader{Overrides: config.Overrides{Model: "openai/gpt-6-luna"}}.Load("../../examples/ticket-triage/agent.yaml")
	check(err)
	tickets, err := batch.Prepare(ctx, agent, batch.Options{})
	check(err)
	estimate, err := tickets.Estimate(ctx)
	check(err)
	fmt.Println(estimate.Calls, "calls for", estimate.Rows, "rows;", tickets.Progress().Done, "done")
	// Output: 8 calls for 8 rows; 0 done
}

// This cancels what an agent's batch has with Batch APIs, which here is nothing.
func ExampleWithdraw() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "triage")
	check(err)
	defer os.RemoveAll(dir)
	agent, err := config.Load("../../examples/ticket-triage/agent.yaml")
	check(err)
	engine, err := orchestrator.Open(ctx, orchestrator.Options{DB: filepath.Join(dir, "runs.db")})
	check(err)
	defer engine.Close()

	cancelled, err := batch.Withdraw(ctx, engine, agent)
	fmt.Println(cancelled, errors.Is(err, batch.ErrNothingSubmitted))
	// Output: 0 true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
