package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
)

const anyObject = `{"type":"object","properties":{}}`

// signature checks the arguments of a tool's calls.
type signature struct {
	name     string
	schema   json.RawMessage
	resolved *jsonschema.Resolved
}

func newSignature(name string, schema json.RawMessage) (*signature, error) {
	var parsed jsonschema.Schema
	var resolved *jsonschema.Resolved
	err := json.Unmarshal(schema, &parsed)
	if err == nil {
		// The validator knows two dialects, and other drafts read well enough as the newer one.
		if strings.Contains(parsed.Schema, "draft-07") {
			parsed.Schema = "http://json-schema.org/draft-07/schema#"
		} else {
			parsed.Schema = ""
		}
		resolved, err = parsed.Resolve(nil)
	}
	if err == nil {
		err = config.CheckSchemaLoops(schema)
	}
	if err != nil {
		return nil, fmt.Errorf("its parameters are not a valid JSON Schema: %w", err)
	}
	return &signature{name: name, schema: schema, resolved: resolved}, nil
}

// signatureOf infers a signature from a type. It panics if In cannot be a JSON object.
func signatureOf[In any](name string) *signature {
	must := func(err error) {
		if err != nil {
			panic(fmt.Sprintf("tool %s: %v", name, err))
		}
	}
	inferred, err := jsonschema.For[In](nil)
	must(err)
	if inferred.Type != "object" && !slices.Contains(inferred.Types, "object") {
		must(errors.New("its argument type must be a struct or a map"))
	}
	inferred.Type, inferred.Types = "object", nil
	if inferred.Properties == nil {
		inferred.Properties = map[string]*jsonschema.Schema{} // OpenAI insists on the key
	}
	schema, err := json.Marshal(inferred)
	must(err)
	s, err := newSignature(name, schema)
	must(err)
	return s
}

// typed makes a tool of a function that takes checked arguments.
func typed[In any](s *signature, description string, changes bool, run func(context.Context, Site, In) Result) Tool {
	return Tool{
		Tool:    presets.Tool{Name: s.name, Description: description, Schema: s.schema},
		Changes: changes,
		Run: func(ctx context.Context, site Site, args string) Result {
			checked, err := s.check(args)
			if err != nil {
				return failure(s.name, "", err)
			}
			var in In
			if err := json.Unmarshal([]byte(checked), &in); err != nil {
				return failure(s.name, "", s.refuse(args, err))
			}
			return run(ctx, site, in)
		},
	}
}

// check returns the arguments as a JSON object that fits the schema.
func (s *signature) check(args string) (string, error) {
	if args = strings.TrimSpace(args); args == "" || args == "null" {
		args = "{}"
	}
	var fields map[string]any
	if err := json.Unmarshal([]byte(args), &fields); err != nil {
		if json.Valid([]byte(args)) {
			return "", s.refuse(args, errors.New("they must be a JSON object"))
		}
		return "", s.refuse(args, fmt.Errorf("they are not valid JSON: %w", err))
	}
	err := s.validate(fields)
	if err == nil {
		return args, nil
	}
	// Models often write null for a field that they mean to leave out.
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	if err := s.validate(fields); err != nil {
		return "", s.refuse(args, err)
	}
	var exact map[string]json.RawMessage // keeps long numbers whole
	if err := json.Unmarshal([]byte(args), &exact); err != nil {
		return "", err
	}
	maps.DeleteFunc(exact, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	cleaned, err := json.Marshal(exact)
	return string(cleaned), err
}

func (s *signature) validate(fields map[string]any) error {
	var missing []string
	for _, name := range s.resolved.Schema().Required {
		if _, ok := fields[name]; !ok {
			missing = append(missing, `"`+name+`"`)
		}
	}
	if len(missing) > 0 {
		return errors.New("missing " + strings.Join(missing, " and "))
	}
	return s.resolved.Validate(fields)
}

func (s *signature) refuse(args string, cause error) error {
	schema := s.resolved.Schema()
	valid, _ := json.Marshal(example(schema)) // made of decoded JSON, so it encodes
	reason := shorten(strings.TrimPrefix(cause.Error(), "validating root: "), 400)
	text := fmt.Sprintf("bad arguments: %s\nYou called: %s %s\nA valid call: %s %s",
		reason, s.name, shorten(args, 400), s.name, valid)
	if len(schema.Properties) > len(schema.Required) {
		text += "\nAll fields: " + strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
	}
	return errors.New(text)
}

// example makes up a value with the shape that a schema requires.
func example(schema *jsonschema.Schema) any {
	switch {
	case schema == nil:
		return "..."
	case len(schema.Examples) > 0:
		return schema.Examples[0]
	case schema.Const != nil:
		return *schema.Const
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case len(schema.AnyOf) > 0 && schema.Properties == nil:
		return example(schema.AnyOf[0])
	}
	is := func(kind string) bool { return schema.Type == kind || slices.Contains(schema.Types, kind) }
	switch {
	case is("object") || schema.Properties != nil:
		fields := map[string]any{}
		for _, name := range schema.Required {
			fields[name] = example(schema.Properties[name])
		}
		return fields
	case is("array"):
		return []any{example(schema.Items)}
	case is("boolean"):
		return true
	case is("integer") || is("number"):
		if schema.Minimum != nil {
			return max(*schema.Minimum, 1)
		}
		return 1
	}
	return "..."
}
