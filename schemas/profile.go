package schemas

import "cmp"

// FunctionTime is a function's own time on each side, in seconds an operation. In a cell of allocations it is what the
// function allocates, in the cell's unit.
type FunctionTime struct {
	Function  string  `json:"function"`
	Baseline  float64 `json:"baseline"`
	Candidate float64 `json:"candidate"`
	// File and Line give its definition, from the checkout's root. A library's function has no line, and no folder.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
	// Changed says that its code differs between the sides.
	Changed bool `json:"changed,omitzero"`
}

// Compare puts the function that grew more first.
func (f FunctionTime) Compare(other FunctionTime) int {
	return cmp.Or(cmp.Compare(other.Candidate-other.Baseline, f.Candidate-f.Baseline), cmp.Compare(f.Function, other.Function))
}

// Profile tells of the profiling of a cell that regressed.
type Profile struct {
	// File is a pprof file, from the results folder. It is absent where no profile could be taken.
	File string `json:"file,omitempty"`
	// Unit is that of the cell's causes, and of LibraryCalls.
	Unit string `json:"unit,omitempty"`
	// LibraryCalls are the project's functions whose calls to other people's code grew, with the time of those calls.
	LibraryCalls []FunctionTime `json:"library_calls,omitempty"`
	// Note says why no function is named.
	Note string `json:"note,omitempty"`
	// Data is the file's content.
	Data []byte `json:"-"`
}
