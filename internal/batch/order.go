package batch

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/baton/baton/internal/support/outfile"
)

const (
	maxHeldBytes = 4 << 20
	heldOverhead = 64 // of a map entry
	flushBytes   = 256 << 10
)

// order writes rows by their position, in whatever order they come. Rows that are far ahead of a slow
// one wait on disk, so that it neither stalls them nor fills the memory.
type order struct {
	mutex     sync.Mutex
	to        io.Writer
	next      int
	written   int
	buffer    []byte
	held      map[int][]byte
	heldBytes int
	spill     spill
	err       error // the first, after which nothing is written
}

func newOrder(to io.Writer, header []byte, total int) *order {
	return &order{to: to, next: 1, buffer: header, held: map[int][]byte{}, spill: spill{end: int64(total+1) * spillEntry}}
}

// put takes the text of a row, which is empty for one that is left out.
func (o *order) put(position int, text []byte) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	switch {
	case o.err != nil:
	case position == o.next:
		for found := true; found && o.err == nil; {
			o.emit(text)
			text, found = o.take(o.next)
		}
	case o.heldBytes+len(text) < maxHeldBytes:
		o.held[position], o.heldBytes = text, o.heldBytes+len(text)+heldOverhead
	default:
		o.err = o.spill.put(position, text)
	}
	return o.err
}

func (o *order) take(position int) (text []byte, found bool) {
	if text, found = o.held[position]; found {
		delete(o.held, position)
		o.heldBytes -= len(text) + heldOverhead
	} else if o.spill.count > 0 && o.err == nil {
		text, found, o.err = o.spill.take(position)
	}
	return text, found
}

func (o *order) emit(text []byte) {
	o.next++
	if len(text) > 0 {
		o.written++
	}
	if o.buffer = append(o.buffer, text...); len(o.buffer) >= flushBytes {
		o.write()
	}
}

func (o *order) write() {
	if o.err != nil || len(o.buffer) == 0 {
		return
	}
	if _, err := o.to.Write(o.buffer); err != nil {
		o.err = fmt.Errorf("write the results: %w", err)
	}
	o.buffer = o.buffer[:0]
}

func (o *order) flush() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.write()
	return o.err
}

// fail records that a row will never come, if err is set.
func (o *order) fail(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.err = cmp.Or(o.err, err)
}

func (o *order) close() {
	if o.spill.file != nil {
		_ = o.spill.file.Close() // nothing in it is needed
	}
}

// spill is a sparse file: an offset and a length for each position, then the texts.
type spill struct {
	file  *os.File
	end   int64
	count int
}

const spillEntry = 16

func (s *spill) put(position int, text []byte) (err error) {
	if s.file == nil {
		if s.file, err = outfile.Scratch(""); err != nil {
			return err
		}
		if err := s.file.Truncate(s.end); err != nil {
			return err
		}
	}
	entry := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(s.end)), uint64(len(text)))
	if _, err = s.file.WriteAt(text, s.end); err == nil {
		_, err = s.file.WriteAt(entry, int64(position)*spillEntry)
	}
	s.end, s.count = s.end+int64(len(text)), s.count+1
	return err
}

func (s *spill) take(position int) (text []byte, found bool, err error) {
	var entry [spillEntry]byte
	if _, err := s.file.ReadAt(entry[:], int64(position)*spillEntry); err != nil || entry == [spillEntry]byte{} {
		return nil, false, err
	}
	text, s.count = make([]byte, binary.LittleEndian.Uint64(entry[8:])), s.count-1
	_, err = s.file.ReadAt(text, int64(binary.LittleEndian.Uint64(entry[:])))
	return text, err == nil, err
}
