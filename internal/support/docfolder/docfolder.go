// Package docfolder reads the files that rows and inputs name, and none outside their folder.
package docfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding"

	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/internal/support/secret"
)

// Refusal is why a path is not read. It continues a sentence that starts with the path.
type Refusal string //nolint:errname // List gives it as a plain reason

// The refusals.
const (
	errOutside Refusal = "leads outside the folder"
	errMissing Refusal = "leads to no file"
	errHidden  Refusal = "is hidden"
	errSecret  Refusal = "is a secret by its name"
	errNoFile  Refusal = "is a folder, pipe or device"
)

func (r Refusal) Error() string { return string(r) }

// Folder is where paths are relative to.
type Folder struct {
	Dir string // absolute, and without links
	// Encoding is that of the texts without a byte-order mark. The default is UTF-8.
	Encoding encoding.Encoding
}

// At returns the folder at a path.
func At(dir string) Folder { return Folder{Dir: outfile.RealPath(filepath.Clean(dir))} }

// Locate returns a path in the folder that holds no link. Both the given path and where it leads must be allowed.
func (f Folder) Locate(path string) (string, error) {
	real, err := f.locate(path)
	// People leave spaces round a cell, and Windows writes its own slashes.
	if tidy := strings.ReplaceAll(strings.TrimSpace(path), `\`, "/"); errors.Is(err, errMissing) && tidy != path {
		real, err = f.locate(tidy)
	}
	if err != nil {
		return "", fmt.Errorf("%.200q %w", path, err)
	}
	return real, nil
}

func (f Folder) locate(path string) (string, error) {
	if !filepath.IsAbs(path) {
		if err := allow(filepath.Clean(path)); err != nil {
			return "", err
		}
		path = filepath.Join(f.Dir, path)
	}
	path = outfile.RealPath(path)
	inside, err := filepath.Rel(f.Dir, path)
	if err != nil {
		return "", errOutside
	} else if err := allow(inside); err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil && !errors.Is(err, fs.ErrPermission) {
		return "", errMissing
	} else if err == nil && !info.Mode().IsRegular() {
		return "", errNoFile
	}
	return inside, nil
}

func allow(inside string) error {
	switch {
	case !filepath.IsLocal(inside):
		return errOutside
	case inside != "." && strings.Contains("/"+filepath.ToSlash(inside), "/."):
		return errHidden
	case secret.IsFileName(filepath.Base(inside)):
		return errSecret
	}
	return nil
}

// Read reads a path that Locate or List gave. It stays in the folder even if a link has changed since.
func (f Folder) Read(inside string) (attach.File, error) {
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return attach.File{}, err
	}
	defer root.Close()
	file, err := root.OpenFile(inside, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would wait for a writer
	if err != nil {
		return attach.File{}, fmt.Errorf("%s: %w", inside, errors.Unwrap(err))
	}
	defer file.Close()
	return attach.Read(inside, file, f.Encoding)
}

// ReadInput locates and reads the path that is an input's value. A blank one names no file.
func (f Folder) ReadInput(name, path string) (file attach.File, err error) {
	if strings.TrimSpace(path) == "" {
		return file, nil
	}
	inside, err := f.Locate(path)
	if err != nil {
		return file, f.Explain(name, err)
	}
	if file, err = f.Read(inside); err != nil {
		return file, fmt.Errorf("input %s: %w", name, err)
	}
	return file, nil
}

// Explain words an error of Locate for the input whose value the path is.
func (f Folder) Explain(input string, err error) error {
	return fmt.Errorf("the input %s is under files, and its path %w; name a file within %s", input, err, f.Dir)
}

// systemFiles are hidden by an attribute on Windows, and travel with its folders.
var systemFiles = []string{"thumbs.db", "desktop.ini", "__macosx"}

// List returns the paths of all files below the folder, sorted, and those that it leaves out.
func (f Folder) List() (paths []string, leftOut map[Refusal][]string, err error) {
	leftOut = map[Refusal][]string{}
	err = filepath.WalkDir(f.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == f.Dir {
			return err
		}
		inside, _ := filepath.Rel(f.Dir, path) // it is below
		if name := strings.ToLower(entry.Name()); name[0] == '.' || strings.HasPrefix(name, "~$") || slices.Contains(systemFiles, name) {
			leftOut[errHidden] = append(leftOut[errHidden], inside)
			if entry.IsDir() {
				return fs.SkipDir
			}
		} else if !entry.IsDir() {
			_, err := f.locate(inside)
			if why, refused := errors.AsType[Refusal](err); refused {
				leftOut[why] = append(leftOut[why], inside)
			} else {
				paths = append(paths, filepath.ToSlash(inside))
			}
		}
		return nil
	})
	slices.Sort(paths)
	return paths, leftOut, err
}
