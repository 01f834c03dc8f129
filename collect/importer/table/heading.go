package table

import (
	"slices"
	"strings"
	"unicode"

	"benchpub/collect/importer/draft"
	"benchpub/internal/sheet"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// role is what a column is for.
type role int

const (
	roleUnknown role = iota
	roleCase
	roleTarget
	roleSuite
	roleMetric
	roleValue
	roleUnit
	roleBetter
	roleReason
	roleDigest
	roleDescription
	roleCommit
	roles // those above have one column at most
	roleParam
	roleRound
	roleIndex // a data frame's, which has no heading
	roleIgnored
)

// roleOf knows the usual headings. Within a role, the earlier wins where a table has several.
func roleOf(heading string) (r role, rank int) {
	name := " " + strings.Join(draft.Words(heading), "_") + " "
	for _, row := range [...]struct {
		role     role
		headings string
	}{
		{roleCase, " case benchmark benchmark_name bench name test test_name query command operation op method scenario workload task function "},
		{roleTarget, " target engine system framework vendor implementation database "},
		{roleSuite, " suite "},
		{roleMetric, " metric metric_name measure statistic "},
		{roleValue, " value values score result measurement "},
		{roleUnit, " unit units time_unit "},
		{roleBetter, " better direction "},
		{roleReason, " reason error_message "},
		{roleDigest, " digest "},
		{roleDescription, " description "},
		{roleParam, " n k size threads concurrency clients workers connections batch batch_size scale input_size cores cpus depth width" +
			" dim dimensions version rows items elements length procs nthreads num_threads n_threads thread_count num_workers" +
			" scale_factor "},
		{roleCommit, " commit sha git_commit git_sha commit_sha commit_id revision "},
		{roleRound, " round run run_id iteration iter repetition repeat rep trial attempt sample index seed "},
		// These change from row to row, or may name a person or a machine.
		{roleIgnored, " iterations samples rounds outliers timestamp date datetime started_at finished_at created_at" +
			" host hostname host_name node user_name username author email e_mail note notes comment comments remarks "},
	} {
		if rank := strings.Index(row.headings, name); rank >= 0 && name != "  " {
			return row.role, rank
		}
	}
	return roleUnknown, 0
}

func isKnownHeading(heading string) bool {
	if len(heading) > 200 || len(strings.Fields(heading)) > 6 {
		return false
	}
	r, _ := roleOf(heading)
	_, isMetric := metricOf(heading)
	outcome, _ := outcomeOf(snake(heading))
	_, marked := cutMark(heading, metricPrefix)
	return r != roleUnknown || isMetric || outcome != nil || marked
}

// isUnit reports whether text is a unit that can be told from any other word.
func isUnit(text string) bool {
	stored, _ := units.Normalize(text)
	return stored == units.Seconds || stored == units.Bytes || stored == units.Ratio || stored == units.Count ||
		strings.HasSuffix(stored, "/s") || strings.HasSuffix(text, "/op")
}

// metricOf reads a heading such as "latency (ms)", "Time [s]", "p99_ms" or
// "ops_per_sec", and reports whether it is surely a metric's.
func metricOf(heading string) (m sheet.Metric, sure bool) {
	if m, ours := sheet.ParseHeading(heading); ours {
		return m, true
	}
	name, unit := splitHeading(heading)
	m = sheet.Metric{Name: snake(name), Unit: unit, Better: draft.Direction(name, unit), Context: isStatistic(name)}
	if m.Name == "" && unit != "" {
		m.Name = unitName(unit)
	}
	isTypical := slices.ContainsFunc(draft.Words(name), func(word string) bool { return isOneOf(word, typical) })
	return m, m.Name != "" && (unit != "" || m.Better != schemas.Neither || m.Context || isTypical)
}

const typical = "mean median avg average p50"

// takesUnit reports whether a row's unit can be this metric's. In a wide table it may be
// that of the other metrics, or the unit of work: a time is not in bytes.
func takesUnit(metric, unit string) bool {
	stored, _ := units.Normalize(unit)
	for _, word := range draft.Words(metric) {
		switch {
		case isOneOf(word, "time latency duration elapsed"):
			return stored == units.Seconds
		case isOneOf(word, "memory rss size"):
			return stored == units.Bytes
		case word == draft.Throughput:
			return strings.HasSuffix(stored, "/s")
		}
	}
	return isStatistic(metric) || draft.Direction(metric, "") == schemas.Neither
}

// unitName names a metric whose heading is only a unit. Rates of different things, such as reads/s and writes/s, stay apart.
func unitName(unit string) string {
	if stored, _ := units.Normalize(unit); strings.HasSuffix(stored, "/s") && stored != "ops/s" && stored != "bytes/s" {
		return stored
	}
	return draft.Unnamed(unit).Name
}

func splitHeading(heading string) (name, unit string) {
	if open := strings.LastIndexAny(heading, "(["); open >= 0 && strings.ContainsAny(heading[len(heading)-1:], ")]") {
		return heading[:open], strings.TrimSpace(heading[open+1 : len(heading)-1])
	}
	words := strings.FieldsFunc(splitCamel(heading), func(r rune) bool { return r == '_' || r == ' ' || r == '-' })
	last := len(words) - 1
	// "min" is the least value far more often than minutes.
	switch word := strings.ToLower(strings.Join(words[max(last, 0):], "")); {
	case last >= 2 && strings.EqualFold(words[last-1], "per") && isUnit(words[last-2]+"/"+word):
		return heading, strings.ToLower(words[last-2]) + "/" + word
	case word == "qps" || word == "rps" || word == "tps":
		return heading, "ops/s"
	case word == "pct":
		return strings.Join(words[:last], " "), "%"
	case word != "min" && word != "h" && word != "b" && word != units.Count && word != units.Ratio && isUnit(word):
		return strings.Join(words[:last], " "), word
	}
	return heading, ""
}

// splitCamel turns "latencyMs" into "latency Ms", and leaves "MiB" alone.
func splitCamel(text string) string {
	var out []rune
	for _, r := range text {
		if n := len(out); n > 1 && unicode.IsUpper(r) && unicode.IsLower(out[n-1]) && !unicode.IsUpper(out[n-2]) {
			out = append(out, ' ')
		}
		out = append(out, r)
	}
	return string(out)
}

// snake spells a heading so that its letter case and spacing do not matter.
func snake(heading string) string { return strings.Join(draft.Words(splitCamel(heading)), "_") }

// isStatistic spots the figures that describe spread or tails, which would judge one change again.
func isStatistic(name string) bool {
	words := draft.Words(splitCamel(name))
	if per := slices.Index(words, "per"); per >= 0 {
		words = words[:per] // requests per min
	}
	if len(words) == 1 && (words[0] == "error" || words[0] == "user") {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(" min max stddev stdev std sd stderr variance cv iqr mad q1 q3 p75 p90 p95 p99 p999 ", " "+word+" ")
	})
}
