package orchestrator

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/placeholder"
)

// aboutLength is in characters.
const aboutLength = 200

// About says in one line what a run is about: its goal, a chat's first ask, or its inputs where a
// goal would hide them. It reads only the run's start, and is empty for a run that cannot be read.
func (e internal) About(ctx context.Context, id string) string {
	v, stored, err := e.open(ctx, id)
	if err != nil {
		return ""
	}
	v.state.SkipPrompts = true
	err = v.foldTo(ctx, stored, func(record.Record) error {
		if !v.state.Unasked() {
			return errStop
		}
		return nil
	})
	if err != nil && !errors.Is(err, errStop) {
		return ""
	}
	purpose, inputs := oneLine(v.purpose()), v.inputsToShow()
	if len(inputs) == 0 || v.state.Start.Chat || !strings.HasSuffix(purpose, "…") && strings.Contains(purpose, inputs[0]) {
		return purpose
	}
	return oneLine(strings.Join(inputs, " · "))
}

// purpose is the run's goal or, without one, the title of its first task.
func (v *foldedRun) purpose() string {
	if goal := v.state.Goal(); goal != "" {
		return goal
	}
	for task := range v.state.Board.All() {
		return task.Title
	}
	return ""
}

// inputsToShow are the values that the run was given and its agent names, in that order, or else all that it was given.
func (v *foldedRun) inputsToShow() (values []string) {
	given, used := v.state.Start.Inputs, v.state.Agent.InputNames()
	names := slices.Sorted(maps.Keys(given))
	var telling []string
	for _, use := range used {
		at := slices.IndexFunc(names, func(name string) bool { return placeholder.InputCovers(name, use) })
		if at >= 0 && !slices.Contains(telling, names[at]) {
			telling = append(telling, names[at])
		}
	}
	if telling == nil {
		telling = names
	}
	for _, name := range telling {
		if value := oneLine(given[name]); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// oneLine also names each attachment by its file.
func oneLine(text string) string {
	for _, ref := range attach.Find(text) {
		text = strings.ReplaceAll(text, ref.String(), ref.Name)
	}
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if line = append(append(line, ' '), []rune(word[:min(len(word), 4*aboutLength+4)])...); len(line) > aboutLength+1 {
			return string(line[1:aboutLength]) + "…"
		}
	}
	return strings.TrimSpace(string(line))
}
