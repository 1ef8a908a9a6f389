package web

import (
	"errors"
	"mime"
	"net/http"
	"strings"

	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/orchestrator"
)

// getAttachment serves an image or a PDF that was stored for a run. Its type comes from its bytes, and
// is never one that can hold a page.
func (s *Server) getAttachment(w http.ResponseWriter, r *http.Request) error {
	run, digest := r.PathValue("run"), r.PathValue("digest")
	data, err := engineapi.Of(s.Engine).Store().BlobOf(r.Context(), run, digest)
	kind := attach.TypeOf(data)
	if errors.Is(err, orchestrator.ErrNotFound) || err == nil && kind == "" {
		return refuse(http.StatusNotFound, "run %s has no attachment %s", run, digest)
	} else if err != nil {
		return err
	}
	name := attach.Ref{Name: digest, Type: kind}.FileName()
	w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": name}))
	send(w, http.StatusOK, string(kind), data)
	return nil
}

// given is a text that went into a run, with the attachments that it refers to.
type given struct {
	Run, Text   string
	Cut         bool
	Attachments []attach.Ref
}

// givenIn leaves out a text that is only a reference, and cuts a long one.
func givenIn(run, text string) given {
	const most = 100_000
	if ref, is := attach.Parse(text); is {
		return given{Run: run, Attachments: []attach.Ref{ref}}
	}
	shown := given{Run: run, Text: text, Attachments: attach.Find(text)}
	if len(text) > most {
		shown.Text, shown.Cut = strings.ToValidUTF8(text[:most], ""), true
	}
	return shown
}
