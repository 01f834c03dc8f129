package history

import (
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
)

const goSuite = "gotest"

// lacksPackage reports whether a record is of a Go benchmark whose package is not known.
// github-action-benchmark keeps it only in its later versions, and only where there are several.
func lacksPackage(r *schemas.Record) bool {
	if r.Suite != goSuite {
		return false
	}
	_, found := r.Params.Get(packageParam)
	return !found
}

// inPackages gives each Go benchmark that lacks a package the only one in which other records have its name.
// It reports whether any changed, and copies those. Others is called only if some benchmark lacks one.
func (r Renames) inPackages(records []*schemas.Record, others func() []*schemas.Record) (placed []*schemas.Record, changed bool) {
	if !slices.ContainsFunc(records, lacksPackage) {
		return records, false
	}
	homes, own := r.packagesByCase(others()), r.packagesByCase(records)
	placed = slices.Clone(records)
	for i, record := range records {
		name := r.Current(record.Case)
		if !lacksPackage(record) || len(homes[name]) != 1 || len(own[name]) > 0 {
			continue
		}
		placed[i] = new(*record)
		placed[i].Params = record.Params.With(packageParam, homes[name][0])
		changed = true
	}
	return placed, changed
}

// packagesByCase goes by current names.
func (r Renames) packagesByCase(records []*schemas.Record) map[string][]string {
	packages := map[string][]string{}
	for _, record := range records {
		param, found := record.Params.Get(packageParam)
		if !found || record.Suite != goSuite {
			continue
		}
		name, path := r.Current(record.Case), r.Current(param.Text())
		if !slices.Contains(packages[name], path) {
			packages[name] = append(packages[name], path)
		}
	}
	return packages
}

// InPackagesOf returns a loaded run with the packages that it lacks as another has them.
func (r Renames) InPackagesOf(other, run *store.Run) *store.Run {
	records, changed := r.inPackages(pointers(run.Records), func() []*schemas.Record { return pointers(other.Records) })
	if !changed {
		return run
	}
	return withRecords(run, records)
}

// currentRecords returns a run's records under the names of their series. It needs the mutex.
func (h *History) currentRecords(m *schemas.Manifest, records []*schemas.Record) []*schemas.Record {
	placed, _ := h.Renames.inPackages(records, func() []*schemas.Record {
		// The end of an imported history may have benchmarks that no later run has.
		return slices.Concat(h.newestRecords(m), h.lastOfSource(m))
	})
	return h.Renames.records(placed)
}

// lastOfSource returns the cells of the newest run that was read from the same format as some run.
func (h *History) lastOfSource(m *schemas.Manifest) []*schemas.Record {
	for _, run := range slices.Backward(h.Runs) {
		if run.Manifest.Source == m.Source && h.mayShare(&run.Manifest, m) && loadMedians(run) == nil {
			return run.Medians.Cells.Records
		}
	}
	return nil
}
