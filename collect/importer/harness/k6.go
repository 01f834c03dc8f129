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
		Metrics draft.Object[k6Metric] `json:"metrics"`
	}
	if err := in.JSON(&file); err != nil {
		return err
	}
	run := in.NewRun("k6")
	hasRequests := file.Metrics.Has(func(name string) bool { return strings.HasSuffix(name, "_reqs") })
	err := file.Metrics.Each(in, func(name string, m *k6Metric) {
		base, _, _ := strings.Cut(name, "{")
		if m.Values == nil {
			m.inferType(base)
		}
		// A tag can hold a URL.
		c := run.Case(scrub.Text(name), nil)
		m.add(c, base, k6Gates(name, base, hasRequests))
		m.addThresholds(c)
	})
	failUnanswered(run.Records)
	return err
}

// failUnanswered takes the figures from a test in which every request failed, since errors come back fast.
func failUnanswered(records []schemas.Record) {
	allFailed := func(r schemas.Record) bool {
		return r.Case == "http_req_failed" && slices.Equal(r.Values, schemas.Values{1})
	}
	if !slices.ContainsFunc(records, allFailed) {
		return
	}
	for i := range records {
		r := &records[i]
		if (strings.HasPrefix(r.Case, "http_req_duration") || r.Case == "http_reqs") && !r.Exact {
			r.Status, r.Values, r.Edit().Reason = schemas.StatusFailed, schemas.Values{}, "every request failed"
		}
	}
}

func (m *k6Metric) inferType(name string) {
	m.Values = m.Flat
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
	name = strings.TrimPrefix(name, "browser_")
	if strings.HasPrefix(name, "data_") {
		m.Contains = "data"
	} else if m.Type == "trend" && isK6Time(name) {
		m.Contains = "time"
	}
}

// layoutShift is the one web vital that is a score and not a time.
const layoutShift = "web_vital_cls"

// isK6Time knows k6's own timings, and goes by the name for a script's.
func isK6Time(name string) bool {
	for _, prefix := range [...]string{"http_req_", "web_vital_", "ws_connecting", "ws_ping"} {
		if strings.HasPrefix(name, prefix) {
			return name != layoutShift
		}
	}
	return slices.ContainsFunc(draft.Words(name), func(word string) bool { return word == "duration" || word == "time" || word == "latency" })
}

// k6Gates keeps the parts and sums of a request's time from being judged beside the whole.
func k6Gates(name, base string, hasRequests bool) bool {
	base = strings.TrimPrefix(base, "browser_")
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
	guess := draft.Guess(base, unit)
	if strings.HasSuffix(base, layoutShift) {
		guess.Better = schemas.Lower
	}
	named := func(name string) draft.Metric {
		return draft.Metric{Name: name, Unit: guess.Unit, Better: guess.Better}
	}
	switch m.Type {
	case "rate":
		metric := draft.Metric{Name: "rate", Unit: units.Ratio, Better: draft.Direction(base, units.Ratio), Exact: true}
		if base == "checks" {
			metric.Better = schemas.Higher
		}
		if m.Values["passes"].Value()+m.Values["fails"].Value() == 0 {
			c.Fail(metric, schemas.StatusSkipped, "k6 took no sample of it")
			return
		}
		emit(metric, "rate", true)
	case "counter":
		rate := draft.Metric{Name: "rate", Unit: "ops/s", Better: draft.Direction(base, "")}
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
		emit(named("value"), "value", false)
	default:
		keys := slices.DeleteFunc(draft.Keys(m.Values), func(key string) bool { return key == "count" || key == "" })
		main := firstPresent(keys, "med", "p(50)", "avg", "p(90)", "p(95)")
		for _, key := range keys {
			emit(named(k6Statistic(key)), key, key == main)
		}
	}
}

var percentileSpelling = strings.NewReplacer("(", "", ")", "", ".", "_")

func k6Statistic(key string) string {
	switch key {
	case "med":
		return "median"
	case "avg":
		return "mean"
	}
	return percentileSpelling.Replace(key)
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
