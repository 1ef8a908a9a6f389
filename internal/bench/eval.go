package main

import (
	"encoding/json"
	"fmt"

	"github.com/baton/baton/internal/eval"
)

// evalBatch runs the same typed rows as a batch and as an evaluation, each in a store of its own, and then scores them again.
func evalBatch(withValidator bool) func(*lab, int) {
	return func(l *lab, rows int) {
		agent := reviewed(object{
			"worker": object{"script": string(must(json.Marshal(object{"team": "bug", "total": 7, "reply": l.turn()})))},
			"critic": object{"script": approve("")},
		})
		role, turns := object{"output": object{"team": []string{"billing", "bug"}, "total": "number", "reply": "string"}}, 1
		agent["roles"] = (object{"worker": role})
		if withValidator {
			role["validator"], turns = "critic", 2
		}
		agent["eval"] = object{
			"team":  object{"equals": "[[input.team]]"},
			"total": object{"expr": "abs(output.total - float(input.total)) < 0.01"},
			"short": object{"of": "output.reply", "max_words": 1000},
		}
		l.agent(agent)
		text := []byte("item,team,total\n")
		for row := range rows {
			text = fmt.Appendf(text, "%s,%s,7\n", prose(l.random, 200), [...]string{"Billing", "Bug"}[row%2])
		}
		l.write("rows.csv", string(text))

		plain, _ := l.batch(rows, turns, "--db", "batch.db")
		first := l.eval(rows, rows*turns)
		scored, again := first.sample(rows, "row"), l.eval(rows, 0).sample(rows, "row")
		again.name = "again"
		for _, s := range []sample{scored, again} {
			s.first, s.firstCPU = plain.took, plain.cpu()
			l.record(s)
		}
	}
}

// eval checks the scores, and how many calls they took.
func (l *lab) eval(rows, calls int) *process {
	p := l.baton("eval", "agent.yaml", "rows.csv", "--json")
	var report eval.Report
	check(json.Unmarshal(p.output(), &report))
	expect("calls made", report.Spent.Calls, calls)
	for name, passed := range map[string]int{"team": rows / 2, "total": rows, "short": rows} {
		expect("rows right on "+name, report.Variants[0].Scores[name].Passed, passed)
	}
	return p
}
