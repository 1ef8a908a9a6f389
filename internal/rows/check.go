package rows

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"

	"github.com/baton/baton/internal/support/placeholder"
)

// Summary describes a source that has no problems.
type Summary struct {
	Count   int
	Columns []string // of all rows, in order of first appearance
	// Unfinished counts the rows of an earlier batch's output that are left out, as they are not done.
	Unfinished int
	// Notes tell the user what was read in a way they may not expect, such as skipped title lines.
	Notes []string
	// Files are those that cells name, by absolute path, with what each holds.
	Files map[string]string
	// Digest changes with any name or cell, but not with what is in those files.
	Digest string
}

// Check reads every row. Its error joins the first problems, one *Error a line.
func (s *Source) Check(ctx context.Context) (Summary, error) {
	var problems []*Error
	seen := tally{need: s.need, keys: map[string]bool{}, empty: make([]rowCount, len(s.need)), lacking: map[string]rowCount{}, uses: s.uses, hash: sha256.New()}
	p := &pass{Source: s, checking: true, files: map[string]string{}, yield: func(row Row, err *Error) bool {
		if err == nil {
			err = s.checkFields(row)
		}
		if err != nil {
			problems = append(problems, err)
		} else {
			seen.add(row)
		}
		return len(problems) <= maxProblems && ctx.Err() == nil
	}}
	p.run()
	if ctx.Err() != nil {
		return Summary{}, ctx.Err()
	}
	if len(problems) > 0 {
		return Summary{}, joinProblems(problems)
	}
	if seen.count == 0 && p.unfinished.count > 0 {
		return Summary{}, &Error{File: s.path, Message: "this is the output of a batch, and none of its rows is done; finish that batch first"}
	} else if seen.count == 0 {
		return Summary{}, &Error{File: s.path, Message: "there are no rows"}
	}
	for i, empty := range seen.empty {
		if empty.count > 0 {
			p.note(empty.firstLine, "%q is empty in %d of %d rows, starting here; they run too, so delete any "+
				"that are totals or remarks", s.need[i], empty.count, seen.count)
		}
	}
	for _, key := range s.uses {
		if lacking := seen.lacking[key]; lacking.count > 0 && lacking.count < seen.count {
			p.note(lacking.firstLine, "%q is missing from %d of %d rows, starting here; they get its default", key, lacking.count, seen.count)
		}
	}
	// These change what is paid for, so no number of other notes pushes them out.
	if p.hidden.count > 0 {
		p.notes = append(p.notes, p.noteAt(p.hidden.firstLine, "%d of %d rows are hidden or filtered out, starting here; "+
			"they run too, so to leave them out copy the visible rows to a new sheet", p.hidden.count, seen.count))
	}
	if left := p.unfinished; left.count > 0 {
		p.notes = append(p.notes, p.noteAt(left.firstLine, "%d of %d rows are left out, starting here, as they are not done "+
			"in the batch that wrote this file", left.count, left.count+seen.count))
	}
	return Summary{
		Count: seen.count, Unfinished: p.unfinished.count, Columns: seen.columns, Notes: p.notes, Files: p.files,
		Digest: hex.EncodeToString(seen.hash.Sum(nil)[:12]),
	}, nil
}

func joinProblems(problems []*Error) error {
	var all []error
	firstLine := map[string]int{}
	for i, e := range problems {
		if line, repeated := firstLine[e.Message]; i == maxProblems {
			e.Line, e.Message = 0, fmt.Sprintf("there are more problems; these are the first %d", maxProblems)
		} else if repeated {
			e.Message = fmt.Sprintf("the same problem as in line %d", line)
		} else {
			firstLine[e.Message] = e.Line
		}
		all = append(all, e)
	}
	return errors.Join(all...)
}

// tally gathers what a Summary says.
type tally struct {
	need    needs
	count   int
	columns []string // each in its first spelling
	keys    map[string]bool
	empty   []rowCount // by need
	uses    needs
	lacking map[string]rowCount // by what is used
	// The last row's names, where the needed ones are among them, and the used ones that are not.
	names  []string
	lacks  []string
	needAt []int
	hash   hash.Hash
	text   []byte // spare room for what is hashed
}

// rowCount counts the rows of some kind.
type rowCount struct{ count, firstLine int }

func (c *rowCount) add(line int) {
	c.count++
	if c.count == 1 {
		c.firstLine = line
	}
}

func (t *tally) add(row Row) {
	if !slices.Equal(row.Names, t.names) {
		t.addNames(row.Names)
	}
	t.digest(row.Values)
	t.count++
	for _, key := range t.lacks {
		lacking := t.lacking[key]
		lacking.add(row.Line)
		t.lacking[key] = lacking
	}
	inputs := row.Inputs()
	for i, at := range t.needAt {
		if isBlank(inputs[at]) {
			t.empty[i].add(row.Line)
		}
	}
}

func (t *tally) digest(texts []string) {
	t.text = t.text[:0]
	for _, text := range texts {
		t.text = append(binary.AppendUvarint(t.text, uint64(len(text))), text...)
	}
	t.hash.Write(t.text)
}

func (t *tally) addNames(names []string) {
	t.digest(names)
	t.names, t.needAt, t.lacks = names, make([]int, len(t.need)), t.uses.missingFrom(names)
	for at, name := range names {
		key := placeholder.InputKey(name)
		if !t.keys[key] {
			t.keys[key] = true
			t.columns = append(t.columns, name)
		}
		for i, need := range t.need {
			if placeholder.InputCovers(key, need) {
				t.needAt[i] = at
			}
		}
	}
}
