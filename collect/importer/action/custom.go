// Package action reads the files of continuous benchmarking services: the custom
// JSON and data.js of github-action-benchmark, and Nyrkiö's results.
package action

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

// customSuite holds the results that no known harness measured.
const customSuite = "custom"

type bench struct {
	Name  string       `json:"name"`
	Value draft.Number `json:"value"`
	Unit  string       `json:"unit"`
	Range any          `json:"range"`
	Extra any          `json:"extra"`
}

// ReadCustom makes a reader of the custom JSON. The file does not say which way is
// better, so without a direction each entry's unit decides.
func ReadCustom(better schemas.Direction) func(*draft.Input) error {
	return func(in *draft.Input) error {
		run, seen := in.NewRun(customSuite), namesakes{}
		return in.JSON(new(draft.Elements(in, func(b *bench) error {
			metric := b.metric(better)
			b.add(seen.caseOf(run.Case(b.Name, nil), b, metric), metric)
			return nil
		})))
	}
}

// namesakes has the case of each custom entry with extra text, by a hash of its name, metric and that text.
type namesakes map[uint64]string

// caseOf takes entries of one name for rounds only if their extra texts, which often hold the parameters, are the same.
func (n namesakes) caseOf(c draft.Case, b *bench, metric draft.Metric) draft.Case {
	extra := draft.Text(b.Extra)
	if extra == "" {
		return c
	}
	key := xxhash.Sum64String(c.Name + "\x00" + metric.Name + "\x00" + extra)
	if _, known := n[key]; !known {
		n[key] = c.Distinct(metric.Name).Name
	}
	c.Name = n[key]
	return c
}

func (b bench) metric(better schemas.Direction) draft.Metric {
	metric := draft.Unnamed(b.Unit)
	if better != "" {
		metric.Better = better
	} else if metric.Name == "size" && draft.Direction(b.Name, b.Unit) != schemas.Lower {
		metric.Better = schemas.Neither // as for free memory
	}
	return metric
}

func (b bench) add(c draft.Case, metric draft.Metric) {
	value := b.Value.Value()
	c.Add(metric, draft.Around(value, b.margin()), value)
}

// margin reads a range such as 3, "± 1,200" or "±1.5%". Other text gives none.
func (b bench) margin() float64 {
	if b.Range == nil {
		return schemas.Missing()
	}
	text, relative := strings.CutSuffix(strings.TrimLeft(draft.Text(b.Range), "±+/- "), "%")
	margin, ok := draft.ParseGrouped(text)
	switch {
	case !ok:
		return schemas.Missing()
	case relative:
		return margin / 100 * b.Value.Value()
	}
	return margin
}

// extra finds a line of the entry's extra text, such as "threads: 4", and returns what follows the prefix.
func (b bench) extra(prefix string) string {
	for line := range strings.Lines(draft.Text(b.Extra)) {
		if rest, found := strings.CutPrefix(line, prefix); found {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}
