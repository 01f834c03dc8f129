package page

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/store"
	"benchpub/site/chart"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// choice is a run that the picker offers.
type choice struct {
	value, text, figures string
	// baseline is the value of the choice before this one, and judged the page that compares the two, if any does.
	baseline, judged string
}

type picker struct{ Baselines, Candidates []pickerOption }

type pickerOption struct {
	Value, Text, Figures, Baseline, Judged string
	Selected                               bool
}

// newPicker takes choices newest first, and opens on the first that has a baseline.
func newPicker(choices []choice) picker {
	if len(choices) < 2 {
		return picker{}
	}
	candidate, baseline := choices[0].value, choices[1].value
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.baseline != "" }); i >= 0 {
		candidate, baseline = choices[i].value, choices[i].baseline
	}
	list := func(selected string) (options []pickerOption) {
		for _, c := range choices {
			option := pickerOption{Value: c.value, Text: c.text, Figures: up + c.figures, Selected: c.value == selected}
			if c.judged != "" {
				option.Baseline, option.Judged = c.baseline, up+c.judged
			}
			options = append(options, option)
		}
		return options
	}
	return picker{list(baseline), list(candidate)}
}

func releaseChoices(all []*store.Release) []choice {
	var choices []choice
	for _, release := range slices.Backward(all) {
		for _, run := range release.Runs {
			c := choice{value: release.Name + "/" + run.ID, text: view.Join("Release "+release.Name, run.Title), figures: ReleasePath(release.Name, run.Figures)}
			previous := slices.IndexFunc(all, func(r *store.Release) bool { return r.Name == release.Previous })
			if run.Comparison != "" && previous >= 0 {
				c.baseline, c.judged = release.Previous+"/"+run.Baseline, ReleasePath(release.Name, run.Comparison)
			}
			choices = append(choices, c)
		}
	}
	return choices
}

// Compare renders the picker of any two runs or releases.
func (r *Renderer) Compare(runs []*Listed, releases []*store.Release) ([]byte, error) {
	choices := make([]choice, 0, len(runs))
	for _, l := range slices.Backward(runs) {
		m := l.Manifest
		c := choice{value: m.ID, text: view.Join(l.Release, wording.Moment(m.StartedAt), Title(m), history.Short(m.Commit)), figures: RunPath(m.ID, ".js"), baseline: l.Previous}
		if l.Change.Verdict != "" {
			c.judged = JudgedPath(m.ID)
		}
		choices = append(choices, c)
	}
	return r.render(ComparePath, "Compare", "", "compare", newPicker(append(choices, releaseChoices(releases)...)))
}

// figureCell spells a cell as an array: suite, case, parameters, metric, unit, direction, and each target's value or outcome.
type figureCell struct{ *view.Cell }

func (c figureCell) MarshalJSONTo(enc *jsontext.Encoder) (err error) {
	write := func(token jsontext.Token) { err = cmp.Or(err, enc.WriteToken(token)) }
	write(jsontext.BeginArray)
	for _, text := range [...]string{c.Suite, c.Case, c.Params.String(), c.Metric, c.Unit, string(c.Better)} {
		write(jsontext.String(text))
	}
	write(jsontext.BeginArray)
	for _, figure := range c.Figures {
		if figure.Outcome == view.Measured {
			write(jsontext.Float(figure.Value))
		} else {
			write(jsontext.String(string(figure.Outcome)))
		}
	}
	write(jsontext.EndArray)
	write(jsontext.EndArray)
	return err
}

// Figures returns the script that gives the picker a run's medians. Later sites
// load it from frozen releases, so its form must not change.
func Figures(t *view.Table) ([]byte, error) {
	data := struct {
		Machine string                  `json:"machine"`
		Dataset string                  `json:"dataset"`
		Targets []string                `json:"targets"`
		Ladders map[string]chart.Ladder `json:"ladders"`
		Cells   []figureCell            `json:"cells"`
	}{Machine: t.Manifest.Machine, Dataset: t.Manifest.Dataset.Hash, Targets: t.Targets, Ladders: map[string]chart.Ladder{}}
	for cell := range t.AllCells {
		if cell.IsTimeline() {
			continue
		}
		if data.Cells = append(data.Cells, figureCell{cell}); data.Ladders[cell.Unit] == nil {
			data.Ladders[cell.Unit] = chart.NewLadder(cell.Unit, 1)
		}
	}
	return script("benchpubFigures", data)
}

func script(global string, value any) ([]byte, error) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.EscapeForJS(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	return slices.Concat([]byte("window."+global+"="), data, []byte("\n")), err
}
