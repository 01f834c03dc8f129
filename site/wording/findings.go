package wording

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"benchpub/schemas"
	"benchpub/transform/view"
)

// NoFindings stands for an empty list of findings.
const NoFindings = "The run recorded no reason to doubt its figures."

// Findings lists every reason to doubt a run, the severe ones first: what its
// suite found, what its state implies, and which cells failed.
func Findings(t *view.Table) []schemas.Finding {
	m := t.Manifest
	var findings []schemas.Finding
	add := func(holds, severe bool, message string) {
		if holds {
			findings = append(findings, schemas.Finding{Message: message, Severe: severe})
		}
	}
	add(m.Status != schemas.RunFinished, true, "The run did not finish (it is "+string(m.Status)+"), so cases may be missing.")
	add(m.Truncated, true, "The source was cut short, so cases may be missing.")
	if missing := m.MissingShards(); len(missing) > 0 {
		add(true, true, fmt.Sprintf("The run lacks %d of its %d shards.", len(missing), m.ShardCount))
	}
	add(m.Dirty, false, "The code had uncommitted changes.")
	add(len(t.Targets) > 1 && measuredOnce(t), false, "Each timing is a single value, so its noise is not known.")
	for column, target := range t.Targets {
		if text := failures(t, column); text != "" {
			findings = append(findings, schemas.Finding{Target: target, Message: text, Severe: true})
		}
	}
	findings = append(findings, m.Findings...)
	slices.SortStableFunc(findings, func(a, b schemas.Finding) int { return severity(b) - severity(a) })
	return findings
}

// measuredOnce reports whether the run has timings, and nothing that shows their noise.
func measuredOnce(t *view.Table) (once bool) {
	for cell := range t.AllCells {
		for _, r := range cell.Records {
			if r == nil || !r.OK() || !r.Gates() || r.Exact {
				continue
			}
			once = len(r.Values) == 1 && r.Detail().Low == nil
			if !once {
				return false
			}
		}
	}
	return once
}

func severity(f schemas.Finding) int {
	if f.Severe {
		return 1
	}
	return 0
}

// failures names the cases in which a target failed, by outcome.
func failures(t *view.Table, column int) string {
	cases := map[view.Outcome][]string{}
	for _, c := range t.Cases {
		for _, cell := range c.Cells {
			outcome := cell.Figures[column].Outcome
			if outcome == view.Invalid && cell.Context { // It is measured to show what goes wrong, and decides nothing.
				continue
			}
			if named := cases[outcome]; outcome.Failed() && (named == nil || named[len(named)-1] != c.Name) {
				cases[outcome] = append(named, c.Name)
			}
		}
	}
	const named = 3
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(cases)) {
		names, noun := cases[outcome], "the case"
		if len(names) > 1 {
			noun += "s"
		}
		if len(names) > named {
			names = append(names[:named:named], fmt.Sprintf("and %d more", len(names)-named))
		}
		parts = append(parts, fmt.Sprintf("%s in %s %s", outcome, noun, strings.Join(names, ", ")))
	}
	return strings.Join(parts, "; ")
}
