package display

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/view"
)

// Comparison is an analysis as its page shows it.
type Comparison struct {
	Pill               *Pill
	Headline           Headline
	Lede, RulesSummary string
	Sides              []Side
	Warnings, Reasons  []Note
	Geomeans           []Geomean
	Rules              []wording.Fact
	Plot               *Plot
	Verdicts           []Chip
	Confidence         string
	Headings           Headings
	Rows               []Change
	// Context counts the rows that show only on request.
	Context int
	// Rest leads to the rows that the page leaves out.
	Rest    *Link
	Queries []Query
}

// Headings name the columns of the two sides, of their difference, and of the difference that does not count.
type Headings struct{ Baseline, Candidate, Change, Budget string }

// Side is the baseline or the candidate.
type Side struct {
	Role  string
	Name  Link
	Facts []Link
}

// Chip filters the rows by one verdict.
type Chip struct {
	Pill
	Value string
	Count int
}

// Geomean is the mean change of one metric.
type Geomean struct{ Name, Value, Note string }

// Query is an example of what a case sends.
type Query struct{ Case, Tier, Text string }

// Change is one row of a comparison.
type Change struct {
	Class, Verdict, Case, Detail, Metric string
	Baseline, Candidate, Change          Number
	Interval, Budget                     string
	Pill                                 *Pill
	// Gravity sorts the verdicts.
	Gravity int
	// Footnote stands for a Reason that many rows give.
	Reason, Footnote string
}

// NewComparison words an analysis. Root leads to the top of a site that has a page for each side's run, and is empty without one.
func NewComparison(a *schemas.Analysis, root string) *Comparison {
	p := &Comparison{Pill: Verdict(a.Verdict), Warnings: warningsOf(a), Confidence: fmt.Sprintf("%g%%", a.ConfidencePct)}
	before, after := wording.SideTitles(a)
	p.Sides = []Side{newSide(before, &a.Baseline, root), newSide(after, &a.Candidate, root)}
	p.Headings = Headings{"Before", "After", "Change", "Allowed"}
	headline := a.Headline
	if a.Rivals {
		p.Headings = Headings{engineOr(&a.Baseline, "Baseline"), engineOr(&a.Candidate, "Rival"), "Ratio", "Tied within"}
		headline = withEngineNames(a)
	}
	if len(a.Baseline.Targets) == 0 {
		p.Sides = p.Sides[1:]
	}
	if a.Rivals && a.Verdict == schemas.VerdictPass {
		p.Pill = nil // the slower of two engines has passed nothing
	}
	if a.OtherCPU {
		p.Warnings = slices.Insert(p.Warnings, 0, Warn.Note("", wording.OtherCPU(a)))
	}
	gist, detail := GistAndDetail(headline)
	p.Headline, p.Lede = NewHeadline(gist), detail
	const mostGeomeans = 12
	for _, g := range a.Geomeans[:min(len(a.Geomeans), mostGeomeans)] {
		name := view.Join(wording.Target(a, g.CandidateTarget), view.Metric(g.Metric), phrase.Count(g.Cells, "figure"))
		move := units.Format(g.Baseline, g.Unit) + " → " + units.Format(g.Candidate, g.Unit)
		p.Geomeans = append(p.Geomeans, Geomean{name, units.FormatChange(g.DeltaPct), move})
	}
	for _, note := range a.Cases {
		if note.Query != "" {
			p.Queries = append(p.Queries, Query{note.Case, note.Tier, note.Query})
		}
	}
	cells := a.WorstFirst(func(*schemas.Cell) bool { return true })
	var common schemas.Params
	for i, c := range cells {
		if i == 0 {
			common = c.Params
		}
		common = view.Shared(common, c.Params)
	}
	p.describeRules(a, common)
	p.tabulate(a, cells, common)
	p.Plot = newPlot(a, cells, common)
	return p
}

// warningsOf sets apart the target that a warning starts with, since a label must keep its letter case.
func warningsOf(a *schemas.Analysis) []Note {
	notes := Warnings(a.Warnings)
	for i, warning := range a.Warnings {
		subject, message, found := strings.Cut(warning, ": ")
		label, rest, _ := strings.Cut(subject, " ")
		for _, target := range slices.Concat(a.Baseline.Targets, a.Candidate.Targets) {
			if found && target.Label == label && !strings.Contains(rest, " ") {
				notes[i] = Warn.Note(view.Join(view.TargetName(&target), rest), message)
			}
		}
	}
	return notes
}

// engineOr names a side after its engine, if it has only one.
func engineOr(s *schemas.Side, role string) string {
	if len(s.Targets) != 1 {
		return role
	}
	return view.TargetName(&s.Targets[0])
}

// withEngineNames respells the labels in the headline of rivals as the rest of the site does.
func withEngineNames(a *schemas.Analysis) string {
	headline := a.Headline
	for _, rival := range a.Candidate.Targets {
		for _, baseline := range a.Baseline.Targets {
			labels, names := rival.Label+" against "+baseline.Label, view.TargetName(&rival)+" against "+view.TargetName(&baseline)
			headline = strings.Replace(headline, " "+labels+" ", " "+names+" ", 1)
		}
	}
	return headline
}

func newSide(role string, s *schemas.Side, root string) Side {
	shown := Side{Role: role, Name: Link{Text: s.Label}, Facts: Links(Link{Text: wording.Moment(s.StartedAt)})}
	if len(s.Targets) == 1 && s.Targets[0].Label == s.Label {
		shown.Name.Text = view.TargetName(&s.Targets[0])
	}
	if len(shown.Facts) > 0 && s.Label != "" && strings.HasPrefix(s.Commit, s.Label) { // the facts end with the commit
		shown.Name, shown.Facts = shown.Facts[0], nil
	}
	if s.Run != "" && root != "" {
		shown.Name.URL = root + RunPath(s.Run, ".html")
	}
	for _, fact := range wording.Side(s) {
		link := Link{Text: fact}
		if strings.HasPrefix(fact, "commit ") {
			link.URL = Commit(&s.Origin).URL
		}
		shown.Facts = append(shown.Facts, link)
	}
	return shown
}

func (p *Comparison) describeRules(a *schemas.Analysis, common schemas.Params) {
	p.RulesSummary = "How the figures were judged"
	for _, threshold := range a.Gate.Thresholds {
		p.Rules = append(p.Rules, wording.Fact{Name: threshold.Scope, Value: wording.Threshold(threshold)})
	}
	if len(p.Rules) > 0 {
		p.RulesSummary = "Allowed change: " + p.Rules[0].Value
	}
	if len(p.Rules) > 1 {
		p.RulesSummary += ", and " + phrase.Count(len(p.Rules)-1, "more rule")
	}
	p.Rules = append(p.Rules, wording.Facts(
		wording.Fact{Name: "settings", Value: wording.Gate(a)},
		wording.Fact{Name: "measuring took", Value: wording.Elapsed(a)},
		wording.Fact{Name: "parameters of every row", Value: common.String()},
	)...)
}

func (p *Comparison) tabulate(a *schemas.Analysis, cells []*schemas.Cell, common schemas.Params) {
	order, footnotes := schemas.CellVerdicts(), p.footnotes(cells)
	pills := map[schemas.CellVerdict]*Pill{}
	var pager Pager
	p.Rows = make([]Change, len(cells))
	for i, c := range cells {
		if pills[c.Verdict] == nil {
			pills[c.Verdict] = CellSign(c.Verdict).Pill(wording.Verdict(c.Verdict))
		}
		p.Rows[i] = Change{
			Class: pager.Class(c.Context), Verdict: string(c.Verdict), Case: c.Case, Metric: view.Metric(c.Metric),
			Detail:    view.Join(view.Telling(c.Params, common), wording.Target(a, c.CandidateTarget)),
			Baseline:  NewNumber(wording.Value(c.Baseline, c.Unit), c.Baseline),
			Candidate: NewNumber(wording.Value(c.Candidate, c.Unit), c.Candidate),
			Change:    NewNumber(wording.Change(c), c.DeltaPct), Interval: wording.Interval(c), Budget: wording.Guard(c),
			Pill: CellSign(c.Verdict).Pill(wording.CellVerdict(c)), Gravity: slices.Index(order, c.Verdict), Footnote: footnotes[c.Reason],
		}
		if footnotes[c.Reason] == "" {
			p.Rows[i].Reason = c.Reason
		}
	}
	p.Context = pager.Context
	for _, verdict := range order {
		if pill := pills[verdict]; pill != nil {
			p.Verdicts = append(p.Verdicts, Chip{*pill, string(verdict), a.Counts[verdict]})
		}
	}
}

// footnotes numbers the reasons that many cells give, so that each is said once.
func (p *Comparison) footnotes(cells []*schemas.Cell) map[string]string {
	const often, most = 4, 6
	counts, numbers := map[string]int{}, map[string]string{}
	for _, c := range cells {
		if c.Context { // its row is hidden at first, and a note would be of nothing in sight
			continue
		}
		counts[c.Reason]++
		if counts[c.Reason] == often && c.Reason != "" && len(numbers) < most {
			numbers[c.Reason] = strconv.Itoa(len(numbers) + 1)
			p.Reasons = append(p.Reasons, Sign{"calm", numbers[c.Reason]}.Note(wording.Verdict(c.Verdict), c.Reason))
		}
	}
	return numbers
}

// Plot is the chart of the gravest changes.
type Plot struct {
	Title, Subject, Note string
	// Spec is the JSON of its plotted changes, which the script lays out.
	Spec string
	Rows int
}

// plotted is one row of a Plot, in percent.
type plotted struct {
	Label  string   `json:"label"`
	Text   string   `json:"text"`
	Tone   string   `json:"tone"`
	Delta  float64  `json:"delta"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	Budget float64  `json:"budget"`
}

// A plot shows at most plottedChanges, with room among them for plottedGains that improved.
const plottedChanges, plottedGains = 16, 5

func newPlot(a *schemas.Analysis, cells []*schemas.Cell, common schemas.Params) *Plot {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c *schemas.Cell) bool { return c.Context || c.DeltaPct == nil || !c.Measured() })
	if len(cells) == 0 {
		return nil
	}
	plot := &Plot{Title: "Changes", Subject: "worst first"}
	plot.Note = fmt.Sprintf("A dot is the change, its line the %g%% interval, and the grey band the change that is allowed.", a.ConfidencePct)
	if a.Rivals {
		plot.Title = "Differences"
		plot.Note = fmt.Sprintf("A dot is the difference from the baseline, its line the %g%% interval, and the grey band a tie.", a.ConfidencePct)
	}
	plot.Note += " The axis shrinks as it leaves zero, so that small figures show beside vast ones."
	if len(cells) > plottedChanges {
		plot.Subject = fmt.Sprintf("%d of %d, worst first", plottedChanges, len(cells))
		gains := slices.DeleteFunc(slices.Clone(cells[plottedChanges-plottedGains:]), func(c *schemas.Cell) bool {
			return c.Verdict != schemas.CellImproved && c.Verdict != schemas.CellFaster
		})
		gains = gains[:min(len(gains), plottedGains)]
		cells = slices.DeleteFunc(cells, func(c *schemas.Cell) bool { return slices.Contains(gains, c) })
		cells = append(cells[:plottedChanges-len(gains)], gains...)
	}
	oneMetric := !slices.ContainsFunc(cells, func(c *schemas.Cell) bool { return c.Metric != cells[0].Metric })
	if oneMetric {
		plot.Subject = view.Join(view.Metric(cells[0].Metric), plot.Subject)
	}
	changes := make([]plotted, len(cells))
	for i, c := range cells {
		sign := CellSign(c.Verdict)
		label := view.Join(wording.Target(a, c.CandidateTarget), c.Case, view.Telling(c.Params, common))
		if !oneMetric {
			label = view.Join(label, view.Metric(c.Metric))
		}
		changes[i] = plotted{
			Label: label, Text: wording.Change(c) + "  " + sign.Glyph + " " + wording.CellVerdict(c), Tone: sign.Tone,
			Delta: *c.DeltaPct, Low: c.DeltaLowPct, High: c.DeltaHighPct, Budget: c.BudgetPct,
		}
	}
	spec, _ := json.Marshal(map[string]any{"changes": changes}, jsontext.AllowInvalidUTF8(true)) // an analysis holds only finite numbers
	plot.Spec, plot.Rows = string(spec), len(changes)
	return plot
}
