package workspace

import (
	"crypto/sha256"
	"encoding/binary"
	"path"
	"slices"
	"strings"
)

// A tree is a folder as one scan found it. It never changes afterwards, so later scans share
// the parts that are still true. A nil tree is empty.
type tree struct {
	listing
	nodes []node // by name

	id  digest // in the archive; zero until it is saved
	sum digest // zero until fingerprint is called
}

// listing is what decides a tree's names, and which of them are ignored.
type listing struct {
	stamp    stamp
	rulesKey digest
	patterns string // the folder's .gitignore, as the scan applied it
}

type node struct {
	name string
	state
	ignored  bool
	followed bool // it is ignored, but scanned all the same, since it would be lost with its copy
	stamp    stamp
	inside   *tree
}

// opaque reports whether no more than a node's Kind and inode are known.
func (n node) opaque() bool { return n.ignored && !n.followed }

// stamp changes whenever a file does.
type stamp struct {
	inode, size, modified, changed int64
}

// vouchesFor reports whether a file that had this stamp is unchanged. A stamp has no change time
// if it was taken so soon after an edit that another edit could get the same one.
func (s stamp) vouchesFor(now stamp) bool { return s.changed != 0 && s == now }

func (t *tree) list() []node {
	if t == nil {
		return nil
	}
	return t.nodes
}

func (t *tree) child(name string) node {
	nodes := t.list()
	if i, ok := slices.BinarySearchFunc(nodes, name, func(n node, name string) int { return strings.Compare(n.name, name) }); ok {
		return nodes[i]
	}
	return node{}
}

// find returns the node at a path, or the opaque one above it.
func (t *tree) find(name string) node {
	first, rest, deeper := strings.Cut(name, "/")
	found := t.child(first)
	if deeper && !found.opaque() {
		return found.inside.find(rest)
	}
	return found
}

// compare visits each path that differs, a folder ahead of what it holds. It goes inside where
// visit returns true.
func compare(dir string, a, b *tree, visit func(name string, a, b node) bool) {
	if a == b {
		return
	}
	for left, right := a.list(), b.list(); len(left)+len(right) > 0; {
		var x, y node
		if len(right) == 0 || len(left) > 0 && left[0].name <= right[0].name {
			x, left = left[0], left[1:]
		}
		if len(right) > 0 && (x.name == "" || x.name == right[0].name) {
			y, right = right[0], right[1:]
		}
		same := x.state == y.state && x.ignored == y.ignored && x.followed == y.followed
		if same && x.inside == y.inside {
			continue
		}
		if name := path.Join(dir, max(x.name, y.name)); same || visit(name, x, y) {
			compare(name, x.inside, y.inside, visit)
		}
	}
}

// fingerprint is the same for trees with the same files. Folders count only by the files in
// them, so a tool's cache folder makes no difference.
func (t *tree) fingerprint() digest {
	if t == nil {
		return noFiles
	}
	if t.sum == (digest{}) {
		var all []byte
		for _, n := range t.nodes {
			if inside := n.inside.fingerprint(); inside != noFiles {
				all = append(appendText(all, n.name), inside[:]...)
			} else if n.hasContent() && !n.ignored {
				all = appendState(appendText(all, n.name), n.state)
			}
		}
		t.sum = sha256.Sum256(all)
	}
	return t.sum
}

var noFiles = digest(sha256.Sum256(nil))

// save adds the folders that the archive does not hold yet.
func (t *tree) save(to *archive) (id digest, err error) {
	if t == nil {
		return digest{}, nil
	}
	if to.section(t.id) != nil {
		return t.id, nil
	}
	data := appendText(append(appendStamp(nil, t.stamp), t.rulesKey[:]...), t.patterns)
	for _, n := range t.nodes {
		if n.isFolder() {
			if n.Digest, err = n.inside.save(to); err != nil {
				return id, err
			}
		}
		data = appendStamp(appendState(appendText(data, n.name), n.state), n.stamp)
		data = append(data, 0)
		if n.followed {
			data[len(data)-1] = 2
		} else if n.ignored {
			data[len(data)-1] = 1
		}
	}
	t.id, err = to.putBytes(data)
	return t.id, err
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendVarint(data, int64(len(text))), text...)
}

func appendState(data []byte, s state) []byte {
	return append(binary.AppendVarint(append(data, byte(s.Kind)), int64(s.Mode)), s.Digest[:]...)
}

func appendStamp(data []byte, s stamp) []byte {
	for _, number := range []int64{s.inode, s.size, s.modified, s.changed} {
		data = binary.AppendVarint(data, number)
	}
	return data
}

func loadTree(from *archive, id digest) (*tree, error) {
	if id == (digest{}) {
		return nil, nil
	}
	data, err := from.bytes(id) // checked against the digest, so it is what save wrote
	if err != nil {
		return nil, err
	}
	d := decoder(data)
	t := &tree{id: id, listing: listing{d.stamp(), d.digest(), d.text()}}
	for len(d) > 0 {
		n := node{name: d.text(), state: state{kind(d.take(1)[0]), uint32(d.number()), d.digest()}, stamp: d.stamp()}
		flag := d.take(1)[0]
		n.ignored, n.followed = flag > 0, flag == 2
		if n.isFolder() {
			if n.inside, err = loadTree(from, n.Digest); err != nil {
				return nil, err
			}
			n.Digest = digest{}
		}
		t.nodes = append(t.nodes, n)
	}
	return t, nil
}

// decoder is the part of a saved tree that has not been read yet.
type decoder []byte

func (d *decoder) take(size int) (taken []byte) {
	taken, *d = (*d)[:size], (*d)[size:]
	return taken
}

func (d *decoder) number() int64 {
	number, size := binary.Varint(*d)
	d.take(size)
	return number
}

func (d *decoder) text() string   { return string(d.take(int(d.number()))) }
func (d *decoder) digest() digest { return digest(d.take(sha256.Size)) }
func (d *decoder) stamp() stamp   { return stamp{d.number(), d.number(), d.number(), d.number()} }
