package acp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

const (
	// tagPrefix and the thread's folder make the tag of its run.
	tagPrefix = "acp:"
	listPage  = 50
)

func (s *server) NewSession(ctx context.Context, request sdk.NewSessionRequest) (_ sdk.NewSessionResponse, err error) {
	defer s.settle(&err)
	if info, err := os.Stat(request.Cwd); err != nil || !info.IsDir() || !filepath.IsAbs(request.Cwd) {
		return sdk.NewSessionResponse{}, refuse(codeInvalidParams, "cwd %q is not the absolute path of a folder", request.Cwd)
	}
	cwd := filepath.Clean(request.Cwd)
	id, err := s.engine.Create(ctx, s.Agent, s.runIn(cwd))
	if err == nil {
		err = s.open(ctx, sdk.SessionId(id), cwd, request.McpServers, false)
	}
	return sdk.NewSessionResponse{SessionId: sdk.SessionId(id)}, err
}

// runIn describes the chats of the threads in a folder.
func (s *server) runIn(cwd string) orchestrator.RunOptions {
	return orchestrator.RunOptions{Chat: true, Dir: cwd, Inputs: s.Inputs, Tag: tagPrefix + cwd}
}

func (s *server) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (_ sdk.LoadSessionResponse, err error) {
	defer s.settle(&err)
	return sdk.LoadSessionResponse{}, s.open(ctx, request.SessionId, request.Cwd, request.McpServers, true)
}

func (s *server) ResumeSession(ctx context.Context, request sdk.ResumeSessionRequest) (_ sdk.ResumeSessionResponse, err error) {
	defer s.settle(&err)
	return sdk.ResumeSessionResponse{}, s.open(ctx, request.SessionId, request.Cwd, request.McpServers, false)
}

func (s *server) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (_ sdk.CloseSessionResponse, err error) {
	defer s.settle(&err)
	if _, err = s.thread(request.SessionId); err == nil {
		s.replace(request.SessionId, nil)
	}
	return sdk.CloseSessionResponse{}, err
}

// ListSessions leaves out the threads in which nothing was said.
func (s *server) ListSessions(ctx context.Context, request sdk.ListSessionsRequest) (_ sdk.ListSessionsResponse, err error) {
	defer s.settle(&err)
	list, filter := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}, orchestrator.Filter{Agent: s.Agent.Name, Single: true}
	if request.Cwd != nil {
		filter.Tag = tagPrefix + filepath.Clean(*request.Cwd)
	}
	if request.Cursor != nil {
		if filter.Before, err = strconv.ParseInt(*request.Cursor, 10, 64); err != nil {
			return list, refuse(codeInvalidParams, "%q is not a cursor from an earlier list", *request.Cursor)
		}
	}
	for run, err := range s.engine.Runs(ctx, filter) {
		if err != nil {
			return list, err
		}
		cwd, isThread := strings.CutPrefix(run.Tag, tagPrefix)
		if !isThread {
			continue
		}
		if shown, err := s.engine.Show(ctx, run.Run); err == nil && len(shown.Chat) > 0 { // a damaged run must not hide the rest
			list.Sessions = append(list.Sessions, sdk.SessionInfo{
				SessionId: sdk.SessionId(run.Run), Cwd: cwd, Title: new(term.Line(shown.Chat[0].Ask, 80)), UpdatedAt: new(run.Updated.Format(time.RFC3339)),
			})
		}
		if len(list.Sessions) == listPage {
			list.NextCursor = new(strconv.FormatInt(run.Cursor, 10))
			break
		}
	}
	return list, nil
}

// open makes a stored thread ready for prompts, in place of any open one with its id.
func (s *server) open(ctx context.Context, id sdk.SessionId, cwd string, servers []sdk.McpServer, replay bool) error {
	run, err := s.engine.Summary(ctx, string(id))
	home, isThread := strings.CutPrefix(run.Tag, tagPrefix)
	switch {
	case errors.Is(err, orchestrator.ErrNotFound):
		return refuse(codeNotFound, "%v", err)
	case err != nil:
		return err
	case !isThread || run.Run != string(id):
		return refuse(codeNotFound, "run %q is not an editor's thread", id)
	case !sameFolder(home, cwd):
		return refuse(codeInvalidParams, "this thread works in %s, and cannot move to %s; start a new one", home, cwd)
	}
	s.replace(id, nil)
	t, err := s.openThread(ctx, id, home, servers, replay)
	if err == nil {
		s.replace(id, t)
	}
	return err
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (s *server) thread(id sdk.SessionId) (*thread, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if t := s.threads[id]; t != nil {
		return t, nil
	}
	return nil, refuse(codeNotFound, "session %q is not open; load or resume it first", id)
}

// replace closes the thread that had an id, and gives the id to another or to none.
func (s *server) replace(id sdk.SessionId, t *thread) {
	s.mutex.Lock()
	old := s.threads[id]
	delete(s.threads, id)
	if t != nil {
		s.threads[id] = t
	}
	s.mutex.Unlock()
	if old != nil {
		old.close()
	}
}

func (s *server) closeAll() {
	var closing sync.WaitGroup
	s.mutex.Lock()
	for _, t := range s.threads {
		closing.Go(t.close)
	}
	s.mutex.Unlock()
	closing.Wait()
}
