package batch

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf16"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/orchestrator"
)

// table lays results out in columns, for CSV and for workbooks.
type table struct {
	inputs   []string
	inputAt  map[string]int // by key
	fields   []string       // of a typed answer
	tasks    []taskColumns
	headings []string
}

// taskColumns are those of a named task: one for each of its fields or, without any, one for its list.
type taskColumns struct {
	name   string
	fields []string
}

func tableOfInputs(inputs []string) *table {
	t := &table{inputs: inputs, inputAt: map[string]int{}, headings: slices.Clone(inputs)}
	for at, name := range inputs {
		t.inputAt[placeholder.InputKey(name)] = at
	}
	return t
}

func newTable(inputs []string, agent *config.Agent) *table {
	t := tableOfInputs(inputs)
	added := []string{"status", "answer"}
	// A field may be called model, as in format 1, which had no such column. baton's own column is then the one renamed.
	reserved := []string{"status", "answer", "error", "run"}
	if typed := config.AnswerOutput(agent); typed != nil {
		t.fields = typed.Fields
	}
	values := slices.Clone(t.fields)
	for _, task := range agent.Tasks {
		values = append(values, t.addTask(task, agent)...)
	}
	for _, name := range values {
		if slices.Contains(reserved, placeholder.InputKey(name)) {
			name = "output_" + name
		}
		added = append(added, name)
	}
	for _, name := range append(added, "error", "run", "model") {
		t.addHeading(name)
	}
	return t
}

func (t *table) addHeading(name string) {
	for slices.ContainsFunc(t.headings, func(taken string) bool { return strings.EqualFold(taken, name) }) {
		name = rows.AddedPrefix + name
	}
	t.headings = append(t.headings, name)
}

// addTask returns the headings that a fixed task has.
func (t *table) addTask(task config.Task, agent *config.Agent) (headings []string) {
	role, _ := config.RoleOf(agent, task)
	switch typed := role.Output; {
	case task.Name == "":
	case task.ForEach != "":
		t.tasks, headings = append(t.tasks, taskColumns{name: task.Name}), []string{task.Name}
	case typed != nil && len(typed.Fields) > 0:
		t.tasks = append(t.tasks, taskColumns{task.Name, typed.Fields})
		for _, field := range typed.Fields {
			headings = append(headings, task.Name+"."+field)
		}
	}
	return headings
}

// cell is a value of a table.
type cell struct {
	text string
	kind cellKind
}

type cellKind int

const (
	textCell cellKind = iota
	numberCell
	booleanCell
)

func (t *table) inputCells(r rows.Row) []cell {
	cells := make([]cell, len(t.inputs), len(t.headings))
	inOrder := slices.Equal(r.Names, t.inputs)
	for i, value := range r.Values {
		if !inOrder {
			i = t.inputAt[placeholder.InputKey(r.Names[i])]
		}
		cells[i].text = value
	}
	return cells
}

// cells has one for each heading.
func (t *table) cells(r *row, result *orchestrator.Result) []cell {
	cells := append(t.inputCells(r.Row), cell{text: string(result.Status)}, cell{text: result.Answer})
	cells = appendFields(cells, result.Output, t.fields)
	for _, task := range t.tasks {
		if task.fields == nil {
			cells = append(cells, cellOf(result.Named[task.name]))
		} else {
			cells = appendFields(cells, result.Named[task.name], task.fields)
		}
	}
	return append(cells, cell{text: result.Error}, cell{text: result.Run}, cell{text: result.Model})
}

func appendFields(cells []cell, object json.RawMessage, fields []string) []cell {
	values := make(map[string]json.RawMessage, len(fields))
	if len(fields) > 0 {
		_ = fastjson.Unmarshal(object, &values) // a row without the object has empty cells
	}
	for _, field := range fields {
		cells = append(cells, cellOf(values[field]))
	}
	return cells
}

// cellOf has a JSON text without its quotes, nothing for null, and any other value as it is written.
func cellOf(value json.RawMessage) (c cell) {
	if len(value) == 0 {
		return c
	}
	switch value[0] {
	case '"', 'n':
		_ = fastjson.Unmarshal(value, &c.text) // it is a part of valid JSON
		return c
	case '{', '[':
		return cell{string(value), textCell}
	case 't', 'f':
		return cell{string(value), booleanCell}
	}
	return cell{string(value), numberCell}
}

// maxCell is Excel's limit in UTF-16 units, less one for a formula guard. Excel spills a longer cell
// into the rows below.
const maxCell = 32767 - 1

// fit shortens a cell that is too long, and says so in it.
func fit(cell, run string) (short string, cut bool) {
	if len(cell) <= maxCell {
		return cell, false
	}
	mark := " [cut to fit a spreadsheet; for all of it: baton show " + run + " --json]"
	units, end := 0, 0
	for at, r := range cell {
		if units <= maxCell-len(mark) {
			end = at
		}
		units += utf16.RuneLen(r)
		if units > maxCell {
			return cell[:end] + mark, true
		}
	}
	return cell, false
}

// fit counts the cells that it cuts.
func (o *outcome) fit(cell string) string {
	short, cut := fit(cell, o.Run)
	if cut {
		o.cut++
	}
	return short
}
