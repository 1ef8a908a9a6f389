package batch

import (
	"encoding/binary"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
)

// This file narrows a cell of JSON to the fields that the agent sees, so that the others may change
// freely. What it makes is part of a row's key, which is a stored format.

// fieldsOf lists the paths within a column that the agent sees, or nil if it sees the whole cell.
func (v visibleInputs) fieldsOf(column string) (paths [][]string) {
	column = placeholder.InputKey(column)
	for _, key := range v.keys {
		if v.all || key == column {
			return nil
		} else if path, within := strings.CutPrefix(key, column+"."); within {
			paths = append(paths, strings.Split(path, "."))
		}
	}
	return paths
}

// seenOf is the cell itself, unless it holds JSON of which only some fields are seen.
func seenOf(cell string, paths [][]string) string {
	if paths == nil || !expression.Holds(cell) {
		return cell
	}
	var seen []byte
	for _, path := range paths {
		seen = append(appendField(seen, gjson.Parse(cell), path), 0)
	}
	return string(seen)
}

// appendField takes a field in every letter case, since the keys of visibleInputs have lost theirs.
func appendField(seen []byte, value gjson.Result, path []string) []byte {
	if len(path) == 0 || value.Type != gjson.JSON {
		return append(binary.AppendUvarint(seen, uint64(len(value.Raw))), value.Raw...)
	}
	found := len(seen)
	for name, field := range value.ForEach {
		if placeholder.InputKey(name.String()) == placeholder.InputKey(path[0]) {
			seen = appendField(append(seen, name.Raw...), field, path[1:])
		}
	}
	if len(seen) == found { // the agent may reach it by a spelling that is not known here, such as 01 for 1
		return appendField(seen, value, nil)
	}
	return seen
}
