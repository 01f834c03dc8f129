package wording

import (
	"cmp"
	"fmt"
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

// OneEngine reports whether a run's targets are versions of one thing. Between rival engines, "regressed" means nothing.
func OneEngine(m *schemas.Manifest) bool {
	return m.Judging != schemas.Judging{} ||
		len(m.Targets) <= 2 && !slices.ContainsFunc(m.Targets, func(t schemas.Target) bool { return t.Engine != m.Targets[0].Engine })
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
