package transcript

import (
	"cmp"
	"errors"
	"time"

	"github.com/baton/baton/internal/support/junit"
)

// Outcome is how the playing of one transcript went.
type Outcome struct {
	Path string
	Err  error
	Took time.Duration
}

// Differs reports whether an error of Play is a DifferenceError, rather than a file that cannot be read.
func Differs(err error) bool {
	_, differs := errors.AsType[*DifferenceError](err)
	return differs
}

// JUnit writes outcomes as the XML that CI systems read.
func JUnit(outcomes []Outcome) ([]byte, error) {
	cases := make([]junit.Case, len(outcomes))
	for i, o := range outcomes {
		cases[i] = (junit.Case{Class: "transcript", Name: o.Path, Took: o.Took})
		if Differs(o.Err) {
			cases[i].Failure = o.Err.Error()
		} else if o.Err != nil {
			cases[i].Error = cmp.Or(o.Err.Error(), "it cannot be read")
		}
	}
	return junit.Encode("baton", cases)
}
