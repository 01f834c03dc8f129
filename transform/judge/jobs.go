package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// byJob judges each job of the candidate against its own results in the baseline, as a release does. Judged as one
// run, jobs would be taken to share a machine and its noise. The analysis has all their cells, and the gravest verdict.
func (j *Judge) byJob(baseline, candidate Side) (*schemas.Analysis, error) {
	h, _ := j.History() // as in Whole
	line, label := h.Order(baseline.Runs), h.Labeller(candidate.Runs)
	jobs, added, err := groupJobs(line, candidate.Runs)
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, NoBaseline(baseline.Name + " and " + candidate.Name + " have no benchmark of one key, target and platform in common")
	}
	var parts []*schemas.Analysis
	var used []*store.Run
	for _, runs := range jobs {
		run, err := j.Whole(Side{Name: candidate.Name, Runs: runs})
		if err != nil {
			return nil, err
		}
		sources, err := line.Sources(run)
		if err != nil {
			return nil, err
		}
		part, err := j.From(h, sources, run, "")
		if err != nil {
			return nil, err
		}
		relabel(part, func(target string) string { return label(&run.Manifest, target) })
		parts = append(parts, part)
		for _, source := range sources {
			used = append(used, source.Run)
		}
	}
	whole := join(parts)
	whole.Baseline.Label, whole.Candidate.Label = baseline.Name, candidate.Name
	warn := func(side Side, run *store.Run) {
		whole.Warnings = append(whole.Warnings, fmt.Sprintf("%s has nothing to hold against run %s (%s), which is left out",
			side.Name, run.Manifest.ID, strings.TrimSpace(run.Manifest.Key+" "+run.Manifest.Suite+" "+run.Manifest.MeasuredOn())))
	}
	for _, run := range added {
		warn(baseline, run)
	}
	for _, run := range baseline.Runs {
		if !slices.Contains(used, run) {
			warn(candidate, run)
		}
	}
	return whole, nil
}

// groupJobs brings together the runs that have one baseline, as a filtered run and the whole one before it do. Added are those with none.
func groupJobs(baseline *history.Line, runs []*store.Run) (jobs [][]*store.Run, added []*store.Run, err error) {
	index := map[[2]string]int{}
	for _, run := range runs {
		sources, err := baseline.Sources(run)
		if err != nil {
			return nil, nil, err
		}
		if len(sources) == 0 {
			added = append(added, run)
			continue
		}
		job := [2]string{sources[0].Run.Manifest.ID, run.Manifest.MachineName()}
		if _, known := index[job]; !known {
			index[job], jobs = len(jobs), append(jobs, nil)
		}
		jobs[index[job]] = append(jobs[index[job]], run)
	}
	return jobs, added, nil
}

func relabel(a *schemas.Analysis, label func(target string) string) {
	rename := func(target *string) {
		if *target != "" {
			*target = label(*target)
		}
	}
	for _, side := range []*schemas.Side{&a.Baseline, &a.Candidate} {
		side.Targets = slices.Clone(side.Targets)
		for i := range side.Targets {
			rename(&side.Targets[i].Label)
		}
	}
	for i := range a.Cells {
		rename(&a.Cells[i].BaselineTarget)
		rename(&a.Cells[i].CandidateTarget)
	}
	for i := range a.Geomeans {
		rename(&a.Geomeans[i].CandidateTarget)
	}
}

// join adds the other jobs' cells to the analysis with the gravest verdict.
func join(parts []*schemas.Analysis) *schemas.Analysis {
	slices.SortStableFunc(parts, func(a, b *schemas.Analysis) int {
		return cmp.Or(cmp.Compare(b.Verdict.Gravity(), a.Verdict.Gravity()), cmp.Compare(gravity(b), gravity(a)))
	})
	whole := parts[0]
	if len(parts) > 1 {
		whole.Headline += " " + whichJob(whole, len(parts))
	}
	for _, part := range parts[1:] {
		whole.Cells, whole.Cases = append(whole.Cells, part.Cells...), append(whole.Cases, part.Cases...)
		whole.Geomeans = append(whole.Geomeans, part.Geomeans...)
		for verdict, cells := range part.Counts {
			whole.Counts[verdict] += cells
		}
		for _, warning := range part.Warnings {
			if !slices.Contains(whole.Warnings, warning) {
				whole.Warnings = append(whole.Warnings, warning)
			}
		}
		addTargets(&whole.Baseline, part.Baseline.Targets)
		addTargets(&whole.Candidate, part.Candidate.Targets)
	}
	return whole
}

// gravity orders the jobs of one verdict: by their worst change or, where they pass, by the slowdown that they could have missed.
func gravity(a *schemas.Analysis) float64 {
	if cells := a.WorstFirst(func(cell *schemas.Cell) bool { return cell.Effect != "" }); len(cells) > 0 {
		return cells[0].Worsening()
	}
	if a.SensitivityPct == nil {
		return 0
	}
	return *a.SensitivityPct
}

// whichJob says that a headline tells of one job among several.
func whichJob(a *schemas.Analysis, jobs int) string {
	job := "one"
	if targets := a.Candidate.Targets; len(targets) == 1 && targets[0].Label != history.DefaultTarget {
		job = targets[0].Label + ", one"
	}
	if a.Verdict == schemas.VerdictPass {
		return fmt.Sprintf("That is %s of %d jobs, which all pass.", job, jobs)
	}
	return fmt.Sprintf("That is %s of %d jobs, and the worst.", job, jobs)
}

func addTargets(side *schemas.Side, targets []schemas.Target) {
	for _, target := range targets {
		if !slices.ContainsFunc(side.Targets, func(known schemas.Target) bool { return known.Label == target.Label }) {
			side.Targets = append(side.Targets, target)
		}
	}
}
