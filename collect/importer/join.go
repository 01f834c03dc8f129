package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"benchpub/collect/importer/draft"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// Relabel names the one target of the input's runs. An empty label changes nothing.
func (r *Result) Relabel(label string) error {
	for _, run := range r.Runs {
		m := &run.Manifest
		if label == "" {
			break
		}
		if len(m.Targets) > 1 {
			return fmt.Errorf("%s holds the targets %q, so one label cannot name it: choose one with %[1]s:LABEL", r.Name, m.Labels())
		}
		run.Dir, m.Targets[0].Label = "", label
		for i := range run.Records {
			run.Records[i].Target = label
		}
		for i := range m.Cases {
			m.Cases[i].Target = ""
		}
		for i := range m.Findings {
			m.Findings[i].Target = ""
		}
	}
	return nil
}

// Join makes one run of several inputs: its targets, or else its shards. A cell
// that is in several shards gets the rounds of all.
func Join(results []*Result, asTargets bool) (*Result, error) {
	if asTargets {
		if err := separateTargets(results); err != nil {
			return nil, err
		}
	}
	joined := &draft.Run{File: "the inputs"}
	m := &joined.Manifest
	for i, result := range results {
		if result.History {
			return nil, fmt.Errorf("%s is a history of runs, and cannot be part of one: import it alone", result.Name)
		}
		part := result.Runs[0]
		if i == 0 {
			*m = part.Manifest
			m.Shards, m.Targets, m.Cases, m.Findings = nil, nil, nil, nil
		}
		if err := joinManifest(m, &part.Manifest, asTargets); err != nil {
			return nil, fmt.Errorf("%s and %s cannot form one run: %w", results[0].Name, result.Name, err)
		}
		for _, record := range part.Records {
			record.Paired = false
			joined.Add(record)
		}
	}
	if len(joined.Faults) > 0 {
		return nil, &store.Faults{Lines: joined.Faults}
	}
	return &Result{Name: joined.File, Runs: []*store.Run{&joined.Run}}, nil
}

// separateTargets labels inputs by file, or by folder, where their own labels clash.
func separateTargets(results []*Result) error {
	byFolder := func(path string) string { return filepath.Base(filepath.Dir(path)) }
	for _, name := range []func(string) string{Label, byFolder, nil} {
		owners := map[string][]*Result{}
		var clashing []*Result
		for _, result := range results {
			for _, label := range result.Runs[0].Manifest.Labels() {
				owners[label] = append(owners[label], result)
				if len(owners[label]) > 1 {
					clashing = append(clashing, owners[label][0], result)
				}
			}
		}
		for _, result := range clashing {
			if name == nil || result.Relabel(name(result.Name)) != nil {
				return fmt.Errorf("%s and %s name the same target: write each as LABEL=FILE", clashing[0].Name, clashing[1].Name)
			}
		}
	}
	return nil
}

func joinManifest(m, part *schemas.Manifest, asTargets bool) error {
	for what, pair := range map[string][2]string{
		"datasets": {m.Dataset.Hash, part.Dataset.Hash}, "workload hashes": {m.WorkloadHash, part.WorkloadHash},
	} {
		if pair[0] != pair[1] {
			return fmt.Errorf("their %s differ", what)
		}
	}
	if m.StartedAt.Equal(Undated()) || part.StartedAt.Before(m.StartedAt) && !part.StartedAt.Equal(Undated()) {
		m.StartedAt = part.StartedAt
	}
	if m.Suite != part.Suite {
		m.Suite = ""
	}
	if m.Commit != part.Commit {
		m.Origin = schemas.Origin{}
	}
	m.Machine, m.Truncated = cmp.Or(m.Machine, part.Machine), m.Truncated || part.Truncated
	m.Unended = m.Unended || part.Unended
	host := part.Host()
	if !asTargets || !slices.ContainsFunc(m.Shards, func(s schemas.Shard) bool { return reflect.DeepEqual(s.Host, host) }) {
		m.Shards = append(m.Shards, schemas.Shard{Index: len(m.Shards) + 1, Host: host})
	}
	for _, target := range part.Targets {
		if !slices.Contains(m.Labels(), target.Label) {
			m.Targets = append(m.Targets, target)
		}
	}
	for _, c := range part.Cases {
		if asTargets && len(part.Targets) == 1 {
			c.Target = part.Targets[0].Label
		}
		m.Cases = append(m.Cases, c)
	}
	m.Findings = append(m.Findings, part.Findings...)
	return nil
}
