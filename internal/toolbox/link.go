package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/proc"
	"github.com/baton/baton/internal/support/sizes"
)

const (
	stderrTailBytes = 1500
	// partingTime is how long a server has to leave by itself, or to hear that we are leaving.
	partingTime = 200 * time.Millisecond
)

// link is the way to an MCP server.
type link struct {
	transport mcp.Transport
	// cut frees what the link holds. It may be called more than once.
	cut func()
	// howEnded says how a server ended, once the link is cut.
	howEnded func() string
	// badRequest is set once the server has answered with HTTP status 400.
	badRequest *atomic.Bool
}

func dial(declared config.Tool, workspace string) (*link, error) {
	if declared.MCPURL != "" {
		return dialHTTP(declared)
	}
	return dialStdio(declared, workspace)
}

func dialStdio(declared config.Tool, workspace string) (*link, error) {
	reader, writer := io.Pipe()
	stderr := &lastBytes{}
	child, err := proc.Start(proc.Spec{Args: declared.MCP, Dir: workspace, Env: proc.Environment(declared.Env)}, writer, stderr)
	if err != nil {
		return nil, err
	}
	go func() {
		<-child.Done()
		_ = writer.Close()
	}()
	return &link{
		transport:  &mcp.IOTransport{Reader: reader, Writer: child.Stdin, MaxLineLength: sizes.MaxReplyBytes},
		badRequest: new(atomic.Bool),
		cut: sync.OnceFunc(func() {
			_ = child.Stdin.Close()
			_ = reader.Close()
			select {
			case <-child.Done():
			case <-time.After(partingTime):
				child.Stop()
			}
		}),
		howEnded: func() (words string) {
			if err := child.Wait(); err != nil {
				words = " (" + err.Error() + ")"
			}
			if text := strings.TrimSpace(validText(stderr.text)); text != "" {
				words += "\nThe end of its stderr:\n" + text
			}
			return words
		},
	}, nil
}

// lastBytes keeps the end of what is written to it.
type lastBytes struct{ text string }

func (l *lastBytes) Write(p []byte) (int, error) {
	l.text = tail(l.text+string(p), stderrTailBytes)
	return len(p), nil
}

func dialHTTP(declared config.Tool) (*link, error) {
	endpoint, err := url.Parse(declared.MCPURL)
	if err != nil {
		return nil, err
	}
	carrier := &carrier{endpoint: endpoint, base: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 32}}
	if declared.TokenEnv != "" {
		if carrier.token = strings.TrimSpace(os.Getenv(declared.TokenEnv)); carrier.token == "" {
			return nil, fmt.Errorf("its token is missing: set %s", declared.TokenEnv)
		}
	}
	return &link{
		transport: &mcp.StreamableClientTransport{
			Endpoint: declared.MCPURL, HTTPClient: &http.Client{Transport: carrier},
			DisableStandaloneSSE: true, MaxEventSize: -1, // the carrier bounds the whole reply
		},
		badRequest: &carrier.badRequest,
		cut:        carrier.base.CloseIdleConnections,
		howEnded: func() string {
			if carrier.flooded.Load() {
				return fmt.Sprintf(" (a reply exceeded the limit of %d bytes; ask for less)", sizes.MaxReplyBytes)
			}
			return ""
		},
	}, nil
}

// carrier sends requests to one server only, with its token, and bounds the replies.
type carrier struct {
	endpoint *url.URL
	token    string
	base     *http.Transport

	flooded, badRequest atomic.Bool
}

func (c *carrier) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != c.endpoint.Scheme || request.URL.Host != c.endpoint.Host {
		return nil, fmt.Errorf("it redirects to %s://%s; if you trust that address, put it in the agent file",
			request.URL.Scheme, request.URL.Host)
	}
	ctx := request.Context()
	if request.Method == http.MethodDelete { // the goodbye, whose reply is not read
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, partingTime)
		defer cancel()
	}
	request = request.Clone(ctx)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusBadRequest {
		c.badRequest.Store(true)
	}
	response.Body = boundedBody{http.MaxBytesReader(nil, response.Body, sizes.MaxReplyBytes), &c.flooded}
	return response, nil
}

// boundedBody notes that its bound was passed, since the SDK reports only a lost reply.
type boundedBody struct {
	io.ReadCloser
	flooded *atomic.Bool
}

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		b.flooded.Store(true)
	}
	return n, err
}
