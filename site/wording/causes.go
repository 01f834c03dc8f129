package wording

import (
	"slices"
	"strconv"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// A Cause is a function that grew, as every report spells it.
type Cause struct {
	Function string
	// InLibraries says that the figures are those of its calls to libraries, and not its own.
	InLibraries           bool
	Place                 string
	Changed               bool
	Before, After, Growth string
}

// What reports say beside a Cause.
const (
	InLibraries = "in the libraries it calls"
	Changed     = "changed"
)

// Profiled returns the cells that were profiled, or should have been, worst first.
func Profiled(a *schemas.Analysis) []*schemas.Cell {
	return a.WorstFirst(func(c *schemas.Cell) bool { return c.Profile != nil })
}

// Causes returns the first so many of a profiled cell's causes and calls to libraries, in one order.
func Causes(c *schemas.Cell, most int) (causes []Cause) {
	// Where the figures tie, the project's own function says more than the library's.
	all := slices.Concat(c.Profile.LibraryCalls, c.Causes)
	slices.SortStableFunc(all, func(a, b schemas.FunctionTime) int {
		a.Function, b.Function = "", ""
		return a.Compare(b)
	})
	for _, f := range all[:min(len(all), most)] {
		unit := c.Profile.Unit
		causes = append(causes, Cause{
			Function: f.Function, InLibraries: !slices.Contains(c.Causes, f), Place: FileAndLine(f.File, f.Line), Changed: f.Changed,
			Before: units.Format(f.Baseline, unit), After: units.Format(f.Candidate, unit), Growth: "+" + units.Format(f.Candidate-f.Baseline, unit),
		})
	}
	return causes
}

// FileAndLine spells a file with its line, if that is known.
func FileAndLine(file string, line int) string {
	if line > 0 {
		return file + ":" + strconv.Itoa(line)
	}
	return file
}

// ProfileSubject says what a cell's profile measures.
func ProfileSubject(c *schemas.Cell) string {
	switch c.Metric {
	case "bytes_per_op":
		return "bytes allocated per operation"
	case "allocs_per_op":
		return "allocations per operation"
	}
	return "time per operation"
}

// ProfileNotes says, once each, why some cells have no causes.
func ProfileNotes(a *schemas.Analysis, cells []*schemas.Cell) (notes []string) {
	var seen []string
	for _, c := range cells {
		switch note := c.Profile.Note; {
		case note == "":
		case c.Profile.File != "":
			notes = append(notes, NewTable(a).Name(c)+", "+ProfileSubject(c)+": "+note)
		case !slices.Contains(seen, note):
			notes, seen = append(notes, note), append(seen, note)
		}
	}
	return notes
}
