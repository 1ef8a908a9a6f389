package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/journal/postgres/postgrestest"
	"github.com/baton/baton/internal/testkit/modeltest"
)

// fleet is a folder, a store, a scripted model server and real processes on them.
type fleet struct {
	*testing.T
	dir, url string
	model    *modeltest.BatchServer
}

// fleetAgent makes two calls a row, with a key that only workers have.
const fleetAgent = `goal: Work.
models: {m: {provider: openai, model: m, base_url: %q, api_key_env: FLEET_KEY}}
presets: {writer: {prompt: Write., model: m, protocol: plain}}
roles: {writer: {}}
tasks: [{title: "First of row-[[input.n]]", role: writer}, {title: "Second of row-[[input.n]]", role: writer}]
`

func newFleet(t *testing.T, url string, answer func(modeltest.Call) modeltest.Answer) *fleet {
	t.Helper()
	f := &fleet{T: t, dir: t.TempDir(), url: url, model: modeltest.StartBatches(answer, false)}
	t.Cleanup(f.model.Close)
	f.write("agent.yaml", fmt.Sprintf(fleetAgent, f.model.URL))
	return f
}

func (f *fleet) write(name, text string) {
	f.Helper()
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600))
}

func (f *fleet) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

type fleetProcess struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	exit           func() int
}

func (f *fleet) start(key string, args ...string) *fleetProcess {
	f.Helper()
	p := &fleetProcess{Cmd: batonCommand(f.T, f.dir, append(args, "--db", f.url)...)}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), "FLEET_KEY="+key), &p.stdout, &p.stderr
	f.must(p.Start())
	p.exit = sync.OnceValue(func() int {
		_ = p.Wait() // the exit code says it
		return p.ProcessState.ExitCode()
	})
	f.Cleanup(func() {
		p.exit()
		if f.Failed() {
			f.Logf("baton %s said:\n%s", args, &p.stderr)
		}
	})
	return p
}

func (f *fleet) query(text string) string {
	f.Helper()
	return postgrestest.Exec(f, f.url, text)
}

func (f *fleet) until(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("waited in vain for %s", what)
		}
	}
}

var fleetRow = regexp.MustCompile(`row-(\d+)`)

// faults is the model of the fault test. It knows each worker by its key, and can hold a worker's
// replies back, so that a fault finds a known number of calls in flight.
type faults struct {
	mutex sync.Mutex
	gates map[string]chan struct{}
	held  map[string][]string // rows
	asked map[string]int      // by row
}

func (m *faults) answer(call modeltest.Call) modeltest.Answer {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	key, row := strings.TrimPrefix(call.Header.Get("Authorization"), "Bearer "), fleetRow.FindStringSubmatch(call.Text())[1]
	m.asked[row]++
	if m.gates[key] != nil {
		m.held[key] = append(m.held[key], row)
		return modeltest.Answer{Text: row + " " + strings.TrimPrefix(key, "key-of-") + "-held", Hold: m.gates[key]}
	}
	return modeltest.Answer{Text: row + " free", Delay: 10 * time.Millisecond} // so that rows are left for each fault
}

// hold returns once every place of a worker waits for a reply.
func (m *faults) hold(f *fleet, key string, places int) (rows []string, release func()) {
	f.Helper()
	gate := make(chan struct{})
	m.mutex.Lock()
	m.gates[key] = gate
	m.mutex.Unlock()
	f.until("the calls of "+key, func() bool {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		rows = m.held[key]
		return len(rows) == places
	})
	return rows, func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.gates, key)
		close(gate)
	}
}

func TestWorkersOutlastAKillAFreezeAndARestart(t *testing.T) {
	t.Parallel()
	const rows, places = 1000, 8
	server := postgrestest.Start(t)
	model := &faults{gates: map[string]chan struct{}{}, held: map[string][]string{}, asked: map[string]int{}}
	f := newFleet(t, server.URL+"?search_path=baton", model.answer)
	var lines strings.Builder
	for n := range rows {
		fmt.Fprintf(&lines, "{\"n\": %d}\n", n)
	}
	f.write("rows.jsonl", lines.String())
	workers := map[string]*fleetProcess{}
	for _, name := range []string{"killed", "frozen", "steady"} {
		workers[name] = f.start("key-of-"+name, "worker", "--concurrency", strconv.Itoa(places))
	}
	batch := f.start("", "batch", "agent.yaml", "rows.jsonl", "--queue")

	f.until("the first rows", func() bool { return f.model.Count() > 100 })
	_, releaseSteady := model.hold(f, "key-of-steady", places)
	ofKilled, _ := model.hold(f, "key-of-killed", places)
	ofFrozen, releaseFrozen := model.hold(f, "key-of-frozen", places)
	f.must(workers["killed"].Process.Kill())
	f.must(workers["frozen"].Process.Signal(syscall.SIGSTOP))
	struck := time.Now()
	f.until("the rescue", func() bool { return f.query("SELECT count(*) FROM leases WHERE worker") == "1" })
	t.Logf("the runs were queued again after %v", time.Since(struck).Round(100*time.Millisecond))
	releaseFrozen() // not sooner, since a signal takes a moment; it wakes with replies in hand
	f.must(workers["frozen"].Process.Signal(syscall.SIGCONT))

	// The steady worker gets its replies while the database is down. The woken one is in mid-work.
	woken := f.model.Count()
	f.until("the woken worker", func() bool { return f.model.Count() > woken+200 })
	server.Crash()
	releaseSteady()
	server.Restart()

	if code := batch.exit(); code != 0 {
		t.Fatalf("the batch ended with %d", code)
	}
	want := map[string]int{}
	for _, row := range append(ofKilled, ofFrozen...) {
		want[row]++
	}
	outputs := json.NewDecoder(&batch.stdout)
	for n := range rows {
		var output struct {
			Status, Answer string
			Usage          struct{ Calls int }
		}
		f.must(outputs.Decode(&output))
		row := strconv.Itoa(n)
		if output.Status != "done" || !strings.HasPrefix(output.Answer, row+" ") || output.Usage.Calls != 2 || model.asked[row] != 2+want[row] {
			t.Errorf("row %d is %+v after %d calls, of which %d were lost with a worker", n, output, model.asked[row], want[row])
		}
	}
	for query, want := range map[string]int{
		"SELECT count(*) FROM runs":                                                           rows,
		"SELECT sum(runs) FROM tallies WHERE status = 'done'":                                 rows,
		"SELECT count(*) FROM records WHERE body LIKE '%frozen-held%'":                        0,
		"SELECT count(*) FROM records WHERE body LIKE '%interrupted%'":                        0,
		"SELECT count(DISTINCT run) FROM records WHERE body LIKE '%steady-held%'":             places,
		"SELECT count(*) FROM records WHERE body LIKE '%" + postgrestest.Password + "%'":      0,
		"SELECT count(*) FROM runs WHERE seq <> (SELECT count(*) FROM records WHERE run = n)": 0,
	} {
		if got := f.query(query); got != strconv.Itoa(want) {
			t.Errorf("%s gives %s, want %d", query, got, want)
		}
	}
	for name, p := range workers {
		_ = p.Process.Signal(syscall.SIGTERM) // one is dead
		if code := p.exit(); name != "killed" && code != 0 || strings.Contains(p.stderr.String(), postgrestest.Password) {
			t.Errorf("the %s worker ended with %d, or showed the password", name, code)
		}
	}
}
