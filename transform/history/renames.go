package history

import (
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Renames maps an old name to its new one. A name is a case's, or a package's path, and covers all that lie under it.
type Renames map[string]string

// packageParam is the parameter that holds a benchmark's package.
const packageParam = "pkg"

// under reports whether a name is parent, or one of its children, as a/b, a[1], a::b, a.b and "a > b" are a's.
func under(name, parent string) bool {
	rest, found := strings.CutPrefix(name, parent)
	return found && (rest == "" || strings.IndexByte("/[(<:.", rest[0]) >= 0 || strings.HasPrefix(rest, " > "))
}

// Current follows a name through its renames. The longest that covers it counts, and none counts twice.
func (r Renames) Current(name string) string {
	var used []string
	for {
		best := ""
		for old, renamed := range r {
			// In a move from a to a/v2, what is under a/v2 has moved already.
			moved := under(renamed, old) && under(name, renamed)
			if len(old) > len(best) && under(name, old) && !moved && !slices.Contains(used, old) {
				best = old
			}
		}
		if best == "" {
			return name
		}
		name, used = r[best]+name[len(best):], append(used, best)
	}
}

// records returns records under their current names, copying those that change. One keeps
// its old name where the run has the new one as well, since it is then another benchmark.
func (r Renames) records(records []*schemas.Record) []*schemas.Record {
	if len(r) == 0 {
		return records
	}
	taken := make(map[[2]string]bool, len(records))
	for _, record := range records {
		taken[[2]string{record.Target, record.CellKey()}] = true
	}
	current := slices.Clone(records)
	for i, record := range records {
		renamed := *record
		renamed.Case = r.Current(record.Case)
		if pkg, found := record.Params.Get(packageParam); found && r.Current(pkg.Text()) != pkg.Text() {
			renamed.Params = record.Params.With(packageParam, r.Current(pkg.Text()))
		}
		if key := [2]string{renamed.Target, renamed.CellKey()}; !taken[key] {
			current[i], taken[key] = &renamed, true
		}
	}
	return current
}

// Apply returns a loaded run under its current names, and leaves the one given as it is.
func (r Renames) Apply(run *store.Run) *store.Run {
	if len(r) == 0 {
		return run
	}
	return withRecords(run, r.records(pointers(run.Records)))
}

// withRecords returns a run with its records under other names.
func withRecords(run *store.Run, records []*schemas.Record) *store.Run {
	renamed := *run
	renamed.Records, renamed.Medians = make([]schemas.Record, len(run.Records)), nil
	names := map[string]string{}
	for i, record := range records {
		renamed.Records[i], names[run.Records[i].Case] = *record, record.Case
	}
	m := &renamed.Manifest
	m.Cases = slices.Clone(m.Cases)
	for i := range m.Cases {
		if name, measured := names[m.Cases[i].Name]; measured {
			m.Cases[i].Name = name
		}
	}
	return &renamed
}

func pointers(records []schemas.Record) []*schemas.Record {
	all := make([]*schemas.Record, len(records))
	for i := range records {
		all[i] = &records[i]
	}
	return all
}
