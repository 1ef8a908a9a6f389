package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/support/lazy"
)

// Find lists the transcripts at the given paths: files as they are, and in folders, at any depth,
// every file whose name ends in Suffix. A path that yields none is an error.
func Find(paths ...string) ([]string, error) {
	var found []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		} else if !info.IsDir() {
			found = append(found, filepath.Clean(root))
			continue
		}
		before := len(found)
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && IsName(path) {
				found = append(found, filepath.Join(root, path))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		} else if len(found) == before {
			return nil, fmt.Errorf("no transcript in %s: their names end in %s", root, Suffix)
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// IsName reports whether a path is named as a transcript is.
func IsName(path string) bool {
	path = strings.ToLower(path)
	return strings.HasSuffix(path, Suffix) || strings.HasSuffix(path, ".transcript.yml")
}

func read(path string) (*file, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*file, error) {
	f := &file{path: path}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(f)
	switch {
	case f.Format > Format:
		return nil, fmt.Errorf("%s: a newer baton wrote it (format %d; this one reads up to %d); upgrade baton", path, f.Format, Format)
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%s:1: it is empty", path)
	case err != nil:
		return nil, locate(path, data, err)
	case f.Format < 1:
		return nil, fmt.Errorf("%s:1: a transcript starts with format: %d", path, Format)
	case f.Agent == "":
		return nil, fmt.Errorf("%s:1: agent: is missing; it is the agent file's path from here", path)
	}
	var more yaml.Node
	if err := decoder.Decode(&more); err == nil && more.Content[0].Tag != "!!null" {
		return nil, fmt.Errorf("%s:%d: a transcript is one YAML document; remove the ---", path, more.Line)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, locate(path, data, err)
	}
	for _, t := range f.Turns {
		if fault := t.fault(); fault != "" {
			return nil, fmt.Errorf("%s:%d: %s", path, t.line, fault)
		}
	}
	return f, nil
}

var (
	yamlLine     = lazy.Regexp(`^(?:yaml: )?(?:line (\d+): )?`)
	unknownField = lazy.Regexp(`field (.*) not found in type .*`)
	wrongType    = lazy.Regexp(`cannot unmarshal !!(\w+)( .*)? into .*`)
)

const quoteIt = "put text that starts with [ or {, or holds a colon, in quotes"

var hints = map[string]string{
	"a seq": quoteIt, "a map": quoteIt, "did not find expected": quoteIt,
	"a str":                             "a number takes no quotes, and a list needs [ ]",
	"found character that cannot start": "indent with spaces, not tabs, and leave out any Markdown fence",
}

// locate rewrites the YAML library's errors as file:line: cause.
func locate(path string, data []byte, err error) error {
	messages := []string{err.Error()}
	if many, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = many.Errors[:min(len(many.Errors), 10)]
	}
	var problems []error
	for _, message := range messages {
		head := yamlLine().FindStringSubmatch(message)
		message = unknownField().ReplaceAllString(message[len(head[0]):], `unknown key "$1"`)
		message = wrongType().ReplaceAllString(message, "a $1$2 does not belong here")
		for cause, hint := range hints {
			if strings.HasPrefix(message, cause) {
				message += " (" + hint + ")"
			}
		}
		if head[1] == "" {
			head[1] = fmt.Sprint(lineOfBadByte(data))
		}
		problems = append(problems, fmt.Errorf("%s:%s: %s", path, head[1], message))
	}
	return errors.Join(problems...)
}

// lineOfBadByte finds what the library reports without a line: bytes that YAML does not allow.
func lineOfBadByte(data []byte) int {
	at := bytes.IndexFunc(data, func(r rune) bool { return r == '\uFFFD' || r < ' ' && !strings.ContainsRune("\t\r\n", r) })
	return bytes.Count(data[:max(at, 0)], []byte{'\n'}) + 1
}

// fault says what is wrong with the form of a turn, or is empty.
func (t turn) fault() string {
	count := func(conditions ...bool) (n int) {
		for _, holds := range conditions {
			if holds {
				n++
			}
		}
		return n
	}
	switch {
	case count(t.Preset != "", t.Tool != "", t.Check != "", t.Files != "", t.Edit != nil, t.Run != "") != 1:
		return "a turn has exactly one of preset, tool, check, files, edit and run"
	case t.Files != "" && t.Files != record.DiffCall && t.Files != record.MergeCall:
		return "files is diff or merge"
	case t.Preset != "" && count(t.Reply != nil || len(t.ToolCalls) > 0, t.Fault != "", t.Result != nil) != 1:
		return "a preset's turn has a reply or tool_calls, or else a fault, or a command's result"
	case t.Preset == "" && (t.Reply != nil || len(t.ToolCalls)+len(t.PromptContains) > 0):
		return "reply, tool_calls and prompt_contains belong to a preset's turn"
	case t.Run != "" && t.Run != paused && t.Run != resumed:
		return "run is paused or resumed"
	}
	return ""
}
