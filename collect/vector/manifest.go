package vector

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/vector/best"
	"benchpub/schemas"
)

func (s *suite) manifest() schemas.Manifest {
	m := schemas.Manifest{
		Suite: suiteName, Profile: s.Profile.Name, Notes: []string{"vector/asymmetries"},
		Dataset: s.describeData(), Cases: s.describeCases(), Views: views(len(s.passes) > 1), Findings: marchFindings(s.targets),
		Leaderboard: best.Leaderboard(),
	}
	m.Findings = append(m.Findings, machineFindings(s.machine, s.targets)...)
	for _, pass := range s.passes {
		m.Findings = append(m.Findings, pass.findings...)
	}
	return m
}

func (s *suite) describeData() schemas.Dataset {
	described := schemas.Dataset{Facts: map[string]string{}}
	var all, hashes []string
	for _, w := range s.workloads {
		all, hashes = append(all, w.Name), append(hashes, w.hash)
		described.Facts[w.Name] = w.describe()
	}
	slices.Sort(hashes)
	described.Name, described.Hash = strings.Join(all, ", "), fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, hashes)))
	return described
}

func (s *suite) describeCases() []schemas.Case {
	var cases []schemas.Case
	p, data := s.Profile, s.describeData()
	for _, st := range s.stages {
		for _, step := range st.steps {
			if slices.ContainsFunc(cases, func(c schemas.Case) bool { return c.Name == step.Case }) {
				continue
			}
			c := schemas.Case{Name: step.Case, WorkloadHash: data.Hash, Policy: map[string]string{
				"k": strconv.Itoa(p.K), "queries": strconv.Itoa(p.Queries), "force_index": strconv.FormatBool(p.ForceIndex),
			}}
			if p.Precision == halfPrecision {
				c.Policy["precision"] = p.Precision
			}
			if s.QueryMetric != "" {
				c.Policy["query_metric"] = string(s.QueryMetric)
			}
			if strings.HasPrefix(step.Case, phaseConcurrency) {
				c.Policy["window"] = seconds(p.WindowSeconds).String()
			}
			if search, shown := st.example(step.Case); shown {
				_, c.Query = s.targets[0].dialect.SearchSQL("items", search)
			}
			cases = append(cases, c)
		}
	}
	return cases
}
