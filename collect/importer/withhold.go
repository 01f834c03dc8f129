package importer

import (
	"fmt"
	"slices"

	"benchpub/internal/scrub"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// withhold cleans an input as if it were stored, since its text goes into reports, and its names must meet those of stored runs.
func withhold(run *store.Run) {
	const mostNotes = 20
	for i := range run.Records {
		r := &run.Records[i]
		if r.OK() || len(run.Withheld) == mostNotes || scrub.Reason(r) == r.Detail().Reason {
			continue
		}
		note := fmt.Sprintf("%s %s: %s", r.Case, r.Status, r.Detail().Reason)
		if !slices.Contains(run.Withheld, note) {
			run.Withheld = append(run.Withheld, note)
		}
	}
	run.Manifest.Repository = scrub.Repository(run.Manifest.Repository)
	scrub.Manifest(&run.Manifest)
	scrub.Records(run.Records)
	at := slices.IndexFunc(run.Records, func(r schemas.Record) bool { return scrub.Withholds(r.Case) || scrub.Withholds(r.Target) })
	if at >= 0 {
		name := run.Records[at].Case
		if !scrub.Withholds(name) {
			name = run.Records[at].Target
		}
		run.Withheld = append(run.Withheld, fmt.Sprintf("words that may be private are hidden in names such as %q: "+
			"to show a word, list it under [private] keep in benchpub.toml", name))
	}
}
