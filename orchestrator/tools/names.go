package tools

import (
	"strconv"
	"strings"

	"github.com/baton/baton/config"
)

const maxNameBytes = 64

// names hands out tool names that every provider accepts, each once.
type names map[string]bool

// reservedNames are those that mean something to the engine.
func reservedNames() names {
	return names{
		config.Shell: true, ReadSkill: true, "task": true, "plan": true,
		"todo_list": true, "todo_add": true, "todo_update": true, "todo_remove": true, "todo_write": true,
	}
}

// claim returns the first of the wanted names that is free, or else the last with a number.
func (taken names) claim(wanted ...string) string {
	var name string
	for _, w := range wanted {
		if name = acceptable(w); !taken[name] {
			break
		}
	}
	for base, n := name, 2; taken[name]; n++ {
		suffix := "_" + strconv.Itoa(n)
		name = head(base, maxNameBytes-len(suffix)) + suffix
	}
	taken[name] = true
	return name
}

func acceptable(name string) string {
	isLetter := func(r rune) bool { return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
	name = strings.Map(func(r rune) rune {
		if isLetter(r) || r == '-' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if name == "" || !isLetter(rune(name[0])) {
		name = "_" + name
	}
	return head(name, maxNameBytes)
}
