package attach

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxBytes is about the most that any provider takes, once it is in base64.
	maxBytes     = 32 << 20
	maxTextBytes = 16 << 20
)

// File is a file as the value of an input.
type File struct {
	Value string // its text, or the reference to Data
	Data  []byte // nil for a text
}

var byExtension = map[string]Type{".png": PNG, ".jpg": JPEG, ".jpeg": JPEG, ".gif": GIF, ".webp": WebP, ".pdf": PDF}

// TypeOf is empty for bytes that are no attachment.
func TypeOf(data []byte) Type {
	switch found := Type(http.DetectContentType(data)); found {
	case PNG, JPEG, GIF, WebP:
		return found
	}
	if startOfPDF(data) >= 0 {
		return PDF
	}
	return ""
}

// Read reads a file of any kind. A text without a byte-order mark is in the given encoding, or else UTF-8.
// Errors start with the path.
func Read(path string, from io.Reader, in encoding.Encoding) (File, error) {
	var content bytes.Buffer
	if file, ok := from.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			content.Grow(int(min(info.Size(), maxBytes)) + bytes.MinRead)
		}
	}
	_, err := content.ReadFrom(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	data := content.Bytes()
	if len(data) <= maxBytes && TypeOf(data) == "" && byExtension[strings.ToLower(filepath.Ext(path))] == "" {
		return readText(path, data, in)
	}
	file, err := New(filepath.Base(path), data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// New checks an image or PDF, and makes its reference.
func New(name string, data []byte) (File, error) {
	ref := Ref{Name: plainName(name), Type: TypeOf(data)}
	var err error
	switch {
	case len(data) > maxBytes:
		err = fmt.Errorf("the file is past the limit of %d MiB; shrink or split it", maxBytes>>20)
	case ref.Type == "":
		err = errors.New("the file is damaged, or is not the PNG, JPEG, GIF, WebP or PDF that it is said to be")
	case ref.Type == PDF:
		ref.Pages, err = countPages(data)
	default:
		ref.Width, ref.Height, err = measure(ref.Type, data)
	}
	if err != nil {
		return File{}, err
	}
	ref.Digest = Digest(data)
	return File{Value: ref.String(), Data: data}, nil
}

func readText(path string, data []byte, in encoding.Encoding) (File, error) {
	if in == nil {
		in = encoding.Nop
	}
	text, _, err := transform.String(unicode.BOMOverride(in.NewDecoder()), string(data))
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	} else if len(text) > maxTextBytes {
		return File{}, fmt.Errorf("%s is past the limit of %d MiB", path, maxTextBytes>>20)
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.IndexByte(line, 0) >= 0 {
			return File{}, fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8, or as a PNG, JPEG, GIF, WebP or PDF", path, number)
		}
	}
	// The same file checked out on Windows must give the same turn keys.
	return File{Value: strings.ReplaceAll(text, "\r\n", "\n")}, nil
}
