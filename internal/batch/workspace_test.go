package batch_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// drafting has each row's first task write a file, and its last one answer with what that holds, once all rows have written.
func drafting(t *testing.T, tasks int, role string, write func(topic string) presets.ToolCall, read func(topic string) string) *fixture {
	t.Helper()
	f := newFixture(t, "a", "b", "c")
	f.edit("{prompt: Write.}", "{prompt: Write., tools: [read_file, write_file, shell], approve: never}", "model: m\n", "model: m\nworkspace: w\n", "max_attempts: 1", role)
	if tasks == 2 {
		f.edit("role: writer}]", "role: writer}, {title: Read it, role: writer}]")
	}
	var written sync.WaitGroup
	var met sync.Map
	written.Add(3)
	f.answer = func(_ context.Context, c call) (presets.Reply, error) {
		last := c.Messages[len(c.Messages)-1]
		switch {
		case c.Task == 1 && last.Speaker == presets.User:
			return presets.Reply{ToolCalls: []presets.ToolCall{write(c.topic)}}, nil
		case last.Tool == "read_file" || c.Task < tasks:
			return presets.Reply{Text: "[task done]" + last.Text + "[/task]"}, nil
		}
		if _, again := met.LoadOrStore(c.topic, true); !again {
			written.Done()
		}
		written.Wait()
		return presets.Reply{ToolCalls: []presets.ToolCall{{Name: "read_file", Args: fmt.Sprintf(`{"path":%q}`, read(c.topic))}}}, nil
	}
	return f
}

func TestRowsNeverSeeEachOthersUnfinishedWork(t *testing.T) {
	for _, tasks := range []int{1, 2} {
		for _, role := range []string{"max_attempts: 1", "max_attempts: 1, parallel: true, checks: [{command: [ls]}]"} {
			for _, tool := range []string{`write_file {"path":%q,"content":%q}`, `shell {"command":"exec > %s; printf %s"}`} {
				for _, ownFile := range []bool{true, false} {
					t.Run(fmt.Sprint(tasks, role, tool[:5], ownFile), func(t *testing.T) {
						t.Parallel()
						path := func(topic string) string { return map[bool]string{true: topic}[ownFile] + "draft.txt" }
						f := drafting(t, tasks, role, func(topic string) (call presets.ToolCall) {
							_, _ = fmt.Sscan(tool, &call.Name)
							call.Args = fmt.Sprintf(tool[len(call.Name)+1:], path(topic), topic)
							return call
						}, path)
						report := f.run(batch.Options{})
						var done []string
						for _, line := range f.lines {
							if topic := line.Inputs["topic"]; line.Status == orchestrator.Done {
								done = append(done, path(topic))
								if line.Answer != topic || f.read("w/"+path(topic)) != topic {
									t.Errorf("row %s answered %q", topic, line.Answer)
								}
							}
						}
						entries, err := os.ReadDir(f.path("w"))
						if want := map[bool]int{true: 3, false: 1}[ownFile]; len(slices.Compact(done)) != want || len(entries) != want || report.Done != want {
							t.Errorf("%d files, %v, %+v", len(entries), err, report)
						}
					})
				}
			}
		}
	}
}
