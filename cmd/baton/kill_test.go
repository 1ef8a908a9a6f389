package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
)

var taskInPrompt = regexp.MustCompile(`TASK (\d+)`)

// The real program is stopped during each of a run's calls in turn, and resumed.
func TestStoppingTheProgramRepeatsOnlyTheCallInFlight(t *testing.T) {
	const calls = 4
	for signal, code := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		for stopAt := 1; stopAt <= calls; stopAt++ {
			t.Run(fmt.Sprint(signal, " at ", stopAt), func(t *testing.T) {
				t.Parallel()
				reached := make(chan struct{})
				server := modeltest.Start(func(call modeltest.Call) modeltest.Answer {
					if call.Number == stopAt {
						close(reached)
						return modeltest.Answer{Hold: t.Context().Done()}
					}
					verb := map[string]string{"writer": "done", "critic": "approve"}[call.Model()]
					return modeltest.Answer{Text: fmt.Sprintf("[task %s]%s | part %[2]s[/task]", verb, taskInPrompt.FindStringSubmatch(call.Text())[1])}
				})
				defer server.Close()
				folder := t.TempDir()
				mustDo(t, os.WriteFile(filepath.Join(folder, "agent.yaml"), fmt.Appendf(nil, `
models:
  writer: {provider: openai, model: writer, base_url: "%s"}
  critic: {provider: openai, model: critic, base_url: "%[1]s"}
presets:
  writer: {model: writer, prompt: "TASK [[task_id]]"}
  critic: {model: critic, prompt: "TASK [[task_id]]"}
roles: {writer: {validator: critic}}
default_role: writer
tasks: [{title: One}, {title: Two}]`, server.URL), 0o600))

				run := batonCommand(t, folder, "run")
				mustDo(t, run.Start())
				<-reached
				mustDo(t, run.Process.Signal(signal))
				_ = run.Wait()
				if run.ProcessState.ExitCode() != code {
					t.Errorf("it ended with %v", run.ProcessState)
				}
				mustDo(t, os.Remove(filepath.Join(folder, "agent.yaml")))

				output, err := batonCommand(t, folder, "resume", "last", "--json").Output()
				mustDo(t, err)
				var result orchestrator.Result
				mustDo(t, json.Unmarshal(output, &result))
				made := server.Calls()
				if result.Answer != "part 2" || result.Usage.Calls != calls || len(made) != calls+1 || made[stopAt].Body != made[stopAt-1].Body {
					t.Errorf("after %d calls: %s", len(made), output)
				}
			})
		}
	}
}
