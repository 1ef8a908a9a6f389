package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

//go:embed openapi.json static templates
var files embed.FS

func serveFile(name string) handler {
	content, _ := files.ReadFile(name) // it is embedded
	version := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", version)
		http.ServeFileFS(w, r, files, name)
		return nil
	}
}

func (s *Server) pageRoutes() []route {
	routes := []route{
		{"GET", "/{$}", s.runsPage},
		{"GET", "/inbox", s.inboxPage},
		{"GET", "/new", s.startPage},
		{"GET", "/batches", s.batchesPage},
		{"GET", "/batches/{batch}", s.batchPage},
		{"GET", "/evaluations", s.evaluationsPage},
		{"GET", "/evaluations/{evaluation}", s.evaluationPage},
		{"GET", "/runs/{run}", s.runPage},
		{"GET", "/runs/{run}/tasks/{task}", s.taskPage},
		{"GET", "/runs/{run}/changes", s.changesPage},
		{"GET", "/runs/{run}/tasks/{task}/changes", s.changesPage},
		{"GET", "/runs/{run}/turns/{seq}", s.turnPage},
	}
	static, _ := fs.Glob(files, "static/*") // the pattern is valid
	for _, name := range static {
		routes = append(routes, route{"GET", "/" + name, serveFile(name)})
	}
	return routes
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"ago": ago, "bar": bar, "cost": term.Cost, "count": count, "diffOf": questionDiff, "digits": digits, "took": took,
		"describe": orchestrator.Describe, "line": term.Line, "note": term.NoteText, "safe": term.Safe, "segment": url.PathEscape,
		"givenIn": givenIn, "markdown": markdown, "resultOf": resultOf, "verbatim": verbatim,
		"add":  func(a, b int) int { return a + b },
		"sub":  func(a, b int) int { return a - b },
		"pair": func(run, item any) map[string]any { return map[string]any{"Run": run, "Item": item} },
	}).ParseFS(files, "templates/*.html"))
})

// page is what a template is given.
type page struct {
	Title   string
	Section string // of the navigation
	// Events is the stream that says when the page is out of date. Without one it is polled, unless Still.
	Events string
	Still  bool
	// Address is where the page stays as it is now, if the one that was asked for would show something else later.
	Address string
	Data    any

	Waiting string // how many questions wait for a person
	address *url.URL
}

// Link is the page's own address with some of its query replaced. An empty value takes a name out.
func (p page) Link(pairs ...any) string {
	query := p.address.Query()
	for i := 0; i < len(pairs); i += 2 {
		name, value := fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1])
		query.Set(name, value)
		if value == "" {
			query.Del(name)
		}
	}
	return (&url.URL{Path: p.address.Path, RawPath: p.address.RawPath, RawQuery: query.Encode()}).String()
}

func (s *Server) show(w http.ResponseWriter, r *http.Request, name string, p page) error {
	waiting, err := s.countQuestions(r.Context(), "")
	if err != nil {
		return err
	}
	p.Waiting, p.address = waiting, r.URL
	body, err := render(name, p)
	if err == nil {
		send(w, http.StatusOK, htmlType, s.access.addPasses(body))
	}
	return err
}

const htmlType = "text/html; charset=utf-8"

func render(name string, p page) ([]byte, error) {
	var body bytes.Buffer
	err := templates().ExecuteTemplate(&body, name+".html", p)
	return body.Bytes(), err
}

func showError(w http.ResponseWriter, r *http.Request, status int, cause error) error {
	if status == http.StatusUnauthorized {
		return showSignIn(w, r)
	}
	body, err := render("error", page{Title: http.StatusText(status), Still: true, Data: cause.Error()})
	if err == nil {
		send(w, status, htmlType, body)
	}
	return err
}

// digits writes a number with its thousands set apart.
func digits(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", digits(n/1000), n%1000)
}

func count(n int, noun string) string {
	return strings.Replace(term.Count(n, noun), fmt.Sprint(n), digits(n), 1)
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	default:
		return t.Format("2 Jan 2006")
	}
}

func took(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	}
}

// stripe is a part of a bar, in per cent of its length.
type stripe struct {
	Class       string
	Left, Width float64
}

// bar lays counts by status out along a progress bar.
func bar(total int, counts map[string]int) []stripe {
	var stripes []stripe
	left := 0.0
	for _, status := range []string{"done", "failed", "cancelled", "skipped", "paused", "validating", "in_progress", "running"} {
		if n := counts[status]; n > 0 {
			width := 100 * float64(n) / float64(max(total, n))
			stripes, left = append(stripes, stripe{status, left, width}), left+width
		}
	}
	return stripes
}
