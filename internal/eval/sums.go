package eval

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/support/option"
)

// sums turns marked rows into a job's report and its output.
type sums struct {
	*job
	tallies [][]*tally // by variant, then by score
	redact  func(string) string
	// wrong counts the examples that do not differ.
	wrong int
}

// What a report keeps of its rows. MaxWrong counts those that do not differ, over all scores.
const (
	maxDiffering = 500
	MaxWrong     = 100
	exampleBytes = 600
)

func (j *job) newSums(redact func(string) string) *sums {
	s := &sums{job: j, redact: redact}
	j.report.Keys = &Keys{Columns: j.seen, Digests: make([]byte, 0, j.rows*keyBytes), Labels: map[string][]byte{}}
	for _, v := range j.variants {
		var tallies []*tally
		for i, score := range j.scores {
			tallies = append(tallies, &tally{of: v.subjects[i], repeat: j.options.Repeat, baseline: j.baseline.of(v, score.name), shorten: s.shorten})
		}
		s.tallies = append(s.tallies, tallies)
	}
	return s
}

// shorten makes a text fit to be stored.
func (s *sums) shorten(long string) string { return text.Shorten(s.redact(long), exampleBytes) }

func (s *sums) add(r *tried) error {
	repeat, k := s.options.Repeat, keyOf(r.row, s.seen)
	s.report.Keys.Digests = append(s.report.Keys.Digests, k[:]...)
	for i, score := range s.scores {
		label := s.labelKeyOf(r.row, i)
		s.report.Keys.Labels[score.name] = append(s.report.Keys.Labels[score.name], label[:]...)
	}
	for at := range r.trials {
		t, v := &r.trials[at], &s.report.Variants[at/repeat]
		v.Usage, v.Cost = v.Usage.Plus(t.Usage, 1), v.Cost+t.Usage.Cost+t.Reused
		if t.InReview != nil {
			v.Review = v.Review.Plus(*t.InReview, 1)
		}
		if t.FellBack {
			v.FellBack++
		}
		for _, used := range t.Failed {
			v.Retried, v.RetriedUsage = v.Retried+1, v.RetriedUsage.Plus(used, 1)
		}
		for i, tally := range s.tallies[at/repeat] {
			tally.add(r.number, t, r.marks[at*len(s.scores)+i])
		}
	}
	differs := s.differs(r.number - 1)
	if differs {
		s.report.Differing++
	}
	s.keepExample(r, differs)
	return s.write(r, differs)
}

func (s *sums) differs(row int) bool {
	for _, tallies := range s.tallies {
		for i, t := range tallies {
			passed, scored := t.passes()(row)
			if first, _ := s.tallies[0][i].passes()(row); passed != first {
				return true
			} else if t.baseline == nil || !scored {
				continue
			}
			now, _ := t.baseline.comparable(t)(row)
			if before, known := t.baseline.passes(row); known && now != before {
				return true
			}
		}
	}
	return false
}

func (s *sums) keepExample(r *tried, differs bool) {
	isWrong := func(m marks) bool { return charOf(m.final.Verdict) == markMissed }
	switch repeat := s.options.Repeat; {
	case differs && len(s.report.Examples)-s.wrong < maxDiffering:
	case !differs && s.wrong < MaxWrong && slices.ContainsFunc(r.marks, isWrong):
		s.wrong += repeat
	default:
		return
	}
	inputs := map[string]string{}
	for _, name := range s.known {
		inputs[name] = s.shorten(r.input(name))
	}
	s.report.Examples = append(s.report.Examples, s.rowsOf(r, differs, inputs, s.shorten)...)
}

// rowsOf has a Row for each repeat. Each text of a result goes through fit.
func (s *sums) rowsOf(r *tried, differs bool, inputs map[string]string, fit func(string) string) []Row {
	all := make([]Row, s.options.Repeat)
	for at, t := range r.trials {
		row := &all[at%len(all)]
		row.Row, row.Differs, row.Inputs = r.number, differs, inputs
		if len(all) > 1 {
			row.Repeat = at%len(all) + 1
		}
		result := Result{Name: s.variants[at/len(all)].name, Run: t.Run, Status: t.Status, Answer: fit(t.Answer), Scores: map[string]Mark{}}
		for i, score := range s.scores {
			m := r.marks[at*len(s.scores)+i].final
			result.Scores[score.name] = Mark{m.Verdict, fit(m.Expected), fit(m.Got), fit(m.Reason)}
		}
		row.Variants = append(row.Variants, result)
	}
	return all
}

func (s *sums) conclude() {
	for at := range s.variants {
		reported := &s.report.Variants[at]
		for i, t := range s.tallies[at] {
			score := t.conclude(s.rows, len(reported.Unpriced) == 0)
			if t.baseline != nil {
				score.Comparison = t.baseline.compare(s.rows, t)
			} else if at > 0 && s.baseline == nil {
				score.Comparison = compare(s.rows, t.repeat, t.passes(), s.tallies[0][i].passes())
				score.Against = s.variants[0].name
			}
			score.Failures = s.failures(score, t.tested, s.scores[i].Min)
			reported.Scores[s.scores[i].name] = score
		}
	}
}

// failures are the gates that a score has missed.
func (s *sums) failures(score *Score, tested int, least float64) (all []string) {
	const rounding = 1e-9
	if tested > 0 && score.Errors == tested {
		all = append(all, "it could not be worked out for any row")
	}
	if score.Rate < least-rounding {
		all = append(all, fmt.Sprintf("%d of %d right (%s) is below the min of %s", score.Passed, score.Scored, Percent(score.Rate), Percent(least)))
	}
	switch c, most := score.Comparison, s.options.MaxDrop; {
	case c == nil || s.baseline == nil:
	case c.Unmatched > c.Matched:
		all = append(all, fmt.Sprintf("it can be compared with the baseline on %d of %d rows only, as the others are new or have other labels; make a new baseline",
			c.Matched, c.Matched+c.Unmatched))
	case most != nil && -c.Change > *most+rounding:
		all = append(all, option.Sprintf("it is %s below the baseline, and --max-drop allows %s", points(c.Change), points(*most)))
	case most == nil && c.Change < 0 && c.P < noise:
		all = append(all, fmt.Sprintf("it is %s below the baseline, which is more than noise (%s)", points(c.Change), describeP(c.P)))
	}
	return all
}
