// Package checks holds the tests of a result that need nothing but its text.
package checks

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/baton/baton/config"
)

// Text returns feedback for the author of a result, or nil when the result passes.
type Text func(result string) error

// Compile builds the test of a text check. It returns nil for a command or a custom check, which
// the engine runs.
func Compile(c config.Check) (Text, error) {
	switch {
	case c.Contains != "":
		return require(func(s string) bool { return strings.Contains(s, c.Contains) }, "it must contain %q", c.Contains), nil
	case c.NotContains != "":
		return require(func(s string) bool { return !strings.Contains(s, c.NotContains) }, "it must not contain %q", c.NotContains), nil
	case c.Matches != "":
		pattern, err := regexp.Compile(c.Matches)
		if err != nil {
			return nil, err
		}
		return require(pattern.MatchString, "it must match the regular expression %s", c.Matches), nil
	case c.MaxWords > 0:
		return maxWords(c.MaxWords), nil
	}
	return nil, nil
}

func require(holds func(string) bool, format, wanted string) Text {
	return func(result string) error {
		if holds(result) {
			return nil
		}
		return fmt.Errorf(format, wanted)
	}
}

func maxWords(most int) Text {
	return func(result string) error {
		words := 0
		for range strings.FieldsSeq(result) {
			words++
		}
		if words > most {
			return fmt.Errorf("it has %d words, and may have at most %d", words, most)
		}
		return nil
	}
}

// Shape holds a result to a JSON Schema.
type Shape struct {
	Schema   json.RawMessage
	resolved *jsonschema.Resolved
}

// CompileShape returns nil for a nil output.
func CompileShape(output *config.Output) (*Shape, error) {
	if output == nil {
		return nil, nil
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(output.Schema, &schema); err != nil {
		return nil, err
	}
	compact, _ := json.Marshal(output.Schema) // it has just been read
	resolved, err := schema.Resolve(nil)
	return &Shape{Schema: compact, resolved: resolved}, err
}

// Conform returns the JSON object that a result consists of, without any code fence round it.
// A nil Shape takes any text as it is.
func (s *Shape) Conform(result string) (string, error) {
	if s == nil {
		return result, nil
	}
	result = unfence(result)
	var object map[string]any
	if err := json.Unmarshal([]byte(result), &object); err != nil || object == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return "", fmt.Errorf("it must be one JSON object and nothing else (%w, at byte %d)", syntax, syntax.Offset)
		}
		return "", errors.New("it must be a JSON object")
	}
	if err := s.resolved.Validate(object); err != nil {
		return "", fmt.Errorf("it does not fit the shape: %s", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return result, nil
}

func unfence(text string) string {
	inner, opened := strings.CutPrefix(text, "```")
	inner, closed := strings.CutSuffix(inner, "```")
	if !opened || !closed {
		return text
	}
	return strings.TrimSpace(strings.TrimLeft(inner, "`jsonJSON"))
}
