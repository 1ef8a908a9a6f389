package wire

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// closed is the schema of an object with these fields, in the form that StrictSchema writes.
func closed(fields ...string) string {
	var properties, names []string
	for i, field := range fields {
		names = append(names, fmt.Sprintf(`"f%d"`, i))
		properties = append(properties, names[i]+":"+field)
	}
	return `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(names, ",") + `],"additionalProperties":false}`
}

func orNull(schema string) string { return `{"anyOf":[` + schema + `,{"type":"null"}]}` }

func TestStrictSchemaWritesNullAsAnAlternative(t *testing.T) {
	const text = `{"type":"string"}`
	for field, want := range map[string]string{
		`{"type":["string","null"]}`:                                             orNull(text),
		`{"type":["null","integer"],"enum":[1,null,2]}`:                          orNull(`{"type":"integer","enum":[1,2]}`),
		`{"enum":[null,"a"]}`:                                                    orNull(`{"type":"string","enum":["a"]}`),
		`{"type":["string","null"],"enum":["a"]}`:                                `{"type":"string","enum":["a"]}`,
		`{"type":"string","enum":["a",null]}`:                                    `{"type":"string","enum":["a"]}`,
		`{"type":["array","null"],"items":` + text + `}`:                         orNull(`{"type":"array","items":` + text + `}`),
		strings.Replace(closed(text), `"object"`, `["object","null"]`, 1):        orNull(closed(text)),
		`{"title":"T","anyOf":[{"type":"null"},` + text + `],"description":"d"}`: `{"anyOf":[` + text + `,{"type":"null"}],"description":"d"}`,
	} {
		if got := StrictSchema(json.RawMessage(closed(field))); string(got) != closed(want) {
			t.Errorf("%s gives %s", field, got)
		}
	}
}

func TestStrictSchemaRefusesOtherUnions(t *testing.T) {
	const text = `{"type":"string"}`
	many := strings.Fields(strings.Repeat(orNull(text)+" ", maxStrictUnions+1))
	for _, schema := range []string{
		closed(`{"type":["string","integer"]}`),
		closed(`{"type":["string","null"],"enum":[null]}`),
		closed(`{"anyOf":[` + text + `,{"type":"integer"}]}`),
		closed(`{"type":"string","anyOf":[` + text + `,{"type":"null"}]}`),
		closed(orNull(`{"type":"string","minLength":1}`)),
		closed(many...),
	} {
		if got := StrictSchema(json.RawMessage(schema)); got != nil {
			t.Errorf("%s gives %s", schema, got)
		}
	}
	if StrictSchema(json.RawMessage(closed(many[1:]...))) == nil {
		t.Error("as many unions as the limit are refused")
	}
}
