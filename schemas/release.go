package schemas

import "time"

// ReleaseVersion is the version of the release format.
const ReleaseVersion = 1

// Release is release.json: what a frozen site was made from.
type Release struct {
	SchemaVersion int    `json:"schema_version"`
	Name          string `json:"name"`
	// Commit is the code that was released. Runs of it can complete the release.
	Commit string `json:"commit,omitempty"`
	// Time is the place in the history of its newest run.
	Time time.Time `json:"time"`
	// Demo says that it holds a demo run, so it is never published.
	Demo bool `json:"demo,omitzero"`
	// Previous is the release that it was judged against, and Verdict the
	// gravest of those comparisons. A first release has neither.
	Previous string       `json:"previous,omitempty"`
	Verdict  Verdict      `json:"verdict,omitempty"`
	Headline string       `json:"headline"`
	Runs     []ReleaseRun `json:"runs"`
}

// ReleaseRun is one of a release's runs. Its paths are within the release's folder.
type ReleaseRun struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Records is the folder of the run's own copy. Only releases of earlier versions have Figures, a script of its medians.
	Records string `json:"records"`
	Figures string `json:"figures,omitempty"`
	// Baseline is the previous release's run that it was judged against, on the page Comparison.
	Baseline   string `json:"baseline,omitempty"`
	Comparison string `json:"comparison,omitempty"`
	// Verdict and Headline are that comparison's.
	Verdict  Verdict `json:"verdict,omitempty"`
	Headline string  `json:"headline,omitempty"`
}

// RunIDs lists the ids of the release's runs.
func (r *Release) RunIDs() []string {
	ids := make([]string, len(r.Runs))
	for i, run := range r.Runs {
		ids[i] = run.ID
	}
	return ids
}
