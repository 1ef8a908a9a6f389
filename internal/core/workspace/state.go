package workspace

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

type digest [sha256.Size]byte

// kind is what stands at a path. The numbers are stored.
type kind uint8

const (
	absent kind = iota
	regular
	symlink
	directory
	special    // a pipe, socket or device, or the file that this process prints to
	unreadable // a file or folder whose contents are unknown
)

// state is all that is tracked about a path.
type state struct {
	Kind   kind
	Mode   uint32 // of a file or folder, as chmod takes it
	Digest digest // of a file's bytes or a link's target
}

func (s state) exists() bool     { return s.Kind != absent }
func (s state) isFolder() bool   { return s.Kind == directory }
func (s state) hasContent() bool { return s.Kind == regular || s.Kind == symlink }

// writable reports whether a path can be brought into this state.
func (s state) writable() bool { return s.Kind != special && s.Kind != unreadable }

// matches is equality, except that any two folders match.
func (s state) matches(other state) bool { return s == other || s.isFolder() && other.isFolder() }

func (s state) fileMode() fs.FileMode {
	mode := fs.FileMode(s.Mode) & fs.ModePerm
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if s.Mode&(0o1000<<i) != 0 {
			mode |= flag
		}
	}
	return mode
}

// change is what happened to one path, which is relative to the workspace.
type change struct {
	Path          string
	Before, After state
	// Doubtful says that it may not be the task's. In the workspace it is shown but never undone.
	// In a copy it is a check's or a validator's, and gives way in a conflict.
	Doubtful bool
	Ignored  bool // a command made it to an ignored file in a copy, so reviewers are spared it
}

func (c change) isEmpty() bool { return c.Before == c.After }

func (c change) reversed() change { return change{Path: c.Path, Before: c.After, After: c.Before} }

func withoutEmpty(changes []change) []change { return slices.DeleteFunc(changes, change.isEmpty) }

// sortByPath puts a folder ahead of what it holds, and keeps the order of one path's changes.
func sortByPath(changes []change) []change {
	slices.SortStableFunc(changes, func(a, b change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func sorted(changes map[string]change) []change {
	return sortByPath(slices.Collect(maps.Values(changes)))
}

func byPath(changes []change) map[string]change {
	found := make(map[string]change, len(changes))
	for _, c := range changes {
		found[c.Path] = c
	}
	return found
}

func pathsOf(changes []change) []string {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}

// history holds each path's changes in order. A path has several only where someone else changed
// it in between, or where some are doubtful.
type history map[string][]change

func (h history) add(changes ...change) {
	for _, c := range changes {
		list := h[c.Path]
		if last := len(list) - 1; last >= 0 && list[last].After == c.Before && list[last].Doubtful == c.Doubtful {
			c.Before, list = list[last].Before, list[:last]
		}
		if !c.isEmpty() {
			list = append(list, c)
		}
		h.set(c.Path, list)
	}
}

func (h history) set(name string, list []change) {
	h[name] = list
	if len(list) == 0 {
		delete(h, name)
	}
}

func (h history) all() []change {
	return sortByPath(slices.Concat(slices.Collect(maps.Values(h))...))
}

// parents lists the folders above a path, outermost first.
func parents(name string) []string {
	var found []string
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		found = append(found, dir)
	}
	slices.Reverse(found)
	return found
}
