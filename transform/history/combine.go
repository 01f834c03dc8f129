package history

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// part is a source whose run is loaded, and the labels that its targets get.
type part struct {
	Source
	label func(target string) string
}

// Load returns a run with its records, and leaves the one given as it is.
func Load(run *store.Run) (*store.Run, error) {
	if run.Records != nil {
		return run, nil
	}
	loaded := *run
	err := loaded.Load()
	if err != nil {
		return nil, Unreadable{run, err}
	}
	return &loaded, nil
}

// Baseline makes one run of some sources, which is described by the first. Its targets are labelled as the candidate's are.
func (h *History) Baseline(sources []Source, candidate *store.Run) (*store.Run, error) {
	labels := map[string]string{}
	for label, target := range SeriesTargets(&candidate.Manifest) {
		labels[target] = max(labels[target], label)
	}
	return combine(sources, func(_ *schemas.Manifest, target string) string {
		if len(candidate.Manifest.Targets) == 1 && len(sources[0].Run.Manifest.Targets) == 1 {
			return candidate.Manifest.Targets[0].Label
		}
		return cmp.Or(labels[target], target)
	})
}

// Combine makes one loaded run of some results, so that they can be shown as one.
// Where they hold several keys, platforms or named machines, each becomes a target.
func (h *History) Combine(runs []*store.Run) (*store.Run, error) {
	if len(runs) == 1 {
		return Load(runs[0])
	}
	line, label := h.Order(runs), h.Labeller(runs)
	if _, err := line.shapes(); err != nil {
		return nil, err
	}
	var sources []Source
	taken := map[string]map[int32]bool{}
	for _, run := range slices.Backward(line.Runs) {
		job := label(&run.Manifest, DefaultTarget)
		if taken[job] == nil {
			taken[job] = map[int32]bool{}
		}
		sources = append(sources, h.take([]*store.Run{run}, func(int32) bool { return true }, taken[job])...)
	}
	if len(sources) == 0 {
		return nil, errors.New("the runs hold no measurement")
	}
	return combine(sources, label)
}

// Labeller names a target of one of some runs by whatever tells its job from the others.
func (h *History) Labeller(runs []*store.Run) func(m *schemas.Manifest, target string) string {
	keys, platforms, machines := map[string]bool{}, map[string]bool{}, false
	for i, run := range runs {
		m := &run.Manifest
		keys[m.Key] = true
		if platform := h.Platform(m); platform != "" {
			platforms[platform] = true
		}
		machines = machines || slices.ContainsFunc(runs[:i], func(other *store.Run) bool {
			return h.mayShare(m, &other.Manifest) && m.MachineName() != other.Manifest.MachineName()
		})
	}
	return func(m *schemas.Manifest, target string) string {
		var words []string
		if len(keys) > 1 {
			words = append(words, m.Key)
		}
		if len(platforms) > 1 {
			words = append(words, h.Platform(m))
		}
		if machines {
			words = append(words, m.MachineName())
		}
		if target != DefaultTarget {
			words = append(words, target)
		}
		return cmp.Or(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "), DefaultTarget)
	}
}

func combine(sources []Source, label func(m *schemas.Manifest, target string) string) (*store.Run, error) {
	parts := make([]part, len(sources))
	for i, source := range sources {
		run, err := Load(source.Run)
		if err != nil {
			return nil, err
		}
		targets := SeriesTargets(&run.Manifest)
		parts[i] = part{Source{run, source.Records}, func(target string) string {
			if targets[target] == "" {
				return ""
			}
			return label(&run.Manifest, targets[target])
		}}
	}
	return gather(parts[0].Run, parts), nil
}

// gather returns a run like first, with the records of some parts.
func gather(first *store.Run, parts []part) *store.Run {
	run := &store.Run{Dir: first.Dir, Manifest: first.Manifest, Warnings: first.Warnings}
	m := &run.Manifest
	m.Targets, m.Cases, m.Findings = nil, nil, nil
	// Datasets that differ guard their own cases, and no longer the whole.
	mixed := slices.ContainsFunc(parts, func(p part) bool { return runWork(&p.Run.Manifest) != runWork(&first.Manifest) })
	if mixed {
		m.Dataset, m.WorkloadHash = schemas.Dataset{}, ""
	}
	for _, p := range parts {
		source := &p.Run.Manifest
		if source.Suite != m.Suite {
			m.Suite = ""
		}
		labels := map[string]bool{}
		run.Records = slices.Grow(run.Records, len(p.Records))
		for _, index := range p.Records {
			record := p.Run.Records[index]
			record.Target = p.label(record.Target)
			run.Records, labels[record.Target] = append(run.Records, record), true
		}
		for _, target := range source.Targets {
			target.Label = p.label(target.Label)
			if labels[target.Label] && !slices.Contains(m.Labels(), target.Label) {
				m.Targets = append(m.Targets, target)
			}
		}
		for _, finding := range source.Findings {
			if finding.Target != "" {
				finding.Target = cmp.Or(p.label(finding.Target), finding.Target)
			}
			m.Findings = append(m.Findings, finding)
		}
		m.Cases = append(m.Cases, p.cases(mixed)...)
	}
	return run
}

// cases describes the cases of a part's records, each for its own target.
func (p part) cases(withDataset bool) (cases []schemas.Case) {
	m := &p.Run.Manifest
	described := map[[2]string]schemas.Case{}
	for _, c := range m.Cases {
		described[[2]string{c.Name, c.Target}] = c
	}
	seen := map[[3]string]bool{}
	for _, index := range p.Records {
		r := &p.Run.Records[index]
		c, found := described[[2]string{r.Case, r.Target}]
		if !found {
			c, found = described[[2]string{r.Case}]
		}
		if withDataset && m.Dataset.Hash+m.WorkloadHash != "" {
			c.Policy, found = maps.Collect(maps.All(c.Policy)), true
			c.Policy["dataset"] = m.Dataset.Hash + m.WorkloadHash
		}
		if key := [3]string{r.Suite, r.Case, r.Target}; found && !seen[key] {
			c.Name, c.Suite, c.Target = r.Case, r.Suite, p.label(r.Target)
			seen[key], cases = true, append(cases, c)
		}
	}
	return cases
}

func indexes(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
