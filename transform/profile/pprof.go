package profile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	pprof "github.com/google/pprof/profile"

	"benchpub/internal/stacks"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// summaryMark begins the comment that holds a Summary. pprof does not print comments that begin with #.
const summaryMark = "#benchpub "

// A Summary is what was concluded while the rounds were still apart.
type Summary struct {
	Unit         string                 `json:"unit"`
	Samples      int                    `json:"samples,omitzero"`
	Causes       []schemas.FunctionTime `json:"causes"`
	LibraryCalls []schemas.FunctionTime `json:"library_calls"`
}

// Stored is a profile as it was read.
type Stored struct {
	Summary
	Root *Node
}

// The mappings of a stored profile say whose code a function is.
var mappingNames = []string{"libraries", "project", "changed"}

func mappingOf(frame stacks.Frame) int {
	switch {
	case frame.Changed:
		return 2
	case frame.Own:
		return 1
	}
	return 0
}

// pprofUnit returns the unit that pprof knows, and how many of it make one of ours.
func pprofUnit(unit string) (string, float64) {
	if unit == units.Seconds {
		return "nanoseconds", 1e9
	}
	return unit, 1
}

// Encode returns a pprof file whose samples have three values: base, head, and growth, which pprof shows by default.
// It holds no address, and no text but the names of functions and files.
func (d *Difference) Encode() ([]byte, error) {
	root := d.tree()
	unit, scale := pprofUnit(d.Unit)
	// Values are whole numbers, so those of a short operation are given for a thousand, or a million.
	const leastTotal, mostOperations = 1e4, 1e9
	operations := 1.0
	for root.size()*scale*operations < leastTotal && operations < mostOperations {
		operations *= 1000
	}
	summary := Summary{Unit: d.Unit, Causes: d.Causes(), LibraryCalls: d.LibraryCalls()}
	if !d.exact {
		summary.Samples = int(d.Samples())
	}
	text, err := json.Marshal(summary, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	p := &pprof.Profile{
		SampleType:        []*pprof.ValueType{{Type: "base", Unit: unit}, {Type: "head", Unit: unit}, {Type: "growth", Unit: unit}},
		DefaultSampleType: "growth",
		PeriodType:        &pprof.ValueType{Type: "operations", Unit: "count"}, Period: int64(operations),
		Comments: []string{fmt.Sprintf("Operations: %.0f", operations), summaryMark + string(text)},
	}
	for i, name := range mappingNames {
		p.Mapping = append(p.Mapping, &pprof.Mapping{
			ID: uint64(i + 1), BuildID: name, HasFunctions: true, HasFilenames: true, HasLineNumbers: true,
		})
	}
	addSamples(p, root, scale*operations)
	var out bytes.Buffer
	err = p.Write(&out)
	return out.Bytes(), err
}

func addSamples(p *pprof.Profile, root *Node, scale float64) {
	locations := map[stacks.Frame]*pprof.Location{}
	locate := func(frame stacks.Frame) *pprof.Location {
		if locations[frame] == nil {
			id, line := uint64(len(locations)+1), int64(frame.Line)
			function := &pprof.Function{ID: id, Name: frame.Function, Filename: frame.File, StartLine: line}
			locations[frame] = &pprof.Location{ID: id, Mapping: p.Mapping[mappingOf(frame)], Line: []pprof.Line{{Function: function, Line: line}}}
			p.Function, p.Location = append(p.Function, function), append(p.Location, locations[frame])
		}
		return locations[frame]
	}
	root.walk(nil, func(stack []*Node) {
		own := stack[len(stack)-1].own()
		base, head := int64(math.Round(own[stacks.Base]*scale)), int64(math.Round(own[stacks.Head]*scale))
		if base == 0 && head == 0 {
			return
		}
		sample := &pprof.Sample{Value: []int64{base, head, head - base}}
		for _, node := range slices.Backward(stack) {
			sample.Location = append(sample.Location, locate(node.Frame))
		}
		p.Sample = append(p.Sample, sample)
	})
}

var errForeign = errors.New("it is not a profile that benchpub wrote")

// Decode reads what Encode wrote.
func Decode(data []byte) (*Stored, error) {
	const mostBytes = 8 << 20
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, errForeign
	}
	plain, err := io.ReadAll(io.LimitReader(unzipped, mostBytes))
	if err != nil {
		return nil, err
	}
	p, err := pprof.ParseUncompressed(plain)
	if err != nil || p.CheckValid() != nil || len(p.SampleType) != 3 || len(p.Comments) != 2 || p.Period < 1 {
		return nil, errForeign
	}
	stored := &Stored{Root: new(Node)}
	text, marked := strings.CutPrefix(p.Comments[1], summaryMark)
	if !marked || json.Unmarshal([]byte(text), &stored.Summary) != nil {
		return nil, errForeign
	}
	_, scale := pprofUnit(stored.Unit)
	identity := func(frame stacks.Frame) string { return frame.Function + "\x00" + frame.File }
	for _, sample := range p.Sample {
		frames, ok := framesOf(sample)
		if !ok {
			return nil, errForeign
		}
		for side, value := range sample.Value[:2] {
			stored.Root.add(frames, identity, side, float64(max(value, 0))/scale/float64(p.Period))
		}
	}
	return stored, nil
}

func framesOf(sample *pprof.Sample) (frames []stacks.Frame, ok bool) {
	for _, location := range slices.Backward(sample.Location) {
		if len(location.Line) != 1 || location.Mapping == nil || location.Line[0].Function == nil {
			return nil, false
		}
		function, mapping := location.Line[0].Function, slices.Index(mappingNames, location.Mapping.BuildID)
		frames = append(frames, stacks.Frame{
			Function: function.Name, File: function.Filename, Line: int(function.StartLine), Own: mapping > 0, Changed: mapping > 1,
		})
	}
	return frames, len(frames) <= mostDepth+1
}
