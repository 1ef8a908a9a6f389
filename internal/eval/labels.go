package eval

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/lazy"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/spelling"
)

// This file reads the rows' labels, and refuses those that are missing, that no result could equal, or that an agent can see.

// row is one of the source.
type row struct {
	rows.Row
	number int // from 1
	inputs program.Inputs
}

// allRows yields those that are scored, and ends after the first error.
func (e *Evaluation) allRows(ctx context.Context) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		defaults := program.Inputs{}
		for _, layer := range []map[string]string{e.options.Scoring.Inputs, e.options.Inputs} {
			for name, value := range layer {
				defaults[placeholder.InputKey(name)] = value
			}
		}
		number := 0
		for read, err := range e.source.All() {
			number++
			if err == nil {
				err = ctx.Err()
			}
			r := row{read, number, make(program.Inputs, len(defaults)+len(read.Names))}
			maps.Copy(r.inputs, defaults)
			for i, value := range read.Inputs() {
				r.inputs[placeholder.InputKey(read.Names[i])] = value
			}
			if !yield(r, err) || err != nil || number == e.rows {
				return
			}
		}
	}
}

func (r row) input(name string) string {
	value, _ := r.inputs.Get(name)
	return value
}

// fill gives the value of a placeholder, all of which name inputs in a score.
func (r row) fill(used string) string {
	return r.input(strings.TrimPrefix(used, placeholder.InputPrefix))
}

func (s *score) isLabelled(r row) bool {
	return !slices.ContainsFunc(s.labels, func(name string) bool { return strings.TrimSpace(r.input(name)) == "" })
}

// inputsRead lists the keys of the inputs that any score names.
func (e *Evaluation) inputsRead() (keys []string) {
	for _, s := range e.scores {
		for _, name := range s.inputs {
			keys = append(keys, placeholder.InputKey(name))
		}
	}
	return keys
}

// overlaps reports whether an input is one of some others, holds one, or lies within one.
func overlaps(others []string, name string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return placeholder.InputCovers(other, name) || placeholder.InputCovers(name, other)
	})
}

func (v *variant) seen() []string { return append(config.InputParts(v.Agent), v.Agent.GoalInputs...) }

// checkReferences takes each column in a judge's prompt for a label, since the judge is shown the agent's columns anyway.
func (e *Evaluation) checkReferences(s *score) error {
	if s.Judge == "" || slices.Contains(config.PresetsInUse(e.options.Scoring), s.Judge) { // a validator's prompt is part of the agent
		return nil
	}
	for _, v := range e.variants {
		for _, name := range s.inputs {
			if e.hasColumn(name) && overlaps(v.seen(), name) {
				return fmt.Errorf("the judge of score %q is given the column %q, which %s can see; if it is a label, take it out of the agent's texts, "+
					"and else out of the judge's prompt, as a judge is shown what the agent saw", s.name, name, v.name)
			}
		}
	}
	return nil
}

func (s *score) checkHidden(v *variant) error {
	seen := v.seen()
	for _, name := range s.expected {
		if overlaps(seen, name) {
			return fmt.Errorf("score %q expects the column %q, which %s can see, so the score would mean nothing; take it out of the agent's texts", s.name, name, v.name)
		} else if config.SeesEveryInput(v.Agent) {
			return fmt.Errorf("score %q expects the column %q, which %s can see, as its commands, shell or Go tools are given every column; "+
				"score it with a judge, or with a command that looks the labels up itself", s.name, name, v.name)
		}
	}
	return nil
}

func (e *Evaluation) hasColumn(name string) bool {
	return slices.ContainsFunc(e.columns, func(column string) bool { return placeholder.InputCovers(column, name) })
}

func (e *Evaluation) checkLabels(ctx context.Context) error {
	seen := config.InputParts(e.variants[0].Agent)
	known := slices.Clone(seen)
	for _, s := range e.scores {
		for _, name := range s.inputs {
			if err := e.checkColumn(s, name); err != nil {
				return err
			} else if !overlaps(seen, name) {
				s.labels, known = append(s.labels, name), append(known, name)
			} else if s.Contains+s.Matches != "" {
				e.options.OnNote(fmt.Sprintf("Score %q looks for the input %q, which the agent can see.", s.name, name))
			}
		}
	}
	for _, name := range known {
		if e.hasColumn(name) {
			e.known = append(e.known, name)
		}
	}
	e.known = slices.Compact(slices.Sorted(slices.Values(e.known)))
	e.seen = slices.DeleteFunc(slices.Clone(e.known), func(name string) bool { return !slices.Contains(seen, name) })
	for i, s := range e.scores {
		if err := cmp.Or(e.checkReferences(s), e.checkBrackets(i), e.checkRows(ctx, i)); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluation) checkColumn(s *score, name string) error {
	for _, defaults := range []map[string]string{e.options.Scoring.Inputs, e.options.Inputs} {
		for given := range defaults {
			if placeholder.InputCovers(given, name) {
				return nil
			}
		}
	}
	if e.hasColumn(name) {
		return nil
	}
	hint := fmt.Sprintf("the columns are %.400s", strings.Join(e.columns, ", "))
	if near := spelling.Nearest(name, e.columns); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return fmt.Errorf("%s: there is no column %q, which score %q reads; %s", e.origin, name, s.name, hint)
}

var unbracketed = lazy.Regexp(`^\W*(?:input\.)?(.*?)[\s\]}]*$`)

// checkBrackets refuses a fixed text that was meant to be a column. One of the field's choices is what it seems.
func (e *Evaluation) checkBrackets(index int) error {
	s, schema := e.scores[index], e.variants[0].subjects[index].schema
	if s.Equals == "" || len(s.equals.Names()) > 0 {
		return nil
	} else if _, err := meaning(textValue(s.Equals), schema); err == nil && schema.Get("enum").Exists() {
		return nil
	}
	if found := unbracketed().FindStringSubmatch(s.Equals); found != nil && found[1] != "" && (e.hasColumn(found[1]) || strings.Contains(s.Equals, placeholder.InputPrefix)) {
		return fmt.Errorf(`score %q would expect the very text %q in every row; for the column, write equals: "[[input.%s]]", and for the text, use expr`,
			s.name, s.Equals, found[1])
	}
	return nil
}

// checkRows refuses a score that no row has a label for, and a label that no result could equal.
func (e *Evaluation) checkRows(ctx context.Context, index int) error {
	s, labelled := e.scores[index], false
	for r, err := range e.allRows(ctx) {
		if err != nil {
			return err
		} else if !s.isLabelled(r) {
			continue
		}
		labelled = true
		if s.Equals == "" {
			break
		} else if err := e.checkLabel(r, index); err != nil {
			return err
		}
	}
	if !labelled {
		return fmt.Errorf("%s: score %q has no row to score, as none has a value for %s", e.origin, s.name, strings.Join(s.labels, " and "))
	}
	return nil
}

// checkLabel lets a label pass that any variant could give, since to lack a choice is a fault of the others.
func (e *Evaluation) checkLabel(r row, index int) error {
	s := e.scores[index]
	label, unfit := s.equals.Fill(r.fill), []error{}
	for _, v := range e.variants {
		typed, of := config.AnswerOutput(v.Agent), v.subjects[index]
		if typed != nil && s.Of == "" && of.path == "" && !expression.Holds(label) {
			return fmt.Errorf("score %q: the answer of %s has no field of this name; name the score after one of %s, or add of: output.FIELD",
				s.name, v.name, strings.Join(typed.Fields, ", "))
		} else if _, err := meaning(textValue(label), of.schema); err != nil {
			unfit = append(unfit, err)
		}
	}
	if len(unfit) == len(e.variants) {
		return fmt.Errorf("%s, row %d: score %q could never pass, as %w; correct the label, or empty its cell to leave the row out", e.origin, r.number, s.name, unfit[0])
	}
	return nil
}
