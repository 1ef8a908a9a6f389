package web

import (
	"context"
	"hash/crc32"
	"sync"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/orchestrator"
)

// tag is on a run from when a server is asked to work on it until it ends, or pauses for a person, a
// budget or a provider. So a server that starts knows which runs to resume.
const tag = "serve"

// marks keeps the tag on a run for as long as any start of it is outstanding: an answer can start a
// run again before the work that put the question has been cleared away.
type marks struct {
	engine *orchestrator.Engine
	shards [64]shard // so that the writes for different runs can share a commit
}

type shard struct {
	sync.Mutex
	starts map[string]int
}

func (m *marks) lock(id string) *shard {
	s := &m.shards[crc32.ChecksumIEEE([]byte(id))%uint32(len(m.shards))]
	s.Lock()
	if s.starts == nil {
		s.starts = map[string]int{}
	}
	return s
}

// retag leaves any other tag alone, since a chat finds its runs by theirs.
func (m *marks) retag(ctx context.Context, id, from, to string) error {
	run, err := m.engine.Summary(ctx, id)
	if err != nil || run.Tag != from {
		return err
	}
	return engineapi.Of(m.engine).SetTag(id, to)
}

func (m *marks) add(ctx context.Context, id string) error {
	s := m.lock(id)
	defer s.Unlock()
	err := m.retag(ctx, id, "", tag)
	if err == nil {
		s.starts[id]++
	}
	return err
}

// remove ends a start. The tag stays on a run that is unfinished.
func (m *marks) remove(id string, unfinished bool) error {
	s := m.lock(id)
	defer s.Unlock()
	s.starts[id]--
	if s.starts[id] > 0 {
		return nil
	}
	delete(s.starts, id)
	if unfinished {
		return nil
	}
	return m.retag(context.Background(), id, tag, "")
}
