package schemas

import (
	"bytes"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// RecordDecoder is DecodeRecord for the runs of one history, whose lines differ mostly in their run and
// their values. It remembers the rest of each line, and reads only those. It serves any number of goroutines.
type RecordDecoder struct {
	mutex sync.RWMutex
	known map[string]*Record
}

// mostKnown bounds a decoder's memory.
const mostKnown = 100_000

// Decode gives what DecodeRecord does. Run is the id that the line most likely starts with.
func (d *RecordDecoder) Decode(line []byte, run string, record *Record) []Fault {
	// Quotes within strings are escaped, and parameters hold no arrays, so in a valid line these marks are the record's own.
	rest, named := cutPrefixes(line, `{"run":"`, run, `",`)
	head, rest, found := bytes.Cut(rest, []byte(`,"values":[`))
	numbers, tail, closed := bytes.Cut(rest, []byte("]"))
	if !named || !found || !closed {
		return DecodeRecord(line, record)
	}
	var space [256]byte
	key := append(append(append(space[:0], head...), '\n'), tail...)
	d.mutex.RLock()
	known := d.known[string(key)]
	d.mutex.RUnlock()
	if known != nil {
		array := line[len(line)-len(rest)-1 : len(line)-len(tail)]
		if values := plainNumbers(numbers); values != nil && jsontext.Value(array).IsValid() {
			*record = *known
			record.Run, record.Values = run, values
			return nil
		}
	}
	faults := DecodeRecord(line, record)
	// Details change from run to run, and their owner may edit them.
	if faults == nil && known == nil && record.Extra == nil && record.Run == run {
		d.remember(string(key), *record)
	}
	return faults
}

func (d *RecordDecoder) remember(key string, record Record) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.known == nil || len(d.known) == mostKnown {
		d.known = map[string]*Record{}
	}
	record.Values = nil
	d.known[key] = &record
}

func cutPrefixes(text []byte, prefixes ...string) (rest []byte, found bool) {
	for _, prefix := range prefixes {
		if len(text) < len(prefix) || string(text[:len(prefix)]) != prefix {
			return nil, false
		}
		text = text[len(prefix):]
	}
	return text, true
}

// plainNumbers is nil unless the text is only numbers and commas.
func plainNumbers(text []byte) Values {
	values := make(Values, 0, bytes.Count(text, []byte(","))+1)
	for more := true; more; {
		var field []byte
		field, text, more = bytes.Cut(text, []byte(","))
		value, err := strconv.ParseFloat(string(field), 64)
		if err != nil {
			return nil
		}
		values = append(values, value)
	}
	return values
}
