package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/support/attach"
)

type readArgs struct {
	Path      string `json:"path" jsonschema:"The file, relative to the workspace"`
	StartLine int    `json:"start_line,omitempty" jsonschema:"The first line to read, counted from 1"`
	EndLine   int    `json:"end_line,omitempty" jsonschema:"The last line to read"`
	SkipBytes int    `json:"skip_bytes,omitempty" jsonschema:"Only to go on within a very long line"`
}

func (a readArgs) target() string { return a.Path }

func (f *fileTools) read(_ context.Context, w *workspace, name string, args readArgs) (string, string, error) {
	content, err := w.load(name)
	if err != nil {
		return "", "", err
	}
	if attach.TypeOf(content) != "" {
		file, err := attach.New(filepath.Base(name), content)
		w.attached = append(w.attached, file)
		return file.Value, byteCount(len(content)), err
	}
	text, err := w.textIn(content)
	if err != nil {
		return "", "", err
	}
	if text == "" {
		return "(the file is empty)", byteCount(0), nil
	}
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	first, last := cmp.Or(args.StartLine, 1), total
	if args.EndLine > 0 {
		last = min(args.EndLine, total)
	}
	switch {
	case first < 0 || args.SkipBytes < 0:
		return "", "", errors.New("start_line and skip_bytes cannot be negative")
	case first > total:
		return "", "", fmt.Errorf("start_line is %d, but the file ends at line %d", first, total)
	case last < first:
		return "", "", fmt.Errorf("end_line %d comes before start_line %d", last, first)
	}
	text = text[lineStart(text, first):lineStart(text, last+1)]
	if args.SkipBytes >= lineStart(text, 2) {
		return "", "", fmt.Errorf("skip_bytes is past the end of line %d", first)
	}
	text = text[args.SkipBytes:]

	shown, note := head(text, f.limit), ""
	switch end := strings.LastIndexByte(shown, '\n') + 1; {
	case len(shown) == len(text):
	case end == 0:
		note = fmt.Sprintf("\n[Line %d of %d goes on. For more, read with start_line %d and skip_bytes %d.]",
			first, total, first, args.SkipBytes+len(shown))
	default:
		shown = shown[:end]
		next := first + strings.Count(shown, "\n")
		note = fmt.Sprintf("[These are lines %d to %d of %d. For more, read with start_line %d.]", first, next-1, total, next)
	}
	return shown + note, byteCount(len(shown)), nil
}

// lineStart is the offset of a line, or the end of the text if it has no such line.
func lineStart(text string, number int) int {
	offset := 0
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			break
		}
		offset += len(line)
	}
	return offset
}
