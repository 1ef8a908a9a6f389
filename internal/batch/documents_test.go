package batch_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/attach/attachtest"
	"github.com/baton/baton/presets"
)

// withDocuments has the model answer with the type of its attachment, or else with the topic.
func withDocuments(t *testing.T, files map[string]string) *fixture {
	t.Helper()
	f := newFixture(t)
	for name, content := range files {
		f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
		f.write(name, content)
	}
	f.answer = func(_ context.Context, c call) (reply presets.Reply, _ error) {
		for _, a := range c.Messages[0].Attachments {
			reply.Text = "[task done]" + a.MediaType + "[/task]"
		}
		return reply, nil
	}
	return f
}

func TestAFolderIsRows(t *testing.T) {
	png := string(attachtest.PNG(64, 32))
	f := withDocuments(t, map[string]string{
		"in/a.txt": "words", "in/a/b.png": png, "in/c.pdf": string(attachtest.PDF("x")), "in/d.png": png[:40], "in/e.pdf": string(attachtest.Encrypted()),
		"in/.git/x": "", "in/prod.env": "", "in/Thumbs.db": "", "outside.txt": "",
	})
	f.must(errors.Join(os.Symlink("../outside.txt", f.path("in/out.txt")), os.Symlink("..", f.path("in/up")), os.Symlink("a.txt", f.path("in/f.txt"))))
	f.edit("[[input.topic]]>>", "[[input.path]]>> [[input.file]]")
	var notes string
	options := batch.Options{Rows: f.path("in"), OnNote: func(note string) { notes += note + "\n" }}
	f.interruptAt("a/b.png", options)
	f.asked()
	f.run(options)
	f.wantAnswers("a.txt", "image/png", "application/pdf", "failed", "failed", "f.txt")
	f.wantAsked("a/b.png", "c.pdf", "f.txt")
	got := notes + f.lines[3].Error + f.lines[4].Error
	for _, want := range []string{`hidden is left out: ".git", "Thumbs.db"`, `outside the folder is left out: "out.txt", "up"`, "prod.env", "d.png: the image is damaged", "e.pdf: the PDF is encrypted"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}

	f.write("in/d.png", png)
	options.Out = f.path("in/results.csv")
	f.run(options)
	f.run(options)
	f.wantAsked("d.png")
	options.Out = f.path("in/other.jsonl")
	if report := f.run(options); report.Total != 6 || !strings.Contains(notes, `output of a batch is left out: "results.csv"`) {
		t.Errorf("got %d rows and %s", report.Total, notes)
	}
	f.wantAsked()
	f.write("in/results.csv", "now the user's own")
	f.run(options)
	f.wantAsked("results.csv")
	options.Out, options.Overwrite = f.path("in/a.txt"), true
	if _, err := f.try(t.Context(), options); err == nil || !strings.Contains(err.Error(), "holds a document") {
		t.Errorf("got %v", err)
	}
}

func TestAColumnOfPaths(t *testing.T) {
	f := withDocuments(t, map[string]string{
		"in/rows.csv": "id,Topic\n1,a.txt\n2, sub\\b.png\n", "in/a.txt": "a.txt", "in/sub/b.png": string(attachtest.PNG(1, 1)), "in/.env": "", "secret.txt": "",
	})
	f.must(os.Symlink("../secret.txt", f.path("in/link.txt")))
	f.edit("model: m\n", "model: m\nfiles: [topic]\n")
	options := batch.Options{Rows: f.path("in/rows.csv"), Out: f.path("out.csv")}
	f.run(options)
	if !strings.Contains(f.read("out.csv"), `sub\b.png",done,image/png`) {
		t.Errorf("got %s", f.read("out.csv"))
	}
	f.asked()
	f.write("in/a.txt", "new")
	f.run(options)
	f.wantAsked("new")
	for path, want := range map[string]string{
		"../secret.txt": "outside", f.path("secret.txt"): "outside", "link.txt": "outside", "none.txt": "no file", ".env": "hidden", "sub": "a folder",
	} {
		f.write("in/rows.csv", "topic\na.txt\n"+path)
		if _, err := f.try(t.Context(), options); err == nil || !strings.Contains(err.Error(), "rows.csv:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestABatchHandsItsAttachmentsOn(t *testing.T) {
	f := withDocuments(t, map[string]string{"in/a.pdf": string(attachtest.PDF("x")), "in/b.png": string(attachtest.PNG(1, 1))})
	f.edit("input.topic", "input.file")
	f.run(batch.Options{Rows: f.path("in"), Out: f.path("first.jsonl")})
	f.edit("input.file", "input.inputs.file")
	second := batch.Options{Rows: f.path("first.jsonl"), Policy: batch.Fresh}
	f.run(second)
	f.wantAnswers("application/pdf", "image/png")

	first := f.read("first.jsonl")
	runs := regexp.MustCompile(`"run":"[^"]+"`).FindAllString(first, -1)
	wantRefused := func(rows, cause string) {
		t.Helper()
		f.asked()
		f.write("first.jsonl", rows)
		f.run(second)
		f.wantAnswers("failed", "failed")
		f.wantAsked()
		if !strings.Contains(f.lines[0].Error, cause) {
			t.Errorf("got %q, want %q", f.lines[0].Error, cause)
		}
	}
	wantRefused(strings.NewReplacer(runs[0], runs[1], runs[1], runs[0]).Replace(first), "inputs.file is only a reference to a.pdf")
	wantRefused(strings.ReplaceAll(first, `"usage"`, `"other"`), "only a reference")
	f.edit("input.inputs.file", "input.said.file")
	wantRefused(strings.ReplaceAll(first, `"inputs"`, `"said"`), "only a reference")
	f.edit("input.said.file", "input.row", "title: Do it", `title: Do it, when: 'input.inputs.file contains "x"'`)
	wantRefused(first, "an expression needs the text")
}

func TestAFileThatChangesUnderABatchFailsItsRow(t *testing.T) {
	f := withDocuments(t, map[string]string{"in/a.txt": "a", "in/b.png": string(attachtest.PNG(1, 1))})
	f.edit("input.topic", "input.file")
	f.answer = func(context.Context, call) (presets.Reply, error) {
		f.write("in/b.png", string(attachtest.PNG(2, 2)))
		return presets.Reply{}, nil
	}
	f.run(batch.Options{Rows: f.path("in"), Concurrency: 1})
	f.wantAnswers("a", "failed")
}

func TestACommandGetsAPath(t *testing.T) {
	f := withDocuments(t, map[string]string{"in/a.pdf": string(attachtest.PDF("x")), "in/b.pdf": "broken"})
	f.edit("[[input.topic]]", "", "{prompt: Write.}", `{command: [sh, -c, 'basename "$BATON_INPUT_FILE"; head -c 4 "$BATON_INPUT_FILE"']}`)
	f.run(batch.Options{Rows: f.path("in")})
	f.wantAnswers("a.pdf\n%PDF", "failed")
}

func TestAnEstimateCountsPixelsAndPages(t *testing.T) {
	tokens := func(name string, content []byte) int {
		f := withDocuments(t, map[string]string{"in/" + name: string(content)})
		f.edit("input.topic", "input.file")
		agent, err := config.Load(f.path("agent.yaml"))
		f.must(err)
		b, err := batch.Prepare(t.Context(), agent, batch.Options{Rows: f.path("in")})
		f.must(err)
		estimate, err := b.Estimate(t.Context())
		f.must(err)
		return estimate.InputTokens
	}
	if more := tokens("a.png", attachtest.PNG(640, 640)) - tokens("a.png", append(attachtest.PNG(320, 320), make([]byte, 1<<20)...)); more != 300 {
		t.Errorf("a larger image adds %d tokens", more)
	}
	if more := tokens("a.pdf", attachtest.PDF("", "", "")) - tokens("a.pdf", attachtest.PDF("", "")); more != 3000 {
		t.Errorf("a page adds %d tokens", more)
	}
}
