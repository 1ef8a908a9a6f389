package orchestrator

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// noProject is the project of a run whose store is not in its default place.
const noProject = "-"

// followMove returns a run with its paths in the folder that its store is in now, if the one that it
// was started in has gone. What is stored keeps the first paths.
func (e *Engine) followMove(ctx context.Context, v *foldedRun) (*foldedRun, error) {
	from := cmp.Or(v.state.Start.Project, v.state.Start.Dir)
	if e.project == "" || from == e.project || !filepath.IsAbs(from) || v.movedDir != "" {
		return v, nil
	}
	if _, err := os.Stat(from); !errors.Is(err, fs.ErrNotExist) {
		return v, nil
	}
	body := v.agent.body
	for _, end := range []string{"/", `"`} {
		body = bytes.ReplaceAll(body, jsonPrefix(from, end), jsonPrefix(e.project, end))
	}
	t, err := e.newTeam(body)
	if err != nil {
		return nil, err
	}
	moved := newFoldedRun(e, t)
	if moved.movedDir = v.state.Start.Dir; moved.movedDir != "" {
		if inside, err := filepath.Rel(from, moved.movedDir); err == nil && filepath.IsLocal(inside) {
			moved.movedDir = filepath.Join(e.project, inside)
		}
	}
	return moved, moved.foldTo(ctx, v.stored, nil)
}

// jsonPrefix is how a JSON string starts that begins with a path, followed by end.
func jsonPrefix(path, end string) []byte {
	quoted, _ := json.Marshal(path) // a string always has a JSON form
	return append(quoted[:len(quoted)-1], end...)
}
