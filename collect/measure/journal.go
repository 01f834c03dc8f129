package measure

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// BusyCores is the competing load from which timings are in doubt.
const BusyCores = 0.5

func openJournal(plan *Plan, passes []*pass, options Options) (*store.Journal, error) {
	m := newManifest(plan, options)
	identity, err := planIdentity(&m, plan.Inputs, passes, options)
	if err != nil {
		return nil, err
	}
	m.Progress = &schemas.Progress{Plan: identity}
	if !options.Resume {
		return store.Begin(options.Results, m)
	}
	dir, err := findUnfinished(options, identity)
	if err != nil {
		return nil, err
	}
	return store.Resume(dir)
}

func newManifest(plan *Plan, options Options) schemas.Manifest {
	m := plan.Manifest
	m.StartedAt = time.Now().UTC().Truncate(time.Millisecond)
	m.ID = store.NewID(m.StartedAt, []byte(rand.Text()))
	m.Label, m.Origin, m.Judging, m.Demo = cmp.Or(options.Label, m.Label), options.Origin, options.Judging, options.Demo
	m.Key, m.Machine = options.Key, cmp.Or(options.Machine, options.Host.MachineKey())
	m.ShardCount, m.Shards = options.Shard.Count, []schemas.Shard{{Index: max(options.Shard.Index, 1), Host: options.Host}}
	m.Targets = nil
	for _, target := range plan.Targets {
		info, _ := target.snapshot()
		m.Targets = append(m.Targets, info)
	}
	if load := options.Host.CompetingLoad; load >= BusyCores {
		message := fmt.Sprintf("Other work kept %.1f of %d cores busy as the run began, which makes timings noisier.", load, options.Host.Cores)
		m.Findings = addFindings(m.Findings, schemas.Finding{Code: "competing_load", Message: message})
	}
	return m
}

// planIdentity covers all that must be the same for two sittings to make one run.
func planIdentity(m *schemas.Manifest, inputs string, passes []*pass, options Options) (string, error) {
	var steps []string
	for _, p := range passes {
		for _, step := range p.steps {
			steps = append(steps, p.key(step))
		}
	}
	slices.Sort(steps)
	identity := []any{m.Suite, m.Profile, m.Machine, m.Commit, m.Labels(), m.Dataset.Hash, m.Cases, steps, options.Seed, options.Shard}
	if m.Key != "" {
		identity = append(identity, m.Key)
	}
	if inputs != "" {
		identity = append(identity, inputs)
	}
	data, err := json.Marshal(identity, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return fingerprint(data), err
}

func findUnfinished(options Options, identity string) (string, error) {
	const differs = "was started with other options, targets or code, or on another machine: repeat its command, or leave out --resume"
	matches := func(run *store.Run) bool {
		return run.Manifest.Progress != nil && run.Manifest.Progress.Plan == identity
	}
	if options.ResumeID != "" {
		run, err := store.Open(filepath.Join(options.Results, filepath.Base(options.ResumeID)))
		if err != nil {
			return "", err
		}
		if run.Manifest.Progress != nil && !matches(run) {
			return "", fmt.Errorf("%s %s", run.Dir, differs)
		}
		return run.Dir, nil
	}
	runs, err := store.List(options.Results)
	for _, run := range slices.Backward(runs) {
		if matches(run) {
			return run.Dir, nil
		}
	}
	if slices.ContainsFunc(runs, func(run *store.Run) bool { return run.Manifest.Progress != nil }) {
		return "", fmt.Errorf("every unfinished run in %s %s", options.Results, differs)
	}
	return "", errors.Join(fmt.Errorf("%s holds no unfinished run: leave out --resume", options.Results), err)
}

// mergeTarget keeps what an earlier sitting learnt of a target, where this one has not opened it.
func mergeTarget(stored, now schemas.Target) schemas.Target {
	now.Engine, now.Version = cmp.Or(now.Engine, stored.Engine), cmp.Or(now.Version, stored.Version)
	now.Settings, now.Facts = overlay(stored.Settings, now.Settings), overlay(stored.Facts, now.Facts)
	if now.Groups == nil {
		now.Groups = stored.Groups
	}
	return now
}

func overlay(under, over map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
