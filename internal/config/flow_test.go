package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/baton/baton/internal/config"
)

const (
	flowHead = `presets: {w: {script: [x]}, reader: {script: [x]}}
roles: {w: , reader: {output: {total: number, lines: [{sku: string}]}}, team: {agent: child.yaml}}
tasks:
  - {name: doc, title: Read, role: reader}
`
	flowChild = "goal: '[[input.topic]]'\nmodel: openai/m\npresets: {w: {}}\nroles: {w: {output: {fact: string}}}\ntasks: [{title: Do}]\n"
)

func loadFamily(t *testing.T, parent, child string, loader config.Loader) (*config.Agent, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"a.yaml": parent, "child.yaml": child} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return loader.Load(filepath.Join(dir, "a.yaml"))
}

func TestMistakesInAPipelineNameTheirLine(t *testing.T) {
	for task, want := range map[string]string{
		`{title: "[[task.dco]]", role: w}`:                                                           `a.yaml:5: task 2: title: unknown task "dco"`,
		`{title: T, role: w, when: task.doc.totl > 1}`:                                               `a.yaml:5: task 2: when: in task.doc, unknown field "totl"`,
		`{title: T, role: w, when: "task.doc.total >"}`:                                              "a.yaml:5: task 2: when: unexpected token",
		`{title: T, role: w, when: "now() > date('2020-01-01')"}`:                                    "a.yaml:5: task 2: when: unknown name now",
		`{title: T, role: w, when: input.n > 1}`:                                                     "write float(input.n)",
		`{title: T, role: w, when: task.doc.total != input.n}`:                                       "a.yaml:5: task 2: when: input.n is text, and task.doc.total is not; write float(input.n)",
		`{title: "[[item.skew]]", role: w, for_each: task.doc.lines}`:                                `in item, unknown field "skew"`,
		`{title: "[[item]]", role: w, for_each: task.doc.total}`:                                     "task.doc.total is not a list",
		`{title: T, role: w, for_each: task.doc.lines}`:                                              "a.yaml:5: task 2: for_each: no model would see the item",
		`{title: T, group: "[[item.sku]]", role: w, when: item.sku != "", for_each: task.doc.lines}`: "no model would see the item",
		`{title: "{{item.sku}}", role: w, for_each: task.doc.lines}`:                                 "is not filled; write [[item]]",
		`{title: "[[item]]", role: w}`:                                                               "there is no item here",
		`{name: doc, title: T, role: w}`:                                                             "task 1 has this name too",
		`{name: own, title: "[[task.own]]", role: w}`:                                                "does not come before this one",
		`{title: T, role: w, for_each: "[[task.doc.lines]]"}`:                                        "write task.doc.lines without the brackets",
		`{title: "[[item]]", role: w, for_each: "map(filter(task.doc.lines, .sku != ''), .skew)"}`:   `in task.doc.lines.0, unknown field "skew"`,
		`{title: T, role: w, when: 'task.doc.total == "1"'}`:                                         `task.doc.total is never "1", as its type is number`,
		`{title: "[[item]]", role: w, when: 'item.sku in ["a", 2]', for_each: task.doc.lines}`:       "item.sku is never 2",
		`{title: "{{ task.doc.total }}", role: w}`:                                                   "is not filled; write [[task.doc]]",
		`{title: "[[task.doc.lines[0].sku]]", role: w}`:                                              "is not filled; write [[task.doc]]",
		`{title: T, role: team}`:                                                                     `a.yaml:5: task 2: with: its agent needs the input "topic"`,
		`{title: T, role: team, with: {topic: a, topik: b}}`:                                         `its agent would never see this: unknown input "topik"`,
		`{title: T, role: w, with: {topic: a}}`:                                                      "this gives inputs to another agent",
		"{name: c, title: T, role: team, with: {topic: a}}\n  - {title: '[[task.c.fakt]]', role: w}": `a.yaml:6: task 3: title: in task.c, unknown field "fakt"`,
	} {
		if _, err := loadFamily(t, flowHead+"  - "+task, flowChild, config.Loader{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: want only %q, got: %v", task, want, err)
		}
	}
}

func TestMistakesInAChildNameItsFile(t *testing.T) {
	for child, want := range map[string]string{
		flowChild + "planer: w":                              "child.yaml:6:",
		flowChild + "workspace: elsewhere":                   "a child works in its parent's",
		"roles: {up: {agent: a.yaml}}\ntasks: [{title: Do}]": "this makes a cycle, a.yaml → child.yaml → a.yaml",
	} {
		if _, err := loadFamily(t, flowHead, child, config.Loader{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: want only %q, got: %v", child, want, err)
		}
	}
}

func TestAChildsModelsAreItsParents(t *testing.T) {
	agent, err := loadFamily(t, flowHead, flowChild, config.Loader{Overrides: config.Overrides{BaseURL: "http://127.0.0.1:1/v1"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := config.Unpriced(agent); len(got) != 1 || agent.Models[got[0]].BaseURL != "http://127.0.0.1:1/v1" {
		t.Errorf("the models in use are %v of %+v", got, agent.Models)
	}
	if again, err := agent.Resolve(); err != nil || !cmp.Equal(agent, again) {
		t.Errorf("resolving again: %v\n%s", err, cmp.Diff(agent, again))
	}
	if _, err := loadFamily(t, flowHead+"limits: {cost: 1}", flowChild, config.Loader{}); err == nil {
		t.Error("a cost budget was taken with a child's model unpriced")
	}
	for member := range config.Family(agent) {
		if len(config.ProtectedFiles(member)) != 2 {
			t.Errorf("%s keeps its file tools only from %v", member.Name, config.ProtectedFiles(member))
		}
	}
}
