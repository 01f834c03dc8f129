package schemas

import "time"

// TrendVersion is the version of the trend format.
const TrendVersion = 1

// Trend is what a stored history says of itself.
type Trend struct {
	SchemaVersion int    `json:"schema_version"`
	Branch        string `json:"branch"`
	Runs          int    `json:"runs"`
	// Series counts those that are still measured.
	Series int `json:"series"`
	// Platforms lists those of the series.
	Platforms []string `json:"platforms,omitempty"`
	// Changes are the lasting steps, the newest first.
	Changes []Change `json:"changes"`
	// Creep lists the series that have got worse with no step to account for it, the worst first.
	Creep []Creep `json:"creep"`
	// Ended lists the series that are no longer measured. Their changes are left out.
	Ended    []SeriesID `json:"ended"`
	Warnings []string   `json:"warnings"`
}

// SeriesID names one cell of one target, for one key and platform.
type SeriesID struct {
	Key      string `json:"key,omitempty"`
	Suite    string `json:"suite"`
	Target   string `json:"target"`
	Platform string `json:"platform,omitempty"`
	// Machine is empty unless one measured all of its points.
	Machine string `json:"machine"`
	Case    string `json:"case"`
	Params  Params `json:"params"`
	Metric  string `json:"metric"`
	Unit    string `json:"unit"`
}

// Shift is a move of a series from one level to another.
type Shift struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// DeltaPct is 100 × (after − before) / before, absent for a change from zero.
	DeltaPct *float64 `json:"delta_pct,omitzero"`
	// Verdict is regressed, accepted or improved.
	Verdict CellVerdict `json:"verdict"`
}

// Change is a lasting step in a series.
type Change struct {
	SeriesID
	Shift
	// Run, Commit and Time are those of the first run after the change.
	Run    string    `json:"run"`
	Commit string    `json:"commit"`
	Time   time.Time `json:"time"`
	// PreviousRun and PreviousCommit are the last before it, so the cause is in previous_commit..commit.
	PreviousRun    string `json:"previous_run"`
	PreviousCommit string `json:"previous_commit"`
	// URL shows those commits, where the repository is known.
	URL string `json:"url,omitempty"`
	// Reason is why an accepted change was accepted.
	Reason string `json:"reason,omitempty"`
	// Bisect is the command that narrows a step for the worse down to one commit, where it spans several.
	Bisect string `json:"bisect,omitempty"`
}

// Creep is a series that has got worse little by little.
type Creep struct {
	SeriesID
	Shift
	// Release is the one that it is measured against; without one, it is the series' start.
	Release string `json:"release,omitempty"`
	// Since is the run from which it is measured.
	Since string `json:"since"`
	// SinceTime dates the code that this run measured.
	SinceTime time.Time `json:"since_time,omitzero"`
}
