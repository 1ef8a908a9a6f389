package main

import (
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/journal/postgres/postgrestest"
	"github.com/baton/baton/internal/testkit/modeltest"
)

// ends requires an exit code, and texts in what a process has written.
func (f *fleet) ends(p *fleetProcess, code int, texts ...string) {
	f.Helper()
	got := p.exit()
	said := p.stdout.String() + p.stderr.String()
	if got != code || strings.Contains(said, "sesame") {
		f.Fatalf("exit code %d, want %d and no password:\n%s", got, code, said)
	}
	for _, text := range texts {
		if !strings.Contains(said, text) {
			f.Fatalf("%q is not in:\n%s", text, said)
		}
	}
}

func TestQueueNeedsPostgreSQL(t *testing.T) {
	f := newFleet(t, "runs.db", nil)
	for _, command := range []string{"worker", "run --queue", "resume r --queue", "batch agent.yaml --queue", "serve . --queue"} {
		f.ends(f.start("", strings.Fields(command)...), exitUsage, "need a store in PostgreSQL")
	}
	f.url = "postgres:/u:sesame@127.0.0.1:1/d"
	f.ends(f.start("key", "run", "--input", "n=1"), exitUsage, "URL is not valid")
	if files, _ := os.ReadDir(f.dir); len(files) != 1 {
		t.Errorf("a store was created among %v", files)
	}
}

func TestQueuedRunsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	f := newFleet(t, postgrestest.URL(t)+"&sslpassword=sesame", modeltest.Script(modeltest.Answer{Text: "the answer"}))
	f.ends(f.start("key", "run", "--input", "n=0", "--id", "local"), 0, "the answer")

	keyless := f.start("", "worker")
	left := f.start("", "run", "--queue", "--input", "n=1", "--id", "r", "--limit", "calls=1")
	f.until("a refusal", func() bool { return f.query("SELECT count(*) FROM runs WHERE cause LIKE '%FLEET_KEY%'") == "1" })
	f.must(left.Process.Signal(syscall.SIGINT))
	f.ends(left, 130, "the workers go on with it", "resume r --queue")
	f.must(keyless.Process.Signal(syscall.SIGTERM))
	f.ends(keyless, 0, "FLEET_KEY is not set")
	f.ends(f.start("", "runs"), 0, "running", "it waits for a worker")

	f.start("key", "worker")
	f.until("the pause", func() bool { return f.query("SELECT status FROM runs WHERE id = 'r'") == "paused" })
	f.ends(f.start("", "resume", "r", "--queue"), exitPaused, "resume r --queue")
	f.ends(f.start("", "resume", "r", "--queue", "--limit", "calls=2"), 0, "the answer", "run r done (2 calls")
	f.ends(f.start("", "show", "r"), 0, "Second of row-1")
	f.ends(f.start("", "export", "r"), 0, "the answer")
	f.ends(f.start("", "prune", "--older-than", "0s"), 0, "deleted 2 runs")
}

func TestAQueuedBatchOutlastsItsKilledCommand(t *testing.T) {
	t.Parallel()
	f := newFleet(t, postgrestest.URL(t), modeltest.Script(modeltest.Answer{Text: "the answer"}))
	f.write("rows.csv", "n\n"+strings.Repeat("1\n", 50))
	f.ends(f.start("key", "run", "--input", "n=0"), 0)
	command := []string{"batch", "agent.yaml", "rows.csv", "--queue"}
	killed := f.start("", command...)
	f.until("all rows", func() bool { return f.query("SELECT count(*) FROM runs WHERE batch <> ''") == "50" })
	f.must(killed.Process.Kill())
	f.ends(killed, -1)
	again := f.start("", command...)
	f.start("key", "worker")
	f.ends(again, 0, "50 done")
	if f.model.Count() != 2+2*50 {
		t.Errorf("%d calls", f.model.Count())
	}
}

func TestQueuedRunsFromTheServer(t *testing.T) {
	t.Setenv("BATON_TOKEN", "token-of-the-test")
	f := newFleet(t, postgrestest.URL(t), modeltest.Script(modeltest.Answer{Text: "the answer"}))
	agent, err := os.ReadFile(f.dir + "/agent.yaml")
	f.must(err)
	f.write("agent.yaml", strings.Replace(string(agent), "{writer: {}}", "{writer: {validator: human}}", 1))
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	f.must(err)
	f.must(free.Close())
	f.start("", "serve", ".", "--queue", "--listen", free.Addr().String())
	ask := func(method, path, body, want string) {
		t.Helper()
		f.until(method+" "+path+" to give "+want, func() bool {
			request, err := http.NewRequestWithContext(t.Context(), method, "http://"+free.Addr().String()+"/api/runs"+path, strings.NewReader(body))
			f.must(err)
			request.Header = http.Header{"Authorization": {"Bearer token-of-the-test"}, "Content-Type": {"application/json"}}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return false
			}
			defer response.Body.Close()
			text, err := io.ReadAll(response.Body)
			return err == nil && strings.Contains(string(text), want)
		})
	}
	ask("POST", "", `{"agent": "agent.yaml", "id": "r", "inputs": {"n": "1"}}`, "it waits for a worker")
	f.start("key", "worker")
	for _, task := range []string{"1", "2"} {
		ask("GET", "/r", "", `"status":"paused"`)
		ask("POST", "/r/tasks/"+task+"/approve", "{}", "")
	}
	ask("GET", "/r", "", `"status":"done"`)
	if f.model.Count() != 2 {
		t.Errorf("%d calls", f.model.Count())
	}
}
