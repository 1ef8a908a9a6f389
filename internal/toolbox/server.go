package toolbox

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

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/toolschema"
)

const (
	maxStartTime   = 2 * time.Minute // npx may have to download the server
	maxServerTools = 1000
	maxToolPages   = 200

	lastVersionWithInitialize = "2025-11-25"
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
	name, description string
	readOnly          bool
	signature         func() *signature
}

func newServer(ctx context.Context) *server {
	ctx, stop := context.WithCancelCause(ctx)
	return &server{ctx: ctx, stop: stop, ready: make(chan struct{})}
}

// serve starts the server and returns when nothing is left of it.
func (s *server) serve(declared config.Tool, workspace string) {
	timeout := min(cmp.Or(declared.Timeout, defaultTimeout), maxStartTime)
	timer := time.AfterFunc(timeout, func() { s.stop(fmt.Errorf("it did not answer within %s", timeout)) })
	err := s.start(declared, workspace)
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
	if s.link == nil {
		return err
	}
	s.link.cut()
	return fmt.Errorf("%w%s", context.Cause(s.ctx), s.link.howEnded())
}

// start opens with initialize, and tries server/discover only on a server that refuses that. The other
// order is not safe: on server/discover, older SDKs exit or fall silent, which cannot be told from a slow
// start, and over HTTP they may stop serving anyone.
func (s *server) start(declared config.Tool, workspace string) error {
	err := s.connect(declared, workspace, lastVersionWithInitialize)
	if err != nil && s.refusesInitialize(err) {
		s.link.cut()
		err = s.connect(declared, workspace, "")
	}
	if err != nil {
		return err
	}
	return s.listTools()
}

// refusesInitialize reports a failure that a server may give if it speaks only versions without initialize.
func (s *server) refusesInitialize(err error) bool {
	codes := []int64{mcp.CodeUnsupportedProtocolVersion, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidRequest, jsonrpc.CodeInvalidParams}
	refusal, isRefusal := errors.AsType[*jsonrpc.Error](err)
	return isRefusal && slices.Contains(codes, refusal.Code) || s.link != nil && s.link.badRequest.Load()
}

// connect opens a session on a new link. An empty version stands for the latest.
func (s *server) connect(declared config.Tool, workspace, version string) (err error) {
	if s.link, err = dial(declared, workspace); err != nil {
		return err
	}
	// Cutting the link frees whatever is stuck on it.
	context.AfterFunc(s.ctx, s.link.cut)
	// Empty capabilities: by default the client offers roots, which servers put before their own arguments.
	options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	client := mcp.NewClient(&mcp.Implementation{Name: "baton", Version: "1"}, options)
	s.session, err = client.Connect(s.ctx, s.link.transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	return err
}

func (s *server) listTools() error {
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
			slices.SortStableFunc(s.offers, func(a, b offer) int { return strings.Compare(a.name, b.name) })
			return nil
		}
	}
	return fmt.Errorf("its list of tools goes past %d tools or %d pages", maxServerTools, maxToolPages)
}

func offerOf(tool *mcp.Tool) offer {
	return offer{
		name: tool.Name, description: cmp.Or(tool.Description, tool.Title),
		readOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		signature: sync.OnceValue(func() *signature {
			if schema, ok := tool.InputSchema.(map[string]any); ok {
				schema["type"] = "object" // the protocol allows no other
			}
			return newSignature(json.RawMessage(toolschema.Encode(tool.InputSchema)))
		}),
	}
}
