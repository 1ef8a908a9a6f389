package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/orchestrator"
)

// tally counts one variant's marks on one score.
type tally struct {
	of       subject
	repeat   int
	baseline *earlier
	shorten  func(string) string

	score                    Score
	review                   Review
	marks, firstTries        strings.Builder
	firstRight, done, tested int
	sentBack                 bool
	cost                     float64
	confusions               map[[2]string]*Confusion
}

// Free text may be wrong in a new way in every row, so only the first confusions are counted.
const (
	maxConfusions      = 2000
	reportedConfusions = 50
)

func (t *tally) passes() passes { return passesOf(t.marks.String(), t.repeat, t.repeat) }

func (t *tally) add(row int, run *trial, m marks) {
	t.marks.WriteByte(charOf(m.final.Verdict))
	t.firstTries.WriteByte(charOf(m.firstTry()))
	if m.final.Verdict == Unlabelled {
		t.score.LeftOut++
		return
	}
	t.score.Scored, t.cost = t.score.Scored+1, t.cost+run.Usage.Cost+run.Reused
	if m.firstTry() == Right {
		t.firstRight++
	}
	for _, verdict := range m.sentBack {
		t.sentBack = true
		switch verdict {
		case Wrong:
			t.review.Caught++
		case Right:
			t.review.WronglySentBack++
		}
	}
	if run.Status != orchestrator.Done {
		return
	}
	t.done++
	if !m.tested {
		return
	}
	t.tested++
	switch m.final.Verdict {
	case Right:
		t.score.Passed++
	case Wrong:
		t.review.Missed++
		t.confuse(m.final)
	default:
		t.score.Errors++
		if t.score.Errors == 1 {
			t.score.FirstError = fmt.Sprintf("row %d: %s", row, t.shorten(m.final.Reason))
		}
	}
}

func (t *tally) confuse(m Mark) {
	if m.Expected == "" {
		return
	} else if t.confusions == nil {
		t.confusions = map[[2]string]*Confusion{}
	}
	expected, got := t.shorten(m.Expected), t.shorten(strings.TrimSpace(m.Got))
	pair := [2]string{strings.ToLower(expected), strings.ToLower(got)}
	if c := t.confusions[pair]; c != nil {
		c.Count++
	} else if len(t.confusions) < maxConfusions {
		t.confusions[pair] = &Confusion{strings.Clone(expected), strings.Clone(got), 1}
	}
}

func (t *tally) conclude(rows int, priced bool) *Score {
	s := t.score
	s.Marks, s.LeftOut = t.marks.String(), s.LeftOut/t.repeat
	s.Rate, s.FirstTry = float64(s.Passed)/float64(s.Scored), float64(t.firstRight)/float64(s.Scored)
	s.Low, s.High = wilson(s.Rate, s.Scored/t.repeat)
	if t.done > 0 {
		s.OfDone = new(float64(s.Passed) / float64(t.done))
	}
	if priced && s.Passed > 0 {
		s.CostPerRight = new(t.cost / float64(s.Passed))
	}
	passes := t.passes()
	for row := range rows {
		if passed, _ := passes(row); 0 < passed && passed < t.repeat {
			s.Unsteady++
		}
	}
	if t.of.validated || t.of.checked && t.sentBack {
		t.review.Gained, t.review.P = s.Passed-t.firstRight, compare(rows, t.repeat, passes, passesOf(t.firstTries.String(), t.repeat, t.repeat)).P
		s.Review = &t.review
	}
	for _, c := range t.confusions {
		s.Confusions = append(s.Confusions, *c)
	}
	slices.SortFunc(s.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Got, b.Got))
	})
	s.Confusions = s.Confusions[:min(len(s.Confusions), reportedConfusions)]
	return &s
}
