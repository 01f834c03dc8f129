// Package upstream reads the result files of the projects that the rdf, vector
// and memory suites follow, under the names that those suites use.
package upstream

import (
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type trainmark struct {
	Framework string       `json:"framework"`
	Scale     string       `json:"scale"`
	Operation string       `json:"operation"`
	Seconds   any          `json:"seconds"`
	PeakMB    draft.Number `json:"peak_mb"`
}

// ReadTrainmarks reads trainmarks' results. Each framework is a target.
func ReadTrainmarks(in *draft.Input) error {
	run := in.NewRun("rdf")
	run.Manifest.Leaderboard = &schemas.Leaderboard{Metrics: []string{draft.Time}, Tabs: "scale", Toggle: "phase", Memory: "peak_memory"}
	run.Finding("unchecked_answers", "trainmarks does not check the answers that it times.")
	return in.JSON(new(draft.Elements(in, func(row *trainmark) error {
		c := draft.Case{Run: run, Target: run.AddTarget(schemas.Target{Label: row.Framework, Engine: row.Framework}), Name: row.Operation}
		c = c.With("scale", row.Scale)
		if query, isQuery := strings.CutPrefix(row.Operation, "query_"); isQuery {
			name, isCold := strings.CutSuffix(query, "_cold")
			c.Name, c.Params = name, c.Params.With("phase", map[bool]string{true: "cold", false: "warm"}[isCold])
		}
		if row.Operation != "peak_memory" {
			row.addTime(c)
		}
		// Its scripts measure memory in three ways, and the file does not say which.
		if row.PeakMB.Value() > 0 {
			c.Add(draft.Lower("peak_memory", "MB").AsContext(), &schemas.Detail{Basis: "as trainmarks reports it"}, row.PeakMB.Value())
		}
		return nil
	})))
}

func (row trainmark) addTime(c draft.Case) {
	time := draft.Lower(draft.Time, units.Seconds)
	if seconds, isNumber := row.Seconds.(float64); isNumber {
		c.Add(time, nil, seconds)
		return
	}
	text := draft.Text(row.Seconds)
	if seconds, isNumber := schemas.Scalar(text).(float64); isNumber {
		c.Add(time, nil, seconds)
		return
	}
	switch strings.ToUpper(text) {
	case "N/A":
		c.Fail(time, schemas.StatusUnsupported, "trainmarks marks it N/A")
	case "TIMEOUT":
		c.Fail(time, schemas.StatusTimeout, "")
	case "":
		c.Fail(time, schemas.StatusFailed, "the file has null for it")
	default:
		c.Fail(time, schemas.StatusFailed, text)
	}
}
