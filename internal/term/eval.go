package term

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/internal/support/money"
	"github.com/baton/baton/orchestrator"
)

const (
	shownConfusions = 5
	shownChanges    = 5 // of the fixed rows, and of the broken
	valueWidth      = 40
	nameWidth       = 80
)

// EvalReport has, for each score, a table of the variants and what lies behind it.
func EvalReport(r *eval.Report) string {
	var blocks []string
	for _, score := range slices.Sorted(maps.Keys(r.Variants[0].Scores)) {
		lines := evalTable(r, score)
		var sentences []string
		for i, v := range r.Variants {
			s := v.Scores[score]
			details := slices.Concat(EvalRemarks(v, s), evalConfusions(s), evalChanges(r, i, score))
			if len(details) > 0 {
				lines = append(lines, "", Line(v.Name, nameWidth), Indent("  ", strings.Join(details, "\n")))
			}
			if s.Comparison != nil {
				sentences = append(sentences, Line(s.Sentence(v.Name, score), 1000))
			}
		}
		if len(sentences) > 0 {
			lines = append(append(lines, ""), sentences...)
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return Safe(strings.Join(blocks, "\n\n"))
}

func evalTable(r *eval.Report, score string) []string {
	table := [][]string{{Line(score, nameWidth), "right", "rate", "95% interval", "first try", "of done", "calls", "cost", "per right"}}
	for _, v := range r.Variants {
		s := v.Scores[score]
		ofDone, cost, perRight := "-", "-", "-"
		if s.OfDone != nil {
			ofDone = eval.Percent(*s.OfDone)
		}
		if len(v.Unpriced) == 0 {
			cost = money.Amount(v.Cost)
		}
		if s.CostPerRight != nil {
			perRight = money.Amount(*s.CostPerRight)
		}
		table = append(table, []string{
			Line(v.Name, nameWidth), fmt.Sprintf("%d/%d", s.Passed, s.Scored), eval.Percent(s.Rate), eval.Percent(s.Low) + " to " + eval.Percent(s.High),
			eval.Percent(s.FirstTry), ofDone, strconv.Itoa(v.Usage.Calls + v.Usage.Reused), cost, perRight,
		})
	}
	return align(table)
}

// align puts the first column to the left, and the others to the right.
func align(table [][]string) []string {
	lines := make([]string, len(table))
	for column := range table[0] {
		width := 0
		for _, row := range table {
			width = max(width, ansi.StringWidth(row[column]))
		}
		for i, row := range table {
			if gap := strings.Repeat(" ", width-ansi.StringWidth(row[column])); column == 0 {
				lines[i] = row[column] + gap
			} else {
				lines[i] += "  " + gap + row[column]
			}
		}
	}
	return lines
}

// EvalRemarks say what a score leaves out, and whether review has paid.
func EvalRemarks(v eval.Variant, s *eval.Score) []string {
	lines := evalGaps(s)
	if v.FellBack > 0 {
		lines = append(lines, "A fallback model answered in "+Count(v.FellBack, "run")+", so the score is partly that model's. --fresh runs every row again.")
	}
	if v.Retried > 0 {
		lines = append(lines, fmt.Sprintf("First try and cost leave out %s that failed and had to be made again: %s.", Count(v.Retried, "earlier run"), Usage(v.RetriedUsage)))
	}
	return append(lines, evalReview(v, s)...)
}

func evalGaps(s *eval.Score) (lines []string) {
	if s.LeftOut > 0 {
		lines = append(lines, "Left out for want of a label: "+Count(s.LeftOut, "row")+".")
	}
	if s.Errors > 0 {
		lines = append(lines, fmt.Sprintf("Could not be worked out, and so not right: %d. The first is %s", s.Errors, Line(s.FirstError, 400)))
	}
	if s.Unsteady > 0 {
		lines = append(lines, "Right in only some repeats: "+Count(s.Unsteady, "row")+".")
	}
	return lines
}

func evalReview(v eval.Variant, s *eval.Score) []string {
	r := s.Review
	if r == nil {
		return nil
	}
	took := "Validators and further attempts took " + Count(v.Review.Calls+v.Review.Reused, "call")
	if v.Review.Cost > 0 {
		took += " and cost " + money.Amount(v.Review.Cost)
	}
	if v.Review.Cost > 0 && r.Gained > 0 {
		took += ", or " + money.Amount(v.Review.Cost/float64(r.Gained)) + " for each answer gained"
	}
	return []string{
		fmt.Sprintf("%s It caught %s, missed %d, and sent back %s.", r.Sentence(), Count(r.Caught, "wrong result"), r.Missed, Count(r.WronglySentBack, "right one")),
		took + ".",
	}
}

func evalConfusions(s *eval.Score) (lines []string) {
	for _, c := range s.Confusions[:min(len(s.Confusions), shownConfusions)] {
		lines = append(lines, fmt.Sprintf("%d× expected %s, got %s", c.Count, evalValue(c.Expected), evalValue(c.Got)))
	}
	return lines
}

func evalValue(text string) string { return cmp.Or(Line(text, valueWidth), "nothing") }

func evalChanges(r *eval.Report, variant int, score string) (lines []string) {
	c := r.Variants[variant].Scores[score].Comparison
	if c == nil {
		return nil
	}
	for i, rows := range [][]int{c.Broken, c.Fixed} {
		change := [...]string{"broken", "fixed"}[i]
		for _, number := range rows[:min(len(rows), shownChanges)] {
			lines = append(lines, fmt.Sprintf("%s row %d%s", change, number, evalChange(r, number, variant, score)))
		}
		if len(rows) > shownChanges {
			lines = append(lines, fmt.Sprintf("and %d more %s", len(rows)-shownChanges, change))
		}
	}
	return lines
}

// evalChange shows a repeat of a row in which the change can be seen, if the report has one.
func evalChange(r *eval.Report, number, variant int, score string) string {
	withFirst := r.Variants[variant].Scores[score].Against == r.Variants[0].Name
	for _, row := range r.Examples {
		now, first := row.Variants[variant].Scores[score], row.Variants[0].Scores[score]
		switch {
		case row.Row != number, withFirst && now.Verdict == first.Verdict:
		case withFirst:
			return ": " + evalMark(first) + " → " + evalMark(now)
		default:
			return ": now " + evalMark(now)
		}
	}
	return ""
}

func evalMark(m eval.Mark) string {
	if m.Reason != "" {
		return string(m.Verdict) + " (" + Line(m.Reason, valueWidth) + ")"
	}
	return cmp.Or(Line(m.Got, valueWidth), string(m.Verdict))
}

// EvalSummary says what an evaluation took, and which gates it missed or why it has no scores. out is the output file, if one was written.
func EvalSummary(r *eval.Report, out string) string {
	if r.Paused != "" {
		return Safe("There are no scores, as the evaluation is paused at " + strings.TrimRight(r.Paused, ". ") + ".\nTo go on, run the same command again.")
	}
	var lines []string
	if r.Judges != (orchestrator.Usage{}) {
		lines = append(lines, "The judges' verdicts took "+Usage(r.Judges)+", now or earlier.")
	}
	if out != "" {
		lines = append(lines, "Wrote "+Count(r.Rows*r.Repeat, "row")+" to "+out+".")
	}
	if r.CutCells > 0 {
		lines = append(lines, "Too long for a spreadsheet, and marked as cut: "+Count(r.CutCells, "cell")+". --out FILE.jsonl has them whole.")
	}
	for _, v := range r.Variants {
		for _, score := range slices.Sorted(maps.Keys(v.Scores)) {
			for _, failure := range v.Scores[score].Failures {
				lines = append(lines, fmt.Sprintf("FAIL %s, %s: %s.", Line(v.Name, nameWidth), Line(score, nameWidth), failure))
			}
		}
	}
	return Safe(strings.Join(lines, "\n"))
}
