package term

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/orchestrator"
)

// This file holds what the front ends share in showing and undoing a task's changes.

// TaskNumbers reads the ids of tasks, as in "2" or "#2".
func TaskNumbers(words []string) (numbers []int, err error) {
	for _, word := range words {
		number, err := strconv.Atoi(strings.TrimPrefix(word, "#"))
		if err != nil {
			return nil, fmt.Errorf("%q is not a task's id; give its number", word)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// ReadDiff returns the start of what Engine.Diff writes: as much as fills a Page.
func ReadDiff(ctx context.Context, engine *orchestrator.Engine, run string, only ...int) (Diff, error) {
	patch := &start{most: Page*lineBytes + 1}
	err := engine.Diff(ctx, patch, run, only...)
	return Diff{Text: string(patch.kept), Command: engineapi.Of(engine).DiffCommand(run, only...)}.First(Page), err
}

// start keeps the first bytes that it is given, since a patch can be as large as a workspace.
type start struct {
	kept []byte
	most int
}

func (s *start) Write(text []byte) (int, error) {
	s.kept = append(s.kept, text[:min(len(text), s.most-len(s.kept))]...)
	return len(text), nil
}

// Undone says what an undo has done, with a line for each file that it left alone.
func Undone(u orchestrator.Undone) string {
	if u.Restored == 0 && len(u.Left) == 0 {
		return "There was nothing to undo."
	}
	text := "Restored " + Count(u.Restored, "file") + "."
	if len(u.Left) > 0 {
		text += " Left alone, as a later task or someone else may have changed them too:"
	}
	lines := []string{text}
	for _, path := range u.Left {
		lines = append(lines, Line(path, len(path)))
	}
	return strings.Join(lines, "\n  ")
}
