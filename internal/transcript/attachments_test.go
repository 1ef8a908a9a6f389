package transcript

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/attach/attachtest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

func TestAttachmentsPlayWithoutTheirBytesAndUpdateFromTheStore(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const agent = `{model: custom/m, files: [scan], goal: "[[input.scan]]", presets: {w: {prompt: Write., protocol: plain}}, roles: {w: },
  tasks: [{title: A, when: 'input.scan contains "Total"'}]}`
	path, document, calls := folderWith(t, agent, ""), attachtest.PDF("Total 12"), 0
	dir := filepath.Dir(path)
	must(os.WriteFile(filepath.Join(dir, "a.pdf"), document, 0o600))
	model := presets.ModelFunc(func(_ context.Context, request presets.Request) (presets.Reply, error) {
		if bytes.Equal(request.Messages[0].Attachments[0].Data, document) {
			calls++
		}
		return presets.Reply{Text: "12"}, nil
	})
	engine, err := orchestrator.Open(t.Context(), orchestrator.Options{DB: filepath.Join(t.TempDir(), "db"), Models: map[string]presets.Model{"m": model}})
	must(err)
	defer engine.Close()
	loaded, err := config.Load(filepath.Join(dir, "agent.yaml"))
	must(err)
	for _, reuse := range []string{"", orchestrator.Last} {
		_, err = engine.Run(t.Context(), loaded, orchestrator.RunOptions{Dir: dir, Inputs: map[string]string{"scan": "a.pdf"}, Reuse: reuse})
		must(err)
	}
	must(Record(t.Context(), engine, orchestrator.Last, path))
	must(os.Remove(filepath.Join(dir, "a.pdf")))
	must(new(Player).Play(path))

	must(os.WriteFile(filepath.Join(dir, "agent.yaml"), []byte(strings.Replace(agent, "Write.", "Write well.", 1)), 0o600))
	_, err = new(Player).Update(t.Context(), engine, path, orchestrator.Attendance{})
	must(err)
	if f, _ := read(path); calls != 2 || f.PDFs["scan"].Text != "Total 12" {
		t.Errorf("%d calls with the PDF, whose text is %v", calls, f.PDFs)
	}
	if _, err := update(t, path, presets.Reply{}, nil); err == nil || !strings.Contains(err.Error(), "attachment a.pdf, which this store does not hold") {
		t.Errorf("got %v", err)
	}
}
