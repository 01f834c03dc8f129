package schemas

import (
	"math"
	"slices"

	"github.com/go-json-experiment/json"
)

// DecodeRecord reads one line of JSONL. A line that the schema refuses gives
// all its faults instead.
//
// Schema validation costs ten times a decode, so it only runs to explain a line
// that strict decoding or Check has refused. A property test holds the two paths
// to the same answer.
func DecodeRecord(line []byte, record *Record) []Fault {
	*record = Record{}
	err := json.Unmarshal(line, record, json.RejectUnknownMembers(true))
	var faults []Fault
	if err == nil {
		faults = record.Check()
		if record.Values != nil && faults == nil {
			return nil
		}
	}
	if explained := Validate(RecordSchema, line); explained != nil {
		return explained
	}
	if err != nil {
		return []Fault{decodeFault(err)}
	}
	return faults
}

// Check lists what keeps the record from being stored: the schema's rules that
// Go's types do not enforce, and the lengths that JSON Schema cannot relate.
func (r *Record) Check() []Fault {
	var faults faultList
	faults.name("case", r.Case)
	faults.name("metric", r.Metric)
	faults.name("unit", r.Unit)
	faults.text("run", r.Run)
	faults.text("suite", r.Suite)
	faults.text("target", r.Target)
	faults.text("digest", r.Digest)
	for _, p := range r.Params {
		faults.name("params", p.Name)
		if text, ok := p.Value.(string); ok {
			faults.text("params", text)
		}
	}
	faults.unless(r.Better != "", "better", "is missing: say lower, higher or neither")
	faults.unless(!r.OK() || slices.ContainsFunc(r.Values, func(x float64) bool { return !math.IsNaN(x) }), "values", needsNumber)
	faults.unless(!slices.ContainsFunc(r.Values, func(x float64) bool { return math.IsInf(x, 0) }), "values", "holds an infinite number")
	if d := r.Extra; d != nil {
		faults.text("basis", d.Basis)
		faults.text("model", d.Model)
		faults.unless(min(d.Calls, d.Errors, d.Timeouts, d.OutliersMild, d.OutliersSevere, int64(d.Instances)) >= 0, "", "a count is negative")
		faults.unless(min(d.Resolution, d.Stddev, d.CV) >= 0, "", "resolution, stddev or cv is negative or not a number")
		faults.unless(len(d.At) == 0 || len(d.At) == len(r.Values), "at", "must be as long as values")
		faults.unless(len(d.HistogramBounds) == len(d.HistogramCounts), "histogram_counts", "must be as long as histogram_bounds")
	}
	return faults
}

const needsNumber = "holds no number: give one, or a status such as failed or skipped"

type faultList []Fault

func (f *faultList) unless(holds bool, field, message string) {
	if !holds {
		*f = append(*f, Fault{field, message})
	}
}

func (f *faultList) text(field, value string) {
	size := len(value)
	if size > MaxNameBytes/3 && size <= MaxNameBytes {
		// Each byte that is not UTF-8 is stored as a replacement character, which takes three.
		size = len(string([]rune(value)))
	}
	f.unless(size <= MaxNameBytes, field, "is longer than the limit of 4 KiB")
}

func (f *faultList) name(field, value string) {
	f.unless(value != "", field, "is missing or empty")
	f.text(field, value)
}
