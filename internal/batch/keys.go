package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/placeholder"
)

// This file says what makes two rows the same. Keys are a stored format.

// visibleInputs is the inputs that an agent can see.
type visibleInputs struct {
	all  bool
	keys []string // that its texts name, sorted
	// defaults are by key. A cell that repeats one changes nothing that the agent sees.
	defaults map[string]string
}

func visibleInputsOf(agent *config.Agent) visibleInputs {
	var keys []string
	for _, name := range slices.Concat(config.InputParts(agent), agent.GoalInputs) {
		keys = append(keys, placeholder.InputKey(name))
	}
	slices.Sort(keys)
	v := visibleInputs{all: config.SeesEveryInput(agent), keys: slices.Compact(keys), defaults: map[string]string{}}
	for name, value := range agent.Inputs {
		v.defaults[placeholder.InputKey(name)] = value
	}
	return v
}

func (v visibleInputs) with(other visibleInputs) visibleInputs {
	v.all, v.keys = v.all || other.all, slices.Compact(slices.Sorted(slices.Values(slices.Concat(v.keys, other.keys))))
	return v
}

func (v visibleInputs) sees(name string) bool {
	return v.all || slices.ContainsFunc(v.keys, func(key string) bool { return placeholder.InputCovers(name, key) })
}

func (v visibleInputs) digest() string {
	if v.all {
		return program.Digest([]any{"all", v.defaults})
	}
	return program.Digest([]any{v.keys, v.defaults})
}

// content is a digest of what an agent sees of a row, whatever the order and letter case of its columns.
type content [15]byte

// rowKey is a row's content, and how often that has come so far.
func rowKey(c content, occurrence int) string {
	return base64.RawURLEncoding.EncodeToString(c[:]) + "." + strconv.Itoa(occurrence)
}

type keyer struct {
	visible visibleInputs
	seen    map[[8]byte]uint32 // rows that share these bytes by chance only share a count
	names   []string
	columns []column // the visible ones of names, sorted
	text    []byte
}

type column struct {
	key    string
	at     int
	fields [][]string
}

func (k *keyer) digest(names, values []string) content {
	if !slices.Equal(names, k.names) {
		k.names, k.columns = names, k.columns[:0]
		for at, name := range names {
			if k.visible.sees(name) {
				k.columns = append(k.columns, column{placeholder.InputKey(name), at, k.visible.fieldsOf(name)})
			}
		}
		slices.SortFunc(k.columns, func(a, b column) int { return strings.Compare(a.key, b.key) })
	}
	k.text = k.text[:0]
	for _, c := range k.columns {
		if value, has := k.visible.defaults[c.key]; has && value == values[c.at] {
			continue
		}
		for _, text := range [...]string{c.key, seenOf(values[c.at], c.fields)} {
			k.text = append(binary.AppendUvarint(k.text, uint64(len(text))), text...)
		}
	}
	digest := sha256.Sum256(k.text)
	return content(digest[:])
}

func (k *keyer) count(c content) int {
	short := [8]byte(c[:])
	k.seen[short]++
	return int(k.seen[short])
}

// placed is a stored run, with its content as the agent now sees it.
type placed struct {
	journal.KeyChange
	content  content
	position int
	replaced bool
	was      journal.KeyChange
}

// rekey gives the stored runs the keys that their rows have now, after a change in what the agent sees.
// Format 1 keyed every column, and its fingerprints covered less.
func (j *invocation) rekey(ctx context.Context) error {
	notes := &j.claimed.notes
	if err := j.widenKeys(ctx); err != nil || notes.KeyInputs == j.keyInputs.digest() {
		return err
	}
	all, err := j.readPlaces(ctx)
	if err != nil {
		return err
	}
	if len(all) > 0 {
		notes.markRekeying()
		if err := j.claimed.save(); err != nil {
			return err
		}
		if err := j.store.ChangeKeys(j.placings(all)); err != nil {
			return err
		}
	}
	notes.KeyInputs = j.keyInputs.digest()
	return nil
}

// widenKeys makes keys cover what the agent of any current run saw too. Rows that an earlier agent told apart
// must not get each other's results.
func (j *invocation) widenKeys(ctx context.Context) error {
	j.keyInputs = j.visible
	if notes := j.claimed.notes; notes.Fingerprint == j.fingerprint && notes.KeyInputs == j.visible.digest() {
		return nil
	}
	samples, err := j.store.Samples(ctx, j.claimed.stored.ID)
	for _, run := range samples {
		agent, err := j.engine.Agent(ctx, run)
		if err != nil {
			return err
		}
		j.keyInputs = j.keyInputs.with(visibleInputsOf(agent))
	}
	return err
}

// format1Keys marks a batch of format 1 whose keys are being changed. No digest starts so.
const format1Keys = "-"

// markRekeying makes KeyInputs match no digest, so that a change of keys that is cut short is made again.
func (n *notes) markRekeying() {
	n.KeyInputs = cmp.Or(n.KeyInputs, format1Keys)[:1]
	n.Fingerprint, n.OutputStamp = "", nil
}

// hasFormat1Keys holds until the first change of keys is complete.
func (n *notes) hasFormat1Keys() bool { return n.KeyInputs == "" || n.KeyInputs == format1Keys }

func (j *invocation) readPlaces(ctx context.Context) (all []placed, err error) {
	var mutex sync.Mutex
	notes := &j.claimed.notes
	fingerprints := map[string]string{} // by the digest of the stored agent
	err = j.eachRun(ctx, journal.Filter{Batch: j.claimed.stored.ID, Replaced: true}, func(stored journal.Run) error {
		history, _, err := engineapi.Of(j.engine).History(ctx, stored.ID)
		if err != nil {
			return err
		}
		p := placed{was: journal.KeyChange{N: stored.N, Row: stored.Row, Fingerprint: stored.Fingerprint}, position: stored.Position, replaced: stored.Replaced}
		p.KeyChange, p.content = p.was, j.contentOf(history.Records[0].Start.Inputs, history.Agent)
		mutex.Lock()
		defer mutex.Unlock()
		if notes.hasFormat1Keys() {
			if fingerprints[stored.Agent] == "" {
				fingerprints[stored.Agent], err = j.fingerprintOfStored(history.Agent)
			}
			p.Fingerprint = fingerprints[stored.Agent]
			if notes.Redo != nil && notes.Redo.Fingerprint == stored.Fingerprint {
				notes.Redo.Fingerprint = p.Fingerprint
			}
		}
		all = append(all, p)
		return err
	}, func(journal.Run) {})
	return all, err
}

// contentOf leaves out the inputs of a run that were defaults, unless the rows have such a column.
func (j *invocation) contentOf(inputs map[string]string, agent *config.Agent) content {
	inputs = overlay(agent.Inputs, inputs)
	var names, values []string
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if given, ok := agent.Inputs[name]; !ok || given != inputs[name] || j.hasColumn(name) {
			names, values = append(names, name), append(values, inputs[name])
		}
	}
	return (&keyer{visible: j.keyInputs}).digest(names, values)
}

func (b *Batch) hasColumn(name string) bool {
	return slices.ContainsFunc(b.summary.Columns, func(column string) bool { return placeholder.InputCovers(column, name) })
}

// placings numbers the runs of equal content in the order of their rows, those of the current agent first.
// A replaced run takes the number of the one that replaced it.
func (j *invocation) placings(all []placed) (changed []journal.KeyChange) {
	rank := func(p placed) (rank int) {
		if p.replaced {
			return 2
		} else if p.Fingerprint != j.fingerprint {
			return 1
		}
		return 0
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(rank(a)-rank(b), a.position-b.position, cmp.Compare(b.N, a.N)) })
	keys, occurrences := keyer{seen: map[[8]byte]uint32{}}, map[string]int{}
	for _, p := range all {
		if !p.replaced {
			occurrences[p.was.Row] = keys.count(p.content)
		}
		p.Row = rowKey(p.content, cmp.Or(occurrences[p.was.Row], 1))
		if p.KeyChange != p.was {
			changed = append(changed, p.KeyChange)
		}
	}
	return changed
}
