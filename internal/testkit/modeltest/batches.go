package modeltest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/config"
)

// Step names a request of a Batch API.
type Step string

// The steps. Anthropic's API has no Upload or Delete.
const (
	Upload   Step = "upload"
	Create   Step = "create"
	List     Step = "list"
	Look     Step = "look"
	Download Step = "download"
	Cancel   Step = "cancel"
	Delete   Step = "delete"
	Direct   Step = "direct" // a call outside any batch
)

// Expired and Stuck are values of Answer.Status for a line that is never run. A stuck one keeps its
// batch from ending until that is cancelled.
const (
	Expired = -1
	Stuck   = -2
)

// Batch is one that the server has been given.
type Batch struct {
	ID    string
	Lines int

	created           time.Time
	request           map[string]any // of OpenAI's create
	lines             []batchLine
	started           bool
	cancelled, tooBig bool
}

type batchLine struct {
	id     string
	call   Call
	answer Answer
}

func (b *Batch) ended() bool {
	return b.tooBig || b.cancelled || b.started && !slices.ContainsFunc(b.lines, func(l batchLine) bool { return l.answer.Status == Stuck })
}

// Exchange is a request and its answer, of which a download has one for each line.
type Exchange struct {
	Step              Step
	Request, Response string
}

// BatchServer is a stand-in for the Batch APIs of OpenAI and Anthropic. Its replies are scripted. A batch is
// worked on when it is first looked at. Set its fields ahead of the requests that they are for.
type BatchServer struct {
	*Server
	// QueueLines, when set, is how many lines may be unfinished at once.
	QueueLines int

	intercept atomic.Pointer[Interceptor]
	lock      sync.Mutex
	idle      bool
	files     map[string][]byte
	uploads   int
	batches   []*Batch
	exchanges []Exchange
}

// StartBatches starts a server. With record it keeps its calls and exchanges.
func StartBatches(answer func(Call) Answer, record bool) *BatchServer {
	s := &BatchServer{Server: &Server{answer: answer, record: record}, files: map[string][]byte{}}
	routes := http.NewServeMux()
	handle := func(pattern string, step Step, usual http.HandlerFunc) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if intercept := s.intercept.Load(); intercept == nil || !(*intercept)(step, w, r, usual) {
				usual(w, r)
			}
		})
	}
	route := func(pattern string, step Step, reply func(r *http.Request, body []byte) (int, []any)) {
		handle(pattern, step, func(w http.ResponseWriter, r *http.Request) { s.respond(step, w, r, reply) })
	}
	s.routeOpenAI(route)
	s.routeAnthropic(route)
	handle("POST /v1/chat/completions", Direct, s.serve)
	handle("POST /v1/messages", Direct, s.serve)
	s.http = httptest.NewServer(routes)
	s.URL = s.http.URL + "/v1"
	return s
}

// Interceptor may answer a request itself, by returning true. It gets the usual handler, which it may call.
type Interceptor func(step Step, w http.ResponseWriter, r *http.Request, usual http.Handler) bool

// Intercept gives each further request to an Interceptor first.
func (s *BatchServer) Intercept(with Interceptor) { s.intercept.Store(&with) }

type router func(pattern string, step Step, reply func(r *http.Request, body []byte) (status int, values []any))

func (s *BatchServer) respond(step Step, w http.ResponseWriter, r *http.Request, reply func(*http.Request, []byte) (int, []any)) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var text bytes.Buffer
	s.lock.Lock()
	status, values := reply(r, body)
	for _, value := range values {
		line, _ := json.Marshal(value) // maps of texts and numbers
		text.Write(append(line, '\n'))
		if s.record {
			s.exchanges = append(s.exchanges, Exchange{step, string(body), string(line)})
		}
	}
	s.lock.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = text.WriteTo(w) // a client may hang up
}

// Settings returns those of a model on this server.
func (s *BatchServer) Settings(provider, name string) config.Model {
	return config.Model{Provider: provider, Model: name, BaseURL: s.URL}
}

// SetIdle keeps batches from being worked on, or lets them be.
func (s *BatchServer) SetIdle(idle bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.idle = idle
}

// Sizes gives the number of lines in each batch that was accepted, in order.
func (s *BatchServer) Sizes() (sizes []int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, b := range s.batches {
		if !b.tooBig {
			sizes = append(sizes, b.Lines)
		}
	}
	return sizes
}

// Files counts the uploads that have not been deleted.
func (s *BatchServer) Files() int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return len(s.files)
}

// Exchanges returns the recorded requests of the Batch APIs.
func (s *BatchServer) Exchanges() []Exchange {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Clone(s.exchanges)
}

type object = map[string]any

func failure(status int, kind, message string) (int, []any) {
	return status, []any{object{"type": "error", "error": object{"type": kind, "message": message}}}
}

var customID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// admit refuses what both hosts do, and marks a batch that the queue has no room for.
func (s *BatchServer) admit(b *Batch, mostLines int) error {
	seen := map[string]bool{}
	for _, l := range b.lines {
		if !customID.MatchString(l.id) || seen[l.id] || l.call.Get("stream").Exists() || l.call.Get("stream_options").Exists() || l.call.Model() == "" {
			return fmt.Errorf("line %q is not valid", l.id)
		}
		seen[l.id] = true
	}
	if b.Lines = len(b.lines); b.Lines == 0 || b.Lines > mostLines {
		return fmt.Errorf("a batch cannot have %d lines", b.Lines)
	}
	queued := b.Lines
	for _, other := range s.batches {
		if !other.ended() {
			queued += other.Lines
		}
	}
	b.ID, b.created, b.tooBig = fmt.Sprint("batch_", len(s.batches)+1), time.Now(), s.QueueLines > 0 && queued > s.QueueLines
	return nil
}

// with hands on the batch that a request names.
func (s *BatchServer) with(use func(*Batch) []any) func(*http.Request, []byte) (int, []any) {
	return func(r *http.Request, _ []byte) (int, []any) {
		if at := slices.IndexFunc(s.batches, func(b *Batch) bool { return b.ID == r.PathValue("id") }); at >= 0 {
			return http.StatusOK, use(s.batches[at])
		}
		return failure(http.StatusNotFound, "not_found_error", "no such batch")
	}
}

func (s *BatchServer) work(b *Batch) *Batch {
	if s.idle || b.started || b.ended() {
		return b
	}
	b.started = true
	for i := range b.lines {
		l := &b.lines[i]
		s.note(&l.call)
		l.answer = s.answer(l.call)
		l.answer.Usage = l.answer.usage(l.call)
		l.call.Body = ""
	}
	slices.Reverse(b.lines) // neither host keeps the order
	return b
}

// page lists two batches at a time, the newest first.
func (s *BatchServer) page(after string, show func(*Batch) object) (int, []any) {
	all := slices.Clone(s.batches)
	slices.Reverse(all)
	all = all[slices.IndexFunc(all, func(b *Batch) bool { return b.ID == after })+1:]
	page := object{"has_more": len(all) > 2}
	data := []object{}
	for _, b := range all[:min(2, len(all))] {
		data, page["last_id"] = append(data, show(s.work(b))), b.ID
	}
	page["data"] = data
	return http.StatusOK, []any{page}
}

// run reports whether a line got its answer, and if not, whether it was cancelled or expired.
func (b *Batch) run(l batchLine) (ran, cancelled bool) {
	return b.started && l.answer.Status >= 0, !b.started || l.answer.Status == Stuck
}
