package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/orchestrator"
)

// batch is a batch summed up, at a cost that does not grow with its rows.
type batch struct {
	ID       string             `json:"batch"`
	Agent    string             `json:"agent"`
	Source   string             `json:"source"`
	Total    int                `json:"rows"`
	Live     bool               `json:"live"`
	Started  time.Time          `json:"started"`
	Updated  time.Time          `json:"updated"`
	Statuses map[string]int     `json:"statuses"`
	Causes   []cause            `json:"causes"`
	Usage    orchestrator.Usage `json:"usage"` // of replaced runs too, which were paid for
}

// cause counts the runs whose stops are of one group.
type cause struct {
	Status orchestrator.Status `json:"status"`
	Group  string              `json:"cause"`
	Runs   int                 `json:"runs"`
}

func byFrequency(a, b cause) int {
	return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Group, b.Group), cmp.Compare(a.Status, b.Status))
}

func (s *Server) sumUp(ctx context.Context, stored journal.Batch) (batch, error) {
	b := batch{
		ID: stored.ID, Agent: stored.Name, Source: stored.Source, Total: stored.Total, Live: stored.Live,
		Started: stored.Created, Updated: stored.Updated, Statuses: map[string]int{}, Causes: []cause{},
	}
	tallies, err := s.Engine.Store().Tallies(ctx, stored.ID)
	for _, t := range tallies {
		b.Usage = b.Usage.Plus(t.Usage, 1)
		if t.Replaced {
			continue
		}
		b.Statuses[t.Status] += t.Runs
		if t.Group != "" {
			b.Causes = append(b.Causes, cause{orchestrator.Status(t.Status), t.Group, t.Runs})
		}
	}
	slices.SortFunc(b.Causes, byFrequency)
	return b, err
}

const listedBatches = 100

func (s *Server) findBatches(ctx context.Context) ([]batch, error) {
	stored, err := s.Engine.Store().Batches(ctx, listedBatches)
	batches := make([]batch, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		batches[i], err = s.sumUp(ctx, stored[i])
	}
	return batches, err
}

func (s *Server) findBatch(ctx context.Context, id string) (batch, error) {
	stored, err := s.Engine.Store().Batch(ctx, id)
	if err != nil {
		return batch{}, fmt.Errorf("batch %q: %w", id, err)
	}
	return s.sumUp(ctx, stored)
}

func (s *Server) listBatches(w http.ResponseWriter, r *http.Request) error {
	batches, err := s.findBatches(r.Context())
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, map[string]any{"batches": batches})
}

func (s *Server) getBatch(w http.ResponseWriter, r *http.Request) error {
	b, err := s.findBatch(r.Context(), r.PathValue("batch"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, b)
}
