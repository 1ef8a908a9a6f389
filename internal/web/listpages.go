package web

import (
	"net/http"
	"path"
	"slices"

	"github.com/baton/baton/orchestrator"
)

// table is a filtered page of runs, below the causes that stopped them.
type table struct {
	runList
	Filter orchestrator.Filter
	Causes []cause
	// Sampled is how many failed runs Causes covers, when there are more.
	Sampled int
	Batch   *batch
}

// Statuses are those that a table can be filtered by.
func (table) Statuses() []orchestrator.Status { return statuses }

func (s *Server) readTable(r *http.Request) (t table, err error) {
	if t.Filter, err = readFilter(r); err == nil {
		t.runList, err = s.findRuns(r.Context(), t.Filter, runsPerPage)
	}
	return t, err
}

func (s *Server) runsPage(w http.ResponseWriter, r *http.Request) error {
	const sample = 100
	t, err := s.readTable(r)
	if err != nil {
		return err
	}
	failed, err := s.findRuns(r.Context(), orchestrator.Filter{Status: orchestrator.Failed, Agent: t.Filter.Agent, Single: t.Filter.Single}, sample)
	if err != nil {
		return err
	}
	for _, run := range failed.Runs {
		i := slices.IndexFunc(t.Causes, func(c cause) bool { return c.Group == run.Stop.Group })
		if i < 0 {
			i, t.Causes = len(t.Causes), append(t.Causes, cause{Status: run.Status, Group: run.Stop.Group})
		}
		t.Causes[i].Runs++
	}
	slices.SortFunc(t.Causes, byFrequency)
	if failed.Next != 0 {
		t.Sampled = sample
	}
	return s.show(w, r, "runs", page{Title: "Runs", Section: "runs", Data: t})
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

func (s *Server) batchPage(w http.ResponseWriter, r *http.Request) error {
	b, err := s.findBatch(r.Context(), r.PathValue("batch"))
	if err != nil {
		return err
	}
	t, err := s.readTable(r)
	if err != nil {
		return err
	}
	t.Batch, t.Causes = &b, b.Causes
	return s.show(w, r, "batch", page{Title: b.Title(), Section: "batches", Data: t})
}

// Title names a batch by its agent and its rows.
func (b batch) Title() string {
	if b.Source == "" {
		return b.Agent
	}
	return b.Agent + " on " + path.Base(b.Source)
}

// Over counts the rows whose run has ended.
func (b batch) Over() (rows int) {
	for status, n := range b.Statuses {
		if orchestrator.Status(status).Over() {
			rows += n
		}
	}
	return rows
}

// Status is where the batch as a whole stands.
func (b batch) Status() orchestrator.Status {
	switch {
	case b.Live:
		return orchestrator.Running
	case b.Over() < b.Total:
		return orchestrator.Paused
	case b.Statuses[string(orchestrator.Done)] < b.Over():
		return orchestrator.Failed
	default:
		return orchestrator.Done
	}
}

// Progress counts a listed run's closed tasks for its bar, in the colour of its status.
func (r listedRun) Progress() map[string]int {
	return map[string]int{string(r.Status): r.Tasks - r.OpenTasks}
}

// mostQuestions bounds the questions that are shown of one run.
const mostQuestions = 20

// Asked are the first of a run's questions.
func (r wholeRun) Asked() []orchestrator.Question {
	return r.Questions[:min(len(r.Questions), mostQuestions)]
}

func (s *Server) inboxPage(w http.ResponseWriter, r *http.Request) error {
	const runsShown = 20
	filter, err := readFilter(r)
	if err != nil {
		return err
	}
	filter.Waiting = true
	list, err := s.findRuns(r.Context(), filter, runsShown)
	runs := make([]wholeRun, len(list.Runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], _, err = s.read(r.Context(), list.Runs[i].Run)
	}
	if err != nil {
		return err
	}
	return s.show(w, r, "inbox", page{Title: "Inbox", Section: "inbox", Data: map[string]any{"Runs": runs, "Next": list.Next, "Filter": filter}})
}

func (s *Server) startPage(w http.ResponseWriter, r *http.Request) error {
	agents, err := s.Agents.list()
	if err != nil {
		return err
	}
	chosen := slices.IndexFunc(agents, func(a listedAgent) bool { return a.File == r.URL.Query().Get("agent") })
	if chosen < 0 {
		chosen = max(0, slices.IndexFunc(agents, func(a listedAgent) bool { return a.Problem == "" }))
	}
	return s.show(w, r, "start", page{Title: "New run", Section: "new", Still: true, Data: map[string]any{"Agents": agents, "Chosen": chosen}})
}
