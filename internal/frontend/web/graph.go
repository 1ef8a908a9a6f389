package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/tasks"
)

// The measures of a graph, in pixels.
const (
	nodeWidth, nodeHeight = 188, 60
	gapAcross, gapDown    = 16, 28
	graphMargin           = 12
)

// mostAcross is how many nodes fit side by side. A level with more takes several rows.
const mostAcross = 3

// graph shows which task waits for which, from the top down.
type graph struct {
	Width, Height int
	Nodes         []*node
	Edges         []edge
}

// folded is a task with the counts of its items, which have no nodes of their own.
type folded struct {
	tasks.Task
	Items, ItemsDone int
}

// fold returns the tasks of a stretch of the plan, with each for_each in the place of its items.
func fold(plan []tasks.Task, from, to int) (shown []folded) {
	inView, at := map[int]bool{}, map[int]int{}
	for _, t := range plan[from:to] {
		inView[cmp.Or(t.Parent, t.ID)] = true
	}
	for _, t := range plan {
		if i, listed := at[t.Parent]; listed {
			shown[i].Items++
			if t.Status == tasks.Done {
				shown[i].ItemsDone++
			}
		} else if inView[t.ID] {
			at[t.ID], shown = len(shown), append(shown, folded{Task: t})
		}
	}
	return shown
}

type node struct {
	folded
	X, Y       int
	level, row int
	needs      []*node
}

type edge struct {
	From, To int
	Path     string
	// Implied marks the wait of a task that names none, and so follows all that came before it.
	Implied bool
}

// draw lays tasks out in levels, each below all that it waits for. A solo agent takes its steps in
// plan order, and a team in the order of their ids.
func draw(plan []folded, solo bool) (g graph) {
	if !solo {
		plan = slices.SortedFunc(slices.Values(plan), func(a, b folded) int { return a.ID - b.ID })
	}
	var levels [][]*node
	byID, ends := map[int]*node{}, map[int]bool{} // ends are the tasks that nothing waits for so far
	widest := 0
	for _, t := range plan {
		n, after := &node{folded: t}, t.After
		if after == nil {
			after = slices.Sorted(maps.Keys(ends))
		}
		for _, id := range after {
			if need := byID[id]; need != nil {
				n.needs, n.level = append(n.needs, need), max(n.level, need.level+1)
				delete(ends, id)
			}
		}
		if n.level == len(levels) {
			levels = append(levels, nil)
		}
		byID[t.ID], ends[t.ID], levels[n.level] = n, true, append(levels[n.level], n)
		g.Nodes, widest = append(g.Nodes, n), max(widest, min(len(levels[n.level]), mostAcross))
	}
	g.Width = widest*(nodeWidth+gapAcross) - gapAcross + 2*graphMargin
	rows := 0
	for _, level := range levels {
		slices.SortStableFunc(level, func(a, b *node) int { return a.pull() - b.pull() })
		for row := range slices.Chunk(level, mostAcross) {
			indent := (widest - len(row)) * (nodeWidth + gapAcross) / 2
			for i, n := range row {
				n.X, n.Y, n.row = graphMargin+indent+i*(nodeWidth+gapAcross), graphMargin+rows*(nodeHeight+gapDown), rows
				for _, need := range n.needs {
					g.Edges = append(g.Edges, edge{need.ID, n.ID, curve(need, n), n.After == nil})
				}
			}
			rows++
		}
	}
	g.Height = rows*(nodeHeight+gapDown) - gapDown + 2*graphMargin
	return g
}

// pull is where a task's needs lie on average. Keeping to it spares most crossings.
func (n *node) pull() (x int) {
	for _, need := range n.needs {
		x += need.X / len(n.needs)
	}
	return x
}

// curve joins two tasks. One that skips a row leaves from the side, so that it is not taken
// for the edges of the tasks between.
func curve(from, to *node) string {
	x1, y1, x2, y2 := from.X+nodeWidth/2, from.Y+nodeHeight, to.X+nodeWidth/2, to.Y-2
	const bend = gapDown / 2
	if to.row == from.row+1 {
		return fmt.Sprintf("M%d %dC%[1]d %[3]d %d %d %[4]d %[6]d", x1, y1, y1+bend+4, x2, y2-bend-6, y2)
	}
	side := from.X - gapAcross/2
	return fmt.Sprintf("M%d %dQ%d %[2]d %[3]d %dV%dC%[3]d %[6]d %d %d %[7]d %[9]d",
		from.X, from.Y+nodeHeight/2, side, y1, to.Y-gapDown, y2-bend+4, x2, y2-bend-6, y2)
}
