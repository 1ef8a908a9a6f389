package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/tools"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

func Example() {
	folder, _ := os.MkdirTemp("", "baton")
	defer os.RemoveAll(folder)
	ctx := context.Background()

	agent, err := config.Load("../examples/research/agent.yaml") // its replies are scripted
	if err != nil {
		log.Fatal(err)
	}
	engine, err := orchestrator.Open(ctx, orchestrator.Options{DB: filepath.Join(folder, "runs.db"), NewModel: providers.New})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	result, err := engine.Run(ctx, agent, orchestrator.RunOptions{Inputs: map[string]string{"audience": "the board"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, len(result.Tasks), result.Usage.Calls)
	// Output: done 4 8
}

// A service answers support tickets with an agent built in code, and its own model, tool, check
// and approver. The ticket's number is the run's id, so a request that is sent twice pays once.
func Example_service() {
	folder, _ := os.MkdirTemp("", "baton")
	defer os.RemoveAll(folder)

	type order struct {
		Number int `json:"number" jsonschema:"the order's number"`
	}
	lookUp := tools.Func("order_status", "Says where an order is", func(_ context.Context, o order) (string, error) {
		return fmt.Sprintf("Order %d left today.", o.Number), nil
	})
	lookUp.Changes = false

	// This model is scripted. A real one would call your own inference service.
	model := presets.ModelFunc(func(_ context.Context, r presets.Request) (presets.Reply, error) {
		if last := r.Messages[len(r.Messages)-1]; last.Speaker == presets.ToolResult {
			return presets.Reply{Text: last.Text}, nil
		}
		return presets.Reply{ToolCalls: []presets.ToolCall{{Name: "order_status", Args: `{"number": 17}`}}}, nil
	})

	engine, err := orchestrator.Open(context.Background(), orchestrator.Options{
		DB:     filepath.Join(folder, "runs.db"),
		Models: map[string]presets.Model{"house": model},
		Tools:  []tools.Tool{lookUp},
		Checks: map[string]orchestrator.Check{"no_promises": func(_ context.Context, result string) error {
			if strings.Contains(result, "refund") {
				return errors.New("do not promise a refund")
			}
			return nil
		}},
		OnEvent: func(e orchestrator.Event) {
			if e.Kind == orchestrator.EventPlan {
				fmt.Println(e.Text)
			}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	agent := &config.Agent{
		Goal:    "Answer this ticket: [[input.ticket]]",
		Tools:   map[string]config.Tool{"order_status": {Custom: true, ReadOnly: true}},
		Presets: map[string]config.Preset{"support": {Model: "custom/house", Protocol: config.ProtocolPlain, Tools: []string{"order_status"}}},
		Roles:   map[string]config.Role{"support": {Checks: []config.Check{{Custom: "no_promises"}}, Validators: []string{config.Human}}},
		Tasks:   []config.Task{{Title: "Reply", Role: "support"}},
	}
	attendance := orchestrator.Attendance{Approve: func(_ context.Context, q orchestrator.Question) (orchestrator.Verdict, error) {
		fmt.Println("approving", q.Subject())
		return orchestrator.Verdict{Approve: true}, nil
	}}

	mux := http.NewServeMux()
	mux.HandleFunc("POST /tickets/{id}", func(w http.ResponseWriter, r *http.Request) {
		// The run outlives a client that hangs up. A call that was stopped would be paid for, and made again.
		ctx, id := context.WithoutCancel(r.Context()), "ticket-"+r.PathValue("id")
		inputs := map[string]string{"ticket": r.FormValue("text")}
		result, err := engine.Run(ctx, agent, orchestrator.RunOptions{ID: id, Inputs: inputs, Attendance: attendance})
		if errors.Is(err, orchestrator.ErrExists) {
			result, err = engine.Resume(ctx, id, orchestrator.ResumeOptions{Attendance: attendance})
		}
		if err != nil || result.Status != orchestrator.Done {
			http.Error(w, "try again later", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, result.Answer)
	})

	for range 2 {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequestWithContext(context.Background(), "POST", "/tickets/42?text=Where+is+order+17", nil))
		fmt.Println(response.Body)
	}
	// Output:
	// 📋 [1/1] 🔄 Task 1: Reply (in progress)
	// 📋 [1/1] 🔍 Task 1: Reply (validating)
	// approving the result of task 1
	// 📋 [1/1] All tasks complete!
	// Order 17 left today.
	// Order 17 left today.
}
