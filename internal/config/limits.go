package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

var budgets = []string{"calls", "tokens", "cost"}

// With returns the limits with some replaced, by the names that they have under limits:. The value
// "none" lifts a budget. Its error is always Problems.
func (l Limits) With(overrides map[string]string) (Limits, error) {
	r := &report{}
	changed := l.with(overrides, r)
	if err := r.err(); err != nil {
		return l, err
	}
	return changed, nil
}

func (l Limits) with(overrides map[string]string, r *report) Limits {
	limits := reflect.ValueOf(&l).Elem()
	seen := map[string]bool{}
	for name, text := range byName(overrides) {
		key, known := findKey(limits.Type(), strings.TrimSpace(name))
		if !known {
			r.add(place{"--limit"}, "%s", r.unknown("limit", name, slices.Values(keyNames(limits.Type()))))
			continue
		}
		at, limit := place{"--limit " + key.name}, limits.FieldByIndex(key.field.Index)
		if seen[key.name] {
			r.add(at, "given twice; keep one")
		}
		seen[key.name] = true
		if slices.Contains(budgets, key.name) && strings.EqualFold(text, "none") {
			limit.SetZero()
		} else if err := setScalar(limit, text); err != nil {
			r.add(at, "%v", err)
		} else if limit.IsZero() {
			r.add(at, "a budget of 0 allows no call; raise it, or write none for no budget")
		} else if key.name == "tasks" && l.Tasks > maxTasks {
			r.add(at, tooManyTasks)
			l.Tasks = maxTasks
		}
	}
	return l
}

const tooManyTasks = "a run holds at most 100,000 tasks; lower this"

func (r *resolver) limits() {
	l, at := &r.agent.Limits, place{"limits"}
	l.ParallelTasks = cmp.Or(l.ParallelTasks, 4)
	l.Tasks = cmp.Or(l.Tasks, 100)
	l.Rounds = cmp.Or(l.Rounds, 25)
	l.Steps = cmp.Or(l.Steps, 30)
	l.Corrections = new(*cmp.Or(l.Corrections, new(2)))
	r.notNegative(at, map[string]int{
		"parallel_tasks": l.ParallelTasks, "tasks": l.Tasks, "rounds": l.Rounds, "steps": l.Steps,
		"corrections": *l.Corrections, "calls": l.Calls, "tokens": l.Tokens,
	})
	if l.Tasks > maxTasks {
		r.add(at.to("tasks"), tooManyTasks)
	}
	if !IsAmount(l.Cost) {
		r.add(at.to("cost"), "this is negative or not a number; raise it, or leave it unset")
	}
	if l.Cost > 0 {
		for _, name := range Unpriced(r.agent) {
			r.add(at.to("cost"), "model %q has no price, so the budget cannot be kept; %s", brief(name), howToPrice)
		}
	}
}
