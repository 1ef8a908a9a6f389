// Package heap fits the garbage collector to runs. They make much garbage and keep little, so it would otherwise run
// hundreds of times a second. What they do keep may be long texts, which it would let take twice their size.
// This is a package so that it starts ahead of most libraries, whose own start would set off a collection.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastGrowth = 20 << 20
	// firstPercent puts the first collection at 32 MB, so a short command has none.
	firstPercent = 800
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstPercent)
		paceNextCollection(firstPercent)
	}
}

func paceNextCollection(percent int) { runtime.AddCleanup(new([16]byte), pace, percent) }

// pace runs after each collection, and sets how far the heap may grow before the next.
func pace(percent int) {
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(sizes)
	// Setting it stops the world, which a small change is not worth.
	if due := growthPercent(sizes[0].Value.Uint64(), sizes[1].Value.Uint64()); 4*due < 3*percent || 3*due > 4*percent {
		percent = due
		debug.SetGCPercent(percent)
	}
	paceNextCollection(percent)
}

// growthPercent lets the heap grow by what a collection has to scan, since that is what one costs. Texts and images
// hold no pointers, and so add nothing.
func growthPercent(live, scanned uint64) int {
	growth := max(leastGrowth, min(scanned, live))
	return int(min(firstPercent, 1+100*growth/max(live, 1)))
}
