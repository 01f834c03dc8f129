package rust

import (
	"cmp"
	"strings"

	"benchpub/collect/importer/draft"
)

const (
	// gungraunOpening starts each line of --output-format=json, whose members are in the order of their names.
	gungraunOpening = `{"baselines":`
	// gungraunPretty starts a line of --output-format=pretty-json.
	gungraunPretty = `"benchmark_exe": `
)

type gungraunSummary struct {
	Version  string `json:"version"`
	Path     string `json:"module_path"`
	ID       string `json:"id"`
	Profiles []struct {
		Tool string `json:"tool"`
		// Data is in layout 7, and Summaries in layout 6.
		Data struct {
			Total struct {
				Metrics map[string]gungraunMetric `json:"metrics"`
			} `json:"total"`
		} `json:"data"`
		Summaries struct {
			Total struct {
				// ByKind has one member, or is the text "None".
				ByKind any `json:"summary"`
			} `json:"total"`
		} `json:"summaries"`
	} `json:"profiles"`
}

type gungraunMetric struct {
	Values struct {
		New draft.Number `json:"new"`
	} `json:"values"`
}

// readGungraun reads the JSON of one benchmark, under the names that its printed form has.
func (l *log) readGungraun(line draft.Line) {
	var summary gungraunSummary
	err := draft.DecodeJSON(l.run.File, line.Number, line.Text, &summary)
	if summary.Version != "6" && summary.Version != "7" && (err == nil || summary.Version != "") {
		l.err = cmp.Or(l.err, (&draft.Input{Name: l.run.File}).UnknownLayout("gungraun", cmp.Or(summary.Version, "0")))
		return
	}
	if err != nil {
		l.run.Fault(err.Error())
		l.run.CutShort(line.Number, "a benchmark's JSON is broken")
		return
	}
	c := l.caseOf(strings.TrimSpace(summary.Path + " " + summary.ID))
	for _, profile := range summary.Profiles {
		for _, counter := range counters {
			value := cmp.Or(profile.Data.Total.Metrics[counter.key].Values.New, layout6(profile.Summaries.Total.ByKind, counter.key))
			c.Optional(counter.metric(profile.Tool), value.Value())
		}
	}
}

// layout6 finds a counter's new value in {KIND: {KEY: {"metrics": {"Left": {"Int": 5}}}}}. With a baseline, "Both" has the new and the old.
func layout6(byKind any, key string) draft.Number {
	member := func(object any, name string) any {
		members, _ := object.(map[string]any)
		return members[name]
	}
	kinds, _ := byKind.(map[string]any)
	for _, kind := range kinds {
		sides := member(member(kind, key), "metrics")
		side := member(sides, "Left")
		if both, _ := member(sides, "Both").([]any); len(both) > 0 {
			side = both[0]
		}
		if value, found := member(side, "Int").(float64); found {
			return draft.Known(value)
		}
	}
	return draft.Number{}
}
