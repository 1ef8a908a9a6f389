package workspace

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"
)

// An archive is a file that only grows. It holds contents, each once by its digest, and records.
// A record makes everything ahead of it count, and whatever follows the last whole record is
// dropped, so a kill at any point leaves a usable file.
//
// The file starts with a random id. Then come frames: a tag, the size, the digest and the bytes.
type archive struct {
	file *os.File
	id   [idBytes]byte // tells this file from an earlier one of the same name

	mu        sync.Mutex // guards spans and end, since contents are added in parallel
	spans     map[digest]span
	end       int64 // where the next frame goes
	committed int64 // the end of the last record
	synced    int64
}

type span struct{ offset, size int64 }

const (
	contentTag = 'c'
	recordTag  = 'r'

	idBytes     = 16
	headerBytes = 1 + 8 + sha256.Size
	// smallBytes is the most that is held in memory while it is copied.
	smallBytes = 1 << 20
)

// reader takes an archive's records.
type reader interface {
	reset() // the file is not the one that was read before
	read(record []byte) error
}

// open hands over the records that were added since this archive was last open.
func (a *archive) open(ctx context.Context, name string, how access, to reader) (err error) {
	if a.file, err = openLocked(ctx, name, how); err != nil {
		return err
	}
	if err = a.catchUp(how, to); err != nil {
		a.close()
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (a *archive) catchUp(how access, to reader) error {
	info, err := a.file.Stat()
	if err != nil {
		return err
	}
	var id [idBytes]byte
	if info.Size() >= idBytes {
		_, err = a.file.ReadAt(id[:], 0)
	} else if how != withoutLock {
		_, _ = rand.Read(id[:])
		_, err = a.file.WriteAt(id[:], 0)
	}
	if err != nil {
		return err
	}
	if a.spans == nil || id != a.id || a.end != a.committed || info.Size() < a.end {
		a.id, a.spans, a.committed, a.synced = id, map[digest]span{}, idBytes, 0
		to.reset()
	}
	if err := a.readFrames(info.Size(), to); err != nil {
		return err
	}
	if a.end = a.committed; how != withoutLock && info.Size() > a.end {
		return a.file.Truncate(a.end)
	}
	return nil
}

func (a *archive) readFrames(fileSize int64, to reader) error {
	waiting := map[digest]span{}
	var header [headerBytes]byte
	for at := a.committed; at+headerBytes <= fileSize; {
		if _, err := a.file.ReadAt(header[:], at); err != nil {
			return err
		}
		body, sum := span{at + headerBytes, int64(binary.LittleEndian.Uint64(header[1:]))}, digest(header[9:])
		if header[0] != contentTag && header[0] != recordTag || body.size < 0 || body.size > fileSize-body.offset {
			break
		}
		at = body.offset + body.size
		if header[0] == contentTag {
			waiting[sum] = body
			continue
		}
		record := make([]byte, body.size)
		if _, err := a.file.ReadAt(record, body.offset); err != nil || sha256.Sum256(record) != sum {
			return err
		}
		if err := to.read(record); err != nil {
			return err
		}
		if len(a.spans) == 0 {
			a.spans, waiting = waiting, a.spans
		}
		maps.Copy(a.spans, waiting)
		clear(waiting)
		a.committed = at
	}
	return nil
}

func (a *archive) close() { unlock(a.file) }

func frameHeader(tag byte, size int64, sum digest) []byte {
	return append(binary.LittleEndian.AppendUint64([]byte{tag}, uint64(size)), sum[:]...)
}

// commit adds a record.
func (a *archive) commit(record []byte) error {
	frame := append(frameHeader(recordTag, int64(len(record)), sha256.Sum256(record)), record...)
	if _, err := a.file.WriteAt(frame, a.end); err != nil {
		return err
	}
	a.end += int64(len(frame))
	a.committed = a.end
	return nil
}

// sync makes what is committed outlast a power cut.
func (a *archive) sync() error {
	if a.synced == a.committed {
		return nil
	}
	err := a.file.Sync()
	if err == nil && a.synced == 0 {
		err = syncFolder(filepath.Dir(a.file.Name()))
	}
	if err == nil {
		a.synced = a.committed
	}
	return err
}

// put keeps content of about the given size. A nil archive only works out the digest.
func (a *archive) put(content io.Reader, size int64) (digest, error) {
	if size <= smallBytes {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if _, err := buffer.ReadFrom(content); err != nil {
			return digest{}, err
		}
		return a.putBytes(buffer.Bytes())
	}
	hash := sha256.New()
	if a == nil {
		_, err := io.Copy(hash, content)
		return digest(hash.Sum(nil)), err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	size, err := io.Copy(io.MultiWriter(hash, io.NewOffsetWriter(a.file, a.end+headerBytes)), content)
	sum := digest(hash.Sum(nil))
	if _, held := a.spans[sum]; held || err != nil {
		return sum, errors.Join(err, a.file.Truncate(a.end))
	}
	return sum, a.finishContent(frameHeader(contentTag, size, sum), size, sum)
}

func (a *archive) putBytes(content []byte) (digest, error) {
	sum, size := digest(sha256.Sum256(content)), int64(len(content))
	if a == nil {
		return sum, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, held := a.spans[sum]; held {
		return sum, nil
	}
	return sum, a.finishContent(append(frameHeader(contentTag, size, sum), content...), size, sum)
}

// finishContent writes a frame's header, and its bytes unless they are in place already.
func (a *archive) finishContent(start []byte, size int64, sum digest) error {
	if _, err := a.file.WriteAt(start, a.end); err != nil {
		return err
	}
	a.spans[sum] = span{a.end + headerBytes, size}
	a.end += headerBytes + size
	return nil
}

var errLostContent = errors.New("a file's contents are missing from baton's store, or damaged there")

// section returns content unchecked, or nil if the archive does not hold it.
func (a *archive) section(sum digest) *io.SectionReader {
	a.mu.Lock()
	defer a.mu.Unlock()
	if body, held := a.spans[sum]; held {
		return io.NewSectionReader(a.file, body.offset, body.size)
	}
	return nil
}

// size is 0 for content that the archive does not hold.
func (a *archive) size(sum digest) int64 {
	if content := a.section(sum); content != nil {
		return content.Size()
	}
	return 0
}

// copyTo fails if the content is not what was put in.
func (a *archive) copyTo(to io.Writer, sum digest) error {
	content := a.section(sum)
	if content == nil {
		return errLostContent
	}
	hash := sha256.New()
	buffer := make([]byte, min(content.Size()+1, smallBytes))
	if _, err := io.CopyBuffer(io.MultiWriter(to, hash), content, buffer); err != nil {
		return err
	}
	if digest(hash.Sum(nil)) != sum {
		return errLostContent
	}
	return nil
}

func (a *archive) bytes(sum digest) ([]byte, error) {
	var content bytes.Buffer
	err := a.copyTo(&content, sum)
	return content.Bytes(), err
}

// adopt copies the contents that changes need from other archives.
func (a *archive) adopt(changes []change, others ...*archive) error {
	for _, c := range changes {
		for _, s := range []state{c.Before, c.After} {
			for _, other := range others {
				if content := other.section(s.Digest); content != nil && a.section(s.Digest) == nil {
					if _, err := a.put(content, content.Size()); err != nil {
						return err
					}
				}
			}
			if s.hasContent() && a.section(s.Digest) == nil {
				return fmt.Errorf("%q: %w", c.Path, errLostContent)
			}
		}
	}
	return nil
}

func syncFolder(name string) error {
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	_ = folder.Sync() // some file systems cannot, and need not
	return folder.Close()
}
