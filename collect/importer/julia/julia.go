// Package julia reads what BenchmarkTools.save writes.
package julia

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// file is the pair [versions, [node...]].
type file struct {
	versions map[string]any
	nodes    []node
}

func (f *file) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodePair(dec, &f.versions, func() (any, error) { return &f.nodes, nil })
}

// node is the pair [type, fields], for a group, a trial or an estimate made from one.
type node struct {
	kind   string
	fields struct {
		Children map[string]*node `json:"data"`
		Times    schemas.Values   `json:"times"`
		Time     draft.Number     `json:"time"`
		Memory   draft.Number     `json:"memory"`
		Allocs   draft.Number     `json:"allocs"`
	}
}

func (n *node) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodePair(dec, &n.kind, func() (any, error) {
		n.kind = strings.TrimPrefix(n.kind, "BenchmarkTools.")
		if n.kind != "BenchmarkGroup" && n.kind != "Trial" && n.kind != "TrialEstimate" {
			return nil, fmt.Errorf("BenchmarkTools' %.40s holds no measurement: save the result of run(suite)", n.kind)
		}
		return &n.fields, nil
	})
}

// decodePair decodes an array of two, where the first says what to make of the second.
func decodePair(dec *jsontext.Decoder, first any, second func() (any, error)) error {
	errNoPair := errors.New("BenchmarkTools writes an array of two here")
	if dec.PeekKind() != '[' {
		return errNoPair
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	if err := json.UnmarshalDecode(dec, first); err != nil {
		return err
	}
	into, err := second()
	if err != nil {
		return err
	}
	if err := json.UnmarshalDecode(dec, into); err != nil {
		return err
	}
	end, err := dec.ReadToken()
	if err == nil && end.Kind() != ']' {
		return errNoPair
	}
	return err
}

// Read reads saved trials, or their medians or minima. Names are those of github-action-benchmark's history.
func Read(in *draft.Input) error {
	var saved file
	if err := in.JSON(&saved); err != nil {
		return err
	}
	run := in.NewRun("julia")
	run.Fact("julia_version", draft.Text(saved.versions["Julia"]))
	for _, n := range saved.nodes {
		n.add(run, "")
	}
	return nil
}

func (n *node) add(run *draft.Run, name string) {
	if n == nil {
		return
	}
	if n.kind == "BenchmarkGroup" {
		if name != "" {
			name += "/"
		}
		for _, key := range draft.Keys(n.fields.Children) {
			n.fields.Children[key].add(run, name+key)
		}
		return
	}
	c := run.Case(cmp.Or(name, "benchmark"), nil).Distinct(draft.Time)
	nanos := n.fields.Time.Value()
	var detail *schemas.Detail
	if times := n.fields.Times.Present(); len(times) > 0 {
		nanos, detail = stats.Median(times), &schemas.Detail{Calls: int64(len(times))}
	}
	c.Add(draft.Lower(draft.Time, "ns"), detail, nanos)
	// A trial with no samples has the largest integer for these.
	if detail != nil || n.fields.Time.Known {
		c.Optional(draft.Lower("bytes_per_op", units.Bytes).AsExact(), n.fields.Memory.Value())
		c.Optional(draft.Lower("allocs_per_op", units.Count).AsExact(), n.fields.Allocs.Value())
	}
}
