package eval_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

var plain = eval.Options{}

func TestScoresAndRescoring(t *testing.T) {
	f := newFixture(t, "{output:", "{max_attempts: 1, output:")
	f.answer = func(c call) (string, error) {
		return map[bool]string{true: "[task fail]cannot[/task]"}[c.n == 1], nil
	}
	f.batch(batch.Options{})
	f.wantCalls(10)
	f.edit("rows.csv", "9, Billing", "9,bug", "10, Billing", "10, ")
	s := f.score(plain)
	f.wantCalls(0)
	f.same([]any{s.Passed, s.Scored, s.LeftOut, s.Rate, *s.OfDone, *s.CostPerRight, s.Marks}, []any{5, 9, 1, 5.0 / 9, 5.0 / 8, 9.0 / 5, "011110001-"})
	f.same(s.Confusions, []eval.Confusion{{Expected: "Billing", Got: "bug", Count: 3}})
	f.same([]any{s.Comparison == nil, s.Review == nil}, []any{true, true})
}

func TestEveryKindOfScore(t *testing.T) {
	f := newFixture(t, "{title:", "{name: sort, title:", teamScore, `
  expr: {expr: "output.team == lower(trim(input.gold)) && answer contains 'team'"}
  task: {of: task.sort.team, equals: billing}
  contains: {contains: bill}
  not_contains: {of: output.team, not_contains: bug}
  matches: {of: output.team, matches: "^b(illing|[[input.gold]])$"}
  max_words: {of: output.team, max_words: 1}
  command: {of: output.team, command: [sh, -c, 'test "$(cat)" = billing -a "$BATON_INPUT_N" -gt 1']}
  custom: {of: output.team, custom: is_billing}
  fails: {expr: "int(input.n) <= 3 || int(input.gold) > 0"}
  no_boolean: {expr: output.team}
  no_program: {command: [./missing]}`)
	report, got := f.run(plain), map[string][3]int{}
	for name, s := range report.Variants[0].Scores {
		got[name] = [3]int{s.Passed, s.Errors, len(s.Failures)}
	}
	f.same(got, map[string][3]int{
		"expr": {5}, "task": {5}, "contains": {5}, "not_contains": {5}, "matches": {5}, "max_words": {10}, "command": {4}, "custom": {5},
		"fails": {3, 7}, "no_boolean": {0, 10, 1}, "no_program": {0, 10, 1},
	})
	f.same(strings.HasPrefix(report.Variants[0].Scores["fails"].FirstError, "row 4: "), true)
}

func TestRefusalsComeBeforeAnyCall(t *testing.T) {
	for want, edits := range map[string][]string{
		`no column "gould", which score "team" reads; did you mean "gold"?`: {"input.gold", "input.gould"},
		`none has a value for gold.team`:                                    {"input.gold", "input.gold.team"},
		`expects the column "gold", which agent.yaml can see`:               {"Write.", `"[[input.GOLD]]"`},
		`expects the column "n"`:                                            {teamScore, `team: {expr: "abs(output.team - float(input.n)) < 1"}`},
		`are given every column`:                                            {"{output:", "{checks: [{command: [cat]}], output:"},
		`agent.yaml:15: score "teem": the answer has no field`:              {"team: {eq", "teem: {eq"},
		`score "sorting": the answer of agent.yaml has no field`:            {"team: {eq", "sorting: {eq"},
		`agent.yaml:15: score "team": expr: in output, unknown field "x"`:   {teamScore, "team: {expr: output.x}"},
		`agent.yaml:15: score "team": of: cannot use "reply"`:               {teamScore, "team: {of: reply, equals: x}"},
		`agent.yaml:15: score "team": judge: unknown preset "critik"`:       {teamScore, "team: {judge: critik}"},
		`agent.yaml:15: score "team": min: this is a share`:                 {teamScore, "team: {equals: x, min: 90}"},
		`agent.yaml:15: score "team": this holds more than one test`:        {teamScore, "team: {equals: x, contains: x}"},
		`agent.yaml:15: score "team": equals: [[goal]] has no value here`:   {"input.gold", "goal"},
		`check "other" is not registered`:                                   {teamScore, "team: {custom: other}"},
		`output.team is never "biling"`:                                     {teamScore, `team: {expr: 'output.team == "biling"'}`},
		`would expect the very text "gold"`:                                 {"[[input.gold]]", "gold"},
		`would expect the very text "input.gold"`:                           {"[[input.gold]]", "input.gold"},
		`row 1: score "team" could never pass, as "Billing" is not one of`:  {"[billing, bug]", "[bills, bug]"},
		`input.gold is text, and output.team is not`:                        {"[billing, bug]", "integer", teamScore, "team: {expr: output.team == input.gold}"},
		`add of: task.sort.team`:                                            {"roles:", "roles:\n  critic: {}", "{title: Do it, role: writer}", "{name: sort, title: Do it, role: writer}, {title: Reply, role: critic}"},
		`the judge of score "team" is given the column "gold"`:              {"Write.", `"[[input.gold]]"`, "Judge.", `"[[input.gold]]"`, teamScore, judgedScore},
		`agent.yaml has no scores`:                                          {teamScore, ""},
	} {
		t.Run(want, func(t *testing.T) { newFixture(t, edits...).refuses(want, plain) })
	}
	t.Run("of other variants", func(t *testing.T) {
		f := newFixture(t, teamScore, `team: {of: output.team, equals: "[[input.gold]]"}`)
		other, _, _ := strings.Cut(agentFile, "eval:")
		f.write("other.yaml", strings.Replace(other, "{team:", "{group:", 1))
		f.refuses(`unknown field "team"`, plain, "agent.yaml", "other.yaml")
		f.write("other.yaml", strings.Replace(other, "Do it", `"[[input.gold]]"`, 1))
		f.refuses("which other.yaml can see", plain, "agent.yaml", "other.yaml")
		f.refuses("given twice", plain, "big", "big")
		f.refuses("holds the rows", with(batch.Options{Out: f.path("rows.csv"), Overwrite: true}))
	})
}

func TestModelsPayOnce(t *testing.T) {
	f := newFixture(t)
	for _, calls := range []int{20, 0} {
		report := f.run(plain, "small", "big")
		f.wantCalls(calls)
		big := report.Variants[1]
		f.same(big.Scores["team"].Comparison, &eval.Comparison{Against: "small", Matched: 10, Change: 0.4, Fixed: []int{6, 7, 8, 9, 10}, Broken: []int{1}, P: 0.21875})
		f.same([]any{report.Variants[0].Scores["team"].Passed, big.Cost, report.Spent.Calls, report.Differing}, []any{5, 10.0, calls, 6})
		f.same(big.Scores["team"].Sentence("big", "team"), "On team, the difference between big and small may be noise (5 fixed, 1 broken, p = 0.219).")
	}
	f.same(f.batch(batch.Options{}).Kept, 10)
	f.same(f.score(plain, "big").Passed, 9)
	f.wantCalls(0)
}

func TestRepeats(t *testing.T) {
	f := newFixture(t)
	f.score(with(batch.Options{First: 4}))
	f.wantCalls(4)
	f.answer = func(c call) (string, error) { return team(c.n != 2), nil }
	s := f.score(eval.Options{Options: batch.Options{First: 4}, Repeat: 3})
	f.wantCalls(8)
	f.same([]any{s.Marks, s.Passed, s.Scored, s.Unsteady}, []any{"111100111111", 10, 12, 1})
	f.same(s.Low < 0.4, true) // of 12 independent runs it would be 0.55
}

func TestWhetherReviewPays(t *testing.T) {
	for name, edits := range map[string][]string{
		"a role": {"{output:", "{validator: critic, max_attempts: 2, output:"},
		"the answer": {"roles:\n  writer: {output: {team: [billing, bug]}}\ntasks: [{title: Do it, role: writer}]",
			"planner: writer\noutput: {team: [billing, bug]}\nvalidator: critic\nmax_attempts: 2"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, edits...)
			// Row 1 is right and never approved, 6 to 8 are mended, and 9 and 10 get through wrong.
			f.answer = func(c call) (string, error) {
				again := strings.Contains(c.text, "AGAIN")
				if c.preset == "critic" {
					return verdict(c.n != 1 && (c.n <= 5 || c.n >= 9 || again)), nil
				}
				return team(c.n <= 5 || again), nil
			}
			for _, calls := range []int{28, 0} { // as it runs, and from the journal
				v := f.run(plain).Variants[0]
				s := v.Scores["team"]
				f.wantCalls(calls)
				f.same(s.Review, &eval.Review{Caught: 3, Missed: 2, WronglySentBack: 2, Gained: 2, P: 0.625})
				f.same([]any{s.FirstTry, s.Rate, *s.OfDone, *s.CostPerRight, v.Review.Calls, v.Review.Cost}, []any{0.5, 0.7, 7.0 / 9, 4.0, 18, 18.0})
			}
		})
	}
}

func TestReusedRepliesCountAtWhatTheyCost(t *testing.T) {
	f := newFixture(t, "{output:", "{validator: critic, max_attempts: 1, output:")
	f.run(plain)
	f.wantCalls(20)
	for _, edit := range [][]string{{"Judge.", "Judge well."}, {"Judge well.", "Judge better."}} {
		f.edit("agent.yaml", edit...)
		v := f.run(plain).Variants[0]
		f.wantCalls(10)
		f.same([]any{v.Usage.Cost, v.Cost, v.Review.Cost, *v.Scores["team"].CostPerRight}, []any{10.0, 20.0, 10.0, 4.0})
	}
}

const judgedScore = "team: {judge: critic}"

func TestAJudgeIsPaidOnceForEachText(t *testing.T) {
	f := newFixture(t)
	f.batch(batch.Options{})
	f.wantCalls(10)
	f.edit("agent.yaml", teamScore, judgedScore, "Judge.", `"Want[[input.gold]]."`)
	report := f.run(plain, "small", "big")
	for _, c := range f.calls {
		f.same([]any{c.model == "small", strings.Contains(c.text, "Want Billing")}, []any{c.preset == "critic", c.preset == "critic"})
	}
	f.wantCalls(10 + 16) // the models agree on four rows
	f.same([]any{report.Variants[0].Scores["team"].Passed, report.Variants[1].Scores["team"].Passed, report.Judges.Calls, report.Judges.Cost}, []any{5, 9, 16, 16.0})
	f.same(report.Examples[0].Variants[1].Scores["team"], eval.Mark{Verdict: eval.Wrong, Got: "bug", Reason: "AGAIN"})
	f.run(with(batch.Options{RetryFailed: true}), "big", "small")
	f.wantCalls(0)

	f.edit("agent.yaml", "Want", "Expect")
	f.batch(batch.Options{}) // the agent has not changed
	f.score(plain)
	f.wantCalls(10)
}

func TestAJudgeWithoutAVerdictPassesNothing(t *testing.T) {
	f := newFixture(t, teamScore, judgedScore)
	f.answer = func(c call) (string, error) {
		return map[bool]string{true: "Hmm."}[c.preset == "critic" && c.n == 2], nil
	}
	s := f.score(plain)
	f.same([]any{s.Passed, s.Scored, s.Errors}, []any{4, 10, 1})
	f.calls = nil
	f.same(f.score(plain).Errors, 1)
	f.wantCalls(0)
	f.answer = nil
	f.same(f.score(with(batch.Options{RetryFailed: true})).Passed, 5)
	f.wantCalls(1)
}

func TestAnOutageIsNoScore(t *testing.T) {
	for _, preset := range []string{"writer", "critic"} {
		t.Run(preset, func(t *testing.T) {
			f := newFixture(t, teamScore, judgedScore)
			f.answer = func(c call) (string, error) {
				return "", map[bool]error{true: &presets.Error{Fault: presets.Outage, Message: "down"}}[c.preset == preset && c.n == 3]
			}
			report := f.run(plain)
			f.same([]any{report.Paused != "", len(report.Variants[0].Scores)}, []any{true, 0})
			f.answer = nil
			f.same(f.score(plain).Passed, 5)
		})
	}
}

func TestOneCapOverVariantsAndJudges(t *testing.T) {
	f := newFixture(t, teamScore, judgedScore)
	f.batch(batch.Options{First: 2})
	f.wantCalls(2)
	for _, step := range []struct {
		options batch.Options
		calls   int
		paused  string
	}{
		{batch.Options{MaxCost: 12}, 12, "big: "},
		{batch.Options{}, 0, "12 of 12 is used"},
		{batch.Options{MoreCost: 10}, 10, "the judge of team: "},
		{batch.Options{MaxCost: 22}, 0, "22 of 22 is used"},
		{batch.Options{LiftCap: true}, 12, ""},
	} {
		report := f.run(with(step.options), "small", "big")
		f.wantCalls(step.calls)
		if !strings.Contains(report.Paused, step.paused) || step.paused == "" && report.Paused != "" {
			t.Fatalf("%+v: paused by %q", step, report.Paused)
		}
	}
}

func TestTheBatchKeepsItsOwnCap(t *testing.T) {
	f := newFixture(t)
	f.run(with(batch.Options{MaxCost: 2, Concurrency: 1}))
	f.wantCalls(2)
	f.batch(batch.Options{First: 4}) // the evaluation's cap is not the batch's
	f.wantCalls(2)
	f.batch(batch.Options{MaxCost: 5})
	f.wantCalls(1)
	f.same(strings.Contains(f.run(with(batch.Options{MaxCost: 100})).Paused, "the batch's Options.MaxCost"), true)
	f.wantCalls(0)
}

func TestOtherModelsDoNotGetRoundTheBatchsCap(t *testing.T) {
	f := newFixture(t)
	f.batch(batch.Options{MaxCost: 13})
	f.wantCalls(10)
	f.run(plain, "small") // which is the batch's own
	f.refuses("has a cap, which does not cover", plain, "small", "big")
	f.write("other.yaml", strings.Replace(agentFile, "Write.", "Write well.", 1))
	f.refuses("has a cap, which does not cover", plain, "other.yaml", "agent.yaml")
	f.wantCalls(0)
	f.run(with(batch.Options{LiftCap: true, First: 2}), "big")
	f.run(plain, "big")
	f.wantCalls(10)
}

func TestABatchDoesNotFinishAnEvaluationsRedo(t *testing.T) {
	for _, policy := range []batch.Policy{batch.Rerun, batch.Fresh} {
		t.Run(string(policy), func(t *testing.T) {
			f := newFixture(t)
			f.batch(batch.Options{})
			if policy == batch.Rerun {
				f.edit("agent.yaml", "Write.", "Write well.")
			}
			f.run(with(batch.Options{Policy: policy, MaxCost: 2, Concurrency: 1}))
			f.wantCalls(12)
			agent, err := config.Load(f.path("agent.yaml"))
			f.must(err)
			b, err := batch.Prepare(t.Context(), agent, batch.Options{})
			f.must(err)
			_, err = b.Run(t.Context(), f.engine)
			_, changed := errors.AsType[*batch.ChangedError](err)
			f.same(changed, policy == batch.Rerun)
			f.same(len(f.calls) <= 1, true) // the row that the cap had paused
		})
	}
}

func TestAFallbackDoesNotPassForTheModel(t *testing.T) {
	f := newFixture(t, "big: {<<: *m, model: big}", "big: {<<: *m, model: big}\n  down: {<<: *m, model: down, fallback: big}", "model: small\n", "model: down\n")
	f.answer = func(c call) (string, error) {
		if c.model == "down" {
			return "", &presets.Error{Fault: presets.Outage, Message: "it is down"}
		}
		return team(true), nil
	}
	f.same(strings.Contains(f.run(plain, "down").Paused, "it is down"), true)
	f.same(f.run(plain).Variants[0].FellBack, 10)
}

func TestBaseline(t *testing.T) {
	f := newFixture(t)
	f.answer = func(c call) (string, error) { return team(c.model == "big" || c.n <= 3), nil }
	printed, err := json.Marshal(f.run(plain, "big"))
	f.must(err)
	f.write("base.json", string(printed))
	baseline, err := eval.ReadBaseline(f.path("base.json"))
	f.must(err)

	f.write("rows.csv", "note,gold,N\nnew,billing,11\n,Billing,10\n,Billing,9\n,Billing,8\n,Billing,7\n,Billing,6\n,Billing,5\n,bug,4\n,Billing,1\n")
	s := f.score(eval.Options{Baseline: baseline})
	f.same(s.Comparison, &eval.Comparison{Against: "the baseline (agent.yaml)", Matched: 7, Unmatched: 2, Change: -6.0 / 7, Broken: []int{2, 3, 4, 5, 6, 7}, P: 0.03125})
	f.same(s.Failures, []string{"it is 85.7 points below the baseline, which is more than noise (p = 0.031)"})
	f.same(slices.ContainsFunc(f.notes, func(note string) bool { return strings.Contains(note, "lacks 2 of the 9 rows") }), true)
	f.same(len(f.score(eval.Options{Baseline: baseline, MaxDrop: new(6.0 / 7)}).Failures), 0)
	f.same(len(f.score(eval.Options{Baseline: baseline, MaxDrop: new(0.85)}).Failures), 1)

	f.calls = nil
	f.write("rows.csv", "n,gold\n12,bug\n")
	f.refuses("it has none of these rows", eval.Options{Baseline: baseline})
	baseline.Rows++
	f.refuses("not what baton eval --json prints", eval.Options{Baseline: baseline})
}

func TestMinAndJUnit(t *testing.T) {
	f := newFixture(t, teamScore, `"<a>\e": {of: output.team, equals: billing, min: 0.9}`)
	report := f.run(plain, "small", "big")
	text, err := report.JUnit()
	f.must(err)
	var read struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	f.must(xml.Unmarshal(text, &read))
	f.same([]any{report.Failed(), read.Cases[0].Name, read.Cases[0].Failure, read.Cases[1].Failure}, []any{true, "<a>\uFFFD", "5 of 10 right (50%) is below the min of 90%", ""})
}

func TestOut(t *testing.T) {
	f := newFixture(t)
	f.write("rows.csv", "n,gold,note\n1,billing,=1+1\n007,,x\n")
	to := func(name string) eval.Options { return with(batch.Options{Out: f.path(name)}) }
	for range 2 { // it may replace its own file
		f.run(to("out.csv"), "small", "big")
	}
	lines := strings.Split(f.read("out.csv"), "\r\n")
	f.same(strings.HasPrefix(lines[0], "\uFEFFn,gold,note,small: status,small: answer,small: team score,small: team got,small: team reason,small: run,big: status"), true)
	f.same([]bool{strings.HasPrefix(lines[1], `1,billing,'=1+1,done,"{""team"": ""billing""}",right,billing,,`), strings.Contains(lines[1], ",wrong,bug,")}, []bool{true, true})

	f.run(to("out.xlsx"))
	book, err := excelize.OpenFile(f.path("out.xlsx"))
	f.must(err)
	defer book.Close()
	rows, err := book.GetRows("Sheet1")
	f.must(err)
	f.same([]string{rows[1][2], rows[2][0], rows[0][5], rows[2][5]}, []string{"=1+1", "007", "team score", "left out"})

	f.run(to("out.json"), "small", "big")
	var list []eval.Row
	f.must(json.Unmarshal([]byte(f.read("out.json")), &list))
	f.same([]any{len(list), list[0].Differs, list[0].Inputs["note"], list[0].Variants[1].Scores["team"]}, []any{2, true, "=1+1", eval.Mark{Verdict: eval.Wrong, Expected: "billing", Got: "bug"}})

	f.calls = nil
	f.edit("out.csv", "wrong", "right")
	f.refuses("has been changed since baton wrote it", to("out.csv"))
}

func TestTheReportIsStored(t *testing.T) {
	f := newFixture(t)
	report := f.run(plain, "small", "big")
	listed, err := eval.List(t.Context(), f.engine, 10)
	f.must(err)
	loaded, err := eval.Load(t.Context(), f.engine, listed[0].ID)
	f.must(err)
	report.Keys, report.Variants[0].Scores["team"].Marks, report.Variants[1].Scores["team"].Marks = nil, "", ""
	f.same(loaded, report)
	f.same([]any{len(listed), len(listed[0].Examples), len(loaded.Examples), loaded.Examples[1].Row}, []any{1, 0, 6, 6})
	_, err = eval.Load(t.Context(), f.engine, "other")
	f.same(errors.Is(err, orchestrator.ErrNotFound), true)
}

func TestLeaksInExpressions(t *testing.T) {
	for expr, leaks := range map[string]bool{
		`output.team in split(input.gold, ",")`: true, `answer contains input.gold`: true, `let g = input.gold; output.team == g`: true,
		`!(output.team != input.gold)`: true, `any(split(input.gold, ","), trim(#) == output.team)`: true,
		`input.gold contains output.team`: false, `len(answer) - len(input.gold) > 0`: false, `answer != input.gold`: false,
	} {
		t.Run(expr, func(t *testing.T) {
			f := newFixture(t, "Write.", `"[[input.gold]]"`, teamScore, "team: {expr: '"+expr+"'}")
			if leaks {
				f.refuses(`expects the column "gold"`, plain)
			} else {
				f.run(plain)
			}
		})
	}
}

func TestAStoppedRedoGoesOn(t *testing.T) {
	for name, options := range map[string]batch.Options{"fresh": {Policy: batch.Fresh}, "retry": {RetryFailed: true}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "{output:", "{max_attempts: 1, output:")
			f.answer = func(call) (string, error) { return "[task fail]cannot[/task]", nil }
			options.KeepGoing = true
			f.run(with(batch.Options{KeepGoing: true}), "small", "big")
			f.wantCalls(20)
			for range 2 { // one that has ended is not gone on with
				options.MoreCost = 15
				f.same(f.run(with(options), "small", "big").Paused != "", true)
				f.wantCalls(15)
				f.score(with(options), "small", "big")
				f.wantCalls(5)
			}
		})
	}
}

func TestRetriedRunsAreReported(t *testing.T) {
	f := newFixture(t, "{output:", "{max_attempts: 1, output:")
	f.answer = func(c call) (string, error) {
		return map[bool]string{true: "[task fail]cannot[/task]"}[c.n <= 2], nil
	}
	f.same(f.run(plain).Variants[0].Retried, 0)
	f.answer = nil
	for _, options := range []eval.Options{with(batch.Options{RetryFailed: true}), plain} {
		v := f.run(options).Variants[0]
		f.same([]any{v.Retried, v.RetriedUsage.Cost, v.Cost}, []any{2, 2.0, 10.0})
	}
}

func TestAnotherModelStaysOutOfTheBatch(t *testing.T) {
	f := newFixture(t)
	f.batch(batch.Options{First: 6})
	id, keep := f.run(with(batch.Options{First: 6})).ID, with(batch.Options{Policy: batch.Keep})
	f.wantCalls(6)
	report := f.run(keep, "big")
	f.same([]any{report.ID, report.Variants[0].Scores["team"].Passed}, []any{id, 9})
	f.wantCalls(10)
	f.same(f.batch(batch.Options{}).Kept, 6)
	f.wantCalls(4)
	f.same([]int{f.score(keep).Passed, f.score(plain, "small").Passed, f.score(plain, "big").Passed}, []int{5, 5, 9})
	f.wantCalls(0)
}

// wantBigModelForFree takes a way to score the big model and put it in the agent file.
func wantBigModelForFree(t *testing.T, adopt func(*fixture)) {
	t.Helper()
	for name, then := range map[string]func(*fixture){
		"as a batch":       func(f *fixture) { f.same(f.batch(batch.Options{Policy: batch.Rerun}).Done, 10) },
		"as an evaluation": func(f *fixture) { f.same([]any{f.score(plain).Passed, f.run(plain).Variants[0].Cost}, []any{9, 10.0}) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			adopt(f)
			then(f)
			f.wantCalls(0)
			f.batch(batch.Options{Policy: batch.Fresh})
			f.wantCalls(10)
		})
	}
}

func TestAModelThatWasScoredIsNotPaidAgain(t *testing.T) {
	wantBigModelForFree(t, func(f *fixture) {
		f.batch(batch.Options{First: 6})
		f.run(plain, "big")
		f.wantCalls(16)
		f.edit("agent.yaml", "\nmodel: small", "\nmodel: big")
	})
}

func TestAModelThatTheBatchHasLeftIsNotPaidAgain(t *testing.T) {
	f := newFixture(t)
	f.run(plain, "small", "big")
	f.wantCalls(20)
	f.edit("agent.yaml", "\nmodel: small", "\nmodel: big")
	f.batch(batch.Options{Policy: batch.Rerun})
	for _, options := range []eval.Options{plain, with(batch.Options{Policy: batch.Keep})} {
		variants := f.run(options, "small", "big").Variants
		f.same([]any{variants[0].Scores["team"].Passed, variants[0].Cost, variants[1].Scores["team"].Passed}, []any{5, 10.0, 9})
	}
	f.wantCalls(0)
}

func TestAVariantThatIsCopiedOverTheAgentIsNotPaidAgain(t *testing.T) {
	wantBigModelForFree(t, func(f *fixture) {
		f.write("winner.yaml", f.read("agent.yaml"))
		f.edit("winner.yaml", "\nmodel: small", "\nmodel: big")
		f.run(plain, "agent.yaml", "winner.yaml")
		f.wantCalls(20)
		f.write("agent.yaml", f.read("winner.yaml"))
	})
}

func TestAFailedRowGetsNoSecondTryInTheBatch(t *testing.T) {
	f := newFixture(t, "writer: {output", "writer: {max_attempts: 1, checks: [{contains: billing}], output")
	f.run(plain, "big")
	f.wantCalls(10)
	f.edit("agent.yaml", "\nmodel: small", "\nmodel: big")
	report := f.batch(batch.Options{First: 4})
	f.same([]any{report.Failed, report.Projection.Usage.Calls, report.Projection.Usage.Cost}, []any{1, 10, 10.0})
	f.wantCalls(0)
	f.batch(batch.Options{RetryFailed: true})
	f.wantCalls(1)
}

func TestVariantsMakeTheirOwnCalls(t *testing.T) {
	f := newFixture(t, "  big:", "  folded: {<<: *m, fold_system: true}\n  elsewhere: {<<: *m, base_url: \"http://127.0.0.1:2\"}\n  big:")
	f.write("copy.yaml", f.read("agent.yaml"))
	f.run(plain, "agent.yaml", "copy.yaml", "folded", "elsewhere")
	f.wantCalls(40)
}

func TestAJudgesFailedCallIsNoRejection(t *testing.T) {
	f := newFixture(t, teamScore, judgedScore)
	f.answer = func(c call) (string, error) {
		return "", map[bool]error{true: &presets.Error{Fault: presets.Overflow, Message: "too long"}}[c.preset == "critic" && c.n == 2]
	}
	s := f.score(plain)
	f.same([]int{s.Passed, s.Errors}, []int{4, 1})
	f.calls, f.answer = nil, nil
	f.same(f.score(with(batch.Options{RetryFailed: true})).Passed, 5)
	f.wantCalls(1)
}

func TestVerdictsOutliveNamesAndOrder(t *testing.T) {
	f := newFixture(t, teamScore, "team: {of: output.team, judge: critic}")
	f.write("other.yaml", strings.Replace(f.read("agent.yaml"), "Write.", "Write well.", 1))
	f.run(plain, "agent.yaml", "other.yaml")
	f.wantCalls(30)
	f.run(plain, "other.yaml", "agent.yaml")
	f.edit("agent.yaml", "team: {of", "fine: {of")
	f.run(plain)
	f.wantCalls(0)
}

func TestAMissingResultPassesNothing(t *testing.T) {
	f := newFixture(t, "{output:", "{allow_failure: true, max_attempts: 1, output:",
		"{title: Do it, role: writer}", `{name: sort, title: FIRST, role: writer, when: 'input.n != "1"'}, {title: Again, role: writer, after: []}`,
		teamScore, "team: {of: task.sort.team, max_words: 3}\n  broken: {of: task.sort.team, command: [./missing]}")
	f.answer = func(c call) (string, error) {
		return map[bool]string{true: "[task fail]cannot[/task]"}[c.n == 2 && strings.Contains(c.text, "FIRST")], nil
	}
	scores := f.run(plain).Variants[0].Scores
	f.same([]any{scores["team"].Marks, scores["broken"].Failures}, []any{"0011111111", []string{"it could not be worked out for any row"}})
}

func TestAPersonsCorrectionIsNoFirstTry(t *testing.T) {
	for name, edits := range map[string][]string{
		"a role": {"{output:", "{validator: human, output:"},
		"the answer": {"roles:\n  writer: {output: {team: [billing, bug]}}\ntasks: [{title: Do it, role: writer}]",
			"planner: writer\noutput: {team: [billing, bug]}\nvalidator: human"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, edits...)
			f.write("rows.csv", "n,gold\n6,billing\n")
			var line struct{ Run string }
			var out bytes.Buffer
			f.batch(batch.Options{Stream: &out})
			f.must(json.Unmarshal(out.Bytes(), &line))
			_, err := f.engine.Edit(t.Context(), line.Run, orchestrator.Edit{Op: orchestrator.EditApprove, Task: map[string]int{"a role": 1}[name], Result: team(true)})
			f.must(err)
			s := f.score(plain)
			f.same([]any{s.FirstTry, s.Rate, s.Review.Caught}, []any{0.0, 1.0, 1})
		})
	}
}

func TestTheBaselineOutlivesChangedLabels(t *testing.T) {
	f := newFixture(t, teamScore, teamScore+"\n  other: {of: output.team, equals: '[[input.more]]'}")
	f.edit("rows.csv", "gold", "gold,more", "10, Billing", "10,billing,bug", "Billing", "billing,")
	options := eval.Options{Baseline: f.run(plain, "big"), MaxDrop: new(0.02)}
	f.edit("rows.csv", "billing,\n", "BILLING,bug\n")
	report := f.run(options)
	team, other := report.Variants[0].Scores["team"], report.Variants[0].Scores["other"]
	f.same([]any{team.Matched, team.Change, len(team.Failures), other.Matched, other.Unmatched}, []any{10, -0.4, 1, 1, 9})
	f.same([]bool{strings.Contains(other.Failures[0], "on 1 of 10 rows"), strings.Contains(other.Sentence("a", "other"), "on 1 of 10 rows")}, []bool{true, true})
}

func TestWhatWeakensTheGateIsNoted(t *testing.T) {
	f := newFixture(t, teamScore, teamScore+"\n  other: {of: output.team, equals: '[[input.gold]]'}")
	options := eval.Options{Baseline: f.run(plain), Options: batch.Options{Policy: batch.Keep}}
	f.edit("agent.yaml", "  other:", "  renamed:")
	f.run(options)
	notes := strings.Join(f.notes, "\n")
	f.same([]bool{strings.Contains(notes, `score "other" is gone`), strings.Contains(notes, "With Policy Keep")}, []bool{true, true})
}

func TestTheBaselinesVariantIsNotGuessed(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"b.yaml", "c.yaml"} {
		f.write(name, f.read("agent.yaml"))
	}
	f.write("moved.yaml", "name: b"+f.read("agent.yaml"))
	options := eval.Options{Baseline: f.run(plain, "agent.yaml", "b.yaml")}
	for _, name := range []string{"./b.yaml", "moved.yaml"} {
		f.same(f.score(options, name).Against, "the baseline (b.yaml)")
	}
	f.calls = nil
	f.refuses("none of its variants", options, "c.yaml")
}

func TestOnlyAsManyRepeatsAsBothHaveAreCompared(t *testing.T) {
	f := newFixture(t)
	f.answer = func(call) (string, error) { return team(true), nil }
	baseline := f.run(plain)
	f.answer = func(call) (string, error) { return team(false), nil }
	s := f.score(eval.Options{Baseline: baseline, Repeat: 2})
	f.same(s.Sentence("a", "team"), "On team, in each row's first run, a gets the same rows right as the baseline (agent.yaml).")
}
