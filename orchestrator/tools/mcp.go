package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/config"
)

const outcomeUnknown = "the outcome of this call is unknown, and the next call starts the server again"

// tools returns what a declared server offers. A tool keeps its own name if that is free.
func (p *pool) tools(ctx context.Context, name string, declared config.Tool, workspace string, taken names) ([]Tool, error) {
	s, err := p.acquire(ctx, declared, workspace)
	if err != nil {
		return nil, fmt.Errorf("the MCP server under tools.%s is not available: %w", name, err)
	}
	defer p.release(s)
	tools := make([]Tool, len(s.offers))
	for i, offer := range s.offers {
		tool := Tool{Tool: offer.Tool, Changes: !declared.ReadOnly && !offer.readOnly}
		shown := taken.claim(offer.Name, name+"_"+offer.Name)
		tool.Name = shown
		tool.Run = func(ctx context.Context, _ Site, args string) Result {
			signature := *offer.signature()
			signature.name = shown
			args, err := signature.check(args)
			if err != nil {
				return failure(shown, "", err)
			}
			params := &mcp.CallToolParams{Name: offer.Name, Arguments: json.RawMessage(args)}
			result, err := p.call(ctx, declared, workspace, params)
			if errors.Is(err, mcp.ErrSessionMissing) { // it has restarted, and did not take the call
				result, err = p.call(ctx, declared, workspace, params)
			}
			if err != nil {
				return failure(shown, brief(args), fmt.Errorf("MCP server %s: %w", name, err))
			}
			text := textOf(result)
			if result.IsError {
				return failure(shown, brief(args), errors.New(text))
			}
			return Result{Text: text, Line: line("🔌", shown, brief(args), byteCount(len(text)))}
		}
		tools[i] = tool
	}
	return tools, nil
}

func (p *pool) call(parent context.Context, declared config.Tool, workspace string, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	s, err := p.acquire(parent, declared, workspace)
	if err != nil {
		return nil, err
	}
	defer p.release(s)
	ctx, cancel := withTimeout(parent, declared.Timeout)
	defer cancel()

	// A write to a server that has stopped reading ignores the context.
	type reply struct {
		result *mcp.CallToolResult
		err    error
	}
	replied := make(chan reply, 1)
	go func() {
		result, err := s.session.CallTool(ctx, params)
		replied <- reply{result, err}
	}()
	select {
	case r := <-replied:
		if err = r.err; err == nil {
			return r.result, nil
		}
	case <-ctx.Done():
	case <-p.ctx.Done():
		return nil, errClosed
	}

	_, isRefusal := errors.AsType[*jsonrpc.Error](err)
	switch {
	case parent.Err() != nil:
		return nil, context.Cause(parent)
	case ctx.Err() != nil:
		p.retire(s)
		return nil, fmt.Errorf("%w; %s", context.Cause(ctx), outcomeUnknown)
	case errors.Is(err, mcp.ErrSessionMissing):
		p.retire(s)
		return nil, err
	case isRefusal && !errors.Is(err, mcp.ErrConnectionClosed):
		return nil, err
	}
	return nil, fmt.Errorf("it stopped working; %s: %w", outcomeUnknown, s.lose(err))
}

// textOf gives a result as text, and names the parts that have none.
func textOf(result *mcp.CallToolResult) string {
	var parts []string
	leftOut := func(kind string, data []byte) {
		parts = append(parts, fmt.Sprintf("[%d bytes of %s are left out: only text is passed on]", len(data), kind))
	}
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, c.Text)
		case *mcp.ImageContent:
			leftOut(c.MIMEType, c.Data)
		case *mcp.AudioContent:
			leftOut(c.MIMEType, c.Data)
		case *mcp.ResourceLink:
			parts = append(parts, strings.TrimSpace(c.Name+" <"+c.URI+"> "+c.Description))
		case *mcp.EmbeddedResource:
			if c.Resource != nil && len(c.Resource.Blob) > 0 {
				leftOut(c.Resource.URI, c.Resource.Blob)
			} else if c.Resource != nil {
				parts = append(parts, c.Resource.Text)
			}
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // decoded JSON always encodes
		return string(encoded)
	}
	return strings.Join(parts, "\n")
}
