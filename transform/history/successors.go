package history

import (
	"cmp"
	"slices"

	"benchpub/internal/scrub"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// successors maps the names that format version 1 stored with private text masked to their form today, so that their series go on.
type successors map[string]string

// namesIn returns the cases, targets and textual parameter values of some records.
func namesIn(records []*schemas.Record) map[string]bool {
	names := map[string]bool{}
	for _, r := range records {
		names[r.Case], names[r.Target] = true, true
		for _, p := range r.Params {
			if text, isText := p.Value.(string); isText {
				names[text] = true
			}
		}
	}
	return names
}

// findSuccessors pairs each masked name with the one name in later records that it can have stood for. Later is seldom called.
func findSuccessors(records []*schemas.Record, later func() []*schemas.Record) successors {
	own, found := namesIn(records), successors{}
	var today map[string]bool
	for name := range own {
		fits := scrub.Successor(name)
		if fits == nil {
			continue
		}
		if today == nil {
			today = namesIn(later())
		}
		var heirs []string
		for other := range today {
			if !own[other] && fits(other) {
				heirs = append(heirs, other)
			}
		}
		if len(heirs) == 1 {
			found[name] = heirs[0]
		}
	}
	return found
}

func (s successors) of(name string) string { return cmp.Or(s[name], name) }

// records leaves the targets to the caller.
func (s successors) records(records []*schemas.Record) []*schemas.Record {
	if len(s) == 0 {
		return records
	}
	current := make([]*schemas.Record, len(records))
	for i, r := range records {
		current[i] = new(*r)
		current[i].Case = s.of(r.Case)
		for _, p := range r.Params {
			if heir := s[p.Text()]; heir != "" {
				current[i].Params = current[i].Params.With(p.Name, heir)
			}
		}
	}
	return current
}

// newestRecords returns the cells of the run that is being asked about, and of the newest runs like some run. It needs the mutex.
func (h *History) newestRecords(m *schemas.Manifest) []*schemas.Record {
	const most = 10
	records, runs := slices.Clone(h.index.asked), 0
	for _, run := range slices.Backward(h.Runs) {
		if runs < most && h.mayShare(&run.Manifest, m) && loadMedians(run) == nil {
			records, runs = append(records, run.Medians.Cells.Records...), runs+1
		}
	}
	return records
}

// InNamesOf returns a loaded run with its masked names as a later one has them.
func InNamesOf(later, run *store.Run) *store.Run {
	s := findSuccessors(pointers(run.Records), func() []*schemas.Record { return pointers(later.Records) })
	if len(s) == 0 {
		return run
	}
	renamed := withRecords(run, s.records(pointers(run.Records)))
	return gather(renamed, []part{{Source{renamed, indexes(len(run.Records))}, s.of}})
}
