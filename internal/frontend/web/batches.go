package web

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// listedBatch sums up the current file of a batch, at a cost that does not grow with its rows.
type listedBatch struct {
	ID      string    `json:"batch"`
	Agent   string    `json:"agent"`
	Live    bool      `json:"live"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	batch.Overview
}

// wholeBatch adds what the batch has left with Batch APIs.
type wholeBatch struct {
	listedBatch
	// Reserved is the most that the Submitted calls may cost.
	Submitted   int          `json:"submitted,omitempty"`
	Reserved    float64      `json:"reserved,omitempty"`
	Submissions []submission `json:"submissions,omitempty"`
}

// submission is calls that stand with a Batch API, or are on their way to one.
type submission struct {
	ID        string    `json:"id"` // the provider's
	Model     string    `json:"model"`
	Calls     int       `json:"calls"`
	Finished  int       `json:"finished"`
	Created   time.Time `json:"created"`
	Withdrawn bool      `json:"withdrawn,omitempty"`
}

func (s *Server) sumUp(ctx context.Context, stored journal.Batch) (b listedBatch, err error) {
	b = listedBatch{ID: stored.ID, Agent: stored.Name, Live: stored.Live, Started: stored.Created, Updated: stored.Updated}
	b.Overview, err = batch.Survey(ctx, engineapi.Of(s.Engine).Store(), stored)
	return b, err
}

const listedBatches = 100

func (s *Server) findBatches(ctx context.Context) ([]listedBatch, error) {
	stored, err := engineapi.Of(s.Engine).Store().Batches(ctx, listedBatches)
	batches := make([]listedBatch, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		batches[i], err = s.sumUp(ctx, stored[i])
	}
	return batches, err
}

// batchAsked returns the batch in an address.
func (s *Server) batchAsked(r *http.Request) (journal.Batch, error) {
	stored, err := engineapi.Of(s.Engine).Store().Batch(r.Context(), r.PathValue("batch"))
	if err != nil {
		return stored, fmt.Errorf("batch %q: %w", r.PathValue("batch"), err)
	}
	return stored, nil
}

func (s *Server) readBatch(ctx context.Context, stored journal.Batch) (b wholeBatch, err error) {
	if b.listedBatch, err = s.sumUp(ctx, stored); err != nil {
		return b, err
	}
	outstanding, err := engineapi.Of(s.Engine).Store().Outstanding(ctx, stored.ID)
	if err != nil {
		return b, err
	}
	b.Submitted, b.Reserved = outstanding.Lines, outstanding.Reserved
	standing, err := engineapi.Of(s.Engine).Store().Submissions(ctx, stored.ID)
	for _, u := range standing {
		b.Submissions = append(b.Submissions, submission{u.Remote, u.Model, u.Lines, u.Finished, u.Created, u.Withdrawn != ""})
	}
	return b, err
}

func (s *Server) listBatches(w http.ResponseWriter, r *http.Request) error {
	batches, err := s.findBatches(r.Context())
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, map[string]any{"batches": batches})
}

func (s *Server) getBatch(w http.ResponseWriter, r *http.Request) error {
	stored, err := s.batchAsked(r)
	if err != nil {
		return err
	}
	b, err := s.readBatch(r.Context(), stored)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, b)
}

func (s *Server) batchesPage(w http.ResponseWriter, r *http.Request) error {
	batches, err := s.findBatches(r.Context())
	if err != nil {
		return err
	}
	return s.show(w, r, "batches", page{Title: "Batches", Section: "batches", Data: map[string]any{
		"Batches": batches, "Capped": len(batches) == listedBatches,
	}})
}

// Title names a batch by its agent and its rows.
func (b listedBatch) Title() string { return titleOf(b.Agent, b.Source) }

func titleOf(agent, source string) string {
	if source == "" {
		return agent
	}
	return agent + " on " + path.Base(source)
}

// Counts are the rows by status, as a template takes them.
func (b listedBatch) Counts() map[string]int {
	counts := map[string]int{}
	for status, rows := range b.Statuses {
		counts[string(status)] = rows
	}
	return counts
}

// Over counts the rows whose run has ended.
func (b listedBatch) Over() (rows int) {
	for status, n := range b.Statuses {
		if status.Over() {
			rows += n
		}
	}
	return rows
}

// Status is where the batch as a whole stands.
func (b listedBatch) Status() orchestrator.Status {
	switch {
	case b.Live, b.Statuses[orchestrator.Running] > 0:
		return orchestrator.Running
	case b.Over() < b.Total:
		return orchestrator.Paused
	case b.Statuses[orchestrator.Done] < b.Over():
		return orchestrator.Failed
	default:
		return orchestrator.Done
	}
}
