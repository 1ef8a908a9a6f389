// Package wire is what the HTTP providers have in common: where a key may go, the deadlines and
// bounds of a call, and what each kind of failure means.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/presets"
)

const (
	defaultTimeout = 10 * time.Minute
	// A reasoning model can think for minutes without sending a byte.
	leastSilence = 5 * time.Minute
	// A batch keeps a connection for each call in flight.
	idleConnections = 4096
	maxRedirects    = 5
	maxErrorBytes   = 64 << 10
)

var client = sync.OnceValue(func() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: idleConnections,
			WriteBufferSize:     16 << 10, // most prompts fit
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 30 * time.Second,
			// Without pings, every retry would reuse an HTTP/2 connection that has gone dead.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
		},
		// Neither the key nor the prompt may leave the configured origin.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0].URL
			if next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || next.Method != via[0].Method || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
})

// Endpoint is one model's server.
type Endpoint struct {
	base     url.URL
	keyEnv   string
	timeout  time.Duration
	needsKey bool
	wantsV1  bool // its path lacks what most servers of its kind have
}

// NewEndpoint returns the model's server, which is at usual unless the model or the environment names another.
func NewEndpoint(model config.Model, usual string) (*Endpoint, error) {
	_, address := config.AddressInEnvironment(model.Provider)
	base, err := url.Parse(cmp.Or(model.BaseURL, address, usual))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The address is not quoted, since it may hold a password.
		return nil, fmt.Errorf("the address of model %q must be a URL that starts with http:// or https://", model.Model)
	}
	base.Path = strings.TrimRight(base.Path, "/")
	return &Endpoint{
		base: *base, keyEnv: model.APIKeyEnv, needsKey: config.NeedsKey(model), timeout: cmp.Or(model.Timeout, defaultTimeout),
		wantsV1: strings.HasSuffix(usual, "/v1") && !strings.Contains(base.Path, "/v1"),
	}, nil
}

// Hostname is the server's name, in lower case and without a port.
func (e *Endpoint) Hostname() string { return strings.ToLower(e.base.Hostname()) }

// Root is the address that an API's paths are relative to. It leaves out any of the given endings,
// which people paste along with the address, and the query, which Do puts back.
func (e *Endpoint) Root(endings ...string) string {
	root := e.base
	for _, ending := range endings {
		root.Path = strings.TrimSuffix(root.Path, ending)
	}
	root.Path += "/"
	root.RawQuery = ""
	return root.String()
}

func (e *Endpoint) key() string { return strings.TrimSpace(os.Getenv(e.keyEnv)) }

// Do sends a request with the key, and turns any answer but a success into a *presets.Error. It is
// the HTTP client of the makers' SDKs, which therefore never see the key.
func (e *Endpoint) Do(request *http.Request) (*http.Response, error) {
	if size, err := strconv.ParseInt(request.Header.Get(SizeHeader), 10, 64); err == nil {
		request.ContentLength = size
	} else if request.ContentLength > 0 {
		// net/http sends headers and body in one write only if it can tell that the body is in memory.
		body := make([]byte, request.ContentLength)
		if _, err := io.ReadFull(request.Body, body); err != nil {
			return nil, err
		}
		setBody(request, body)
	}
	return e.send(request)
}

// Post is Do for a body that no SDK has encoded.
func (e *Endpoint) Post(ctx context.Context, address string, body any) (*http.Response, error) {
	encoded, err := Encode(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"baton"}}
	setBody(request, encoded)
	return e.send(request)
}

func (e *Endpoint) send(request *http.Request) (*http.Response, error) {
	if key := e.key(); key != "" || e.needsKey {
		if key == "" {
			return nil, e.fault(presets.Auth, "needs a key, but "+e.keyEnv+" is not set")
		}
		if strings.ContainsFunc(key, unicode.IsControl) {
			return nil, e.fault(presets.Auth, "needs a key, but "+e.keyEnv+" holds a line break or another control character")
		}
		request.Header.Set("Authorization", "Bearer "+key)
	}
	request.URL.RawQuery = strings.Trim(e.base.RawQuery+"&"+request.URL.RawQuery, "&")
	response, err := client().Do(request)
	if err != nil {
		return nil, e.unreachable(err)
	}
	noteStatus(request.Context(), response.StatusCode)
	if successful(response.StatusCode) {
		return response, nil
	}
	defer response.Body.Close()
	if target, err := response.Location(); err == nil && response.StatusCode < http.StatusBadRequest {
		return nil, e.fault(presets.Setup, fmt.Sprintf("redirects to %s://%s%s (%d); if you trust that address, put it in base_url",
			target.Scheme, target.Host, target.Path, response.StatusCode))
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status is enough to go on
	fault := e.refusal(response.StatusCode, body)
	fault.RetryAfter = max(fault.RetryAfter, retryAfter(response.Header, time.Now()))
	return nil, fault
}

func successful(status int) bool { return status < http.StatusMultipleChoices }

func (e *Endpoint) unreachable(err error) *presets.Error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return e.fault(presets.Setup, "offers no trusted connection: "+errors.Unwrap(err).Error())
	}
	// The outer error repeats the whole address, query included.
	return e.fault(presets.Outage, "could not be reached: "+cmp.Or(errors.Unwrap(err), err).Error())
}

// Reader builds a reply from the JSON events of one response.
type Reader interface {
	// Read takes in one event. The last may be Done.
	Read(event []byte) error
	// Reply is called once the response is over.
	Reply() (presets.Reply, error)
	// Spent returns the usage that was reported, if any, and the bytes of output, however far the
	// response got. Call puts them in the reply.
	Spent() (usage *presets.Usage, streamed int)
}

// Call makes one call under the model's deadlines. send must go through Do. Beside an error, the
// reply holds only what the call may have cost.
func (e *Endpoint) Call(ctx context.Context, reader Reader, send func(context.Context) (*http.Response, error)) (presets.Reply, error) {
	call, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	total := time.AfterFunc(e.timeout, func() { cancel(fmt.Errorf("did not finish its reply within the timeout of %v", e.timeout)) })
	defer total.Stop()
	silence := max(leastSilence, e.timeout/2)
	idle := time.AfterFunc(silence, func() { cancel(fmt.Errorf("sent nothing for %v; a longer timeout allows more", silence)) })
	defer idle.Stop()

	call, delivery := trackDelivery(call)
	reply, err := e.exchange(call, reader, send, func() { idle.Reset(silence) })
	reply.Usage, reply.Streamed = reader.Spent()
	if err == nil {
		return reply, nil
	}
	fault := e.classify(err)
	partial := presets.Reply{Usage: reply.Usage, Streamed: reply.Streamed, Bill: delivery.bill(reply, err, fault.Fault)}
	switch {
	case ctx.Err() != nil:
		return partial, ctx.Err()
	case call.Err() != nil:
		fault = e.fault(presets.Outage, context.Cause(call).Error())
		fault.Unfinished = partial.Bill == presets.Billed
		return partial, fault
	}
	fault.Unfinished = fault.Fault == presets.Outage && reply.Streamed > 0
	return failure(partial, fault)
}

func (e *Endpoint) exchange(ctx context.Context, reader Reader, send func(context.Context) (*http.Response, error), alive func()) (presets.Reply, error) {
	response, err := send(ctx)
	if err != nil {
		if _, classified := errors.AsType[*presets.Error](err); !classified {
			err = ReplyError{presets.Invalid, "could not be sent this request: " + err.Error()}
		}
		return presets.Reply{}, err
	}
	defer response.Body.Close()
	if err := readEvents(response, alive, reader.Read); err != nil {
		return presets.Reply{}, err
	}
	return reader.Reply()
}
