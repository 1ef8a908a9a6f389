package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/yamltext"
)

// Load reads an agent file and returns the resolved agent. Its error is always Problems.
func Load(path string) (*Agent, error) { return Loader{}.Load(path) }

// Loader loads an agent file for a particular use.
type Loader struct {
	// Overrides are applied before the agent is checked.
	Overrides Overrides
	// Inputs are those that the run will be given. They are not put into the agent.
	Inputs map[string]string
	// InputFiles are the paths that inputs were read from, by the input's name, for Agent.FilesRead.
	InputFiles map[string]string
	// RequireInputs also reports inputs that have no value, and a planner without a goal.
	RequireInputs bool
	// RequireKeys also reports unset key variables of the models in use.
	RequireKeys bool
	// JudgesModel loads an agent only for its scores and judges. It is the model of those that the file gives none.
	JudgesModel string

	open []string // the real paths of the agents that this one is a child of
}

// Load reads an agent file and returns the resolved agent. Its error is always Problems.
func (l Loader) Load(path string) (*Agent, error) {
	text, err := readText(path, maxBytes)
	if err != nil {
		return nil, fatal(path, err)
	}
	return l.parse(path, text)
}

func (l Loader) parse(path, text string) (*Agent, error) {
	file, err := filepath.Abs(path)
	if err != nil {
		return nil, fatal(path, err)
	}
	document, err := parseDocument(text)
	if err != nil {
		return nil, fatal(path, err)
	}
	r := &report{source: source{path, document}}
	written := &Agent{File: file, NamedFiles: map[string]string{}}
	for name, path := range byName(l.InputFiles) {
		if path, err := filepath.Abs(path); err == nil {
			written.NamedFiles[path] = "the input " + name
		}
	}
	isChild := len(l.open) > 0
	l.open = append(slices.Clip(l.open), outfile.RealPath(file))
	d := decoder{report: r, loader: l, dir: filepath.Dir(file), room: maxBytes - document.size, named: written.NamedFiles}
	d.fields(nil, document.root, reflect.ValueOf(written).Elem())
	d.includeAll(written)
	written.Name = cmp.Or(written.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	l.Overrides.apply(written, r)
	if l.JudgesModel != "" {
		written.backJudges(l.Overrides.BaseURL, l.JudgesModel)
	}

	agent := resolve(written, r)
	if isChild { // the rest is done for the whole family
		return agent, r.err()
	}
	if l.JudgesModel == "" { // else JudgeOf does it
		(&resolver{report: r, agent: agent}).takeAddresses()
	}
	if l.RequireInputs {
		agent.requireInputs(r, l.Inputs, l.InputFiles)
	}
	if l.RequireKeys {
		agent.requireKeys(r, os.Getenv)
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	agent.shareProtected()
	return agent, nil
}

func fatal(path string, err error) Problems {
	if at, ok := errors.AsType[*yamltext.Error](err); ok {
		return Problems{{File: path, Line: at.Line, Message: at.Message}}
	}
	return Problems{{File: path, Message: err.Error()}}
}

func (o Overrides) apply(a *Agent, r *report) {
	a.Overrides = o
	a.Overrides.Limits = nil
	if len(o.Limits) > 0 { // an empty map would make an agent differ from its stored form
		a.Overrides.Limits = maps.Clone(o.Limits)
	}
	a.Limits = a.Limits.with(o.Limits, r)
	if o.Goal != "" {
		before := a.InputNames()
		a.Goal = escapePlaceholders(o.Goal, true)
		after := a.InputNames()
		for _, name := range before {
			if !slices.ContainsFunc(after, func(used string) bool { return placeholder.InputKey(used) == placeholder.InputKey(name) }) {
				a.GoalInputs = append(a.GoalInputs, name)
			}
		}
	}
	if o.Model != "" {
		a.Model = a.modelAt(o.BaseURL, o.Model)
		for name, preset := range a.Presets {
			if preset.Command == nil {
				preset.Model, preset.Script = "", nil
				a.Presets[name] = preset
			}
		}
		for name, role := range a.Roles {
			role.Escalate = nil
			a.Roles[name] = role
		}
	}
}

// placeOf is where a top-level value came from: its flag if it was overridden, else its key.
func placeOf(key, override string) place {
	if override != "" {
		return place{"--" + key}
	}
	return place{key}
}
