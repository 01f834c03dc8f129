package draft

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Run is a run being read. Records that name no target get the input's label later.
type Run struct {
	store.Run
	// File names the input in messages.
	File string
	// Host is what the file says of the machine that measured.
	Host schemas.Host
	// Faults say where part of the input could not be read. The rest is still a result.
	Faults []string
	// Verbatim marks records in one of benchpub's own forms, whose statuses are the user's word.
	Verbatim bool

	input   *Input
	index   index
	targets map[string]bool
	// uses counts the benchmarks that Distinct has numbered.
	uses     map[[3]string]int
	nameless bool
}

// Add stores a record in its normal unit. A further record of the same target
// and cell adds its values as further rounds.
func (r *Run) Add(record schemas.Record) {
	detail, values := record.Extra, record.Values
	record.Extra, record.Values = nil, nil
	r.add(record, detail, values)
}

// add copies the detail and values, so that they can stay on a reader's stack.
func (r *Run) add(record schemas.Record, detail *schemas.Detail, values schemas.Values) {
	if record.Case == "" {
		if !r.nameless {
			r.Faultf(0, "results that have no name were left out, since they cannot be told apart")
		}
		r.nameless = true
		return
	}
	convert(&record, detail, values)
	position, hash := r.index.find(r.Records, &record)
	if position >= 0 {
		r.addRounds(&r.Records[position], &record)
		return
	}
	r.index.enter(hash, len(r.Records))
	if len(r.Records) == cap(r.Records) {
		r.Expect(r.projectedRecords() - len(r.Records))
	}
	r.Records = append(r.Records, record)
	r.shareText()
}

// shareText has the latest record share its names with those just before it, or own them.
// A name that is part of a line would otherwise keep the whole line in memory.
func (r *Run) shareText() {
	const recent = 8
	last := len(r.Records) - 1
	record := &r.Records[last]
	if last == 0 {
		return
	}
	if before := &r.Records[last-1]; before.Case == record.Case {
		record.Case = before.Case
	} else {
		record.Case = strings.Clone(record.Case)
	}
	for i := last - 1; i >= max(last-recent, 0); i-- {
		before := &r.Records[i]
		if slices.Equal(before.Params, record.Params) {
			record.Params = before.Params
		}
		if before.Metric == record.Metric && before.Unit == record.Unit && before.Target == record.Target {
			record.Metric, record.Unit, record.Target = before.Metric, before.Unit, before.Target
			return
		}
	}
}

// Expect makes room for so many more records. Growing a slice step by step holds two copies of it at the last step.
func (r *Run) Expect(more int) {
	if more > cap(r.Records)-len(r.Records) {
		r.Records = append(make([]schemas.Record, 0, len(r.Records)+more), r.Records...)
	}
}

// projectedRecords estimates how many records a large file holds from the part that has been read, or is zero.
func (r *Run) projectedRecords() int {
	const least, step = 1 << 13, 16
	in, count := r.input, len(r.Records)
	if count < least || in == nil || len(in.Runs) > 1 || in.offset <= 0 || in.offset >= in.Size {
		return 0
	}
	projected := int(1.1 * float64(count) * float64(in.Size) / float64(in.offset))
	// The rest of the file may be further rounds, so a large estimate is approached in steps.
	for projected > 2*step*count {
		projected /= step
	}
	return projected
}

// Close frees what only Add needs.
func (r *Run) Close() { r.input, r.index, r.targets, r.uses = nil, index{}, nil, nil }

func hasNumber(values schemas.Values) bool {
	return slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) })
}

func (r *Run) addRounds(kept, more *schemas.Record) {
	differ := kept.Unit != more.Unit || kept.Better != more.Better || kept.IsTimeline() != more.IsTimeline()
	if differ && hasNumber(more.Values) {
		if hasNumber(kept.Values) {
			r.Faultf(0, "%.80q of %.80q is given both in %s (%s is better) and in %s (%s is better): give each its own metric name",
				kept.Metric, kept.Case, kept.Unit, kept.Better, more.Unit, more.Better)
			kept.Status = schemas.StatusInvalid
			kept.Edit().Reason = "its lines disagree on the unit or direction"
			return
		}
		kept.Unit, kept.Better = more.Unit, more.Better
	}
	kept.Values = append(kept.Values, more.Values...)
	if kept.Digest != "" && more.Digest != "" && kept.Digest != more.Digest && kept.OK() {
		kept.Status = schemas.StatusInvalid
		kept.Edit().Reason = "its rounds gave different answers"
	}
	kept.Digest = cmp.Or(kept.Digest, more.Digest)
	// One failed round fails the cell: the rounds that survive are no fair sample.
	if more.Status != kept.Status && severity(more.Status) > severity(kept.Status) {
		kept.Status = more.Status
		kept.Edit().Reason, kept.Edit().Cause = more.Detail().Reason, more.Detail().Cause
	}
	if kept.Extra != nil || more.Extra != nil {
		addDetail(kept.Edit(), more.Detail())
	}
}

// severity orders statuses by which speaks for a cell whose rounds differ.
func severity(status schemas.Status) int {
	return slices.Index([]schemas.Status{schemas.StatusUnsupported, schemas.StatusSkipped, schemas.StatusOK,
		schemas.StatusInvalid, schemas.StatusTimeout, schemas.StatusFailed}, cmp.Or(status, schemas.StatusOK))
}

// addDetail sums what can be summed, and drops what described one round only.
func addDetail(kept *schemas.Detail, more schemas.Detail) {
	kept.Calls += more.Calls
	kept.Errors += more.Errors
	kept.Timeouts += more.Timeouts
	kept.OutliersMild += more.OutliersMild
	kept.OutliersSevere += more.OutliersSevere
	kept.Samples = append(kept.Samples, more.Samples...)
	kept.At = append(kept.At, more.At...)
	kept.Low, kept.High, kept.Stddev, kept.CV = nil, nil, 0, 0
	kept.HistogramBounds, kept.HistogramCounts = nil, nil
}

// maxFaults bounds the messages about one file.
const maxFaults = 1000

// Faultf reports a part of the input that could not be read. Line zero means the file as a whole.
func (r *Run) Faultf(line int, format string, args ...any) {
	place := r.File
	if line > 0 {
		place = fmt.Sprintf("%s:%d", r.File, line)
	}
	r.Fault(place + ": " + fmt.Sprintf(format, args...))
}

// Fault is Faultf for a message that already says where.
func (r *Run) Fault(message string) {
	if len(r.Faults) < maxFaults {
		r.Faults = append(r.Faults, message)
	}
}

// CutShort marks the run as one that may lack cases, and so can never pass.
func (r *Run) CutShort(line int, evidence string) {
	if !r.Manifest.Truncated {
		r.Manifest.Truncated = true
		r.Faultf(line, "the log is cut short (%s), so results may be missing: run the benchmarks again", evidence)
	}
}

// Fact keeps something that the tool knew of its environment, unless it is empty.
func (r *Run) Fact(name, value string) {
	if value == "" {
		return
	}
	if r.Host.Facts == nil {
		r.Host.Facts = map[string]string{}
	}
	r.Host.Facts[name] = value
}

// Finding keeps a reason that the file gives to doubt its numbers.
func (r *Run) Finding(code, message string) {
	r.Manifest.Findings = append(r.Manifest.Findings, schemas.Finding{Code: code, Message: message})
}

// AddTarget lists a target in the manifest, unless its label is there already, and returns the label.
func (r *Run) AddTarget(target schemas.Target) string {
	if !r.targets[target.Label] {
		if r.targets == nil {
			r.targets = map[string]bool{}
		}
		r.targets[target.Label] = true
		r.Manifest.Targets = append(r.Manifest.Targets, target)
	}
	return target.Label
}
