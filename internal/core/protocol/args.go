// Package protocol reads what a preset may say in other forms than bracket commands: the task tool,
// JSON under a schema, and the plan and todo tools. It gives the commands or board edits that they stand for.
package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/tasks"
	"github.com/baton/baton/presets"
)

// arguments are those of every board tool. Small models quote numbers and lists, and write 2.0 for 2.
// That has one meaning and is accepted.
type arguments struct {
	Action string       `json:"action"`
	ID     *number      `json:"id"`
	Task   *number      `json:"task"`
	Status string       `json:"status"`
	Note   string       `json:"note"`
	Title  string       `json:"title"`
	Role   string       `json:"role"`
	Group  string       `json:"group"`
	Text   textOrJSON   `json:"text"`
	After  list[number] `json:"after"`
	Tasks  list[step]   `json:"tasks"`
	Use    list[number] `json:"use"`
	Groups list[struct {
		Title string     `json:"title"`
		Steps list[step] `json:"steps"`
	}] `json:"groups"`
}

func readArguments(call presets.ToolCall) (arguments, error) {
	var args arguments
	if err := decode([]byte(cmp.Or(strings.TrimSpace(call.Args), "{}")), &args); err != nil {
		return args, err
	}
	args.Action = strings.ToLower(strings.TrimSpace(args.Action))
	args.ID = cmp.Or(args.ID, args.Task)
	return args, nil
}

// decode is json.Unmarshal with errors that a model can act on.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a JSON %s", cmp.Or(mismatch.Field, "arguments"), mismatch.Value)
	} else if err != nil {
		return fmt.Errorf("the arguments are not a valid JSON object: %w", err)
	}
	return nil
}

func missing(field string) error { return fmt.Errorf("%q is missing", field) }

var statusWords = map[string]tasks.Status{
	"open": tasks.Pending, "pending": tasks.Pending, "in_progress": tasks.InProgress, "in progress": tasks.InProgress,
	"done": tasks.Done, "completed": tasks.Done, "failed": tasks.Failed, "skipped": tasks.Skipped,
}

func (a arguments) status() (tasks.Status, error) {
	if a.Status == "" {
		return "", missing("status")
	}
	status, ok := statusWords[strings.ToLower(strings.ReplaceAll(a.Status, "-", "_"))]
	if !ok {
		return "", errors.New(`"status" must be open, in_progress, done, failed or skipped`)
	}
	return status, nil
}

type number int

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(data), `"# `), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		return fmt.Errorf("%s is not a task id", text.Shorten(string(data), 40))
	}
	*n = number(value)
	return nil
}

// ids returns nil for a list that was not given.
func ids(numbers list[number]) []int {
	if numbers == nil {
		return nil
	}
	converted := make([]int, len(numbers))
	for i, n := range numbers {
		converted[i] = int(n)
	}
	return converted
}

// textOrJSON takes a typed result as the object that it is, too.
type textOrJSON string

func (t *textOrJSON) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = textOrJSON(data)
	}
	return nil
}

// step is a title, given bare or in an object that may have a note too.
type step tasks.Step

func (s *step) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &s.Title)
	}
	var object struct{ Title, Note, Description string }
	err := json.Unmarshal(data, &object)
	*s = (step{object.Title, cmp.Or(object.Note, object.Description)})
	if s.Title == "" {
		*s = step{object.Description, object.Note}
	}
	return err
}

// list is an array, an array inside a string, or one item.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	var quoted string
	if json.Unmarshal(data, &quoted) == nil {
		if quoted == "" {
			return nil
		}
		if inner := bytes.TrimSpace([]byte(quoted)); bytes.HasPrefix(inner, []byte("[")) && json.Valid(inner) {
			data = inner
		}
	}
	if data[0] != '[' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]T)(l))
}
