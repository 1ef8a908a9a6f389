package record

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/baton/baton/internal/tasks"
)

// Format is the version of a Record's encoding.
const Format = 2

// Record is one input and all that was decided on it.
type Record struct {
	// Format is that of the encoding. A run that began in an earlier one has records of both.
	Format int `json:"v,omitempty"`
	Input
	Events []Event `json:"events,omitempty"`
	// Said is the answer to an edit. It is not stored.
	Said string `json:"-"`
}

// Trivial reports a record that changed nothing, such as a look at the plan. It is not stored.
func (r Record) Trivial() bool { return r.Kind == Edited && len(r.Events) == 0 }

// minSpan is the size below which a text is shorter than a reference to it.
const minSpan = 16

// checksumBytes is the size of the CRC-32 in hex that starts a record. Databases do not notice a
// changed byte, and a damaged result must not pass for the answer.
const checksumBytes = 8

func checksum(data []byte) []byte {
	return hex.AppendEncode(nil, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)))
}

// Encode gives a checksum, a line of JSON, and then the input's text as it is. It writes over buffer,
// which may be nil, if that is large enough. It blanks the texts of r.Events while it runs, so no other
// goroutine may read them meanwhile.
func (r Record) Encode(buffer []byte) ([]byte, error) {
	r.Format = Format
	defer func() { _ = r.fillSpans() }() // the spans are made here, and so are sound
	from := 0                            // events quote the input in its own order, so one pass finds them all
	for i := range r.Events {
		text := r.Events[i].text()
		if len(*text) < minSpan || r.Events[i].Change.Parent != 0 || r.Events[i].Change.Op == tasks.Skip && r.Events[i].Change.Cause != 0 { // those are baton's words
			continue
		}
		if at := strings.Index(r.Text[from:], *text); at >= 0 {
			from += at
			r.Events[i].Span, *text = [2]int{from, from + len(*text)}, ""
		}
	}
	data, err := r.appendJSON(slices.Grow(buffer[:0], r.likelySize())[:checksumBytes])
	if err != nil {
		return nil, err
	}
	data = append(append(data, '\n'), r.Text...)
	copy(data, checksum(data[checksumBytes:]))
	return data, nil
}

// likelySize spares a long record the copies that growing would take.
func (r *Record) likelySize() int {
	size := len(r.Text) + 200 + 80*len(r.Events)
	if r.Start != nil {
		for name, value := range r.Start.Inputs {
			size += len(name) + len(value) + len(value)/16 // some of it is escaped
		}
	}
	return size
}

// Decode reads what Encode wrote, in this version or an earlier one. It keeps no reference to data.
func Decode(data []byte) (Record, error) {
	var r Record
	if len(data) < checksumBytes || !bytes.Equal(data[:checksumBytes], checksum(data[checksumBytes:])) {
		return r, errors.New("its checksum does not match")
	}
	header, text, _ := bytes.Cut(data[checksumBytes:], []byte{'\n'})
	r.Events = make([]Event, 0, bytes.Count(header, []byte("},{"))+1)
	// Folding a run is mostly this call, and this library makes it several times faster than the standard one.
	if err := fastjson.Unmarshal(header, &r); err != nil {
		return r, err
	}
	r.Text = string(text)
	if err := r.fillSpans(); err != nil {
		return r, err
	}
	if r.Format < 2 {
		r.upgradeFormat1()
	}
	return r, nil
}

func (r *Record) fillSpans() error {
	for i := range r.Events {
		e := &r.Events[i]
		if start, end := e.Span[0], e.Span[1]; start < 0 || start > end || end > len(r.Text) {
			return fmt.Errorf("an event refers to bytes %d to %d of a text of %d", start, end, len(r.Text))
		} else if end > 0 {
			*e.text(), e.Span = r.Text[start:end], [2]int{}
		}
	}
	return nil
}
