package rank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// mostEntrants bounds a leaderboard that is put together from many runs.
const mostEntrants = 24

// Entrant is one target of one run.
type Entrant struct {
	Run    *store.Run
	Target schemas.Target
	// Label is the target's, with its key, platform or machine where the entrants have several.
	Label string
}

// Entrants picks, from the runs of one suite given oldest first, the latest
// appearance of each target of each job on each machine that did the newest run's work.
// It needs only their manifests.
func Entrants(runs []*store.Run) []Entrant {
	newest := &runs[len(runs)-1].Manifest
	var entrants []Entrant
	seen, machines := map[[4]string]bool{}, map[string]bool{}
	for _, run := range slices.Backward(runs) {
		m := &run.Manifest
		if m.Dataset.Hash != newest.Dataset.Hash || m.WorkloadHash != newest.WorkloadHash || m.Profile != newest.Profile {
			continue
		}
		series := history.SeriesTargets(m)
		for _, target := range m.Targets {
			if series[target.Label] == "" { // the base of a change is older code
				continue
			}
			identity := [4]string{m.Key, m.MeasuredOn(), m.Machine, target.Label}
			if !seen[identity] && (len(entrants) < mostEntrants || m == newest) {
				seen[identity], machines[m.Machine] = true, true
				entrants = append(entrants, Entrant{run, target, target.Label})
			}
		}
	}
	labelEntrants(entrants, len(machines) > 1)
	return entrants
}

// labelEntrants adds to each label what tells it from the others. Where all are the project's own code, that is the whole label.
func labelEntrants(entrants []Entrant, manyMachines bool) {
	named := slices.ContainsFunc(entrants, func(e Entrant) bool {
		return history.SeriesTargets(&e.Run.Manifest)[e.Label] != history.DefaultTarget
	})
	for i := range entrants {
		e, m := &entrants[i], &entrants[i].Run.Manifest
		var parts []string
		if m.Key != "" && slices.ContainsFunc(entrants, func(e Entrant) bool { return e.Run.Manifest.Key != m.Key }) {
			e.Label, parts = e.Label+" ("+m.Key+")", append(parts, m.Key)
		}
		if slices.ContainsFunc(entrants, func(e Entrant) bool { return e.Run.Manifest.Machine == m.Machine && otherSystem(&e.Run.Manifest, m) }) {
			e.Label, parts = e.Label+" under "+m.MeasuredOn(), append(parts, m.MeasuredOn())
		}
		if manyMachines {
			e.Label, parts = e.Label+" on "+machineName(m), append(parts, machineName(m))
		}
		if !named && parts != nil {
			e.Label = strings.Join(parts, " on ")
		}
	}
}

func otherSystem(a, b *schemas.Manifest) bool {
	return b.MeasuredOn() != "" && a.MeasuredOn() != b.MeasuredOn()
}

// machineName puts the CPU before a key that is only a hash.
func machineName(m *schemas.Manifest) string {
	if host := m.Host(); host.CPU != "" && m.Machine == host.MachineKey() {
		return fmt.Sprintf("%s (%.4s)", host.CPU, m.Machine)
	}
	return cmp.Or(m.Machine, "an unknown machine")
}

// Combine makes one run of entrants whose runs are loaded, the newest first. It
// has only the cells that the newest run has, done the same way, and only the entrants that have a ranked one.
func Combine(entrants []Entrant) *store.Run {
	newest := &entrants[0].Run.Manifest
	combined := &store.Run{Manifest: *newest}
	m := &combined.Manifest
	m.Targets, m.Findings, m.Shards = nil, nil, nil
	m.ID, m.Label, m.Machine = "", "leaderboard", ""
	m.Origin, m.Judging = schemas.Origin{}, schemas.Judging{}
	m.FinishedAt, m.ShardCount = m.StartedAt, 0
	m.Findings = []schemas.Finding{{
		Code: "separate_runs", Message: "The targets come from separate runs, so small differences may be drift, or the machine's.",
	}}
	settings := cmp.Or(newest.Leaderboard, new(schemas.Leaderboard))
	work, cells := workloads(newest), map[string]bool{}
	for i := range entrants[0].Run.Records {
		cells[entrants[0].Run.Records[i].CellKey()] = true
	}
	for _, entrant := range entrants {
		source := &entrant.Run.Manifest
		target, own, before := entrant.Target, workloads(source), len(combined.Records)
		for _, record := range entrant.Run.Records {
			if record.Target == target.Label && cells[record.CellKey()] && work[record.Case] == own[record.Case] {
				record.Target = entrant.Label
				combined.Records = append(combined.Records, record)
			}
		}
		if source != newest && !slices.ContainsFunc(combined.Records[before:], func(r schemas.Record) bool { return ranks(settings, &r) }) {
			combined.Records = combined.Records[:before]
			continue
		}
		target.Label = entrant.Label
		m.Targets = append(m.Targets, target)
		if host := source.Host(); !slices.ContainsFunc(m.Shards, func(s schemas.Shard) bool { return s.Host.MachineKey() == host.MachineKey() }) {
			m.Shards = append(m.Shards, schemas.Shard{Index: len(m.Shards) + 1, Host: host})
		}
		for _, finding := range source.Findings {
			if finding.Target == entrant.Target.Label {
				finding.Target = entrant.Label
			} else if finding.Target != "" {
				continue
			}
			if !slices.Contains(m.Findings, finding) {
				m.Findings = append(m.Findings, finding)
			}
		}
	}
	return combined
}

func workloads(m *schemas.Manifest) map[string]string {
	work := make(map[string]string, len(m.Cases))
	for _, c := range m.Cases {
		work[c.Name] = c.WorkloadHash + fmt.Sprint(c.Policy)
	}
	return work
}
