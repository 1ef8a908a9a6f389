package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/internal/support/yamltext"
)

// This file adds to an agent the definitions of the files that it includes.

const holdsShared = "definitions that the agent includes"

// shared is what an included file may hold.
type shared struct {
	Include []string          `json:"include"`
	Models  map[string]Model  `json:"models"`
	Presets map[string]Preset `json:"presets"`
	Roles   map[string]Role   `json:"roles"`
	Tools   map[string]Tool   `json:"tools"`
}

// IsShared reports whether a file holds only what an included file may, and so is no agent by itself.
func IsShared(path string) bool {
	text, err := readText(path, maxBytes)
	if err != nil {
		return false
	}
	document, err := parseDocument(text)
	if err != nil || document.root.Kind != yaml.MappingNode {
		return false
	}
	for pair := range slices.Chunk(document.root.Content, 2) {
		if _, known := findKey(reflect.TypeFor[shared](), pair[0].Value); !known && !holdsAnchors(pair[0].Value) {
			return false
		}
	}
	return true
}

// onlyForAgents words the fix for a key of an agent file that is in an included one.
func onlyForAgents(key string, owner reflect.Type) string {
	if _, known := findKey(reflect.TypeFor[Agent](), key); !known || owner != reflect.TypeFor[shared]() {
		return ""
	}
	return fmt.Sprintf("an included file holds only models, presets, roles, tools and include; move %s to the agent file", brief(key))
}

// An includer follows include: from file to file. Its decoder is at the file that is being read.
type includer struct {
	*decoder
	agent   *Agent
	main    source
	open    []includedFile    // from the agent file to the one that is being read
	seen    map[string]bool   // by real path
	defined map[string]source // by the id of a definition's place
}

type includedFile struct{ name, realPath string }

// includeAll is called once the agent file itself has been decoded.
func (d *decoder) includeAll(agent *Agent) {
	in := includer{decoder: d, agent: agent, main: d.source, seen: map[string]bool{}, defined: map[string]source{}}
	in.follow(agent.Include, outfile.RealPath(agent.File))
	d.included = in.defined
}

// follow reads the files that the current one names.
func (in *includer) follow(names []string, realPath string) {
	in.open = append(in.open, includedFile{in.file, realPath})
	for i, name := range names {
		_, list := child(in.document.root, "include")
		if !in.read(place{"include"}.item(i), yamltext.Items(list)[i], name) {
			// What the file would have defined must not be reported as unknown too.
			for _, key := range keyNames(reflect.TypeFor[shared]())[1:] {
				in.markUnread(place{key})
			}
		}
	}
	in.open = in.open[:len(in.open)-1]
}

// read reports whether the agent has the file's definitions.
func (in *includer) read(at place, n *yaml.Node, name string) bool {
	if name == "" {
		in.add(at, "this is empty; name a file, as in include: [shared.yaml]")
		return false
	}
	path, shown := absolute(in.dir, name), absolute(filepath.Dir(in.file), name)
	realPath := outfile.RealPath(path)
	if start := slices.IndexFunc(in.open, func(f includedFile) bool { return f.realPath == realPath }); start >= 0 {
		var cycle []string
		for _, f := range in.open[start:] {
			cycle = append(cycle, f.name)
		}
		in.onLine(n.Line, at, "this makes a cycle, %s → %s; remove one of these includes", strings.Join(cycle, " → "), shown)
		return true
	}
	if in.seen[realPath] {
		return true
	}
	in.seen[realPath] = true
	text, ok := in.include(at, n, path, holdsShared)
	if !ok {
		return false
	}
	document, err := parseDocument(text)
	if err != nil {
		in.problems = append(in.problems, fatal(shown, err)...)
		return false
	}
	in.room -= document.size - len(text)
	if in.room < 0 {
		in.fail(at, n, "%s: %v", shown, errTooLarge)
		return false
	}
	outer, outerDir := in.source, in.dir
	in.source, in.dir = source{shown, document}, filepath.Dir(path)
	in.follow(in.merge(), realPath)
	in.source, in.dir = outer, outerDir
	return true
}

// merge adds the definitions of the current file, and returns the files that it includes.
func (in *includer) merge() []string {
	var found shared
	in.fields(nil, in.document.root, reflect.ValueOf(&found).Elem())
	define(in, "models", &in.agent.Models, found.Models)
	define(in, "presets", &in.agent.Presets, found.Presets)
	define(in, "roles", &in.agent.Roles, found.Roles)
	define(in, "tools", &in.agent.Tools, found.Tools)
	return found.Include
}

func define[V any](in *includer, key string, all *map[string]V, found map[string]V) {
	for name, value := range byName(found) {
		at := place{key, name}
		if _, taken := (*all)[name]; taken {
			if first := cmp.Or(in.defined[at.id()], in.main); !in.full() {
				in.onLine(in.document.line(at, ""), at, "this is defined in %s:%d too; rename or remove one", first.file, first.document.line(at, ""))
			}
			continue
		}
		if *all == nil {
			*all = map[string]V{}
		}
		(*all)[name], in.defined[at.id()] = value, in.source
	}
}
