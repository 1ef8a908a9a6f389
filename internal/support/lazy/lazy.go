// Package lazy puts off work that most commands never need, so that the program starts sooner.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp is regexp.MustCompile on first use. In a test it compiles at once, so that a faulty pattern cannot go unnoticed.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
