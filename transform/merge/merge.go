// Package merge joins the shards of a run that was measured on several machines.
package merge

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Shards returns one run from its shards, in any order. A missing shard is a
// finding of that run, which then never passes and enters no history.
func Shards(parts []*store.Run) (*store.Run, error) {
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b *store.Run) int {
		return cmp.Compare(a.Manifest.Shards[0].Index, b.Manifest.Shards[0].Index)
	})
	merged := &store.Run{Manifest: parts[0].Manifest}
	m := &merged.Manifest
	m.Shards, m.Findings, m.Targets = nil, nil, slices.Clone(m.Targets)
	var ids, machines []string
	for _, part := range parts {
		p := &part.Manifest
		ids, machines = append(ids, p.ID), append(machines, p.Machine)
		m.Shards, m.Dirty, merged.Records = append(m.Shards, p.Shards...), m.Dirty || p.Dirty, append(merged.Records, part.Records...)
		if p.StartedAt.Before(m.StartedAt) {
			m.StartedAt = p.StartedAt
		}
		if p.FinishedAt.After(m.FinishedAt) {
			m.FinishedAt = p.FinishedAt
		}
		for _, finding := range p.Findings {
			if finding.Code != missingShard && !slices.Contains(m.Findings, finding) {
				m.Findings = append(m.Findings, finding)
			}
		}
		for i, target := range p.Targets {
			if known := m.Targets[i].Version; known == "" {
				m.Targets[i] = target // a shard with no cases never opened it
			} else if target.Version != "" && target.Version != known {
				return nil, fmt.Errorf("target %s is version %s in one shard and %s in %s: pin its version",
					target.Label, known, target.Version, part.Dir)
			}
		}
	}
	slices.SortFunc(m.Shards, func(a, b schemas.Shard) int { return cmp.Compare(a.Index, b.Index) })
	m.ID = store.NewID(m.StartedAt, []byte(strings.Join(ids, " ")))
	if len(slices.Compact(slices.Clone(machines))) > 1 {
		// Only runs whose every shard was on like hardware make one history.
		m.Machine = fmt.Sprintf("mixed-%.6x", sha256.Sum256([]byte(strings.Join(machines, " "))))
	}
	if missing := m.MissingShards(); missing != nil {
		message := fmt.Sprintf("Of %d shards, these are missing, with their cases: %s.", m.ShardCount, strings.Trim(fmt.Sprint(missing), "[]"))
		m.Findings = append(m.Findings, schemas.Finding{Code: missingShard, Message: message, Severe: true})
	}
	return merged, nil
}

const missingShard = "missing_shard"

func checkParts(parts []*store.Run) error {
	if len(parts) == 0 {
		return errors.New("there are no shards to merge")
	}
	first, owners := &parts[0].Manifest, map[int]string{}
	for _, part := range parts {
		m := &part.Manifest
		if m.ShardCount == 0 || len(m.Shards) == 0 {
			return fmt.Errorf("%s is not a shard: measure shards with collect --shard I/N, "+
				"or join other tools' files with import --as shards", part.Dir)
		}
		if m.Status != schemas.RunFinished {
			return fmt.Errorf("%s is %s: finish it with --resume, or leave it out", part.Dir, m.Status)
		}
		for _, fact := range []struct {
			name string
			a, b any
		}{
			{"key", first.Key, m.Key}, {"suite", first.Suite, m.Suite},
			{"number of shards", first.ShardCount, m.ShardCount}, {"commit", first.Commit, m.Commit},
			{"targets", first.Labels(), m.Labels()}, {"dataset", first.Dataset.Hash, m.Dataset.Hash}, {"workload or policy", first.Cases, m.Cases},
		} {
			if !reflect.DeepEqual(fact.a, fact.b) {
				return fmt.Errorf("%s and %s differ in their %s: give every shard the same command but for --shard", parts[0].Dir, part.Dir, fact.name)
			}
		}
		for _, shard := range m.Shards {
			if owner, taken := owners[shard.Index]; taken {
				return fmt.Errorf("%s and %s both hold shard %d: leave one out", owner, part.Dir, shard.Index)
			}
			owners[shard.Index] = part.Dir
		}
	}
	return nil
}
