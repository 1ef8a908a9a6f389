package secret

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// A reference stands for a secret in a stored command or path, and names its variable. It is a stored format.
var reference = lazy.Regexp(`\[baton-secret:([\w.]+)\]`)

// Refer replaces each secret in a text with a reference, which Fill undoes.
func (r *Redactor) Refer(text string) string {
	return r.replace(text, func(f form) string { return "[baton-secret:" + f.label + "]" })
}

// Fill replaces references with what their variables hold now, and leaves those that it cannot fill.
// It must never be given a model's text, which could then ask for any variable.
func Fill(text string) string {
	return reference().ReplaceAllStringFunc(text, func(written string) string {
		label := reference().FindStringSubmatch(written)[1]
		for _, f := range withJSONForms(formsOf(variableOf(label), true)) {
			if f.label == label {
				return f.value
			}
		}
		return written
	})
}

// CheckReferences reports the first reference that Fill cannot fill.
func CheckReferences(text string) error {
	if match := reference().FindStringSubmatch(Fill(text)); match != nil {
		return fmt.Errorf("a command or path of the agent holds the secret in %s, which is not stored; set that variable as it was", variableOf(match[1]))
	}
	return nil
}

func variableOf(label string) string {
	name, _, _ := strings.Cut(label, ".")
	return name
}
