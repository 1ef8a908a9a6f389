package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/internal/term"
	"github.com/baton/baton/orchestrator"
)

func (a *app) printJSON(value any) error {
	if !term.Is(a.stdout) {
		return encodeJSON(a.stdout, value, "")
	}
	var text strings.Builder
	if err := encodeJSON(&text, value, "  "); err != nil {
		return err
	}
	return term.Write(a.stdout, text.String())
}

func encodeJSON(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

// printResult gives a program the tasks one at a time, since a long run's JSON would take several times its size in memory.
func (a *app) printResult(result *orchestrator.Result) error {
	if term.Is(a.stdout) || result.Tasks == nil {
		return a.printJSON(result)
	}
	rest := *result
	rest.Tasks = nil
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	err := writeWithList(out, &rest, "tasks", func(yield func(*tasks.Task, error) bool) {
		for i := range result.Tasks {
			if !yield(&result.Tasks[i], nil) {
				return
			}
		}
	})
	return cmp.Or(err, out.Flush())
}

// writeWithList writes an object with one more field, which is a list, an item at a time.
func writeWithList[T any](w io.Writer, object any, field string, items iter.Seq2[T, error]) error {
	var piece bytes.Buffer
	if err := encodeJSON(&piece, object, ""); err != nil {
		return err
	}
	piece.Truncate(piece.Len() - len("}\n"))
	piece.WriteString(`,"` + field + `":[`)
	comma := ""
	for item, err := range items {
		piece.WriteString(comma)
		if err = cmp.Or(err, encodeJSON(&piece, item, "")); err == nil {
			err = term.Write(w, string(piece.Bytes()[:piece.Len()-len("\n")]))
		}
		if err != nil {
			return err
		}
		piece.Reset()
		comma = ","
	}
	return term.Write(w, piece.String()+"]}\n")
}
