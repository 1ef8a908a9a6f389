package rules

import (
	"cmp"
	"errors"
	"slices"

	"github.com/baton/baton/internal/checks"
	"github.com/baton/baton/internal/parser"
	"github.com/baton/baton/internal/support/lazy"
)

// A transcript holds only inputs, so its turns follow from what the rules of its time decided. One of
// format 1 may hold a correction for a reply that is now accepted, or lack a turn that is now called
// for. State.AsFormat1 plays it with those decisions. No real run ever sets it, and stored runs do not
// need it: their decisions are in their records.

// laterSlips are the ways of writing a command that format 1 corrected: ranges, and spaces outside ASCII.
var laterSlips = lazy.Regexp(`(?i)after\W*:[\d\s,#]*\d\s*(-|–|—|\.\.|to |through )|^[^\]|]*[^\P{Zs} ]`)

func (s *State) faultInFormat1(reading parser.Reading) *fault {
	if !s.AsFormat1 {
		return nil
	}
	later := func(c parser.Command) bool { return c.Verb == parser.Ask || laterSlips().MatchString(c.Source) }
	if i := slices.IndexFunc(reading.Commands, later); i >= 0 {
		return faultOf(reading.Commands[i], "format 1 has no such command")
	}
	return nil
}

// conform is Shape.Conform, which in format 1 took only exact JSON.
func (s *State) conform(shape *checks.Shape, product string) (string, error) {
	conformed, err := shape.Conform(product)
	switch {
	case !s.AsFormat1 || shape == nil:
		return conformed, err
	case !shape.Exact(product):
		return "", errors.New("it must be one JSON object that fits the shape, and nothing else")
	default:
		return cmp.Or(conformed, product), nil // it may give a key twice
	}
}
