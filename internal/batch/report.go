package batch

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/runtype"
	"github.com/baton/baton/orchestrator"
)

// Progress is where a batch stands.
type Progress struct {
	Total  int // rows in the source
	Wanted int // of them, from the top, that this invocation works on; the counts below are of these

	Done, Failed, Paused int // a cancelled row counts as failed
	Kept                 int // of the done and failed ones, those that an earlier invocation finished
	Running              int
	// Submitted counts the calls that wait for a Batch API.
	Submitted int

	// Cost is that of all invocations, less the rows under way.
	Cost    float64
	Elapsed time.Duration
	// Rate is in rows a second, and Left is the time to the end at that rate. Both are 0 until known.
	Rate float64
	Left time.Duration
}

// Settled counts the rows that this invocation is through with.
func (p Progress) Settled() int { return p.Done + p.Failed + p.Paused }

// Report is how an invocation went.
type Report struct {
	Progress
	// Pause is why the batch stopped short: orchestrator.ErrInterrupted, or an error that wraps
	// orchestrator.ErrBudget, a *presets.Error or another fault that every row would meet.
	Pause error
	// Due counts the kept rows that were to run again, and Pinned the paused ones that keep an earlier
	// agent, since a new run would lose a person's part in them or repeat what their tools did.
	Due, Pinned int
	// Earlier counts the rows that finished under such an agent in this invocation.
	Earlier int
	// Outdated counts the finished rows past First that the output has as an earlier agent left them.
	Outdated int
	// LeftOut counts the rows of an earlier batch's output that are not done, and so are no part of Total.
	LeftOut int
	// Causes groups the failed and paused rows, the largest group first.
	Causes []Cause
	// Notes counts the rows that have a note, by its kind.
	Notes map[runtype.NoteKind]int

	// Written counts the rows in the output. At 0, Out was left as it was.
	Written int
	// UpToDate reports that Out already held them, and was not touched.
	UpToDate bool
	// Partial reports that the store has rows that the output lacks.
	Partial  bool
	CutCells int // that were too long for a spreadsheet

	Usage, AllUsage orchestrator.Usage // of this invocation, and of all
	Projection      *Projection        // with First, once a row has finished
}

// Complete reports that every wanted row is over, and none is still to run again.
func (r *Report) Complete() bool { return r.Done+r.Failed == r.Wanted && r.Due == 0 }

// Cause is a group of rows that failed or paused alike, with the first of them as its example.
type Cause struct {
	Status orchestrator.Status
	Stop   orchestrator.Stop // of one of them
	Rows   int

	Row, Line  int
	Run, Error string
}

// maxCauses bounds the groups, since feedback from a model can differ in every row.
const maxCauses = 1000

// meter counts rows as they settle.
type meter struct {
	mutex sync.Mutex
	Report
	causes map[[2]string]*Cause
	stamps uint64

	wave *Progress // the counts of the last wave, until the output is written

	began      time.Time
	firstStart time.Time // of a run
	settledAt  int       // firstStart
	sample     sample
	span       struct { // of the rows that this invocation ran
		rows int
		took time.Duration
	}
}

// Progress may be called at any time, from any goroutine.
func (b *Batch) Progress() Progress {
	b.meter.mutex.Lock()
	defer b.meter.mutex.Unlock()
	return b.meter.progress()
}

func (m *meter) progress() Progress {
	p := m.Progress
	if m.wave != nil {
		p.Done, p.Failed, p.Paused = m.wave.Done, m.wave.Failed, m.wave.Paused
	}
	if !m.began.IsZero() {
		p.Elapsed = time.Since(m.began)
	}
	if since := p.Settled() - m.settledAt; !m.firstStart.IsZero() && since > 0 {
		p.Rate = float64(since) / time.Since(m.firstStart).Seconds()
		p.Left = time.Duration(float64(p.Wanted-p.Settled()) / p.Rate * float64(time.Second))
	}
	return p
}

func (m *meter) begin(agent *config.Agent, total, wanted int, cost float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.Report = Report{Progress: Progress{Total: total, Wanted: wanted, Cost: cost}, Notes: map[runtype.NoteKind]int{}}
	m.causes = map[[2]string]*Cause{}
	m.began, m.firstStart = time.Now(), time.Time{}
	m.sample = sample{rowSizes: rowSizes{agent: agent}, sized: wanted < total}
	m.stamps, m.span.rows = 0, 0
}

func (m *meter) started() time.Time {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	now := time.Now()
	m.Running++
	if m.firstStart.IsZero() {
		m.firstStart, m.settledAt = now, m.Settled()
	}
	return now
}

func (m *meter) ended() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.Running--
}

// kept counts a row as the store had it. due marks one that the batch did not get to, and outdated one of an earlier agent.
func (m *meter) kept(r *row, due, outdated bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.CutCells += r.kept.cut
	if r.position > m.Wanted {
		if outdated && r.kept.Status.Over() {
			m.Outdated++
		}
		return
	}
	m.count(r, r.kept.Result, r.kept.Updated.Sub(r.kept.Started))
	if r.kept.Status.Over() && !r.fresh {
		m.Kept++
		if due {
			m.Due++
		}
	}
}

// parked counts a row that waits for a person as paused, until unparked.
func (m *meter) parked(r *row, result *orchestrator.Result) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.Paused++
	m.addCost(r, result)
}

// unparked takes such a row back.
func (m *meter) unparked() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.Paused--
}

func (m *meter) addCost(r *row, result *orchestrator.Result) {
	m.Cost += result.Usage.Cost
	if r.stored != nil && r.stored.ID == result.Run {
		m.Cost -= r.stored.Cost
	}
}

func (m *meter) ran(r *row, o *outcome, took time.Duration, pinned bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.count(r, o.Result, took)
	m.CutCells += o.cut
	m.span.rows, m.span.took = m.span.rows+1, time.Since(m.firstStart)
	m.addCost(r, o.Result)
	if pinned {
		m.countPinned(o.Result)
	}
}

func (m *meter) countPinned(result *orchestrator.Result) {
	if result.Stop.Err() != nil {
		m.Pinned++
	} else if result.Status.Over() {
		m.Earlier++
	}
}

// update changes the meter under its lock.
func (m *meter) update(change func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	change()
}

func (m *meter) count(r *row, result *orchestrator.Result, took time.Duration) {
	m.stamps += stamp(r, result)
	if result.Status.Over() && !r.repeats {
		m.sample.add(r, result, took)
	}
	m.countNotes(result.Notes)
	switch {
	case result.Status == orchestrator.Done:
		m.Done++
		return
	case result.Status.Over():
		m.Failed++
	default:
		m.Paused++
	}
	stop := cmp.Or(result.Stop, &orchestrator.Stop{}) // another process may have the row under way
	key := [2]string{string(result.Status), stop.Group}
	cause := m.causes[key]
	if cause == nil {
		if len(m.causes) == maxCauses {
			return
		}
		cause = &Cause{Status: result.Status, Stop: *stop}
		m.causes[key] = cause
	}
	cause.Rows++
	if cause.Row == 0 || r.position < cause.Row {
		cause.Row, cause.Line, cause.Run, cause.Error = r.position, r.Line, result.Run, result.Cause
		if len(result.Questions) > 0 {
			cause.Error = result.Error // it has the commands that answer
		}
	}
}

func (m *meter) countNotes(notes []orchestrator.Note) {
	for i, note := range notes {
		if !slices.ContainsFunc(notes[:i], func(earlier orchestrator.Note) bool { return earlier.Kind == note.Kind }) {
			m.Notes[note.Kind]++
		}
	}
}

func (m *meter) report() *Report {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	report := m.Report
	report.Progress = m.progress()
	for cause := range maps.Values(m.causes) {
		report.Causes = append(report.Causes, *cause)
	}
	slices.SortFunc(report.Causes, func(a, b Cause) int { return cmp.Or(b.Rows-a.Rows, a.Row-b.Row) })
	return &report
}
