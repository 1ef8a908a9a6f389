package examples_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/config"
	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/presets/providers"
)

// caching is what a provider makes of a system prompt that is marked for its cache.
type caching int

const (
	noCache     caching = iota
	cacheHits           // written by its first call to each model, and read by the rest
	cacheMisses         // written by every call
)

// way is one way to do the expense claims.
type way struct {
	name      string
	batchAPI  bool
	caching   caching
	escalate  bool // else the clerk is the dear model from the start
	rejectsIn int  // one in so many of the cheap clerk's results
}

func TestTheBillOfTheExpenseClaims(t *testing.T) {
	var table strings.Builder
	var first float64
	for i, w := range []way{
		{"Direct calls, a dear clerk, no cache", false, noCache, false, 0},
		{"With the cache", false, cacheHits, false, 0},
		{"And `--batch-api`", true, cacheHits, false, 0},
		{"**And `escalate`, with 1 in 10 rejected**", true, cacheHits, true, 10},
		{"The same, with 1 in 2 rejected", true, cacheHits, true, 2},
		{"The same, with 1 in 10 rejected and no cache hit", true, cacheMisses, true, 10},
	} {
		used := w.run(t)
		if i == 0 {
			first = used.Cost
		}
		fmt.Fprintf(&table, "| %s | %d | %d | %d | %d | $%.4f | %.0f%% |\n",
			w.name, used.Calls, used.InputTokens, used.CacheReadTokens, used.OutputTokens, used.Cost, 100*used.Cost/first)
	}
	readme, err := os.ReadFile("expense-claims/README.md")
	if err != nil || !strings.Contains(string(readme), table.String()) {
		t.Errorf("expense-claims/README.md lacks these rows (%v):\n%s", err, &table)
	}
}

// run returns what baton counted, once that agrees with what the stand-in charged.
func (w way) run(t *testing.T) orchestrator.Usage {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v", w.name, err)
		}
	}
	agent, err := config.Load("expense-claims/agent.yaml")
	must(err)
	provider := &standIn{way: w, cheap: agent.Models["cheap"], dear: agent.Models["dear"], cached: map[string]bool{}}
	server := modeltest.StartBatches(provider.answer, false)
	defer server.Close()
	for name, model := range agent.Models {
		model.BaseURL, model.APIKeyEnv = server.URL, ""
		agent.Models[name] = model
	}
	if !w.escalate {
		clerk := agent.Presets["clerk"]
		clerk.Model = "dear"
		agent.Presets["clerk"] = clerk
	}
	report, err := finish(t.Context(), agent, t.TempDir(), w.batchAPI)
	must(err)
	if report.Done != report.Total || math.Abs(report.AllUsage.Cost-provider.bill) > 1e-9 {
		t.Fatalf("%s: the stand-in charged %v, and baton reports %+v", w.name, provider.bill, report)
	}
	return report.AllUsage
}

// finish comes back for each wave at once, where a batch that stayed would sleep between polls.
func finish(ctx context.Context, agent *config.Agent, dir string, batchAPI bool) (*batch.Report, error) {
	engine, err := orchestrator.Open(ctx, orchestrator.Options{DB: filepath.Join(dir, "runs.db"), NewModel: providers.New})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	for {
		claims, err := batch.Prepare(ctx, agent, batch.Options{Out: filepath.Join(dir, "decided.csv"), BatchAPI: batchAPI, Detach: batchAPI})
		if err != nil {
			return nil, err
		}
		if report, err := claims.Run(ctx, engine); err != nil || !errors.Is(report.Pause, batch.ErrDetached) {
			return report, err
		}
	}
}

// standIn scripts the replies, and keeps a bill of its own from the requests that it gets.
type standIn struct {
	way
	cheap, dear config.Model

	mutex  sync.Mutex
	cached map[string]bool
	bill   float64
}

func (s *standIn) answer(call modeltest.Call) modeltest.Answer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	price := s.cheap.Price
	if call.Model() == s.dear.Model {
		price = s.dear.Price
	}
	text := s.reply(call)
	used := s.usage(call, text)
	fresh := used.Input - used.CacheRead - used.CacheWrite
	cost := (price.Input*(float64(fresh)+0.1*float64(used.CacheRead)+1.25*float64(used.CacheWrite)) + price.Output*float64(used.Output)) / 1e6
	if !call.Get("stream").Bool() { // only a line of a batch is not streamed
		cost /= 2
	}
	s.bill += cost
	return modeltest.Answer{Text: text, Usage: &used}
}

var claimID = regexp.MustCompile(`expense claim (\d+)`)

// reply marks the results that the auditor is to reject.
func (s *standIn) reply(call modeltest.Call) string {
	const result = `{"decision": "ask", "payable": 0, "reason": "This is a scripted reply, about as long as a real one. No model has read the claim, and the auditor is to call it %s."}`
	switch text := call.Text(); {
	case strings.Contains(text, "[task approve]") && strings.Contains(text, "call it wrong"):
		return "[task reject]1 | This is a scripted rejection. The decision does not follow from the rule that it names.[/task]"
	case strings.Contains(text, "[task approve]"):
		return "[task approve]1[/task]"
	case call.Model() == s.cheap.Model:
		if id, _ := strconv.Atoi(claimID.FindStringSubmatch(text)[1]); id%s.rejectsIn == 0 {
			return fmt.Sprintf(result, "wrong")
		}
	}
	return fmt.Sprintf(result, "right")
}

func (s *standIn) usage(call modeltest.Call, reply string) presets.Usage {
	const bytesPerToken, leastCached = 4, 1024
	used := presets.Usage{Input: (len(call.Text()) + len(call.Get("output_config").Raw)) / bytesPerToken, Output: len(reply) / bytesPerToken}
	system := call.Get("system.0.text").Str
	switch key, tokens := call.Model()+system, len(system)/bytesPerToken; {
	case s.caching == noCache || !call.Get("system.0.cache_control").Exists() || tokens < leastCached:
	case s.cached[key]:
		used.CacheRead = tokens
	default:
		used.CacheWrite, s.cached[key] = tokens, s.caching == cacheHits
	}
	return used
}
