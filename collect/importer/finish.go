package importer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/internal/store"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Undated is the start time of a run whose file gives none.
func Undated() time.Time { return time.Unix(0, 0).UTC() }

// finish completes what a reader built into a valid run.
func finish(run *draft.Run, source string, options Options) error {
	m := &run.Manifest
	m.SchemaVersion, m.Status, m.Source = schemas.ManifestVersion, schemas.RunFinished, source
	m.StartedAt = m.StartedAt.UTC()
	if m.StartedAt.Year() < 1970 || m.StartedAt.Year() > 9999 {
		m.StartedAt = Undated()
	}
	if !reflect.ValueOf(run.Host).IsZero() {
		m.Shards = []schemas.Shard{{Index: 1, Host: run.Host}}
	}
	m.Machine = cmp.Or(m.Machine, run.Host.MachineKey())
	m.ID = store.NewID(m.StartedAt, []byte(options.Target+"\x00"+m.Commit))
	run.Warnings = append(run.Warnings, run.Faults...)
	labelTargets(&run.Run, options.Target)
	withhold(&run.Run)
	for i := range run.Records {
		record := &run.Records[i]
		record.Run, record.Suite, record.Status = m.ID, cmp.Or(record.Suite, m.Suite), cmp.Or(record.Status, schemas.StatusOK)
		if record.OK() && len(record.Values.Present()) == 0 {
			record.Status, record.Edit().Reason = schemas.StatusInvalid, "the file holds no finite number for it"
		}
		if !run.Verbatim && hasNegativeTime(record) {
			record.Status, record.Edit().Reason = schemas.StatusInvalid, "its time is negative"
		}
		if faults := record.Check(); faults != nil {
			return fmt.Errorf("%.80q of %.80q: %w", record.Metric, record.Case, faults[0])
		}
	}
	if suite := run.Records[0].Suite; !slices.ContainsFunc(run.Records, func(r schemas.Record) bool { return r.Suite != suite }) {
		m.Suite = suite
	}
	return Direct(run.Records, options.Directions)
}

// hasNegativeTime spots the -1 that scripts write for a failure, which would otherwise be the fastest result.
func hasNegativeTime(r *schemas.Record) bool {
	return r.OK() && r.Gates() && r.Unit == units.Seconds && r.Better == schemas.Lower &&
		slices.ContainsFunc(r.Values, func(x float64) bool { return x < 0 })
}

// labelTargets gives the default label to whatever has none, and lists in the
// manifest every target that a record names.
func labelTargets(run *store.Run, label string) {
	m := &run.Manifest
	listed := map[string]bool{}
	for _, target := range m.Targets {
		listed[target.Label] = true
	}
	for i := range run.Records {
		if target := run.Records[i].Target; !listed[target] {
			listed[target] = true
			m.Targets = append(m.Targets, schemas.Target{Label: target})
		}
	}
	for listed[label] {
		label += "'"
	}
	for i := range m.Targets {
		m.Targets[i].Label = cmp.Or(m.Targets[i].Label, label)
	}
	for i := range run.Records {
		run.Records[i].Target = cmp.Or(run.Records[i].Target, label)
	}
}

// Direct sets which way metrics are better. A key of directions is a metric's
// name or CASE:METRIC, with * and ? as wildcards; the longest key that matches wins.
func Direct(records []schemas.Record, directions map[string]string) error {
	keys := slices.SortedFunc(maps.Keys(directions), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	for _, key := range keys {
		var better schemas.Direction
		if err := better.UnmarshalText([]byte(directions[key])); err != nil {
			return fmt.Errorf("[directions] %q: %w", key, err)
		}
		pattern, err := regexp.Compile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(key)) + "$")
		if err != nil {
			return fmt.Errorf("[directions] %q: %w", key, err)
		}
		for i := range records {
			r := &records[i]
			if pattern.MatchString(r.Metric) || strings.Contains(key, ":") && pattern.MatchString(r.Case+":"+r.Metric) {
				r.Better = better
			}
		}
	}
	return nil
}
