package rows

import "github.com/tidwall/gjson"

// A file that is one object is one row, unless it is a table in another layout: by column, as in
// {"text": {"0": "x", "1": "y"}} and {"text": ["x", "y"]}, or by key, as in {"0": {"text": "x"}}.
// Nothing in the file tells these from a row of nested values, so they are refused.

// looksLikeTable reports whether an object's values are all lists, or all objects, of one length.
func looksLikeTable(object gjson.Result) bool {
	type shape struct {
		list   bool
		length int
	}
	shapes := map[shape]bool{}
	for _, value := range object.ForEach {
		s := shape{list: value.IsArray()}
		for range value.ForEach {
			s.length++
		}
		if value.Type != gjson.JSON || s.length == 0 {
			return false
		}
		shapes[s] = true
	}
	return len(shapes) == 1
}

// hasRowNumbers reports whether an object's values are all objects whose keys are numbers.
func hasRowNumbers(object gjson.Result) bool {
	for _, column := range object.ForEach {
		for key := range column.ForEach {
			if key.Str == "" || !isDigits(key.Str) {
				return false
			}
		}
	}
	return true
}

func tableInOneObject(line int) error {
	return problem(line, `this looks like a whole table in one object; write a list with an object for each row `+
		`(in pandas, orient="records") or, if it is one row, make it a list of one`)
}

// onlyObject serves the readers that learn only at the end whether a file's first object was its only one.
type onlyObject struct {
	seen      bool
	tableLine int // 0 unless all that was seen is one object that looks like a table
}

func (o *onlyObject) see(line int, isTable func() bool) {
	o.tableLine = 0
	if !o.seen && isTable() {
		o.tableLine = line
	}
	o.seen = true
}

func (o *onlyObject) check() error {
	if o.tableLine == 0 {
		return nil
	}
	return tableInOneObject(o.tableLine)
}
