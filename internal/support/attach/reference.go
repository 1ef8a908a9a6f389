// Package attach reads files as inputs. A text file is its text. An image or PDF is an attachment, which stands
// in any text as a short reference, so that keys, prompts and transcripts treat it as they do words.
package attach

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/support/lazy"
)

// Type is a media type.
type Type string

// The types of attachment.
const (
	PNG  Type = "image/png"
	JPEG Type = "image/jpeg"
	GIF  Type = "image/gif"
	WebP Type = "image/webp"
	PDF  Type = "application/pdf"
)

// Ref describes an attachment. Its text is a stored format, and part of turn keys.
type Ref struct {
	Name, Digest  string
	Type          Type
	Width, Height int // of an image
	Pages         int // of a PDF
}

const opening = "[attachment "

// The name comes last, since the marker that takes a secret's place in it has brackets.
var reference = lazy.Regexp(
	`\[attachment (image/(?:png|jpeg|gif|webp)|application/pdf) (?:(\d{1,9})x(\d{1,9})|(\d{1,9}) pages?) sha256:([0-9a-f]{32}) ([^\]\n]*)\]`)

func (r Ref) String() string {
	size := fmt.Sprintf("%dx%d", r.Width, r.Height)
	if r.Pages == 1 {
		size = "1 page"
	} else if r.Type == PDF {
		size = fmt.Sprintf("%d pages", r.Pages)
	}
	return fmt.Sprintf("%s%s %s sha256:%s %s]", opening, r.Type, size, r.Digest, r.Name)
}

// FileName is the name with an extension that fits the type, and without any folder.
func (r Ref) FileName() string {
	name := plainName(r.Name)
	if byExtension[strings.ToLower(filepath.Ext(name))] != r.Type {
		name += "." + path.Base(string(r.Type))
	}
	return name
}

func refOf(match []string) Ref {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // 0 for none
		return n
	}
	return Ref{Type: Type(match[1]), Width: number(match[2]), Height: number(match[3]), Pages: number(match[4]), Digest: match[5], Name: match[6]}
}

// Parse reads a value that is one reference.
func Parse(value string) (Ref, bool) {
	if !strings.HasPrefix(value, opening) {
		return Ref{}, false
	}
	match := reference().FindStringSubmatch(value)
	if match == nil || match[0] != value {
		return Ref{}, false
	}
	return refOf(match), true
}

// Find lists the references in a text. Anyone can write one, so they prove nothing.
func Find(text string) (refs []Ref) {
	if strings.Contains(text, opening) {
		for _, match := range reference().FindAllStringSubmatch(text, -1) {
			refs = append(refs, refOf(match))
		}
	}
	return refs
}

// Digest names an attachment's bytes.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// plainName can stand in a reference, also inside JSON. Of a long name it keeps the end.
func plainName(name string) string {
	const longest = 60
	plain := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || strings.ContainsRune(`[]"\<>&/`, r) {
			return '_'
		}
		return r
	}, name))
	return string(plain[max(0, len(plain)-longest):])
}

const unusable = "[unusable file: "

// Unusable stands in for a file that could not be read, so that its run fails with the cause.
func Unusable(cause error) File { return File{Value: unusable + cause.Error() + "]"} }

// WhyUnusable returns the cause in the value of an Unusable file.
func WhyUnusable(value string) (cause string, is bool) {
	cause, is = strings.CutPrefix(value, unusable)
	return strings.TrimSuffix(cause, "]"), is
}
