package harness

import (
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/scrub"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// k6Metric takes both layouts. That of handleSummary has a type and values;
// that of --summary-export has only the figures, at the top.
type k6Metric struct {
	Type       string                  `json:"type"`
	Contains   string                  `json:"contains"`
	Values     map[string]draft.Number `json:"values"`
	Thresholds map[string]any          `json:"thresholds"`
	Flat       map[string]draft.Number `json:",embed"`
}

// ReadK6 reads k6's end-of-test summary. Each of k6's metrics is a case.
func ReadK6(in *draft.Input) error {
	var file struct {
		Metrics map[string]k6Metric `json:"metrics"`
	}
	if err := in.JSON(&file); err != nil {
		return err
	}
	run := in.NewRun("k6")
	names := draft.Keys(file.Metrics)
	hasRequests := slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "_reqs") })
	for _, name := range names {
		m := file.Metrics[name]
		base, _, _ := strings.Cut(name, "{")
		if m.Values == nil {
			m.inferType(base)
		}
		// A tag can hold a URL.
		c := run.Case(scrub.Text(name), nil)
		m.add(c, base, k6Gates(name, base, hasRequests))
		m.addThresholds(c)
	}
	return nil
}

func (m *k6Metric) inferType(name string) {
	m.Values = m.Flat
	words := draft.Words(name)
	switch {
	case m.Values["passes"].Known:
		m.Type, m.Values["rate"] = "rate", m.Values["value"]
	case m.Values["rate"].Known:
		m.Type = "counter"
	case m.Values["value"].Known:
		m.Type = "gauge"
	default:
		m.Type = "trend"
	}
	if strings.HasPrefix(name, "data_") {
		m.Contains = "data"
	} else if m.Type == "trend" && (strings.HasPrefix(name, "http_req_") || name == "ws_connecting" || name == "ws_ping" ||
		slices.Contains(words, "duration") || slices.Contains(words, "time") || slices.Contains(words, "latency")) {
		m.Contains = "time"
	}
}

// k6Gates keeps the parts and sums of a request's time from being judged beside the whole.
func k6Gates(name, base string, hasRequests bool) bool {
	switch base {
	case "iterations", "iteration_duration":
		return !hasRequests
	case "group_duration", "dropped_iterations", "data_sent", "data_received":
		return false
	case "http_req_duration", "http_req_failed":
		return name != "http_req_duration{expected_response:true}"
	}
	return !strings.HasPrefix(base, "http_req_")
}

func (m *k6Metric) add(c draft.Case, base string, gates bool) {
	unit := map[string]string{"time": "ms", "data": units.Bytes}[m.Contains]
	emit := func(metric draft.Metric, key string, main bool) {
		metric.Context = !gates || !main
		c.Optional(metric, m.Values[key].Value())
	}
	named := func(name, unit string) draft.Metric {
		metric := draft.Guess(base, unit)
		metric.Name = name
		return metric
	}
	switch m.Type {
	case "rate":
		metric := named("rate", units.Ratio).AsExact()
		if base == "checks" {
			metric.Better = schemas.Higher
		}
		if m.Values["passes"].Value()+m.Values["fails"].Value() == 0 {
			c.Fail(metric, schemas.StatusSkipped, "k6 took no sample of it")
			return
		}
		emit(metric, "rate", true)
	case "counter":
		rate := draft.Metric{Name: "rate", Unit: "ops/s", Better: named("", "").Better}
		if unit == units.Bytes {
			rate.Unit = "bytes/s"
		} else {
			unit = units.Count
		}
		if base == "iterations" || strings.HasSuffix(base, "_reqs") {
			rate.Better = schemas.Higher
		}
		emit(rate, "rate", true)
		emit(draft.Metric{Name: "count", Unit: unit, Better: schemas.Neither}, "count", false)
	case "gauge":
		emit(named("value", unit), "value", false)
	default:
		keys := slices.DeleteFunc(draft.Keys(m.Values), func(key string) bool { return key == "count" || key == "" })
		main := firstPresent(keys, "med", "p(50)", "avg", "p(90)", "p(95)")
		spelling := strings.NewReplacer("med", "median", "avg", "mean", "(", "", ")", "", ".", "_")
		for _, key := range keys {
			emit(named(spelling.Replace(key), unit), key, key == main)
		}
	}
}

func firstPresent(keys []string, wanted ...string) string {
	for _, key := range wanted {
		if slices.Contains(keys, key) {
			return key
		}
	}
	return ""
}

// addThresholds makes each of the script's thresholds a cell, which fails where it was crossed.
func (m *k6Metric) addThresholds(c draft.Case) {
	for _, expression := range draft.Keys(m.Thresholds) {
		// In --summary-export, true means crossed.
		crossed := m.Thresholds[expression] == true
		if outcome, isObject := m.Thresholds[expression].(map[string]any); isObject {
			crossed = outcome["ok"] == false
		}
		metric := draft.Higher("threshold "+expression, units.Count).AsExact()
		if crossed {
			c.Fail(metric, schemas.StatusFailed, "the script's threshold was crossed")
		} else {
			c.Add(metric, nil, 1)
		}
	}
}
