package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

type writeArgs struct {
	Path    string `json:"path" jsonschema:"The file, relative to the workspace"`
	Content string `json:"content" jsonschema:"The whole text of the file"`
}

func (a writeArgs) target() string { return a.Path }

func (f *fileTools) write(_ context.Context, w *workspace, name string, args writeArgs) (string, string, error) {
	if strings.HasSuffix(args.Path, "/") {
		return "", "", errors.New("the path names a folder; add a file name, and the folder is created with the file")
	}
	f.disk.writing.Lock()
	defer f.disk.writing.Unlock()
	size := byteCount(len(args.Content))
	return "Wrote " + size + " to " + args.Path + ".", size, w.save(name, args.Content)
}

type editArgs struct {
	Path string `json:"path" jsonschema:"The file, relative to the workspace"`
	Old  string `json:"old" jsonschema:"The exact text to replace, with enough around it to be unique"`
	New  string `json:"new" jsonschema:"The text to put in its place"`
}

func (a editArgs) target() string { return a.Path }

func (f *fileTools) edit(_ context.Context, w *workspace, name string, args editArgs) (string, string, error) {
	f.disk.writing.Lock()
	defer f.disk.writing.Unlock()
	content, err := w.load(name)
	if err != nil {
		return "", "", err
	}
	edited, at, err := replaceOnce(string(content), args.Old, args.New)
	if err != nil {
		return "", "", err
	}
	return fmt.Sprintf("Edited %s at line %d.", args.Path, at), fmt.Sprintf("line %d", at), w.save(name, edited)
}

// replaceOnce replaces the one occurrence of old and reports its line. CRLF and LF match each
// other, the new text takes the line ends of its place, and every other byte stays as it was.
func replaceOnce(text, old, replacement string) (edited string, line int, err error) {
	if strings.ContainsRune(text, 0) {
		return "", 0, errors.New("it is a binary or UTF-16 file, which cannot be edited in place")
	}
	if old == "" {
		return "", 0, errors.New("old is empty; give the text to replace")
	}
	toLF := func(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
	plain, old := toLF(text), toLF(old)
	lineAt := func(offset int) int { return strings.Count(plain[:offset], "\n") + 1 }
	at := strings.Index(plain, old)
	if at < 0 {
		return "", 0, errors.New("old does not occur in the file; read the file and copy the text exactly, with its spaces and tabs")
	}
	if again := strings.Index(plain[at+1:], old); again >= 0 {
		return "", 0, fmt.Errorf("old occurs more than once, first at lines %d and %d; include more of the text around it",
			lineAt(at), lineAt(at+1+again))
	}
	from := skipPlain(text, 0, at)
	to := skipPlain(text, from, len(old))
	lineEnd := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[from:], '\n'); next >= 0 {
		lineEnd = from + next
	}
	if lineEnd >= 0 {
		replacement = toLF(replacement)
	}
	if lineEnd > 0 && text[lineEnd-1] == '\r' {
		replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	return text[:from] + replacement + text[to:], lineAt(at), nil
}

// skipPlain moves an offset on by n bytes, counting CRLF as one.
func skipPlain(text string, offset, n int) int {
	for range n {
		if strings.HasPrefix(text[offset:], "\r\n") {
			offset++
		}
		offset++
	}
	return offset
}

// save replaces a file in one step, so that nobody sees half of it. It keeps the file's mode.
func (w *workspace) save(name, content string) error {
	existing, err := w.root.Lstat(name)
	mode := fs.FileMode(0o666)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = w.root.MkdirAll(filepath.Dir(name), 0o777)
	case err == nil:
		mode = existing.Mode().Perm()
		if err = requireRegular(existing); err == nil && mode&0o222 == 0 {
			err = errors.New("the file is read-only")
		}
	}
	if err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), ".baton-"+rand.Text())
	file, err := w.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err == nil && existing != nil {
		err = file.Chmod(mode) // the umask may have narrowed it
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = w.root.Rename(draft, name)
	}
	if err != nil {
		_ = w.root.Remove(draft)
	}
	return err
}
