package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/schemas"
)

// standing is what became of a benchmark: the gravest thing that befell any of its metrics.
type standing int

const (
	notRun standing = iota
	identical
	added
	unchanged
	undecided
	improved
	accepted
	doubtful
	worse
	failing
	standings
)

func standingOf(cell *schemas.Cell) standing {
	switch {
	case cell.Effect == schemas.VerdictRegressed && Acceptable(cell):
		return worse
	case cell.Effect == schemas.VerdictRegressed:
		return failing
	case cell.Effect == schemas.VerdictAdvisory:
		return doubtful
	case cell.ReasonCode == schemas.ReasonIdentical:
		return identical
	}
	return standingByVerdict[cell.Verdict]
}

var standingByVerdict = map[schemas.CellVerdict]standing{
	schemas.CellAccepted: accepted, schemas.CellImproved: improved, schemas.CellInconclusive: undecided,
	schemas.CellUnchanged: unchanged, schemas.CellAdded: added,
}

// tally counts benchmarks by their standing.
type tally [standings]int

func (c *comparison) tally() (counts tally) {
	worst := map[[2]string]standing{}
	for _, cells := range c.ByCase() {
		clear(worst)
		for i := range cells {
			if cell := &cells[i]; !cell.Context {
				name := [2]string{cell.CandidateTarget, cell.Params.Key()}
				worst[name] = max(worst[name], standingOf(cell))
			}
		}
		for _, s := range worst {
			counts[s]++
		}
	}
	return counts
}

// others spells the benchmarks that the headline has not named: "The other 13 benchmarks did not change."
func (t tally) others() string {
	phrases := [standings][2]string{
		failing: {"failed"}, worse: {"got worse"}, doubtful: {"needs a look", "need a look"},
		accepted: {"has an accepted regression", "have accepted regressions"},
		improved: {"improved"}, undecided: {"is too noisy to tell", "are too noisy to tell"}, unchanged: {"did not change"},
		added: {"is new", "are new"}, identical: {"runs the same code as before", "run the same code as before"},
	}
	var parts []string
	total, last := 0, ""
	for s := failing; s > notRun; s-- {
		if t[s] == 0 {
			continue
		}
		last = phrases[s][0]
		if t[s] > 1 {
			last = cmp.Or(phrases[s][1], last)
		}
		total, parts = total+t[s], append(parts, fmt.Sprint(t[s], " ", last))
	}
	switch {
	case total == 0:
		return ""
	case total == 1:
		return "The other benchmark " + last + "."
	case len(parts) == 1:
		return "The other " + phrase.Count(total, "benchmark") + " " + last + "."
	}
	return "Of the other " + phrase.Count(total, "benchmark") + ", " + phrase.List(parts) + "."
}

// worst returns the most pressing cell that has a standing, or nil.
func (c *comparison) worst(s standing) *schemas.Cell {
	cells := c.WorstFirst(func(cell *schemas.Cell) bool { return !cell.Context && standingOf(cell) == s })
	if len(cells) == 0 {
		return nil
	}
	// Of a benchmark's metrics, people ask first about its time.
	if at := slices.IndexFunc(cells, func(cell *schemas.Cell) bool {
		return sameBenchmark(cell, cells[0]) && cell.Verdict == cells[0].Verdict && MetricName(cell.Metric) == "time"
	}); at >= 0 {
		return cells[at]
	}
	return cells[0]
}

// story says in a few sentences why the verdict is what it is.
func (c *comparison) story(judged int) []string {
	names, counts := NamesOf(c.Analysis), c.tally()
	lead := func(s standing, verb, more string) []string {
		counts[s]--
		sentence := names.sentence(c.worst(s), verb) + more + "."
		if c.standings() != "" {
			return []string{sentence, c.standings() + "."}
		}
		return []string{sentence, counts.others()}
	}
	switch {
	case counts[failing] > 0:
		return lead(failing, "is", "")
	case counts[worse] > 0:
		return lead(worse, "is", "")
	case len(c.faults) > 0:
		return []string{sentenceOf(c.faults[0])}
	case len(c.doubts) > 0:
		return []string{cmp.Or(c.standings(), "No regression was found") + ", but " + strings.TrimSuffix(c.doubts[0], ".") + "."}
	case counts[doubtful] > 0:
		return lead(doubtful, "may be", "")
	case judged == 0:
		return []string{"No benchmark could be judged."}
	case c.standings() != "":
		return []string{c.standings() + "."}
	case c.alone():
		return []string{c.targetsMet()}
	case counts[accepted] > 0:
		return lead(accepted, "is", ", which was accepted"+prefixed(": ", strings.TrimSuffix(c.worst(accepted).Reason, ".")))
	}
	return []string{c.noRegression(counts), c.sensitivity()}
}

func (c *comparison) noRegression(counts tally) string {
	measured := counts[unchanged] + counts[undecided] + counts[improved]
	if measured == 0 && counts[identical] > 0 {
		return "Both sides run the same code, so there was nothing to measure."
	}
	if measured == 1 && counts[undecided] == 1 && counts[identical] == 0 {
		return "No regression was found, but the benchmark is too noisy to tell."
	}
	text := "No regression in " + phrase.Count(measured, "benchmark")
	switch counts[improved] {
	case 0:
	case 1:
		text += "; " + NamesOf(c.Analysis).Sentence(c.worst(improved))
	default:
		text += fmt.Sprintf("; %d improved", counts[improved])
	}
	switch counts[undecided] {
	case 0:
	case 1:
		text += "; 1 is too noisy to tell"
	default:
		text += fmt.Sprintf("; %d are too noisy to tell", counts[undecided])
	}
	if counts[identical] > 0 {
		text += fmt.Sprintf("; the code of %d more did not change", counts[identical])
	}
	return text + "."
}

func (c *comparison) sensitivity() string {
	if c.SensitivityPct == nil || *c.SensitivityPct == 0 {
		return ""
	}
	// So large a figure comes from a few wild rounds, and its digits mean nothing.
	if *c.SensitivityPct >= 100 {
		return "Even twice the time could have been missed: measure for longer, or on a quieter machine."
	}
	return "A slowdown of " + roughly(*c.SensitivityPct) + "% would have been found."
}

func (c *comparison) targetsMet() string {
	if !slices.ContainsFunc(c.Cells, func(cell schemas.Cell) bool { return cell.Candidate != nil && hasTarget(cell) }) {
		return ""
	}
	return "Every absolute target is met."
}

func sentenceOf(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

var verdictWords = map[schemas.Verdict]string{
	schemas.VerdictPass: "Pass", schemas.VerdictAdvisory: "Worth a look", schemas.VerdictRegressed: "Regressed",
}

// headline is the verdict, a colon, and the story.
func (c *comparison) headline(judged int) string {
	verdict := verdictWords[c.Verdict]
	if c.OtherCPU {
		verdict += ", on different CPUs"
	}
	sentences := slices.DeleteFunc(append(c.story(judged), sentenceOf(c.goals())), func(sentence string) bool { return sentence == "" })
	return verdict + ": " + strings.Join(sentences, " ")
}
