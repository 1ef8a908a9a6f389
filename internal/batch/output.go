package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
)

// output is where results go: a stream, or a draft that replaces a file at the end.
type output struct {
	io.Writer
	path     string
	tempFile *os.File
}

func openOutput(ctx context.Context, path string, stream io.Writer) (*output, error) {
	if path == "" && stream == nil {
		return &output{Writer: io.Discard}, nil
	} else if path == "" {
		return &output{Writer: abandonable{ctx, stream}}, nil
	}
	draft, err := outfile.Scratch(filepath.Dir(outfile.RealPath(path)))
	if err != nil {
		return nil, option.Errorf("--out %s: cannot write in its folder: %w", path, errors.Unwrap(err))
	}
	return &output{Writer: draft, path: outfile.RealPath(path), tempFile: draft}, nil
}

// abandonable gives a write up when its context ends, since a pipe that nobody reads must not keep an
// interrupted batch alive. The caller then leaves the bytes alone.
type abandonable struct {
	ctx context.Context
	to  io.Writer
}

func (a abandonable) Write(text []byte) (int, error) {
	written := make(chan error, 1)
	go func() {
		_, err := a.to.Write(text)
		written <- err
	}()
	select {
	case err := <-written:
		return len(text), err
	case <-a.ctx.Done():
		return 0, a.ctx.Err()
	}
}

func (o *output) exists() bool {
	_, err := os.Stat(o.path)
	return err == nil
}

// pack turns the draft into the file, if its format has such a step.
func (o *output) pack(f format) error {
	p, packs := f.(packer)
	if !packs {
		return nil
	}
	packed, err := outfile.Scratch(filepath.Dir(o.path))
	if err == nil {
		err = p.pack(packed, o.contents())
		o.close()
		o.tempFile = packed
	}
	return o.notWritten(err)
}

func (o *output) contents() io.Reader { return io.NewSectionReader(o.tempFile, 0, 1<<62) }

func (o *output) publish() error {
	if o.tempFile == nil {
		return nil
	}
	pending, err := renameio.NewPendingFile(o.path,
		renameio.WithTempDir(filepath.Dir(o.path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err == nil {
		defer func() { _ = pending.Cleanup() }() // it does nothing after a success
		_, err = o.tempFile.Seek(0, io.SeekStart)
	}
	if err == nil {
		_, err = io.Copy(pending.File, o.tempFile)
	}
	if err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	return o.notWritten(err)
}

func (o *output) notWritten(err error) error {
	if err != nil {
		return fmt.Errorf("%s was not written: %w. The results are stored, and the same command writes them", o.path, err)
	}
	return nil
}

func (o *output) close() {
	if o.tempFile != nil {
		_ = o.tempFile.Close() // it has been copied, or is not wanted
	}
}
