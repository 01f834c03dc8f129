// Package abridged matches the names in the tables that JMH and BenchmarkDotNet print,
// which leave out or shorten parts, to the full ones in those tools' other files.
package abridged

import (
	"slices"
	"strings"

	"benchpub/schemas"
)

// Name reports whether a dotted name could stand for the full one, as "Codec.pack"
// and "o.e.Codec.pack" do for "org.example.Codec.pack".
func Name(short, full string) bool {
	isDot := func(r rune) bool { return r == '.' || r == '+' } // .NET puts a plus before a nested class
	shown, whole := strings.FieldsFunc(short, isDot), strings.FieldsFunc(full, isDot)
	if len(shown) > len(whole) {
		return false
	}
	whole = whole[len(whole)-len(shown):]
	for i, part := range shown {
		isInitial := i < len(shown)-2 && len(part) == 1 && part[0] == whole[i][0]
		if part != whole[i] && !isInitial {
			return false
		}
	}
	return true
}

// params reports whether a table's parameters could stand for the full set. JMH's has no threads, and BenchmarkDotNet's no null.
func params(short, full schemas.Params) bool {
	for _, p := range short {
		whole, found := full.Get(p.Name)
		if !found || !value(p.Name, p.Text(), whole.Text()) {
			return false
		}
	}
	return !slices.ContainsFunc(full, func(p schemas.Param) bool {
		_, shown := short.Get(p.Name)
		return !shown && p.Name != "threads" && p.Text() != "?"
	})
}

func value(name, short, full string) bool {
	// A long value is shown as "data/(...).json [30]".
	if start, end, isCut := strings.Cut(short, "(...)"); isCut && strings.Contains(end, " [") {
		return short == full || strings.HasPrefix(full, start) && strings.HasSuffix(full, end[:strings.LastIndex(end, " [")])
	}
	// Of a job, a table shows only what differs from the others.
	if name == "job" {
		whole := jobParts(full)
		return !slices.ContainsFunc(jobParts(short), func(part string) bool { return !slices.Contains(whole, part) })
	}
	return short == full
}

// jobParts splits "Short(Runtime=.NET 8.0, LaunchCount=1)" into the name and each setting.
func jobParts(job string) []string {
	return strings.Split(strings.Replace(strings.TrimSuffix(job, ")"), "(", ", ", 1), ", ")
}

type benchmark struct{ suite, name, params string }

// benchmarks lists the first record of each of those tools' benchmarks.
func benchmarks(records []schemas.Record) map[benchmark]*schemas.Record {
	found := map[benchmark]*schemas.Record{}
	for i := range records {
		if r := &records[i]; r.Suite == "jmh" || r.Suite == "benchmarkdotnet" {
			found[benchmark{r.Suite, r.Case, r.Params.Key()}] = r
		}
	}
	return found
}

func method(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// IsSource reports whether a format's names may be abridged.
func IsSource(format string) bool {
	return format == "jmh-console" || format == "benchmarkdotnet-markdown" || format == "benchmarkdotnet-csv"
}

// Expand returns a table's records under the names that other records have for the same
// benchmarks. A name changes only if it can stand for just one, for which no other can stand.
func Expand(table, others []schemas.Record) []schemas.Record {
	shown, known := benchmarks(table), benchmarks(others)
	unmet := map[string][]*schemas.Record{}
	for id, r := range known {
		if shown[id] == nil {
			unmet[method(id.name)] = append(unmet[method(id.name)], r)
		}
	}
	meant, claims := map[benchmark]*schemas.Record{}, map[*schemas.Record]int{}
	for id, r := range shown {
		if known[id] != nil {
			continue
		}
		var fits []*schemas.Record
		for _, full := range unmet[method(id.name)] {
			if full.Suite == r.Suite && params(r.Params, full.Params) && Name(r.Case, full.Case) {
				fits = append(fits, full)
				claims[full]++
			}
		}
		if len(fits) == 1 {
			meant[id] = fits[0]
		}
	}
	if len(meant) == 0 {
		return table
	}
	expanded := slices.Clone(table)
	for i, r := range expanded {
		if full := meant[benchmark{r.Suite, r.Case, r.Params.Key()}]; claims[full] == 1 {
			expanded[i].Case, expanded[i].Params = full.Case, full.Params
		}
	}
	return expanded
}
