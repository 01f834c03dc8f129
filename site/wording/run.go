package wording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// Moment spells a time, in UTC so that every build says the same. It is empty for a file that gives none.
func Moment(t time.Time) string {
	if t.Unix() <= 0 {
		return ""
	}
	return t.UTC().Format("2 Jan 2006, 15:04 UTC")
}

// Suite names what a run measured: its suite or, lacking one, the format that it came in.
func Suite(m *schemas.Manifest) string { return cmp.Or(m.Suite, m.Source, "benchmarks") }

// Targets lists a run's targets, or is empty for an import that named none.
func Targets(m *schemas.Manifest) string {
	if text := strings.Join(m.Labels(), ", "); text != "default" {
		return text
	}
	return ""
}

// Column heads a target's figures. The label of an import that named none would mean nothing there.
func Column(t *view.Table, target string) string {
	if Targets(t.Manifest) == "" {
		return "Result"
	}
	return t.Name(target)
}

// RunHeadline says what a run found, and then what that rests on. Board is nil for a run with no ranking.
func RunHeadline(t *view.Table, board *rank.Board) (headline, lede string) {
	failed := 0
	var metrics []string
	for _, c := range t.Cases {
		if slices.ContainsFunc(c.Cells, func(cell view.Cell) bool {
			return slices.ContainsFunc(cell.Figures, func(f view.Figure) bool { return f.Outcome.Failed() })
		}) {
			failed++
		}
		for _, cell := range c.Cells {
			if cell.Gates() && len(metrics) <= mostMetrics && !slices.Contains(metrics, cell.Metric) {
				metrics = append(metrics, cell.Metric)
			}
		}
	}
	if board != nil {
		lede = RankedBy(t, board)
		if slices.ContainsFunc(t.Manifest.Findings, func(f schemas.Finding) bool { return f.Severe }) {
			lede += " Some figures are spoiled: read the caveats before quoting this."
		}
		return BoardHeadline(t, board), lede
	}
	headline = phrase.Count(len(t.Cases), "case") + " measured"
	if failed > 0 {
		headline = fmt.Sprintf("%d of %s did not succeed", failed, phrase.Count(len(t.Cases), "case"))
	}
	if len(t.Cases) == 0 {
		headline = "Nothing measured"
	}
	if len(metrics) > 0 {
		lede = phrase.Join(": ", phrase.Join(" of ", view.Sentence(Metrics(metrics)), Targets(t.Manifest)), extent(t, metrics)) + "."
	}
	return headline, lede
}

// BoardHeadline says who leads a ranking, by the engines' own names.
func BoardHeadline(t *view.Table, board *rank.Board) string {
	named := *board
	named.Entries = slices.Clone(board.Entries)
	for i := range named.Entries {
		named.Entries[i].Target = t.Name(named.Entries[i].Target)
	}
	return named.Headline()
}

// RankedBy says what a ranking rests on.
func RankedBy(t *view.Table, board *rank.Board) string {
	scope := phrase.Join(" at ", phrase.Count(board.Cells, "measurement"), view.Telling(board.Params, t.Common))
	return fmt.Sprintf("By the geometric mean of %s, over %s.", Metrics(board.Metrics), scope)
}

// extent spells the range of the first metric's figures.
func extent(t *view.Table, metrics []string) string {
	var span view.Span
	unit := ""
	for cell := range t.AllCells {
		for i, figure := range cell.Figures {
			if cell.Metric == metrics[0] && figure.Outcome == view.Measured && cell.Records[i].Unit == cmp.Or(unit, cell.Unit) {
				unit = cell.Records[i].Unit
				span.Add(figure.Value)
			}
		}
	}
	if unit == "" {
		return ""
	}
	text := units.Format(span.Most, unit)
	if least := units.Format(span.Least, unit); least != text {
		text = "from " + least + " to " + text
	}
	if len(metrics) > 1 {
		return view.Metric(metrics[0]) + " " + text
	}
	return text
}

const mostMetrics = 3

// Metrics lists a few metrics in words.
func Metrics(names []string) string {
	if len(names) > mostMetrics {
		names = append(slices.Clone(names[:mostMetrics]), "others")
	}
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = view.Metric(name)
	}
	return phrase.List(plain)
}

// Fact is one named value.
type Fact struct{ Name, Value string }

// Facts drops those with no value.
func Facts(all ...Fact) []Fact {
	return slices.DeleteFunc(all, func(fact Fact) bool { return fact.Value == "" })
}

// SortedFacts lists a map by name.
func SortedFacts(values map[string]string) []Fact {
	var facts []Fact
	for _, name := range slices.Sorted(maps.Keys(values)) {
		facts = append(facts, Fact{name, values[name]})
	}
	return Facts(facts...)
}

// Environment lists the main facts of where a run was measured, and on what.
func Environment(t *view.Table) []Fact {
	m := t.Manifest
	var machines []string
	for _, shard := range m.Shards {
		if text := Machine(shard.Host); !slices.Contains(machines, text) {
			machines = append(machines, text)
		}
	}
	facts := []Fact{
		{"Machine", cmp.Or(phrase.Join("; ", machines...), m.Machine, "not recorded")},
		{"System", phrase.Join(" ", m.Host().OS, m.Host().Kernel, m.Host().Arch)},
		{"Dataset", m.Dataset.Name}, {"Parameters", t.Common.String()}, {"Profile", m.Profile}, {"Imported from", m.Source}, {"Branch", m.Branch},
	}
	if took := m.FinishedAt.Sub(m.StartedAt).Round(time.Second); took > 0 {
		facts = append(facts, Fact{"Took", took.String()})
	}
	if Moment(m.StartedAt) != "" {
		facts = append(facts, Fact{"Run", m.ID})
	}
	return Facts(facts...)
}

// Machine spells a host's hardware.
func Machine(h schemas.Host) string {
	text := h.CPU
	if h.Cores > 0 {
		text = phrase.Join(", ", text, phrase.Count(h.Cores, "core"))
	}
	if h.MemoryBytes > 0 {
		text = phrase.Join(", ", text, units.Format(float64(h.MemoryBytes), units.Bytes))
	}
	return text
}

// OneEngine reports whether a run's targets are versions of one thing. Between rival engines, "regressed" means nothing.
func OneEngine(m *schemas.Manifest) bool {
	return m.Judging != schemas.Judging{} ||
		len(m.Targets) <= 2 && !slices.ContainsFunc(m.Targets, func(t schemas.Target) bool { return t.Engine != m.Targets[0].Engine })
}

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

// Wobble spells how far a figure's rounds lie from it, or is empty where they agree.
func Wobble(f view.Figure, unit string) string {
	if f.Outcome != view.Measured || f.High <= f.Low || f.Value == 0 {
		return ""
	}
	if unit == units.Ratio { // a percentage of a percentage would be misread
		return "±" + strconv.FormatFloat(50*(f.High-f.Low), 'f', 1, 64) + " pt"
	}
	pct := 50 * (f.High - f.Low) / max(f.Value, -f.Value)
	if pct < 0.5 {
		return "±<1%"
	}
	return "±" + strconv.FormatFloat(pct, 'f', 0, 64) + "%"
}

// Goal spells a record's absolute target.
func Goal(record *schemas.Record) string {
	bound := "at most "
	if record.Better == schemas.Higher {
		bound = "at least "
	}
	return bound + units.Format(*record.Extra.Goal, record.Unit)
}

// Place spells an entry's rank, with an equals sign for a tie.
func Place(entry rank.Entry) string {
	if entry.Tied {
		return strconv.Itoa(entry.Rank) + "="
	}
	return strconv.Itoa(entry.Rank)
}

// Score spells an entry's score, which is zero for one that completed nothing.
func Score(score float64) string {
	if score == 0 {
		return None
	}
	return rank.Times(score)
}

// Reference spells a figure published elsewhere, after its label.
func Reference(r schemas.Reference) string {
	text := view.Metric(r.Metric) + " of " + units.Format(r.Value, r.Unit)
	if !r.Comparable {
		text += ", not comparable with this run"
	}
	return phrase.Join(". ", text, r.Note)
}

// Engines tabulates what the targets are: a row of values for each, under the
// columns that say something. Facts that are long or rare are left for a page's details.
func Engines(m *schemas.Manifest) (columns []string, values [][]string) {
	const mostColumns, longestValue = 6, 40
	values = make([][]string, len(m.Targets))
	add := func(name string, value func(schemas.Target) string) {
		said, long, known := false, false, 0
		for _, target := range m.Targets {
			if value(target) != "" {
				known++
			}
			said, long = said || value(target) != "" && value(target) != view.TargetName(&target), long || len(value(target)) > longestValue
		}
		if !said || (long || 2*known <= len(m.Targets)) && name != "version" || len(columns) == mostColumns {
			return
		}
		columns = append(columns, view.Sentence(view.Words(name)))
		for i, target := range m.Targets {
			values[i] = append(values[i], cmp.Or(value(target), None))
		}
	}
	add("engine", func(t schemas.Target) string { return view.EngineName(t.Engine) })
	add("version", func(t schemas.Target) string { return t.Version })
	facts := map[string]string{}
	for _, target := range m.Targets {
		maps.Copy(facts, target.Facts)
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		add(name, func(t schemas.Target) string { return t.Facts[name] })
	}
	return columns, values
}
