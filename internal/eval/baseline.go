package eval

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
)

// Keys let a later evaluation find a report's rows by their content, without holding it.
type Keys struct {
	// Columns are those that the first agent saw.
	Columns []string `json:"columns"`
	// Digests has keyBytes for each row.
	Digests []byte `json:"digests"`
	// Labels has, by score, labelBytes for each row.
	Labels map[string][]byte `json:"labels"`
}

const (
	keyBytes   = 9
	labelBytes = 3
)

type (
	key      [keyBytes]byte
	labelKey [labelBytes]byte
)

// labelKeyOf is the same however a score's labels are spelled, as long as equals reads them alike.
func (e *Evaluation) labelKeyOf(r row, score int) labelKey {
	hash, s := sha256.New(), e.scores[score]
	write := func(label string, schema gjson.Result) {
		meant, err := meaning(textValue(label), schema)
		if err != nil {
			meant = fold(label)
		}
		hash.Write([]byte(meant + "\n"))
	}
	if s.Equals != "" {
		write(s.equals.Fill(r.fill), e.variants[0].subjects[score].schema)
	} else {
		for _, name := range s.labels {
			write(r.input(name), gjson.Result{})
		}
	}
	return labelKey(hash.Sum(nil))
}

func keyOf(r row, columns []string) key {
	text := make([]byte, 0, 512)
	for _, name := range columns {
		value := strings.TrimSpace(r.input(name))
		text = append(binary.AppendUvarint(text, uint64(len(value))), value...)
	}
	digest := sha256.Sum256(text)
	return key(digest[:])
}

// ReadBaseline reads what baton eval --json printed.
func ReadBaseline(path string) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, option.Errorf("--baseline: %w", err)
	}
	defer file.Close()
	report := &Report{}
	if err := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop))).Decode(report); err != nil {
		return nil, option.Errorf("--baseline %s: %w: %w", path, errNoBaseline, err)
	}
	return report, nil
}

var errNoBaseline = errors.New("this is not what baton eval --json prints")

// baseline is an earlier report, matched with the rows at hand.
type baseline struct {
	*Report
	rowOf        map[string][]int32 // by score, then by row from 0; -1 for one that it lacks
	counterparts map[*variant]*Variant
	repeats      int // that both have
}

func checkBaseline(r *Report) error {
	if r.Paused != "" {
		return errors.New("that evaluation paused, and has no scores; run it to its end")
	} else if r.Keys == nil || len(r.Variants) == 0 || r.Repeat < 1 || r.Repeat > maxRepeat || r.Rows != len(r.Keys.Digests)/keyBytes {
		return errNoBaseline
	}
	for _, v := range r.Variants {
		for name, s := range v.Scores {
			if s == nil || len(r.Keys.Labels[name]) != r.Rows*labelBytes || len(s.Marks) != r.Rows*r.Repeat {
				return errNoBaseline
			}
		}
	}
	return nil
}

func (e *Evaluation) matchBaseline(ctx context.Context) error {
	if e.options.Baseline == nil {
		return nil
	} else if err := checkBaseline(e.options.Baseline); err != nil {
		return option.Errorf("--baseline: %w", err)
	}
	b := &baseline{Report: e.options.Baseline, rowOf: map[string][]int32{}, counterparts: map[*variant]*Variant{}}
	e.baseline, b.repeats = b, min(b.Repeat, e.options.Repeat)
	for _, v := range e.variants {
		if err := e.matchVariant(v); err != nil {
			return option.Errorf("--baseline: %w", err)
		}
	}
	if e.options.Policy == batch.Keep {
		e.options.OnNote(option.Text("With --keep, rows of an earlier agent are scored as they are, so the baseline cannot show what a change has done to them."))
	}
	for _, name := range slices.Sorted(maps.Keys(b.Keys.Labels)) {
		if _, kept := e.options.Scoring.Eval[name]; !kept {
			e.options.OnNote(fmt.Sprintf("The baseline's score %q is gone from the agent, so it is no longer checked.", name))
		}
	}
	anyMatched := false
	for i, s := range e.scores {
		matched, err := e.matchRows(ctx, i)
		if err != nil {
			return err
		}
		anyMatched = anyMatched || matched > 0
		if 0 < matched && matched < e.rows {
			e.options.OnNote(fmt.Sprintf("For %q, the baseline lacks %d of the %d rows, or has other labels for them. They are scored, but not compared.",
				s.name, e.rows-matched, e.rows))
		}
	}
	if !anyMatched {
		return option.Errorf("--baseline: it has none of these rows, going by their labels and the columns %s", strings.Join(b.Keys.Columns, ", "))
	}
	return nil
}

// matchRows goes by one score's labels, so that a change in another's loses nothing.
func (e *Evaluation) matchRows(ctx context.Context, score int) (matched int, err error) {
	type labelled struct {
		key
		labelKey
	}
	b, name := e.baseline, e.scores[score].name
	labels := b.Keys.Labels[name]
	if len(labels) != b.Rows*labelBytes {
		return 0, nil
	}
	// Equal rows are matched in order. next leads from each to the one after it.
	first, next := make(map[labelled]int32, b.Rows), make([]int32, b.Rows)
	for at := int32(b.Rows) - 1; at >= 0; at-- {
		k := labelled{key(b.Keys.Digests[at*keyBytes:]), labelKey(labels[at*labelBytes:])}
		next[at], first[k] = first[k], at+1
	}
	for r, err := range e.allRows(ctx) {
		if err != nil {
			return 0, err
		}
		k := labelled{keyOf(r, b.Keys.Columns), e.labelKeyOf(r, score)}
		at := first[k] - 1
		b.rowOf[name] = append(b.rowOf[name], at)
		if at >= 0 {
			first[k], matched = next[at], matched+1
		}
	}
	return matched, nil
}

func (e *Evaluation) matchVariant(v *variant) error {
	other, err := e.baseline.counterpart(v)
	if err != nil {
		return err
	}
	e.baseline.counterparts[v] = other
	lacking := 0
	for _, s := range e.scores {
		if other.Scores[s.name] == nil {
			lacking++
			e.options.OnNote(fmt.Sprintf("The baseline has no score %q, so that is not compared.", s.name))
		}
	}
	if lacking == len(e.scores) {
		return errors.New("it has none of this agent's scores")
	}
	return nil
}

// counterpart is the only variant that fits by the strictest test that leaves one. A guess could turn the gate around.
func (b *baseline) counterpart(v *variant) (*Variant, error) {
	for _, differs := range []func(Variant) bool{
		func(other Variant) bool {
			return other.Model != v.Model || outfile.RealPath(other.Agent) != outfile.RealPath(v.Name)
		},
		func(other Variant) bool { return other.Model != v.Model || other.AgentName != v.Agent.Name },
		func(other Variant) bool { return other.Model != v.Model },
		func(Variant) bool { return false },
	} {
		if left := slices.DeleteFunc(slices.Clone(b.Variants), differs); len(left) == 1 {
			return &left[0], nil
		}
	}
	var names []string
	for _, other := range b.Variants {
		names = append(names, other.Name)
	}
	return nil, fmt.Errorf("none of its variants (%s) is %s; make a baseline of the one to compare with", strings.Join(names, ", "), v.name)
}

// earlier is one score of one of the baseline's variants.
type earlier struct {
	*baseline
	variant string
	passes  passes // by the rows at hand
}

// of is nil without a baseline, or for a score that it lacks.
func (b *baseline) of(v *variant, score string) *earlier {
	if b == nil || b.counterparts[v].Scores[score] == nil {
		return nil
	}
	own, rowOf := passesOf(b.counterparts[v].Scores[score].Marks, b.Repeat, b.repeats), b.rowOf[score]
	return &earlier{b, b.counterparts[v].Name, func(row int) (int, bool) {
		if rowOf[row] < 0 {
			return 0, false
		}
		return own(int(rowOf[row]))
	}}
}

// comparable leaves out the repeats that the baseline has none to set against.
func (e *earlier) comparable(t *tally) passes { return passesOf(t.marks.String(), t.repeat, e.repeats) }

func (e *earlier) compare(rows int, t *tally) *Comparison {
	c := compare(rows, e.repeats, e.comparable(t), e.passes)
	c.Against = fmt.Sprintf("the baseline (%s)", e.variant)
	if t.repeat != e.Repeat {
		c.Repeats = e.repeats
	}
	return c
}
