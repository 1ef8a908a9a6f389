package workspace

import (
	"bytes"
	"context"
	"encoding/gob"
	"maps"
	"slices"
)

// eventKind numbers are stored, so new ones go at the end.
type eventKind uint8

const (
	taskNamed      eventKind = iota // Spec, and where the Ledger is
	callBegan                       // Changes hold the files as they were, and Tree a command's snapshot
	changedInPlace                  // Changes and Moves
	changedInCopy                   // Changes, and after a command Tree
	checkEnded                      // Checked
	filesReached                    // Paths
	copyOutdated                    // Changes are the new draft, and Dropped its conflicts
	copyFilled                      // Setting, and Tree and Source if it is whole
	copyDropped
	conflictSeen
	mergeBegan // Changes
	mergeTakenBack
	mergeEnded
	undoBegan
	undoEnded // Changes and Moves are those still in the workspace
)

// event is one record of a ledger. Its kind says which fields it uses.
type event struct {
	Kind             eventKind
	Spec             Spec
	Changes, Dropped []change
	Paths            []string
	Tree, Checked    digest
	Source           digest
	Moves            []move
	Setting, Ledger  string
	Time             int64
}

// ledger is a task's events, with every content that they name. It needs nothing else to give
// the task's diff, or to undo it.
type ledger struct {
	archive
	progress
}

// progress is what a task's events add up to.
type progress struct {
	spec      *Spec
	firstPath string            // of the ledger
	call      *event            // a call that began and did not end
	made      history           // changes that have reached the workspace
	madeAt    map[outcome]int64 // orders them among those of other tasks
	moved     []move            // ignored files that went along with them
	checked   digest            // the files as the last check left them

	copy    copyProgress
	merging []change // being written to the workspace

	undoing   bool
	undone    [][]change // each change that was undone or dropped, oldest first
	left      history    // what Undo had to leave of the last
	leftMoved []move
}

// outcome identifies a change, even once it is joined to an earlier one.
type outcome struct {
	path  string
	after state
}

type copyProgress struct {
	setting string // in which the copy was filled; in any other, or if empty, it must be filled again
	tree    digest // its last snapshot; zero while it is lazy
	source  digest // the fingerprint of the workspace that it was filled from
	reached map[string]bool
	// draft has one change for each path, from its base. An empty one holds a file at the base that the task saw.
	draft     map[string]change
	dropped   map[string]change // what conflicts have taken out of the draft
	conflicts []change          // of the last merge, until the task works again
}

func newCopyProgress() copyProgress {
	return copyProgress{reached: map[string]bool{}, draft: map[string]change{}, dropped: map[string]change{}}
}

func (c *copyProgress) isWhole() bool { return c.tree != digest{} }

func (p *progress) reset() {
	*p = progress{made: history{}, madeAt: map[outcome]int64{}, left: history{}, copy: newCopyProgress()}
}

func (p *progress) read(record []byte) error {
	var e event
	err := gob.NewDecoder(bytes.NewReader(record)).Decode(&e)
	if err == nil {
		p.apply(e)
	}
	return err
}

func (p *progress) apply(e event) {
	switch e.Kind {
	case taskNamed:
		p.spec, p.firstPath = &e.Spec, e.Ledger
	case callBegan:
		p.call = &e
	case changedInPlace:
		p.call = nil
		p.addMade(e.Changes, e.Time)
		p.moved = joinMoves(p.moved, e.Moves)
	case changedInCopy:
		p.call = nil
		p.copy.addToDraft(e)
	case checkEnded:
		p.checked = e.Checked
	case filesReached:
		for _, name := range e.Paths {
			p.copy.reached[name] = true
		}
	case copyOutdated:
		p.copy.setting, p.copy.draft, p.copy.conflicts = "", byPath(e.Changes), e.Dropped
		maps.Copy(p.copy.dropped, byPath(e.Dropped))
	case copyFilled:
		p.copy.setting, p.copy.tree, p.copy.source = e.Setting, e.Tree, e.Source
		clear(p.copy.reached)
	case copyDropped:
		p.setAside(nil)
	case conflictSeen:
		p.copy.conflicts = nil
	case mergeBegan:
		p.merging = e.Changes
	case mergeTakenBack:
		p.merging = nil
	case mergeEnded:
		p.addMade(p.merging, e.Time)
		p.merging, p.checked, p.copy = nil, digest{}, newCopyProgress()
	case undoBegan:
		p.undoing = true
		if len(p.made) > 0 || len(p.moved) > 0 || len(p.copy.unmerged()) > 0 {
			p.left, p.leftMoved = p.made, p.moved
		}
		p.setAside(p.made.all())
		p.made, p.moved = history{}, nil
	case undoEnded:
		p.undoing, p.left, p.leftMoved = false, history{}, e.Moves
		for _, c := range e.Changes {
			p.left[c.Path] = append(p.left[c.Path], c)
		}
	}
}

func (p *progress) addMade(changes []change, at int64) {
	p.made.add(changes...)
	for _, c := range changes {
		p.madeAt[outcome{c.Path, c.After}] = at
	}
}

func (c *copyProgress) addToDraft(e event) {
	for _, next := range e.Changes {
		if first, ok := c.draft[next.Path]; ok {
			next.Before = first.Before
		}
		c.draft[next.Path] = next
	}
	if e.Tree != (digest{}) {
		c.tree = e.Tree
	}
}

// unmerged is the draft, with what conflicts took out of it and the task did not make again.
func (c *copyProgress) unmerged() []change {
	all := maps.Clone(c.dropped)
	maps.Copy(all, byPath(withoutEmpty(sorted(c.draft))))
	return sorted(all)
}

// setAside forgets the copy, and keeps its changes and the given ones for Patch.
func (p *progress) setAside(changes []change) {
	if changes = append(changes, p.copy.unmerged()...); len(changes) > 0 {
		p.undone = append(p.undone, sortByPath(changes))
	}
	p.call, p.checked, p.copy = nil, digest{}, newCopyProgress()
}

// current is the task's change so far, in the workspace and in its copy.
func (p *progress) current() history {
	all := history{}
	all.add(slices.Concat(p.made.all(), sorted(p.copy.draft))...)
	return all
}

// openLedger must be followed by closeLedger.
func (s *Store) openLedger(ctx context.Context, id string, how access) (*ledger, error) {
	l := take(s.ledgers, id)
	return l, l.open(ctx, s.ledgerPath(id), how, &l.progress)
}

func (s *Store) closeLedger(id string, l *ledger) {
	l.close()
	s.ledgers.Add(id, l)
}

func (a *archive) commitEvent(e event) error {
	var record bytes.Buffer
	if err := gob.NewEncoder(&record).Encode(e); err != nil {
		return err
	}
	return a.commit(record.Bytes())
}
