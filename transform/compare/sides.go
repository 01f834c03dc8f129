package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/schemas"
)

func describeSide(run *store.Run, targets []schemas.Target, sameRun bool) schemas.Side {
	m := &run.Manifest
	side := schemas.Side{
		Origin: m.Origin, Machine: m.Machine, Host: m.Host(), Targets: targets, Dataset: m.Dataset, WorkloadHash: m.WorkloadHash,
	}
	// A target that was built from another commit than the run's says so.
	if len(targets) == 1 && targets[0].Facts["commit"] != "" {
		side.Commit, side.CommitTime, side.Dirty = targets[0].Facts["commit"], time.Time{}, false
	}
	if run.Dir != "" {
		side.Run, side.StartedAt = m.ID, m.StartedAt
	}
	side.Label = strings.Join((&schemas.Manifest{Targets: targets}).Labels(), ", ")
	if !sameRun {
		side.Label = cmp.Or(m.Label, side.Label)
	}
	return side
}

// nameSides tells sides of one label apart by whatever else differs.
func (c *comparison) nameSides() {
	before, after := &c.Baseline, &c.Candidate
	if before.Label == after.Label {
		switch {
		case before.Commit != after.Commit && before.Commit != "" && after.Commit != "":
			before.Label, after.Label = fmt.Sprintf("%.10s", before.Commit), fmt.Sprintf("%.10s", after.Commit)
		case before.Run != after.Run && before.Run != "" && after.Run != "":
			before.Label, after.Label = before.Run, after.Run
		default:
			before.Label, after.Label = "baseline", "candidate"
		}
	}
	before.Label = cmp.Or(before.Label, "absolute targets")
	words := strings.FieldsFunc(strings.ToLower(after.Label+" vs "+before.Label), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	c.Slug = fmt.Sprintf("%.120s", strings.Join(words, "-"))
}

// inspectRuns notes what is amiss with the runs as wholes.
func (c *comparison) inspectRuns() {
	if c.sameRun {
		c.inspectRun("the run", c.candidate, slices.Concat(c.Baseline.Targets, c.Candidate.Targets))
	} else {
		c.inspectRun("the baseline", c.baseline, c.Baseline.Targets)
		c.inspectRun("the candidate", c.candidate, c.Candidate.Targets)
		c.inspectEnds()
		c.inspectMachines()
	}
	for _, m := range c.matchups {
		if m.baseline != nil && m.candidate != nil && !c.rivals(m) {
			c.inspectEngines(m.baseline, m.candidate)
		}
	}
}

func (c *comparison) inspectRun(name string, run *store.Run, targets []schemas.Target) {
	m := &run.Manifest
	for _, warning := range run.PublicWarnings() {
		c.warn("%s", warning)
	}
	if m.Truncated {
		c.doubt("%s was cut short, so cases may be missing", name)
	}
	if m.Status != schemas.RunFinished && m.Status != "" {
		c.doubt("%s did not finish (it is %s), so cases may be missing", name, m.Status)
	}
	if missing := m.MissingShards(); len(missing) > 0 {
		fault := fmt.Sprintf("%s lacks shard %s of %d", name, strings.Trim(fmt.Sprint(missing), "[]"), m.ShardCount)
		c.warn("%s", fault)
		c.faults = append(c.faults, fault)
	}
	for _, finding := range m.Findings {
		if finding.Target != "" && findTarget(targets, finding.Target) == nil {
			continue
		}
		if finding.Code == "competing_load" && !slices.ContainsFunc(run.Records, func(r schemas.Record) bool { return len(r.Values) > 0 }) {
			continue
		}
		report := c.warn
		if finding.Severe {
			report = c.doubt
		}
		if c.sameRun && finding.Target+finding.Case == "" {
			report("%s", finding.Message)
			continue
		}
		report("%s: %s", strings.TrimSpace(cmp.Or(finding.Target, name)+" "+finding.Case), finding.Message)
	}
}

// inspectEnds tells a log that was cut between two results from one that is always filtered.
func (c *comparison) inspectEnds() {
	if before, after := &c.baseline.Manifest, &c.candidate.Manifest; before.Unended != after.Unended && before.Source == after.Source {
		unended := "candidate"
		if before.Unended {
			unended = "baseline"
		}
		c.doubt("the %s's log lacks its closing line, unlike the other, so it may be cut short", unended)
	}
}

func (c *comparison) inspectMachines() {
	before, after := c.Baseline.Host, c.Candidate.Host
	const meaning = ", so a timing counts only if it stands far out from the others, or the history knows both"
	c.OtherCPU = true
	switch machines := differ(c.Baseline.Machine, c.Candidate.Machine); {
	case differ(before.CPU, after.CPU):
		c.warn("the CPUs differ (%s, then %s)"+meaning, before.CPU, after.CPU)
	case differ(before.Arch, after.Arch):
		c.warn("the architectures differ (%s, then %s)"+meaning, before.Arch, after.Arch)
	case machines && (before.CPU == "" || after.CPU == ""):
		c.warn("the machines differ (%s, then %s)"+meaning, c.Baseline.Machine, c.Candidate.Machine)
	default:
		c.OtherCPU = false
		if differ(before.Cores, after.Cores) {
			c.warn("the machines have %d and %d cores, so a change may be the machine's", before.Cores, after.Cores)
		} else if machines {
			c.warn("the machines differ (%s, then %s), so a change may be the machine's", c.Baseline.Machine, c.Candidate.Machine)
		}
	}
}

func (c *comparison) inspectEngines(before, after *schemas.Target) {
	switch {
	case differ(before.Engine, after.Engine):
		c.warn("the engines differ: %s, then %s",
			strings.TrimSpace(before.Engine+" "+before.Version), strings.TrimSpace(after.Engine+" "+after.Version))
		return
	case differ(before.Version, after.Version):
		c.warn("the %s versions differ: %s, then %s", cmp.Or(after.Engine, "engine"), before.Version, after.Version)
	}
	if image := "image"; differ(before.Facts[image], after.Facts[image]) {
		c.warn("the images differ: %s, then %s", before.Facts[image], after.Facts[image])
	}
	if changes := differences(before.Settings, after.Settings); len(changes) > 0 && !c.sameRun {
		c.warn("the settings of %s differ: %s", after.Label, someOf(changes))
	}
}

// differ reports whether both values are known, and not the same.
func differ[T comparable](a, b T) bool {
	var unknown T
	return a != b && a != unknown && b != unknown
}

func differences(before, after map[string]string) []string {
	if maps.Equal(before, after) {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var changes []string
	for _, key := range slices.Compact(keys) {
		if before[key] != after[key] {
			changes = append(changes, fmt.Sprintf("%s %s → %s", key, cmp.Or(before[key], "unset"), cmp.Or(after[key], "unset")))
		}
	}
	return changes
}

// someOf lists a few names, and counts the rest.
func someOf(names []string) string {
	const most = 5
	return phrase.Some(names, most)
}
