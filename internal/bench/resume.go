package main

import "fmt"

// resumeNearEnd pauses a run two turns before its end. The work counted is the turns read back.
func resumeNearEnd(l *lab, size int) {
	turns := l.longRun(size)
	first := l.start(l.command("run", "agent.yaml", "--id", "long", "--json", "--limit", fmt.Sprint("calls=", turns-2))).wait(3)
	p := l.baton("resume", "long", "--json", "--limit", "calls=none")
	expectDone(p.output(), turns)
	s := p.sample(turns, "turn")
	s.first = first.took
	l.record(s)
}
