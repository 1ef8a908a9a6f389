package toolbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/config"
)

const (
	// maxIdleServers bounds the servers that no call is using and no run holds.
	maxIdleServers = 8
	closeTimeout   = 1200 * time.Millisecond
)

var errClosed = errors.New("baton is shutting down")

// serverKey tells apart the servers that cannot be shared.
type serverKey struct {
	command, env, url, tokenEnv, workspace string
	timeout                                time.Duration
}

func keyOf(declared config.Tool, workspace string) serverKey {
	if declared.MCPURL != "" {
		workspace = "" // a remote server never learns it
	}
	return serverKey{
		command: strings.Join(declared.MCP, "\x00"), env: strings.Join(declared.Env, "\x00"),
		url: declared.MCPURL, tokenEnv: declared.TokenEnv, workspace: workspace, timeout: declared.Timeout,
	}
}

// pool shares MCP servers between calls and runs.
type pool struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mu      sync.Mutex
	servers map[serverKey]*pooled
	holds   map[string]int // by workspace
	clock   int            // counts uses
}

type pooled struct {
	*server
	key     serverKey
	users   int
	lastUse int
}

func newPool() *pool {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &pool{ctx: ctx, cancel: cancel, servers: map[serverKey]*pooled{}, holds: map[string]int{}}
}

// acquire returns a running server, which the caller must release.
func (p *pool) acquire(ctx context.Context, declared config.Tool, workspace string) (*pooled, error) {
	key := keyOf(declared, workspace)
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return nil, errClosed
	}
	s := p.servers[key]
	if s == nil || s.ctx.Err() != nil {
		s = &pooled{server: newServer(p.ctx), key: key}
		p.servers[key] = s
		p.running.Go(func() {
			s.serve(declared, workspace)
			p.retire(s)
		})
	}
	s.users++
	p.mu.Unlock()

	var err error
	select {
	case <-s.ready:
		err = s.startErr
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		p.release(s)
		return nil, err
	}
	return s, nil
}

func (p *pool) release(s *pooled) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clock++
	s.users, s.lastUse = s.users-1, p.clock
	if s.users == 0 && p.servers[s.key] != s {
		s.stop(nil)
	}
	p.trim()
}

// retire has later calls start a new server. Calls under way may finish on the old one.
func (p *pool) retire(s *pooled) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.servers[s.key] == s {
		delete(p.servers, s.key)
	}
}

func (p *pool) hold(workspace string) func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holds[workspace]++
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.holds[workspace]--
		if p.holds[workspace] == 0 {
			delete(p.holds, workspace)
		}
		p.trim()
	})
}

// trim ends the child processes that have been idle longest. The caller holds mu.
func (p *pool) trim() {
	if len(p.servers) <= maxIdleServers {
		return
	}
	var idle []*pooled
	for key, s := range p.servers {
		if s.users == 0 && key.url == "" && p.holds[key.workspace] == 0 {
			idle = append(idle, s)
		}
	}
	slices.SortFunc(idle, func(a, b *pooled) int { return a.lastUse - b.lastUse })
	for _, s := range idle[:max(len(idle)-maxIdleServers, 0)] {
		delete(p.servers, s.key)
		s.stop(nil)
	}
}

func (p *pool) close() error {
	p.mu.Lock()
	p.cancel(errClosed)
	p.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		p.running.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-time.After(closeTimeout):
		return errors.New("an MCP server did not end in time")
	}
}
