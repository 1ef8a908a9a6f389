package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
)

const (
	maxStartTime   = 2 * time.Minute // npx may have to download the server
	maxServerTools = 1000
	maxToolPages   = 200
)

// server is one life of an MCP server.
type server struct {
	// ctx ends when the server is lost or stopped, and its cause says why.
	ctx  context.Context
	stop context.CancelCauseFunc

	ready    chan struct{} // the rest is set
	startErr error
	link     *link
	session  *mcp.ClientSession
	offers   []offer
}

// offer is a tool as its server describes it.
type offer struct {
	presets.Tool
	readOnly  bool
	signature func() *signature
}

func newServer(ctx context.Context) *server {
	ctx, stop := context.WithCancelCause(ctx)
	return &server{ctx: ctx, stop: stop, ready: make(chan struct{})}
}

// serve starts the server and returns when nothing is left of it.
func (s *server) serve(declared config.Tool, workspace string) {
	var err error
	if s.link, err = dial(declared, workspace); err != nil {
		s.stop(err)
		s.startErr = err
		close(s.ready)
		return
	}
	// Cutting the link frees whatever is stuck on it.
	context.AfterFunc(s.ctx, s.link.cut)
	timeout := min(cmp.Or(declared.Timeout, defaultTimeout), maxStartTime)
	timer := time.AfterFunc(timeout, func() { s.stop(fmt.Errorf("it did not answer within %s", timeout)) })
	err = s.connect()
	timer.Stop()
	if err != nil {
		s.startErr = s.lose(err)
	}
	close(s.ready)
	if s.session == nil {
		return
	}
	var watching sync.WaitGroup
	watching.Go(func() { s.stop(cmp.Or(s.session.Wait(), errors.New("the connection ended"))) })
	<-s.ctx.Done()
	s.link.cut()
	_ = s.session.Close() // nobody is left to tell
	watching.Wait()
	s.link.cut() // saying goodbye may have opened a connection
}

// lose ends a server that has failed, and explains the failure.
func (s *server) lose(err error) error {
	s.stop(err)
	s.link.cut()
	return fmt.Errorf("%w%s", context.Cause(s.ctx), s.link.lastWords())
}

func (s *server) connect() (err error) {
	// Empty capabilities: by default the client offers roots, which servers put before their own arguments.
	options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	client := mcp.NewClient(&mcp.Implementation{Name: "baton", Version: "1"}, options)
	if s.session, err = client.Connect(s.ctx, s.link.transport, nil); err != nil {
		return err
	}
	cursor := ""
	for range maxToolPages {
		listed, err := s.session.ListTools(s.ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return fmt.Errorf("listing its tools: %w", err)
		}
		for _, tool := range listed.Tools {
			if tool != nil {
				s.offers = append(s.offers, offerOf(tool))
			}
		}
		if len(s.offers) > maxServerTools {
			break
		}
		if cursor = listed.NextCursor; cursor == "" {
			// A fixed order keeps prompts cacheable, and names the same, across restarts.
			slices.SortStableFunc(s.offers, func(a, b offer) int { return strings.Compare(a.Name, b.Name) })
			return nil
		}
	}
	return fmt.Errorf("its list of tools goes past %d tools or %d pages", maxServerTools, maxToolPages)
}

func offerOf(tool *mcp.Tool) offer {
	shape, _ := tool.InputSchema.(map[string]any)
	if shape == nil {
		shape = map[string]any{}
	}
	shape["type"] = "object"
	if shape["properties"] == nil {
		shape["properties"] = map[string]any{}
	}
	schema, _ := json.Marshal(shape) // decoded JSON always encodes
	return offer{
		Tool:     presets.Tool{Name: tool.Name, Description: cmp.Or(tool.Description, tool.Title), Schema: schema},
		readOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		signature: sync.OnceValue(func() *signature {
			s, err := newSignature(tool.Name, schema)
			if err != nil { // the server can still judge what Go cannot, such as a JavaScript pattern
				return signatureOf[map[string]any](tool.Name)
			}
			return s
		}),
	}
}
