package page

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"benchpub/content"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/prose"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// Run is what a run's page is made from.
type Run struct {
	Path  string
	Run   *store.Run
	Table *view.Table
	Past  view.Past
	// Targets judges the run's own targets, and is nil where there is nothing to judge.
	Targets *schemas.Analysis
	// Previous is the id of the run before, if the site has one.
	Previous string
	// Judged says that the comparison with it has a page.
	Judged bool
	// Sources are the runs that a leaderboard of several was put together from.
	Sources []*schemas.Manifest
	// JSONL and CSV go inside a page that stands alone.
	JSONL, CSV []byte
}

// Summary is what lists say of a run. Builds keep it, so it holds no markup.
type Summary struct {
	Headline string  `json:"headline"`
	Lede     string  `json:"lede,omitempty"`
	Places   []Place `json:"places,omitempty"`
	// Doubts counts the caveats, and Severe the severe ones among them.
	Doubts int `json:"doubts,omitzero"`
	Severe int `json:"severe,omitzero"`
	// Gate is the verdict on the run's own targets, where they are versions of one thing.
	Gate Judgement `json:"gate,omitzero"`
	// Judged says that its targets have a comparison, whatever they are.
	Judged bool `json:"judged,omitzero"`
}

// Judgement is the outcome of a comparison.
type Judgement struct {
	Verdict  schemas.Verdict `json:"verdict"`
	Headline string          `json:"headline"`
}

type titled struct {
	Title   string
	Body    template.HTML
	Facts   []wording.Fact
	Figures []*figure
}

type target struct {
	Label, Name, Look string
	Values            []string
}

type engines struct {
	Columns []string
	Rows    []target
}

type download struct {
	Format, Name string
	URL          template.URL
}

// caseNote says what a case does.
type caseNote struct {
	wording.CaseNote
	Name, Rules string
	Prose       template.HTML
}

type runPage struct {
	hero
	// Doubt is the chief one of Findings.
	Doubt                              *display.Note
	Facts                              []wording.Fact
	Engines                            *engines
	Details, Notes, Sections           []titled
	Findings, MoreFindings, References []display.Note
	Chips                              []target
	Presets                            []option
	Switches                           []segments
	Boards                             []*board
	// Featured are the charts that say most about the run.
	Featured  []*figure
	Cases     []caseNote
	Downloads []download
	Table     *display.Results
	// Grids says that the boards show their own figures. TableFirst says that these would be the whole table.
	Grids, TableFirst bool
	// Long says that the page has enough cases to search its charts.
	Long bool
}

const fewCases = 12

// eachVerdict leads from a run to the page that judges its targets.
const eachVerdict = "The verdict on each figure"

// Summarize returns what lists say of a run. Targets is as in Run.
func Summarize(t *view.Table, targets *schemas.Analysis) Summary {
	return summarize(t, rank.Main(t, rankingsOf(t)), wording.Findings(t), targets)
}

func rankingsOf(t *view.Table) []rank.Board {
	if history.IsChange(t.Manifest) {
		return nil
	}
	return rank.Boards(t)
}

func summarize(t *view.Table, main *rank.Board, findings []schemas.Finding, targets *schemas.Analysis) Summary {
	summary := Summary{Places: placesOf(t, main), Doubts: len(findings), Judged: targets != nil}
	summary.Places = summary.Places[:min(len(summary.Places), podiumSize)]
	summary.Headline, summary.Lede = wording.RunHeadline(t, main)
	summary.Severe = len(slices.DeleteFunc(slices.Clone(findings), func(f schemas.Finding) bool { return !f.Severe }))
	if targets != nil && wording.OneEngine(t.Manifest) {
		summary.Gate = Judgement{targets.Verdict, targets.Headline}
		if history.IsChange(t.Manifest) {
			summary.Headline, summary.Lede = display.GistAndDetail(targets.Headline)
		}
	}
	return summary
}

// Run renders a run's page, and returns what lists say of it.
func (r *Renderer) Run(in Run) ([]byte, Summary, error) {
	t, m := in.Table, &in.Run.Manifest
	rankings, findings := rankingsOf(t), wording.Findings(t)
	summary := summarize(t, rank.Main(t, rankings), findings, in.Targets)
	p := &runPage{hero: r.runHero(in, summary), Facts: wording.Environment(t), Switches: switches(t), Downloads: r.downloads(in)}
	r.describeTargets(p, m)
	describeFindings(p, t, findings)
	describeCases(p, t)
	for _, name := range m.Notes {
		if markdown, found := content.Note(name); found {
			title, body := prose.SplitTitle(markdown)
			p.Notes = append(p.Notes, titled{Title: cmp.Or(title, name), Body: template.HTML(prose.HTML(body))})
		}
	}
	if err := r.plot(p, in, rankings); err != nil {
		return nil, summary, err
	}
	p.Boards = r.boards(in.Run, t, rankings)
	p.Table = display.NewResults(t, display.ResultsOptions{Controls: true, Linked: true, Look: r.look})
	p.TableFirst = history.IsChange(m)
	gridded := func(b *board) bool { return b.Grid != nil }
	if slices.ContainsFunc(p.Boards, gridded) {
		p.TableFirst = len(p.Boards) == 1 && len(p.Boards[0].Grid.Rows) == len(p.Table.Rows)-p.Table.Context
		p.Grids = !p.TableFirst
	}
	p.Long = len(t.Cases) > fewCases && len(p.Sections) > 0
	page, err := r.render(in.Path, view.Join(Title(m), wording.Moment(m.StartedAt)), summary.Headline, "run", p)
	return page, summary, err
}

func describeFindings(p *runPage, t *view.Table, findings []schemas.Finding) {
	p.Findings = display.Findings(t, findings)
	if len(findings) > 0 {
		const open = 6
		end := min(len(findings), open)
		p.Doubt, p.Findings, p.MoreFindings = &p.Findings[0], p.Findings[:end], p.Findings[end:]
	}
	for _, reference := range t.Manifest.References {
		p.References = append(p.References, display.Calm.Note(reference.Label, wording.Reference(reference)))
	}
}

func describeCases(p *runPage, t *view.Table) {
	notes, _ := wording.CaseNotes(t)
	for i, note := range notes {
		if !note.Expands() {
			continue
		}
		shown := caseNote{CaseNote: note, Name: t.Cases[i].Name, Prose: template.HTML(prose.HTML(note.Markdown))}
		for _, fact := range wording.SortedFacts(note.Policy) {
			shown.Rules = view.Join(shown.Rules, view.Words(fact.Name)+" "+fact.Value)
		}
		p.Cases = append(p.Cases, shown)
	}
}

// describeTargets fills in the chips, the table of engines and the folded details.
func (r *Renderer) describeTargets(p *runPage, m *schemas.Manifest) {
	columns, values := wording.Engines(m)
	var targets []target
	for i, t := range m.Targets {
		targets = append(targets, target{t.Label, view.TargetName(&t), r.look(t.Label), values[i]})
		facts := maps.Clone(t.Facts)
		maps.DeleteFunc(facts, func(name, _ string) bool { return slices.Contains(columns, view.Sentence(view.Words(name))) })
		p.addDetails(view.TargetName(&t), slices.Concat(wording.SortedFacts(facts), wording.SortedFacts(t.Settings)))
	}
	if len(columns) > 0 {
		p.Engines = &engines{columns, targets}
	}
	if len(targets) > 1 {
		p.Chips, p.Presets = targets, r.presets(m)
	}
	p.addDetails("Dataset", append(wording.SortedFacts(m.Dataset.Facts), wording.Fact{Name: "hash", Value: m.Dataset.Hash}))
	for _, shard := range m.Shards {
		title, host := "Machine", shard.Host
		facts := []wording.Fact{{Name: "key", Value: m.Machine}, {Name: "SIMD", Value: strings.Join(host.SIMD, " ")}}
		if len(m.Shards) > 1 {
			title, facts[0] = fmt.Sprintf("Machine %d", shard.Index), wording.Fact{Name: "hardware", Value: wording.Machine(host)}
		}
		if host.CompetingLoad > 0 {
			facts = append(facts, wording.Fact{Name: "competing load", Value: fmt.Sprintf("%.1f cores", host.CompetingLoad)})
		}
		p.addDetails(title, append(facts, wording.SortedFacts(host.Facts)...))
	}
}

func (p *runPage) addDetails(title string, facts []wording.Fact) {
	facts = wording.Facts(facts...)
	if len(facts) > 0 {
		p.Details = append(p.Details, titled{Title: title, Facts: facts})
	}
}

// plot prepares the charts. Those of the first view that draws a frontier are featured.
func (r *Renderer) plot(p *runPage, in Run, rankings []rank.Board) error {
	tradeoffs := view.Section{Title: rank.TradeoffsTitle}
	for i := range rankings {
		tradeoffs.Charts = append(tradeoffs.Charts, rankings[i].Tradeoffs()...)
	}
	for _, c := range tradeoffs.Charts {
		for i := range c.Lines {
			line := &c.Lines[i]
			line.Name, line.Points[0].Mark = in.Table.Name(line.Target), in.Table.Name(line.Target)
		}
	}
	featured := ""
	for _, section := range append(view.Resolve(in.Table, in.Past), tradeoffs) {
		figures, err := r.figures(in.Table, section.Charts, in.Run.Manifest.Leaderboard)
		if err != nil {
			return err
		}
		rest := titled{Title: cmp.Or(section.Title, "Charts")}
		for i, c := range section.Charts {
			if c.Frontier && c.Title == cmp.Or(featured, c.Title) {
				featured, figures[i].Large = c.Title, true
				p.Featured = append(p.Featured, figures[i])
			} else {
				rest.Figures = append(rest.Figures, figures[i])
			}
		}
		if rest.Figures != nil {
			p.Sections = append(p.Sections, rest)
		}
	}
	return nil
}

func (r *Renderer) downloads(in Run) []download {
	if len(in.Sources) > 0 {
		return nil
	}
	id := in.Run.Manifest.ID
	jsonl, csv := template.URL(up+RunPath(id, ".jsonl")), template.URL(up+RunPath(id, ".csv"))
	if r.Site.Alone {
		jsonl, csv = dataURL("application/jsonl", in.JSONL), dataURL("text/csv", in.CSV)
	}
	return []download{{"JSONL", id + ".jsonl", jsonl}, {"CSV", id + ".csv", csv}}
}
