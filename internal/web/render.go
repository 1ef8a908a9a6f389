package web

import (
	"embed"
	"net/http"
)

//go:embed openapi.json
var files embed.FS

func serveFile(name string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		http.ServeFileFS(w, r, files, name)
		return nil
	}
}

func (s *Server) pageRoutes() []route { return nil }

func (s *Server) showError(w http.ResponseWriter, _ *http.Request, status int, err error) error {
	http.Error(w, err.Error(), status)
	return nil
}
