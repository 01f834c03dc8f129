package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"benchpub/schemas"
)

// caseIndex finds what a manifest says of a case.
type caseIndex map[[3]string]*schemas.Case

func indexCases(m *schemas.Manifest) caseIndex {
	index := make(caseIndex, len(m.Cases))
	for i := range m.Cases {
		entry := &m.Cases[i]
		index[[3]string{entry.Name, entry.Suite, entry.Target}] = entry
	}
	return index
}

func (index caseIndex) find(r *schemas.Record) *schemas.Case {
	if r == nil || len(index) == 0 {
		return nil
	}
	return cmp.Or(index[[3]string{r.Case, r.Suite, r.Target}], index[[3]string{r.Case, "", r.Target}], index[[3]string{r.Case, r.Suite, ""}], index[[3]string{r.Case, "", ""}])
}

// guard notes each case's tier, query and mismatch, and returns the reason, if
// any, why the sides cannot be compared at all.
func (c *comparison) guard() (refusal string) {
	before, after := indexCases(&c.baseline.Manifest), indexCases(&c.candidate.Manifest)
	var mismatched, unhashed, diverged []string
	c.eachCase(func(start, end int) {
		pairs := c.pairs[start:end]
		record := pairs[0].record()
		var was, is *schemas.Case
		for _, p := range pairs {
			was, is = cmp.Or(was, before.find(p.baseline)), cmp.Or(is, after.find(p.candidate))
		}
		note := schemas.CaseNote{Suite: record.Suite, Case: record.Case}
		for _, entry := range [...]*schemas.Case{is, was} {
			if entry != nil {
				note.Tier, note.Query = cmp.Or(note.Tier, entry.Tier), cmp.Or(note.Query, entry.Query)
			}
		}
		if slices.ContainsFunc(pairs, pair.measured) {
			if note.Mismatch = mismatch(was, is); note.Mismatch != "" {
				mismatched = append(mismatched, fmt.Sprintf("%s (%s)", note.Case, note.Mismatch))
				c.mismatches[[2]int32{pairs[0].matchup, pairs[0].position}] = note.Mismatch
			}
			if c.options.Strict && (was == nil || was.WorkloadHash == "") {
				unhashed = append(unhashed, note.Case)
			}
			if c.options.Strict && len(divergences(pairs)) > 0 {
				diverged = append(diverged, note.Case)
			}
		}
		c.note(note)
	})
	refusal = cmp.Or(c.refuseWhole(mismatched), c.refuseStrictly(mismatched, unhashed, diverged), c.refuseDisjoint())
	if len(mismatched) > 0 && refusal == "" {
		c.warn("not judged, because the sides did different work: %s", someOf(mismatched))
	}
	return refusal
}

// measured reports whether both sides hold a measurement.
func (p pair) measured() bool {
	return p.baseline != nil && p.candidate != nil && p.baseline.OK() && p.candidate.OK()
}

func (c *comparison) note(note schemas.CaseNote) {
	if last := len(c.Cases) - 1; last >= 0 && c.Cases[last].Case == note.Case && c.Cases[last].Suite == note.Suite {
		c.Cases[last].Mismatch = cmp.Or(c.Cases[last].Mismatch, note.Mismatch)
	} else if note.Tier != "" || note.Query != "" || note.Mismatch != "" {
		c.Cases = append(c.Cases, note)
	}
}

func mismatch(before, after *schemas.Case) string {
	if before == nil || after == nil {
		return ""
	}
	if before.WorkloadHash != after.WorkloadHash {
		return "the workload differs"
	}
	if !maps.Equal(before.JudgedPolicy(), after.JudgedPolicy()) {
		return "the policy differs: " + someOf(differences(before.Policy, after.Policy))
	}
	return ""
}

func (c *comparison) refuseWhole(mismatched []string) string {
	before, after := &c.baseline.Manifest, &c.candidate.Manifest
	switch {
	case differ(before.Dataset.Hash, after.Dataset.Hash):
		changes := differences(before.Dataset.Facts, after.Dataset.Facts)
		return "the datasets differ: " + cmp.Or(someOf(changes), hashes(before.Dataset.Hash, after.Dataset.Hash))
	case before.WorkloadHash != after.WorkloadHash:
		return "the workloads differ: " + someOf(append([]string{hashes(before.WorkloadHash, after.WorkloadHash)}, mismatched...))
	case before.WorkloadHash != "" && len(mismatched) > 0:
		return "the workload was measured differently: " + someOf(mismatched)
	case before.Dataset.Hash != after.Dataset.Hash:
		c.warn("one side's dataset has no hash, so it may not be the same as the other's")
	}
	return ""
}

func hashes(before, after string) string {
	return fmt.Sprintf("%.19s → %.19s", cmp.Or(before, "no hash"), cmp.Or(after, "no hash"))
}

func (c *comparison) refuseStrictly(mismatched, unhashed, diverged []string) string {
	before, after := &c.baseline.Manifest, &c.candidate.Manifest
	switch {
	case !c.options.Strict:
		return ""
	case len(mismatched) > 0:
		return "the sides did different work: " + someOf(mismatched)
	case before.Dataset.Hash != after.Dataset.Hash:
		return "one side's dataset has no hash"
	case len(unhashed) > 0 && before.WorkloadHash == "":
		return "no workload hash shows that the sides did the same work: " + someOf(unhashed)
	case len(diverged) > 0:
		return "the answers differ: " + someOf(diverged)
	}
	return ""
}

func (c *comparison) refuseDisjoint() string {
	if c.sameRun && !slices.ContainsFunc(c.pairs, func(p pair) bool { return p.baseline != nil }) {
		return ""
	}
	if slices.ContainsFunc(c.pairs, func(p pair) bool { return p.baseline != nil && p.candidate != nil }) {
		return ""
	}
	if !slices.ContainsFunc(c.matchups, func(m matchup) bool { return m.baseline != nil && m.candidate != nil }) {
		return fmt.Sprintf("the sides share no target (%s, then %s): pick one from each as RUN:LABEL",
			someOf(c.baseline.Manifest.Labels()), someOf(c.candidate.Manifest.Labels()))
	}
	var was, is *schemas.Record
	for _, p := range c.pairs {
		was, is = cmp.Or(was, p.baseline), cmp.Or(is, p.candidate)
	}
	return fmt.Sprintf("the sides share no benchmark: the baseline has %s, and the candidate %s", example(was), example(is))
}

func example(r *schemas.Record) string {
	if r == nil {
		return "none"
	}
	return "such as \"" + strings.Join(strings.Fields(r.Suite+" "+r.Case+" "+r.Params.String()+" "+r.Metric), " ") + "\""
}

// divergences returns the parameter sets, by key, of one case whose answers
// differ, each with its reason. A digest on any metric speaks for the others.
func divergences(pairs []pair) map[string]string {
	type answers struct {
		before, after, unequal bool
	}
	var sets map[string]answers
	for _, p := range pairs {
		if !p.measured() || p.baseline.Digest == "" && p.candidate.Digest == "" {
			continue
		}
		if sets == nil {
			sets = map[string]answers{}
		}
		key := p.candidate.Params.Key()
		a := sets[key]
		sets[key] = answers{a.before || p.baseline.Digest != "", a.after || p.candidate.Digest != "", a.unequal || differ(p.baseline.Digest, p.candidate.Digest)}
	}
	var reasons map[string]string
	for key, a := range sets {
		if !a.unequal && a.before == a.after {
			continue
		}
		if reasons == nil {
			reasons = map[string]string{}
		}
		if reasons[key] = "the answers differ"; !a.unequal {
			reasons[key] = "only one side's answers were recorded"
		}
	}
	return reasons
}
