package profile

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// A Subject is a cell that got worse and that a profile can explain.
type Subject struct {
	Cell *schemas.Cell
	// Record has the names that the cell was measured under, before any renames.
	Record *schemas.Record
	Totals Totals
}

// Subjects lists them, worst first. Renamed is the run as it was judged.
func Subjects(a *schemas.Analysis, run, renamed *store.Run) (subjects []Subject) {
	worse := a.WorstFirst(func(c *schemas.Cell) bool {
		return !c.Context && (c.Verdict == schemas.CellRegressed || c.Verdict == schemas.CellAccepted)
	})
	if len(worse) == 0 {
		return nil
	}
	records := make(map[[3]string]*schemas.Record, len(run.Records))
	for i := range renamed.Records {
		r := &renamed.Records[i]
		records[[3]string{r.Case, r.Params.String(), r.Metric}] = &run.Records[i]
	}
	for _, cell := range worse {
		totals, explicable := TotalsOf(cell)
		record := records[[3]string{cell.Case, cell.Params.String(), cell.Metric}]
		if explicable && record != nil {
			subjects = append(subjects, Subject{cell, record, totals})
		}
	}
	return subjects
}

// Worst groups the regressions of at most so many benchmarks. A benchmark's time is profiled once, however many metrics
// tell of it, and comes last, since it uses whatever time is left.
func Worst(subjects []Subject, most int) (benchmarks [][]Subject) {
	isTime := func(s Subject) bool { return s.Totals.Unit == units.Seconds }
	for _, s := range subjects {
		i := slices.IndexFunc(benchmarks, func(b []Subject) bool {
			return b[0].Cell.Case == s.Cell.Case && b[0].Cell.Params.String() == s.Cell.Params.String()
		})
		switch {
		case s.Cell.Verdict != schemas.CellRegressed:
		case i < 0 && len(benchmarks) < most:
			benchmarks = append(benchmarks, []Subject{s})
		case i < 0:
		case !isTime(s):
			benchmarks[i] = slices.Insert(benchmarks[i], 0, s)
		case !slices.ContainsFunc(benchmarks[i], isTime):
			benchmarks[i] = append(benchmarks[i], s)
		}
	}
	return benchmarks
}

var notPlain = regexp.MustCompile(`[^A-Za-z0-9]+`)

// FileName names the subject's profile within its run.
func (s Subject) FileName() string {
	const mostLetters = 48
	r := s.Record
	readable := notPlain.ReplaceAllString(r.Case+"-"+r.Metric, "-")
	readable = strings.Trim(readable[max(len(readable)-mostLetters, 0):], "-")
	return fmt.Sprintf("%s-%.4x%s", readable, sha256.Sum256([]byte(r.Case+"\x00"+r.Params.String()+"\x00"+r.Metric)), store.ProfileExtension)
}

// Attach gives the cells of a run's analysis the causes that its stored profiles hold.
func Attach(a *schemas.Analysis, run, renamed *store.Run) {
	files := store.ProfileFiles(run.Dir)
	if len(files) == 0 {
		return
	}
	for _, s := range Subjects(a, run, renamed) {
		i := slices.IndexFunc(files, func(file string) bool { return filepath.Base(file) == s.FileName() })
		if i < 0 {
			continue
		}
		data, err := store.ReadProfile(files[i])
		if err == nil {
			err = s.Explain(run, data)
		}
		if err != nil {
			s.Cell.Profile = &schemas.Profile{Note: "Its stored profile is damaged."}
		}
	}
}

// fewSamples are too few to show that the growth is spread out.
const fewSamples = 50

// Explain gives the cell what an encoded profile says of it.
func (s Subject) Explain(run *store.Run, data []byte) error {
	stored, err := Decode(data)
	if err != nil {
		return err
	}
	file := path.Join(run.Manifest.ID, store.ProfilesDir, s.FileName())
	s.Cell.Causes = stored.Causes
	s.Cell.Profile = &schemas.Profile{File: file, Unit: stored.Unit, LibraryCalls: stored.LibraryCalls, Data: data}
	switch {
	case len(stored.Causes)+len(stored.LibraryCalls) > 0:
	case stored.Unit == units.Seconds && stored.Samples < fewSamples:
		s.Cell.Profile.Note = "The profiler took too few samples to name a function: the benchmark mostly waits, or the machine was busy."
	default:
		s.Cell.Profile.Note = "No one function grew by more than the profile's noise."
	}
	return nil
}

// Copy adds the profiles of one run's folder to another's. It takes only files that benchpub wrote, since a profile
// that the user has put there holds their paths.
func Copy(from, to string) error {
	for _, file := range store.ProfileFiles(from) {
		data, err := store.ReadProfile(file)
		if err == nil {
			_, err = Decode(data)
		}
		if err != nil {
			continue
		}
		if _, err := store.SaveProfile(to, filepath.Base(file), data); err != nil {
			return err
		}
	}
	return nil
}
