package checks

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	fastjson "github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/nearjson"
)

// Shape holds a result to a JSON Schema.
type Shape struct {
	Schema   json.RawMessage
	resolved *jsonschema.Resolved // has the last word on what is valid
	root     *rule
	outline  string
}

// CompileShape returns nil for a nil output.
func CompileShape(output *config.Output) (*Shape, error) {
	if output == nil {
		return nil, nil
	}
	resolved, err := resolve(output.Schema)
	if err != nil {
		return nil, err
	}
	compact, _ := json.Marshal(output.Schema) // it has just been read
	root := readRules(gjson.ParseBytes(compact))
	return &Shape{Schema: compact, resolved: resolved, root: root, outline: root.outline()}, nil
}

func resolve(raw []byte) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// Conform returns the JSON object in a result, with the slips mended that have one meaning. Its
// error is a *MisfitError. A nil Shape takes any text as it is.
//
// An Exact result loses only its code fence. That must not change, as stored turn keys cover it.
func (s *Shape) Conform(result string) (string, error) {
	if s == nil {
		return result, nil
	}
	object, err := nearjson.Only(result) // which also finds a key that is given twice
	if err != nil {
		return "", &MisfitError{Reason: "must be one JSON object, but " + err.Error(), kind: notOneObject}
	}
	if s.Exact(result) {
		return unfence(result), nil
	} else if s.validate(string(object)) == nil {
		return string(object), nil
	}
	mended, misfit := mender{}.mend(s.root, gjson.ParseBytes(object))
	if misfit != nil {
		return "", misfit
	}
	if err := s.validate(mended); err != nil {
		return "", otherMisfit(err)
	}
	return mended, nil
}

// Exact reports whether a result is valid as it stands, less a code fence. For a nil Shape any is.
func (s *Shape) Exact(result string) bool { return s == nil || s.validate(unfence(result)) == nil }

// Outline is a short form of the schema for prompts, such as {"team": "billing" | "bug", "tags":
// [string]}. It is "" if the schema says more than that form can.
func (s *Shape) Outline() string {
	if s == nil {
		return ""
	}
	return s.outline
}

func (s *Shape) validate(text string) error {
	object := map[string]any{} // the library would make one with room for 64 fields
	if err := fastjson.Unmarshal([]byte(text), &object); err != nil {
		return err
	}
	if object == nil {
		return errors.New("it is null")
	}
	return s.resolved.Validate(object)
}

func unfence(text string) string {
	inner, opened := strings.CutPrefix(text, "```")
	inner, closed := strings.CutSuffix(inner, "```")
	if !opened || !closed {
		return text
	}
	return strings.TrimSpace(strings.TrimLeft(inner, "`jsonJSON"))
}
