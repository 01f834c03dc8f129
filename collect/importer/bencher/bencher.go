// Package bencher reads the Bencher Metric Format, in its versions 0 and 1.
package bencher

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// figures are a measure's named numbers: value and its bounds, and from version 1 any others, such as p99.
// They are few, so a list is much cheaper than a map.
type figures []figure

type figure struct {
	name  string
	value draft.Number
}

func (f *figures) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return errors.New("a measure is an object of numbers")
	}
	*f = make(figures, 0, 3)
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = dec.ReadToken(); err == nil {
			*f = append(*f, figure{name: name.String()})
			err = json.UnmarshalDecode(dec, &(*f)[len(*f)-1].value)
		}
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

func (f figures) get(name string) (value draft.Number, found bool) {
	for _, figure := range f {
		if figure.name == name {
			return figure.value, true
		}
	}
	return value, false
}

// variant is a benchmark under one parameter set.
type variant struct {
	Parameters map[string]any     `json:"parameters"`
	Measures   map[string]figures `json:"measures"`
}

// benchmark is an array of variants in version 1, and in version 0 the measures alone.
type benchmark []variant

func (b *benchmark) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '[' {
		if err := json.UnmarshalDecode(dec, (*[]variant)(b)); err != nil {
			return err
		}
		if slices.ContainsFunc(*b, func(v variant) bool { return v.Measures == nil }) {
			return errors.New("an entry has no measures")
		}
		return nil
	}
	*b = benchmark{{}}
	if err := json.UnmarshalDecode(dec, &(*b)[0].Measures); err != nil {
		return err
	}
	for _, measure := range (*b)[0].Measures {
		if _, found := measure.get("value"); !found {
			return errors.New("a measure has no value")
		}
	}
	return nil
}

// Recognise reports whether a file starts in this format. All its keys are
// the user's, so only the shape of its first benchmark can show that.
func Recognise(head []byte) bool {
	dec := jsontext.NewDecoder(bytes.NewReader(draft.NullNonFinite(head)), jsontext.AllowInvalidUTF8(true))
	if dec.PeekKind() != '{' {
		return false
	}
	_, _ = dec.ReadToken() // the brace and the first name; any fault comes again below
	_, _ = dec.ReadToken()
	isVersion1 := dec.PeekKind() == '['
	var first benchmark
	err := json.UnmarshalDecode(dec, &first)
	if len(first) == 0 || len(first[0].Measures) == 0 {
		return false
	}
	if isVersion1 {
		return err == nil || errors.Is(err, io.ErrUnexpectedEOF)
	}
	for _, measure := range first[0].Measures {
		for _, figure := range measure {
			if figure.name != "value" && !isBound(figure.name) {
				return false
			}
		}
	}
	return err == nil
}

func isBound(name string) bool { return name == "lower_value" || name == "upper_value" }

// Read reads a file of results in the Bencher Metric Format.
func Read(in *draft.Input) error {
	var benchmarks draft.Object[benchmark]
	if err := in.JSON(&benchmarks); err != nil {
		return err
	}
	run := in.NewRun("bencher")
	metrics := map[string]draft.Metric{}
	return benchmarks.Each(in, func(name string, b *benchmark) {
		name, ignored := cutIgnored(name)
		for _, v := range b.merged() {
			c := run.Case(name, draft.Params(v.Parameters))
			for _, measure := range draft.Keys(v.Measures) {
				metric, seen := metrics[measure]
				if !seen {
					metric = metricOf(measure)
					metrics[measure] = metric
				}
				metric.Context = ignored
				v.Measures[measure].add(c, metric)
			}
		}
	})
}

// cutIgnored takes off the suffix by which Bencher's users silence a benchmark's alerts.
func cutIgnored(name string) (string, bool) {
	for _, suffix := range [...]string{"_bencher_ignore", "BencherIgnore", "-bencher-ignore"} {
		if bare, found := strings.CutSuffix(name, suffix); found {
			return bare, true
		}
	}
	return name, false
}

// merged joins the entries of one parameter set, since a harness may write one for each figure.
func (b *benchmark) merged() (variants benchmark) {
	if len(*b) == 1 {
		return *b
	}
	index := map[string]int{}
	for _, v := range *b {
		key := draft.Params(v.Parameters).Key()
		at, seen := index[key]
		if !seen {
			index[key], variants = len(variants), append(variants, v)
			continue
		}
		for name, more := range v.Measures {
			variants[at].Measures[name] = append(variants[at].Measures[name], more...)
		}
	}
	return variants
}

// metricOf knows Bencher's built-in measures, by name or slug. The units of others are not in the file.
func metricOf(measure string) draft.Metric {
	switch name := strings.Join(draft.Words(measure), "_"); name {
	case "latency":
		return draft.Lower(name, "ns")
	case "throughput":
		return draft.Higher(name, "ops/s")
	case "build_time":
		return draft.Lower(name, units.Seconds)
	case "file_size":
		return draft.Lower(name, units.Bytes).AsExact()
	case "allocated":
		return draft.Lower(name, units.Bytes)
	case "instructions":
		return draft.Lower(name, units.Count).AsExact()
	}
	return draft.Guess(measure, "")
}

// add stores the central figure as the measure, and the others as context.
func (f figures) add(c draft.Case, metric draft.Metric) {
	var central string
	for _, name := range [...]string{"value", "typical", "median", "p50", "mean"} {
		if _, found := f.get(name); found && central == "" {
			central = name
		}
	}
	low, _ := f.get("lower_value")
	high, _ := f.get("upper_value")
	for _, figure := range f {
		switch value := figure.value.Value(); {
		case figure.name == central && low.Known && high.Known:
			c.Add(metric, &schemas.Detail{Low: new(low.Value()), High: new(high.Value())}, value)
		case figure.name == central:
			c.Add(metric, nil, value)
		case !isBound(figure.name):
			other := metric
			other.Name, other.Context = metric.Name+"_"+figure.name, metric.Context || central != ""
			c.Add(other, nil, value)
		}
	}
}
