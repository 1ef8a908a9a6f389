// Bench times baton through each of its interfaces, and holds the figures against the project's
// targets. Every model in it is scripted. Peak memory is read from /proc, so it needs Linux.
//
//	go run ./internal/bench [-seed N] [-only PATTERN]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

// scenario does one kind of work at each of its sizes, and records what that took.
type scenario struct {
	name    string
	sizes   []int
	measure func(l *lab, size int)
}

var scenarios = []scenario{
	{"library/tasks", []int{1000, 10_000}, inLibrary},
	{"library/runs", []int{200, 2000}, inLibrary},
	{"library/no-tool", []int{200, 2000}, inLibrary},
	{"library/read_file", []int{200, 2000}, inLibrary},
	{"library/write_file", []int{200, 2000}, inLibrary},
	{"run/start", []int{1}, runTurns},
	{"run/turns", []int{1000, 10_000}, runTurns},
	{"run/graph", []int{20, 200}, runGraph},
	{"run/edit", []int{20}, editLiveRun},
	{"resume", []int{1000, 10_000}, resumeNearEnd},
	{"test", []int{100, 1000}, playTranscripts},
	{"batch/team", []int{200, 2000}, batchOfTeams},
	{"batch/out", []int{10_000, 100_000}, batchTwice("--out", "results.csv")},
	{"batch/stdout", []int{10_000, 100_000}, batchTwice()},
	{"batch/mcp-tool", []int{100, 1000}, batchWithMCPTool},
	{"batch/in-flight-1", []int{60_000}, batchInFlight(1)},
	{"batch/in-flight-12", []int{5000}, batchInFlight(teamTurns)},
	{"batch/declared-rate", []int{3000}, batchAtRate(true)},
	{"batch/undeclared-rate", []int{3000}, batchAtRate(false)},
	{"batch/closure", []int{10_000}, batchAfterClosure},
	{"batch/estimate", []int{100_000}, estimateBatch},
	{"batch/images", []int{100, 1000}, batchOfDocuments("png", (*lab).image)},
	{"batch/texts", []int{100, 1000}, batchOfDocuments("txt", (*lab).longText)},
	{"batch/api-openai", []int{10_000, 100_000}, batchInWaves("openai")},
	{"batch/api-anthropic", []int{10_000, 100_000}, batchInWaves("anthropic")},
	{"eval/plain", []int{10_000, 100_000}, evalBatch(false)},
	{"eval/reviewed", []int{10_000, 100_000}, evalBatch(true)},
	{"run/for-each", []int{1000, 10_000}, runForEach},
	{"loop/script", []int{200, 2000}, loopOnScript},
	{"loop/http", []int{200, 2000}, loopOverHTTP},
	{"loop/full-context", []int{1000, 10_000}, loopOverHTTP},
	{"chat/solo", []int{300, 3000}, chatSolo},
	{"chat/http", []int{300, 3000}, chatOverHTTP},
	{"chat/team", []int{100, 1000}, chatTeam},
	{"track", []int{20_000}, trackFiles},
	{"http", []int{100, 1000}, serveRuns},
	{"inbox", []int{1000, 10_000}, judgeInbox},
	{"table", []int{1000, 100_000}, readTable},
	{"batch/searchable", []int{10_000}, batchSearchable},
	{"mcp/agent", []int{50, 500}, callAgent},
	{"mcp/todo", []int{50, 500, 5000}, updateTodos},
	{"workers", []int{200, 2000}, queueBatch},
}

// A size is measured up to mostRepeats times, while that has taken less than repeatFor.
const (
	mostRepeats = 5
	repeatFor   = 2 * time.Second
)

func main() {
	if os.Getenv(libraryVariable) != "" {
		libraryMain()
		return
	}
	seed := flag.Uint64("seed", rand.Uint64N(1_000_000), "the seed of the inputs; a new one by default")
	only := flag.String("only", "", "run only the scenarios whose names match this regular expression")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	picked, err := pick(*only)
	if err == nil {
		err = bench{seed: *seed, repeats: mostRepeats, out: os.Stdout, log: os.Stderr}.run(ctx, picked)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func pick(only string) ([]scenario, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	var picked []scenario
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
		if pattern.MatchString(s.name) {
			picked = append(picked, s)
		}
	}
	if picked == nil {
		return nil, fmt.Errorf("-only %q matches none of %q", only, names)
	}
	return picked, nil
}

type bench struct {
	seed     uint64
	repeats  int
	out, log io.Writer
}

// run fails when work was not done as it should be. A missed target is only reported.
func (b bench) run(ctx context.Context, picked []scenario) error {
	root, err := os.MkdirTemp("", "baton-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	binary := filepath.Join(root, "baton")
	if said, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/baton/baton/cmd/baton").CombinedOutput(); err != nil {
		return fmt.Errorf("building baton: %w\n%s", err, said)
	}
	fmt.Fprintf(b.out, "Seed %d, %s on %s/%s, %d cores.\n\n", b.seed, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	var all samples
	var failures []error
	for _, s := range picked {
		if s.name == "workers" && os.Getenv(postgresVariable) == "" {
			fmt.Fprintf(b.out, "Workers are not measured: %s names no PostgreSQL.\n\n", postgresVariable)
			continue
		}
		began := time.Now()
		taken, err := b.repeat(ctx, s, binary)
		all = append(all, taken...)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, err)
		}
		fmt.Fprintf(b.log, "%s took %s\n", s.name, duration(time.Since(began)))
	}
	all = all.medians()
	printSamples(b.out, all)
	printTargets(b.out, all)
	return errors.Join(failures...)
}

// repeat gives no samples unless every size was measured, since targets name the sizes.
func (b bench) repeat(ctx context.Context, s scenario, binary string) (taken samples, err error) {
	for _, size := range s.sizes {
		for n, began := 0, time.Now(); n < b.repeats && time.Since(began) < repeatFor; n++ {
			l := &lab{name: s.name, size: size, binary: binary, random: rand.New(rand.NewPCG(b.seed, uint64(size+n)))}
			if err := l.try(ctx, s.measure); err != nil {
				return nil, fmt.Errorf("%s at size %d: %w", s.name, size, err)
			}
			taken = append(taken, l.samples...)
		}
	}
	return taken, nil
}
