package main

import (
	"fmt"
	"io"
	"time"
)

// target bounds a figure of a scenario's smallest and largest size.
type target struct {
	of, says string
	bound    bound
	figure   func(small, large sample) float64
}

// bound judges a figure, and its format shows one.
type bound struct {
	relation string
	limit    float64
	format   string
}

func atMost(limit float64, format string) bound  { return bound{"at most", limit, format} }
func atLeast(limit float64, format string) bound { return bound{"at least", limit, format} }

func (b bound) verdict(figure float64) string {
	if b.relation == "at most" && figure <= b.limit || b.relation == "at least" && figure >= b.limit {
		return "met"
	}
	return "**missed**"
}

const (
	times   = "%.2f×"
	percent = "%.1f%%"
)

func targets(all samples) []target {
	growth := func(small, large sample) float64 { return ratio(large.perUnit(), small.perUnit()) }
	cpuGrowth := func(small, large sample) float64 {
		return ratio(large.cpu, small.cpu) / ratio(large.units, small.units)
	}
	ofFirst := func(_, s sample) float64 { return 100 * ratio(s.took, s.first) }
	ofIdeal := func(_, s sample) float64 { return 100 * ratio(s.ideal, s.took) }
	steady := func(_, s sample) float64 { return 100 * s.rate * modelLatency.Seconds() / callsInFlight }
	ofRate := func(_, s sample) float64 { return 100 * s.rate / callsPerSecond }
	peakGrowth := func(small, large sample) float64 { return ratio(large.peak, small.peak) }
	peak := func(_, s sample) float64 { return ratio(s.peak, 1e6) }
	stored := func(s sample) float64 { return ratio(s.stored, int64(s.units*turnBytes)) }

	list := []target{
		{"library/tasks", "A turn at 10,000 tasks, over one at 1,000", atMost(1.3, times), growth},
		{"run/turns", "Stored per 1 KB turn, at 1,000 turns", atMost(2, "%.2f KB"), func(s, _ sample) float64 { return stored(s) }},
		{"run/turns", "Stored per 1 KB turn, at 10,000 turns", atMost(2, "%.2f KB"), func(_, s sample) float64 { return stored(s) }},
		{"test", "Playing 1,000 transcripts of twelve 1 KB turns", atMost(1, "%.2f s"), func(_, s sample) float64 { return s.took.Seconds() }},
		{"resume", "Resuming 10,000 turns near their end, over running them", atMost(10, percent), ofFirst},
		{"batch/out", "Peak memory at 100,000 rows, over 10,000, with `--out`", atMost(1.5, times), peakGrowth},
		{"batch/out", "Peak memory at 100,000 rows, with `--out`", atMost(150, "%.0f MB"), peak},
		{"batch/stdout", "Peak memory at 100,000 rows, over 10,000, to stdout", atMost(1.5, times), peakGrowth},
		{"batch/stdout", "Peak memory at 100,000 rows, to stdout", atMost(150, "%.0f MB"), peak},
		{"batch/out/again", "100,000 finished one-turn rows again, over the first time, with `--out`", atMost(10, percent), ofFirst},
		{"batch/stdout/again", "100,000 finished one-turn rows again, over the first time, to stdout", atMost(10, percent), ofFirst},
		{"batch/in-flight-1", "1,000 calls in flight, one-turn rows: whole command¹", atLeast(90, percent), ofIdeal},
		{"batch/in-flight-1", "1,000 calls in flight, one-turn rows: steady state¹", atLeast(90, percent), steady},
		{"batch/in-flight-12", "1,000 calls in flight, twelve-turn rows: whole command¹", atLeast(90, percent), ofIdeal},
		{"batch/in-flight-12", "1,000 calls in flight, twelve-turn rows: steady state¹", atLeast(90, percent), steady},
		{"batch/declared-rate", "A declared rate limit: share used²", atLeast(95, percent), ofRate},
		{"batch/declared-rate", "A declared rate limit: calls refused", atMost(0, "%.0f"), func(_, s sample) float64 { return float64(s.refused) }},
		{"batch/undeclared-rate", "An undeclared rate limit: share used²", atLeast(80, percent), ofRate},
		{"batch/undeclared-rate", "An undeclared rate limit: calls refused", atMost(5, percent), func(_, s sample) float64 { return 100 * ratio(s.refused, s.refused+s.units) }},
		{"batch/closure", "After ten seconds of only 429s, until 90% of the pace is back⁴", atMost(5, "%.2f s"), func(_, s sample) float64 { return s.slow.Seconds() }},
		{"batch/estimate", "`--estimate` on 100,000 one-turn rows, over running them scripted", atMost(20, percent), ofFirst},
		{"batch/api-openai", "`--batch-api`, OpenAI: peak memory at 100,000 reviewed rows⁵", atMost(200, "%.0f MB"), peak},
		{"batch/api-openai", "`--batch-api`, OpenAI: a row at 100,000 rows, over one at 10,000⁵", atMost(1.3, times), cpuGrowth},
		{"batch/api-anthropic", "`--batch-api`, Anthropic: peak memory at 100,000 reviewed rows⁵", atMost(200, "%.0f MB"), peak},
		{"batch/api-anthropic", "`--batch-api`, Anthropic: a row at 100,000 rows, over one at 10,000⁵", atMost(1.3, times), cpuGrowth},
		{"batch/images", "A folder of 1,000 images of 1 MB, each reviewed: peak memory", atMost(200, "%.0f MB"), peak},
		{"batch/images", "A folder of 1,000 images of 1 MB, each reviewed: stored, over their size", atMost(1.1, times), overDocuments},
		{"batch/texts", "A folder of 1,000 texts of 1 MB, each reviewed: peak memory", atMost(200, "%.0f MB"), peak},
		{"batch/texts", "A folder of 1,000 texts of 1 MB, each reviewed: stored, over their size", atMost(1.1, times), overDocuments},
		{"batch/mcp-tool", "MCP servers started for 1,000 rows, 16 at a time", atMost(16, "%.0f"), func(_, s sample) float64 { return float64(s.starts) }},
		{"run/edit", "The slowest of 20 edits from another process, until the live run shows it", atMost(200, "%.0f ms"), func(_, s sample) float64 { return ratio(s.slowest, time.Millisecond) }},
		{"inbox", "The slowest of 200 verdicts in the Inbox, until its next question has arrived, with 10,000 waiting", atMost(100, "%.0f ms"), func(_, s sample) float64 { return ratio(s.slowest, time.Millisecond) }},
		{"run/for-each", "An item of a `for_each` over 10,000, over one over 1,000", atMost(1.3, times), growth},
		{"mcp/todo", "A todo call on 5,000 items, over one on 50", atMost(2, times), growth},
		{"run/graph", "A random graph of 200 tasks: whole command, past its critical path", atMost(5, percent), func(_, s sample) float64 { return 100 * ratio(s.took-s.ideal, s.ideal) }},
	}
	for _, rows := range [][2]string{{"eval/plain", "100,000 one-turn rows"}, {"eval/reviewed", "100,000 reviewed rows"}} {
		list = append(list,
			target{rows[0], "What three scores add to a batch of " + rows[1], atMost(10, percent), func(_, s sample) float64 { return 100 * ratio(s.took-s.first, s.first) }},
			target{rows[0], "What three scores add to a batch of " + rows[1] + ": CPU", atMost(10, percent), func(_, s sample) float64 { return 100 * ratio(s.cpu-s.firstCPU, s.firstCPU) }},
			target{rows[0] + "/again", "Scoring " + rows[1] + " again, over running them", atMost(33.3, percent), ofFirst},
			target{rows[0] + "/again", "Scoring " + rows[1] + " again, over running them: CPU", atMost(33.3, percent), func(_, s sample) float64 { return 100 * ratio(s.cpu, s.firstCPU) }},
			target{rows[0] + "/again", "Scoring " + rows[1] + " again: peak memory, over 10,000", atMost(1.5, times), peakGrowth})
	}
	storeGrowth := func(small, large sample) float64 { return stored(large) / stored(small) }
	for _, long := range [][2]string{
		{"loop/script", "A tool call in a loop of 2,000, over one of 200, scripted"},
		{"loop/http", "A tool call in a loop of 2,000, over one of 200, by HTTP"},
		{"chat/solo", "A message in a chat of 3,000, over one of 300, scripted"},
		{"chat/http", "A message in a chat of 3,000, over one of 300, by HTTP"},
	} {
		list = append(list,
			target{long[0], long[1] + ": CPU⁶", atMost(1.3, times), cpuGrowth},
			target{long[0], long[1] + ": stored⁶", atMost(1.3, times), storeGrowth})
	}
	over := func(git string) func(_, s sample) float64 {
		return func(_, s sample) float64 { return ratio(s.perUnit(), all.named(git)[0].took) }
	}
	list = append(list,
		target{"track/file-tools", "A task with file tools only, over `git status`⁷", atMost(2, times), over("track/git-status")},
		target{"track/checked", "A task with a check and a validator, over `git status`⁷", atMost(2, times), over("track/git-status")},
		target{"track/shell", "A task with one shell call, over `git status`⁷", atMost(2, times), over("track/git-status")},
		target{"track/copy", "A parallel task's copy, over `git worktree add`⁷", atMost(1, times), over("track/git-worktree-add")})
	if without := all.named("library/no-tool"); len(without) > 0 {
		plain := without[len(without)-1]
		inTurns := func(_, s sample) float64 { return ratio(s.took-plain.took, plain.perUnit()) / float64(s.size) }
		list = append(list,
			target{"library/read_file", "A `read_file` call of 1 KB, over a plain turn³", atMost(2, times), inTurns},
			target{"library/write_file", "A `write_file` call of 1 KB, over a plain turn³", atMost(2, times), inTurns})
	}
	return append(list, tableTargets()...)
}

const footnotes = `
1. The ideal is 5,000 calls a second: 1,000 at once, of 200 ms each. The whole command is all 60,000 calls over the
   time from the process's start to its exit. The steady state is the middle half of the calls, as they reach the
   server. The server runs on the same cores as baton.
2. Accepted calls a second, from the first to the last, over the server's limit of 200. It allows a burst of 50.
3. What one call in each task adds to a run, with the turn that asks for it, over a turn of the same run without tools.
4. 10,000 one-turn rows, 64 at once, of 100 ms each, so the full pace is 640 calls a second. The server closes after a quarter of
   them, and names no delay. The time runs from its reopening to the end of the first whole second in which it accepts 576 calls.
5. A role's and a validator's call for each row, with ` + "`--out`" + `. The stand-in has a submission done when it is first asked. Rows are
   compared by baton's CPU time, since the waits between polls would flatter the larger batch.
6. A solo agent that reads a file of 1 KB in each call, or answers each line of 100 bytes with 1 KB. By HTTP it has the default
   context, so it is compacted.
7. In a repository of 20,000 files of 1 KB. A task is all that each of ten more adds to a run of one, with a script for its model.
   A copy is what ` + "`parallel: true`" + ` adds to a run of one checked task: making it, merging it and removing it.
`

func printTargets(w io.Writer, all samples) {
	fmt.Fprintln(w, "\n| Target | Bound | Measured | Verdict |\n|---|--:|--:|---|")
	for _, t := range targets(all) {
		if sizes := all.named(t.of); len(sizes) > 0 {
			b, figure := t.bound, t.figure(sizes[0], sizes[len(sizes)-1])
			fmt.Fprintf(w, "| %s | %s "+b.format+" | "+b.format+" | %s |\n", t.says, b.relation, b.limit, figure, b.verdict(figure))
		}
	}
	fmt.Fprint(w, footnotes)
}
