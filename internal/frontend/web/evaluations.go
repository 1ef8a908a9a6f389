package web

import (
	"maps"
	"net/http"
	"slices"

	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/internal/support/money"
	"github.com/baton/baton/internal/term"
)

const (
	listedEvaluations = 100
	examplesShown     = 50
)

func (s *Server) listEvaluations(w http.ResponseWriter, r *http.Request) error {
	reports, err := eval.List(r.Context(), s.Engine, listedEvaluations)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, map[string]any{"evaluations": reports})
}

func (s *Server) getEvaluation(w http.ResponseWriter, r *http.Request) error {
	report, err := eval.Load(r.Context(), s.Engine, r.PathValue("evaluation"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, struct {
		*eval.Report
		Examples []eval.Row `json:"examples"`
	}{report, append([]eval.Row{}, report.Examples...)})
}

func (s *Server) evaluationsPage(w http.ResponseWriter, r *http.Request) error {
	reports, err := eval.List(r.Context(), s.Engine, listedEvaluations)
	if err != nil {
		return err
	}
	all := make([]evaluation, len(reports))
	for i, report := range reports {
		all[i] = evaluation{report}
	}
	return s.show(w, r, "evaluations", page{Title: "Evaluations", Section: "evaluations", Data: all})
}

// evaluation is a report as a template takes it.
type evaluation struct{ *eval.Report }

// Title names an evaluation by its first agent and its rows.
func (e evaluation) Title() string { return titleOf(e.Name, e.Source) }

// Scores lists their names.
func (e evaluation) Scores() []string { return slices.Sorted(maps.Keys(e.Variants[0].Scores)) }

// Percent writes a rate as the terminal does.
func (evaluation) Percent(rate float64) string { return eval.Percent(rate) }

// Amount writes a cost likewise.
func (evaluation) Amount(cost float64) string { return money.Amount(cost) }

// tellingScore is the first on which a row has changed, if there is one.
func (e evaluation) tellingScore() string {
	names := e.Scores()
	return names[max(0, slices.IndexFunc(names, func(name string) bool {
		return slices.ContainsFunc(e.Variants, func(v eval.Variant) bool {
			c := v.Scores[name].Comparison
			return c != nil && len(c.Fixed)+len(c.Broken) > 0
		})
	}))]
}

// comparison is one score of an evaluation, for someone who decides between its variants.
type comparison struct {
	evaluation
	Score      string
	Contenders []contender
	Dearest    float64 // of their costs
	// Wrong picks the rows that are right for no variant, in place of those on which they differ.
	Wrong           bool
	Rows            []eval.Row
	Window          window
	Differ, AllMiss int // rows of each kind
	// Unkept counts the rows that differ on some score and are not among the report's examples.
	Unkept int
	// MoreMiss reports that the examples may lack rows that are right for no variant.
	MoreMiss bool
}

// contender is a variant on that score. The lengths in its chart are in per cent.
type contender struct {
	eval.Variant
	*eval.Score
	Remarks                       []string
	RateAt, LowAt, HighAt, CostAt float64
}

// evaluationPage stays as it is, since the next evaluation would replace what is being read.
func (s *Server) evaluationPage(w http.ResponseWriter, r *http.Request) error {
	report, err := eval.Load(r.Context(), s.Engine, r.PathValue("evaluation"))
	if err != nil {
		return err
	}
	c := &comparison{evaluation: evaluation{report}, Score: r.URL.Query().Get("score")}
	if c.Wrong, err = flag(r, "wrong"); err != nil {
		return err
	} else if !slices.Contains(c.Scores(), c.Score) {
		c.Score = c.tellingScore()
	}
	c.lineUp()
	c.pickRows()
	c.Window = pick(r, "rows", len(c.Rows), examplesShown, 0)
	c.Rows = c.Rows[c.Window.From:c.Window.To]
	return s.show(w, r, "evaluation", page{Title: c.Title(), Section: "evaluations", Still: true, Data: c})
}

func (c *comparison) lineUp() {
	for _, v := range c.Variants {
		c.Dearest = max(c.Dearest, v.Cost)
	}
	for _, v := range c.Variants {
		score := v.Scores[c.Score]
		each := contender{Variant: v, Score: score, Remarks: term.EvalRemarks(v, score), RateAt: 100 * score.Rate, LowAt: 100 * score.Low, HighAt: 100 * score.High}
		if c.Dearest > 0 {
			each.CostAt = 100 * v.Cost / c.Dearest
		}
		c.Contenders = append(c.Contenders, each)
	}
}

func (c *comparison) pickRows() {
	var differ, missed []eval.Row
	alike := 0
	c.Unkept = c.Differing
	for _, row := range c.Examples {
		if !row.Differs {
			alike++
		} else if row.Repeat <= 1 {
			c.Unkept--
		}
		right := 0
		for _, result := range row.Variants {
			if result.Scores[c.Score].Verdict == eval.Right {
				right++
			}
		}
		switch {
		case 0 < right && right < len(row.Variants), c.changed(row.Row):
			differ = append(differ, row)
		case right == 0 && row.Variants[0].Scores[c.Score].Verdict != eval.Unlabelled:
			missed = append(missed, row)
		}
	}
	c.Wrong = c.Wrong || !c.Compares()
	c.MoreMiss = c.Unkept > 0 || alike >= eval.MaxWrong
	c.Differ, c.AllMiss, c.Rows = countRows(differ), countRows(missed), differ
	if c.Wrong {
		c.Rows = missed
	}
}

// countRows counts a row once, however many of its repeats are there.
func countRows(examples []eval.Row) int {
	return len(slices.CompactFunc(slices.Clone(examples), func(a, b eval.Row) bool { return a.Row == b.Row }))
}

// Partial reports that the rows of the kind that is shown may not be all.
func (c *comparison) Partial() bool { return c.Unkept > 0 || c.Wrong && c.MoreMiss }

// Compares is false for one variant without a baseline.
func (c *comparison) Compares() bool { return c.Contenders[len(c.Contenders)-1].Comparison != nil }

// changed reports a row that some variant has fixed or broken, which may be against a baseline.
func (c *comparison) changed(row int) bool {
	return slices.ContainsFunc(c.Contenders, func(each contender) bool { return each.Change(row) != "" })
}

// Change says whether the variant has fixed or broken a row.
func (c contender) Change(row int) string {
	switch {
	case c.Comparison == nil:
	case slices.Contains(c.Fixed, row):
		return "fixed"
	case slices.Contains(c.Broken, row):
		return "broken"
	}
	return ""
}
