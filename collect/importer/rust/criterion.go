package rust

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/stats"
	"benchpub/schemas"
)

// benchmarkFile is in each folder of measurements: new, base, and any saved baseline.
const benchmarkFile = "benchmark.json"

// IsFolder reports whether a folder is target/criterion or a part of it.
func IsFolder(folder string) bool { return len(findMeasurements(folder)) > 0 }

// findMeasurements lists the folders of the latest measurements, or the given one if it is such a folder.
func findMeasurements(folder string) (found []string) {
	// A benchmark lies at most three deep: group, function and value.
	for _, pattern := range []string{"", "new/", "*/new/", "*/*/new/", "*/*/*/new/", "criterion/*/*/*/new/"} {
		matches, _ := fs.Glob(os.DirFS(folder), pattern+"sample.json")
		for _, match := range matches {
			found = append(found, filepath.Join(folder, filepath.Dir(match)))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// ReadFolder reads Criterion's latest measurements from its folder.
func ReadFolder(in *draft.Input) error {
	run := in.NewRun(Suite)
	for _, folder := range findMeasurements(in.Path) {
		var benchmark criterionBenchmark
		var sample criterionSample
		err := errors.Join(draft.ReadJSON(filepath.Join(folder, benchmarkFile), &benchmark),
			draft.ReadJSON(filepath.Join(folder, "sample.json"), &sample))
		if err != nil {
			return err
		}
		benchmark.add(run, sample.perIteration())
	}
	return nil
}

type criterionBenchmark struct {
	FullID  string `json:"full_id"`
	GroupID string `json:"group_id"`
	// Throughput says how many Bytes or Elements one iteration handles.
	Throughput map[string]any `json:"throughput"`
}

func (b criterionBenchmark) add(run *draft.Run, nanos schemas.Values) {
	c := run.Case(cmp.Or(b.FullID, b.GroupID), nil)
	c.Add(draft.Lower(draft.Time, "ns"), &schemas.Detail{Samples: nanos}, draft.Stretches(nanos)...)
	for kind, unit := range map[string]string{"Bytes": "bytes/s", "BytesDecimal": "bytes/s", "Elements": "elem/s"} {
		if amount, given := b.Throughput[kind].(float64); given && len(b.Throughput) == 1 {
			c.Optional(draft.Higher(draft.Throughput, unit).AsContext(), amount*1e9/stats.Median(nanos.Present()))
		}
	}
}

// criterionSample holds each sample's iteration count and total nanoseconds.
type criterionSample struct {
	Iters schemas.Values `json:"iters"`
	Times schemas.Values `json:"times"`
}

// UnmarshalJSONFrom also reads the pair of arrays that Criterion wrote before 0.3.
func (s *criterionSample) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	type plain criterionSample
	var err error
	if dec.PeekKind() == '[' {
		var pair [2]schemas.Values
		err = json.UnmarshalDecode(dec, &pair)
		s.Iters, s.Times = pair[0], pair[1]
	} else {
		err = json.UnmarshalDecode(dec, (*plain)(s))
	}
	if err == nil && len(s.Iters) != len(s.Times) {
		return errors.New("it has not as many times as iteration counts")
	}
	return err
}

func (s *criterionSample) perIteration() schemas.Values {
	nanos := make(schemas.Values, len(s.Times))
	for i, total := range s.Times {
		nanos[i] = draft.Scale(total/s.Iters[i], 1)
	}
	return nanos
}
