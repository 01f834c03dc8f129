package python

import (
	"cmp"
	"fmt"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

type codspeedFile struct {
	Instrument struct {
		Type string `json:"type"`
	} `json:"instrument"`
	Benchmarks []struct {
		Name  string `json:"name"`
		URI   string `json:"uri"`
		Stats struct {
			Median     draft.Number `json:"median_ns"`
			Stddev     draft.Number `json:"stdev_ns"`
			Rounds     draft.Number `json:"rounds"`
			Iterations draft.Number `json:"iter_per_round"`
		} `json:"stats"`
	} `json:"benchmarks"`
}

// ReadCodspeed reads the wall times that pytest-codspeed leaves in .codspeed.
func ReadCodspeed(in *draft.Input) error {
	var file codspeedFile
	if err := in.JSON(&file); err != nil {
		return err
	}
	if mode := file.Instrument.Type; mode != "walltime" {
		return in.Wrap(fmt.Errorf("pytest-codspeed writes no figures in its %.30q mode: run it with --codspeed-mode walltime", mode))
	}
	run := in.NewRun("codspeed")
	for _, b := range file.Benchmarks {
		calls := draft.Known(float64(b.Stats.Rounds.Int()) * float64(b.Stats.Iterations.Int()))
		detail := &schemas.Detail{Calls: calls.Int(), Stddev: b.Stats.Stddev.Value()}
		c := run.Case(cmp.Or(b.URI, b.Name), nil).Distinct(draft.Time)
		c.Add(draft.Lower(draft.Time, "ns"), detail, b.Stats.Median.Value())
	}
	return nil
}
