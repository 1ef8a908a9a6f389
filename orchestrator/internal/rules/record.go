package rules

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/baton/baton/tasks"
)

// Format is the version of a Record's encoding.
const Format = 1

// Record is one input and all that was decided on it.
type Record struct {
	Input
	Events []Event `json:"events,omitempty"`
	// Said is the answer to an edit. It is not stored.
	Said string `json:"-"`
}

// EventKind says what an Event is. The values are stored.
type EventKind string

// The kinds of event.
const (
	Changed   EventKind = ""          // the board changed
	Began     EventKind = "began"     // work on a goal began; Text is a chat's ask
	Woke      EventKind = "woke"      // a preset took a Seat, and its first Call is due
	Called    EventKind = "call"      // a further Call is due; Text is the answer that a check is for
	Told      EventKind = "told"      // the preset got Text and the tasks in Show, and is asked again
	Corrected EventKind = "corrected" // as Told, for a faulty reply
	Reminded  EventKind = "reminded"  // as Told, for a solo agent's open steps
	Returned  EventKind = "returned"  // the first unanswered tool call gave Text
	Rested    EventKind = "rested"    // the planner's waking is over
	Planned   EventKind = "planned"   // a round changed the plan
	Summoned  EventKind = "summoned"  // the planner is to be woken; Text is a person's objection
	Stalled   EventKind = "stalled"   // a validator gives no verdict, for the reason in Text
	Answered  EventKind = "answered"  // Text is the run's answer; empty clears it
	Became    EventKind = "became"    // the run has a new Status, for the reason in Text
)

// Event is a decided fact. Folding events never runs the parser or the rules again, so a stored
// run means the same to every later version. Its JSON is a stored format.
type Event struct {
	Kind   EventKind    `json:"is,omitempty"`
	Change tasks.Change `json:"board,omitzero"`
	Task   int          `json:"task,omitempty"`
	Seat   Seat         `json:"seat,omitempty"`
	Call   CallKind     `json:"call,omitempty"`
	Stage  int          `json:"stage,omitempty"` // of a review: its checks, then its validators
	Text   string       `json:"text,omitempty"`
	// Keyed, when set, is what turn keys see in place of the event's text, which is baton's own
	// wording round it.
	Keyed  string `json:"keyed,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	Show   []int  `json:"show,omitempty"`
	Status Status `json:"status,omitempty"`
	// Span stands for the event's text in storage: its start and end in the input's text.
	Span [2]int `json:"span,omitzero"`
}

func (e *Event) text() *string {
	if e.Kind == Changed {
		return &e.Change.Text
	}
	return &e.Text
}

// minSpan is the size below which a text is shorter than a reference to it.
const minSpan = 16

// checksumBytes is the size of the CRC-32 in hex that starts a record. Databases do not notice a
// changed byte, and a damaged result must not pass for the answer.
const checksumBytes = 8

func checksum(data []byte) []byte {
	return hex.AppendEncode(nil, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)))
}

// Encode gives a checksum, a line of JSON, and then the input's text as it is.
func (r Record) Encode() ([]byte, error) {
	defer func() { _ = r.fillSpans() }() // the spans are made here, and so are sound
	from := 0                            // events quote the input in its own order, so one pass finds them all
	for i := range r.Events {
		text := r.Events[i].text()
		if len(*text) < minSpan || r.Events[i].Change.Op == tasks.Skip && r.Events[i].Change.Cause != 0 { // those are baton's words
			continue
		}
		if at := strings.Index(r.Text[from:], *text); at >= 0 {
			from += at
			r.Events[i].Span, *text = [2]int{from, from + len(*text)}, ""
		}
	}
	encoded := bytes.NewBuffer(make([]byte, checksumBytes, len(r.Text)+200+80*len(r.Events)))
	encoder := json.NewEncoder(encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&r); err != nil {
		return nil, err
	}
	encoded.WriteString(r.Text)
	data := encoded.Bytes()
	copy(data, checksum(data[checksumBytes:]))
	return data, nil
}

// Decode reads what Encode wrote. It keeps no reference to data.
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
	return r, r.fillSpans()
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
