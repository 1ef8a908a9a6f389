package checks

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/support/lazy"
)

// A mender rewrites a value to fit a rule, where that has one meaning. It remembers what each set of
// alternatives made of each value: a schema that refers to itself would take exponential time.
type mender map[attempt]outcome

type attempt struct {
	rule  *rule
	value string
}

type outcome struct {
	mended string
	misfit *MisfitError
}

// mend returns the value's JSON, which is value.Raw if nothing had to change.
func (m mender) mend(r *rule, value gjson.Result) (string, *MisfitError) {
	if r.never {
		return "", &MisfitError{Reason: "is not allowed; leave it out", kind: extra}
	}
	mended, misfit := m.mendOwn(r, value)
	for _, part := range r.allOf {
		if misfit == nil {
			mended, misfit = m.mend(part, gjson.Parse(mended))
		}
	}
	if misfit == nil && r.anyOf != nil {
		key := attempt{r, mended}
		result, known := m[key]
		if !known {
			result.mended, result.misfit = m.mendAny(r, gjson.Parse(mended))
			m[key] = result
		}
		mended, misfit = result.mended, result.misfit
	}
	if misfit != nil {
		return "", misfit
	}
	for _, b := range r.bounds {
		if b.schema.Validate(gjson.Parse(mended).Value()) != nil {
			return "", &MisfitError{Reason: "must " + b.wanted, kind: misfitKind("must " + b.wanted)}
		}
	}
	return mended, nil
}

// mendOwn applies a rule's own type, choices, fields and items.
func (m mender) mendOwn(r *rule, value gjson.Result) (string, *MisfitError) {
	converted := convert(r, value)
	switch {
	case len(r.choices) > 0:
		if choice, ok := choose(r.choices, converted); ok {
			return choice, nil
		}
		return "", unwanted(r, value, notAChoice)
	case !r.takesType(typeOf(converted)):
		return "", unwanted(r, value, wrongType)
	case value.IsObject():
		return m.mendFields(r, value)
	case value.IsArray() && r.items != nil:
		return m.mendItems(r.items, value)
	}
	return converted.Raw, nil
}

func (m mender) mendFields(r *rule, object gjson.Result) (string, *MisfitError) {
	given := object.Map()
	for _, name := range r.required {
		if !given[name].Exists() {
			return "", (&MisfitError{Reason: "is missing; it must be " + r.field(name).wanted(), kind: missing}).inField(name)
		}
	}
	var members []string
	changed := false
	for name, value := range object.ForEach {
		field := r.field(name.Str)
		mended, misfit := m.mend(field, value)
		if misfit == nil {
			members = append(members, name.Raw+":"+mended)
		} else if value.Type != gjson.Null || field.never || slices.Contains(r.required, name.Str) {
			return "", misfit.inField(name.Str)
		}
		changed = changed || mended != value.Raw
	}
	if !changed {
		return object.Raw, nil
	}
	return "{" + strings.Join(members, ",") + "}", nil
}

func (m mender) mendItems(r *rule, list gjson.Result) (string, *MisfitError) {
	var items []string
	changed := false
	for i, item := range list.Array() {
		mended, misfit := m.mend(r, item)
		if misfit != nil {
			return "", misfit.inItem(i)
		}
		items, changed = append(items, mended), changed || mended != item.Raw
	}
	if !changed {
		return list.Raw, nil
	}
	return "[" + strings.Join(items, ",") + "]", nil
}

// mendAny keeps a value that fits an alternative as it is. Otherwise all that can mend it must agree.
func (m mender) mendAny(r *rule, value gjson.Result) (string, *MisfitError) {
	var readings []string
	var nearMisses []*MisfitError // from the alternatives of the value's type
	kind := wrongType
	for _, alternative := range r.anyOf {
		switch mended, misfit := m.mend(alternative, value); {
		case misfit == nil && mended == value.Raw:
			return mended, nil
		case misfit == nil:
			readings = append(readings, mended)
		case misfit.Field == "" && misfit.kind == notAChoice:
			kind = notAChoice
		case misfit.Field != "" || misfit.kind != wrongType && misfit.kind != isNull:
			nearMisses = append(nearMisses, misfit)
		}
	}
	switch readings = slices.Compact(readings); {
	case len(readings) == 1:
		return readings[0], nil
	case len(readings) > 1:
		return "", &MisfitError{Reason: "could mean " + shorten(readings[0]) + " or " + shorten(readings[1]) + "; write one of them", kind: ambiguous}
	case len(nearMisses) > 0:
		// A wrong choice often marks an alternative that was not meant, as with a "kind" field.
		meant := slices.IndexFunc(nearMisses, func(e *MisfitError) bool { return e.kind != notAChoice })
		return "", nearMisses[max(meant, 0)]
	}
	return "", unwanted(r, value, kind)
}

var (
	numberText = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
	// "1.000" is left out: in some countries it is a thousand.
	integerText = lazy.Regexp(`^(-?(?:0|[1-9]\d*))(?:\.00?)?$`)
)

// convert unquotes a number or a boolean where no string is allowed, and writes 2.0 as 2 where only
// an integer is. It returns any other value as it is.
func convert(r *rule, value gjson.Result) gjson.Result {
	text := value.Raw
	if value.Type == gjson.String && !r.takesType("string") {
		text = strings.TrimSpace(value.Str)
	} else if value.Type != gjson.Number {
		return value
	}
	switch {
	case r.takesType("number") && numberText().MatchString(text):
		return gjson.Parse(text)
	case r.takesType("integer") && integerText().MatchString(text):
		return gjson.Parse(integerText().FindStringSubmatch(text)[1])
	case r.takesType("integer") && value.Type == gjson.Number && typeOf(value) == "integer" && math.Abs(value.Num) < 1<<53:
		return gjson.Parse(strconv.FormatInt(int64(value.Num), 10)) // such as 1e3
	case r.takesType("boolean") && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return gjson.Parse(strings.ToLower(text))
	}
	return value
}

// choose returns the JSON of the one choice that a value stands for.
func choose(choices []gjson.Result, value gjson.Result) (string, bool) {
	decoded := value.Value()
	if slices.ContainsFunc(choices, func(choice gjson.Result) bool { return reflect.DeepEqual(choice.Value(), decoded) }) {
		return value.Raw, true
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		near := slices.DeleteFunc(slices.Clone(choices), func(choice gjson.Result) bool {
			// The word "null" may be a value in its own right.
			return choice.Type == gjson.Null || value.Type == gjson.Null || !same(spelling(choice), spelling(value))
		})
		if len(near) == 1 {
			return plainJSON(near[0]), true
		}
	}
	return "", false
}

// spelling is a value as it is written, less any quotes and outer spaces.
func spelling(value gjson.Result) string {
	if value.Type == gjson.String {
		return strings.TrimSpace(value.Str)
	}
	return value.Raw
}

func plainJSON(value gjson.Result) string {
	if value.Type == gjson.String {
		return quote(value.Str)
	}
	return value.Raw
}

// quote writes a JSON string in which <, > and & stand for themselves.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always has a JSON form
	return strings.TrimSuffix(quoted.String(), "\n")
}
