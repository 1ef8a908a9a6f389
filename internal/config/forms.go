package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/yamltext"
)

// field decodes the value of one key. Most are written as their Go type; the rest are here.
func (d *decoder) field(at place, n *yaml.Node, owner reflect.Value, key fileKey) {
	v := owner.FieldByIndex(key.field.Index)
	set := func(value any) { v.Set(reflect.ValueOf(value)) }
	switch name := key.name; {
	case name == "prompt_file":
		text, _ := d.include(at, n, d.path(at, n), "a prompt")
		set(text)
	case name == "output" && v.Kind() == reflect.Pointer:
		set(d.outputShorthand(at, n))
	case name == "output_schema":
		set(d.outputSchema(at, n))
	case name == "skills_dir":
		set(d.skills(at, n))
	case name == "workspace":
		set(absolute(escapePlaceholders(d.dir, false), d.text(at, n)))
	case name == "rows":
		set(d.rows(at, n))
	case name == "agent":
		set(d.child(at, n))
	case name == "after":
		d.after(at, n, owner.Addr().Interface().(*Task))
	case name == "mcp" && strings.Contains(n.Value, "://") && !strings.Contains(n.Value, " "):
		owner.Addr().Interface().(*Tool).MCPURL = n.Value
	case name == "mcp", name == "command":
		set(d.command(at, n))
	case name == "script" && yamltext.IsNull(n):
		set([]ScriptEntry{})
	case name == "script" && isBareCommand(n):
		d.text(at, n)
	default:
		d.value(at, n, v)
		if name == "cost" && v.IsZero() && !d.isUnread(at) {
			d.fail(at, n, "a budget of 0 allows no call; raise it, or leave it out for no budget")
		}
	}
}

// path reads a path that is relative to the agent file.
func (d *decoder) path(at place, n *yaml.Node) string { return absolute(d.dir, d.text(at, n)) }

func absolute(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// include reads a file that becomes part of the agent, and so counts toward its size.
func (d *decoder) include(at place, n *yaml.Node, path, holds string) (string, bool) {
	if n.Kind != yaml.ScalarNode || d.full() {
		return "", false
	}
	// Opening a pipe or a terminal would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		d.fail(at, n, "%s is not a file; name a text file", path)
		return "", false
	}
	text, err := readText(path, d.room)
	if err != nil {
		d.fail(at, n, "%s: %v", path, err)
	}
	d.room -= len(text)
	d.named[path] = holds
	return text, err == nil
}

func (d *decoder) command(at place, n *yaml.Node) []string {
	command := []string{}
	if yamltext.IsNull(n) {
		return command
	}
	if n.Kind != yaml.SequenceNode {
		d.fail(at, n, "no shell reads a command, so write it as a list of arguments: %s", listForm(n.Value))
		return nil
	}
	d.value(at, n, reflect.ValueOf(&command).Elem())
	// A bare name is looked up on PATH.
	if len(command) > 0 && strings.ContainsAny(command[0], "/"+string(filepath.Separator)) {
		program := absolute(d.dir, command[0])
		if !filepath.IsAbs(command[0]) && !strings.HasPrefix(command[0], "~/") {
			d.named[program] = holdsScript // once it is absolute, ../post.sh looks like an installed program
		}
		command[0] = program
	}
	return command
}

// listForm shows how to write a command line as a list.
func listForm(line string) string {
	if line == "" || line != brief(line) {
		return "[program, argument, …]"
	}
	if strings.ContainsAny(line, "|&;<>()$`\\\"'*?[]{}#,:\n") {
		return fmt.Sprintf("[sh, -c, %q]", strings.TrimSpace(line))
	}
	return "[" + strings.Join(strings.Fields(line), ", ") + "]"
}

func (d *decoder) after(at place, n *yaml.Node, task *Task) {
	task.After = []int{}
	if strings.EqualFold(n.Value, "none") {
		return
	}
	for _, item := range yamltext.Items(n) {
		for text := range strings.SplitSeq(item.Value, ",") {
			text = strings.TrimSpace(text)
			if id, err := parseCount(strings.TrimPrefix(text, "#"), 1); err == nil {
				task.After = append(task.After, id)
			} else if taskName().MatchString(text) {
				task.AfterNames = append(task.AfterNames, text)
			} else {
				d.fail(at, item, "%q is not a task number or name; write those of earlier tasks, as in [1, 2] or [draft], or none", brief(text))
			}
		}
	}
}

func (d *decoder) price(at place, n *yaml.Node) *Price {
	price := &Price{}
	d.fields(at, n, reflect.ValueOf(price).Elem())
	// A forgotten half would count as free, and let a budget overspend.
	for _, half := range []string{"input", "output"} {
		if _, value := child(n, half); value == nil || yamltext.IsNull(value) {
			d.add(at.to(half), "missing; give the price of a million tokens, or 0 if they are free")
		}
	}
	return price
}

func (d *decoder) rows(at place, n *yaml.Node) Rows {
	if n.Kind == yaml.ScalarNode {
		return Rows{Path: d.path(at, n)}
	}
	var rows Rows
	for i, item := range yamltext.Items(n) {
		row, at := Row{Line: item.Line}, at.item(i)
		for _, e := range d.entries(at, item, placeholder.InputKey) {
			row.Names = append(row.Names, e.name())
			row.Values = append(row.Values, d.text(at.to(e.name()), e.value))
		}
		if len(row.Names) > 0 {
			rows.List = append(rows.List, row)
		}
	}
	return rows
}
