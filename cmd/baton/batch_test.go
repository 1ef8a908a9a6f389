package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/testkit/modeltest"
)

// batchProject writes an agent for a scripted server, and so many rows.
func batchProject(t *testing.T, rows int, answer func(modeltest.Call) modeltest.Answer) (string, *modeltest.Server) {
	t.Helper()
	dir, server := t.TempDir(), modeltest.Start(answer)
	t.Cleanup(server.Close)
	agent := fmt.Sprintf(`{goal: "Do [[input.n]]", rows: rows.csv, models: {m: {provider: openai, model: m, base_url: %q}},
presets: {w: {model: m, protocol: plain}}, roles: {w: {}}, tasks: [{title: Do, role: w}]}`, server.URL)
	for name, text := range map[string]string{"agent.yaml": agent, "rows.csv": "n\n" + strings.Repeat("1\n", rows)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir, server
}

func TestBatchGoesOnWithAFreshStartThatWasStopped(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGTERM: 143} {
		reached := make(chan struct{})
		dir, server := batchProject(t, 4, func(call modeltest.Call) modeltest.Answer {
			if call.Number == 7 {
				close(reached)
				return modeltest.Answer{Hold: make(chan struct{})}
			}
			return modeltest.Answer{Text: "fine"}
		})
		args := []string{"batch", "agent.yaml", "--fresh", "--concurrency", "1", "--out", "out.csv"}
		finish := func() {
			if said, err := batonCommand(t, dir, args...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, said)
			}
		}
		finish()
		stopped := batonCommand(t, dir, args...)
		if err := stopped.Start(); err != nil {
			t.Fatal(err)
		}
		<-reached
		_ = stopped.Process.Signal(signal)
		_ = stopped.Wait()
		out, _ := os.ReadFile(filepath.Join(dir, "out.csv"))
		if lines := strings.Count(string(out), "\n"); stopped.ProcessState.ExitCode() != code || lines != 5 {
			t.Errorf("%v: %v, and %d lines", signal, stopped.ProcessState, lines)
		}
		finish()
		if server.Count() != 9 {
			t.Errorf("%v: %d calls, want two for each row and the one that was in flight", signal, server.Count())
		}
	}
}

func TestBatchStopsThoughNobodyReadsItsOutput(t *testing.T) {
	dir, _ := batchProject(t, 10, modeltest.Script(modeltest.Answer{Text: strings.Repeat("long ", 100_000)}))
	cmd := batonCommand(t, dir, "batch", "agent.yaml")
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = pipe.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = cmd.Process.Signal(syscall.SIGINT)
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 130 {
		t.Error(cmd.ProcessState)
	}
}
