package batch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
)

// This file keeps Out from replacing what the store could not write again.

func overwriteAdvice() string {
	return option.Text("Name another file, or add --overwrite to replace it")
}

// Outputs are, by path, the digests of the last two files that were written there. Their JSON is a stored format.
type Outputs map[string][2]string

// keep notes a file as one that can be written again. The one before stays, in case this never takes its place.
func (o *Outputs) keep(out, digest string) {
	path := outfile.RealPath(out)
	if *o == nil {
		*o = Outputs{}
	}
	if last := (*o)[path][0]; digest != "" && digest != last {
		(*o)[path] = [2]string{digest, last}
	}
}

// checkReplaceable returns the digest of the file that out may replace, or "" if nothing would be lost with it. cause is
// why a file that none of the ledgers knows is refused.
func checkReplaceable(out string, overwrite bool, all []*storedBatch, cause string) (string, error) {
	path := outfile.RealPath(out)
	file, err := os.Stat(path)
	if path == "" || overwrite || errors.Is(err, fs.ErrNotExist) || err == nil && file.Size() == 0 {
		return "", nil
	}
	digest, err := digestFile(path)
	if err != nil {
		return "", option.Errorf("--out: %w. %s", err, overwriteAdvice())
	}
	for _, l := range all {
		if l.wroteInFormat1(path, file) {
			return digest, nil
		}
		for written, digests := range l.notes.Outputs {
			if digest == digests[0] || digest == digests[1] {
				return digest, nil
			} else if written == path {
				cause = "the file has been changed since baton wrote it"
			}
		}
	}
	return "", option.Errorf("--out %s: %s, and what it holds would be lost. %s", out, cause, overwriteAdvice())
}

// leaveOutOutputs keeps the results of an earlier batch, as it wrote them, from becoming a row of their folder.
func (j *invocation) leaveOutOutputs(ctx context.Context, all []*storedBatch) (err error) {
	written := map[string][]string{}
	for _, l := range all {
		for path, digests := range l.notes.Outputs {
			written[path] = append(written[path], digests[:]...)
		}
	}
	note := j.source.LeaveOutOutputs(func(path string) bool {
		if written[path] == nil {
			return false
		}
		digest, err := digestFile(path)
		return err == nil && slices.Contains(written[path], digest)
	})
	if note != "" {
		j.options.OnNote(note)
		j.summary, err = j.source.Check(ctx)
	}
	return err
}

// lastWrite bounds the time that format 1 took from writing the output to releasing the batch.
const lastWrite = 2 * time.Second

// wroteInFormat1 goes by the time of the file, as that format kept no digest.
func (l *storedBatch) wroteInFormat1(path string, file fs.FileInfo) bool {
	if l.notes.KeyInputs != "" {
		return false
	} else if written := l.notes.OutputStamp; written != nil && strings.HasPrefix(written.File, describeFile(path, file)) {
		return true
	}
	age := l.stored.Updated.Sub(file.ModTime())
	return age > -time.Millisecond && age < lastWrite
}

func (j *invocation) publish(out *output) error {
	return out.replace(j.format, j.options, j.replaces, func(digest string) {
		j.claimed.notes.Outputs.keep(j.options.Out, digest)
		_ = j.claimed.save() // releasing the batch reports a store that fails, which is no reason to withhold the results
	})
}

// replace puts the draft in the place of Out, unless that has lost its digest meanwhile. keep is told the new one first.
func (o *output) replace(f format, options Options, replaces string, keep func(digest string)) error {
	if o.tempFile == nil {
		return nil
	}
	if err := o.pack(f); err != nil {
		return err
	}
	if now, err := os.Stat(o.path); err == nil && !options.Overwrite && now.Size() > 0 {
		if digest, _ := digestFile(o.path); digest != replaces {
			return fmt.Errorf("%s was changed while the batch ran, so it was left as it is. The results are stored. %s", options.Out, overwriteAdvice())
		}
	}
	digest, err := digestOf(o.contents())
	if err != nil {
		return err
	}
	keep(digest)
	return o.publish()
}
