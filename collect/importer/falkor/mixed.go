package falkor

import (
	"fmt"
	"strconv"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// mixedCase is the open-loop run as a whole, beside a case for each of its queries.
const mixedCase = "mixed"

// mixed is one engine's open-loop run, as both a summary and a results folder hold it.
// Times are in seconds, and what is not known is missing.
type mixed struct {
	p50, p95, p99, throughput, memory float64
	successes, errors                 int64
	// queries has each query's latencies.
	queries map[string]*latencies
	// timeouts and failures are percentages of a query's calls.
	timeouts, failures map[string]draft.Number
}

func (m *mixed) add(c draft.Case) {
	c.Name = mixedCase
	median := draft.Lower("latency_p50", units.Seconds)
	if m.successes == 0 && m.errors > 0 {
		c.Fail(median, schemas.StatusFailed, fmt.Sprintf("all %d requests failed", m.errors))
	} else if m.p50 > 0 {
		c.Add(median, &schemas.Detail{Calls: m.successes + m.errors, Errors: m.errors}, m.p50)
		c.Optional(draft.Lower("latency_p95", units.Seconds).AsContext(), m.p95)
		c.Optional(draft.Lower("latency_p99", units.Seconds).AsContext(), m.p99)
		c.Optional(draft.Higher(draft.Throughput, "ops/s"), m.throughput)
		c.Add(draft.Lower("errors", units.Count).AsExact(), nil, float64(m.errors))
	}
	if m.errors > 0 {
		c.Run.Manifest.Findings = append(c.Run.Manifest.Findings, schemas.Finding{
			Code: "errors", Target: c.Target, Message: fmt.Sprintf("%d requests failed, and the latencies leave them out.", m.errors),
		})
	}
	// Zero means not known. The tool measures something else for each engine.
	if m.memory > 0 {
		c.Add(draft.Lower("memory", units.Bytes).AsContext(), &schemas.Detail{Basis: "as " + engineOf(c.Target) + " reports it"}, m.memory)
	}
	for _, name := range draft.Keys(m.queries) {
		c.Name = name
		m.addQuery(c)
	}
}

func (m *mixed) addQuery(c draft.Case) {
	latency, median := m.queries[c.Name], draft.Lower("latency_p50", units.Seconds)
	timeouts, failures := m.timeouts[c.Name].Value(), m.failures[c.Name].Value()
	switch {
	case latency[medianAt] > 0:
		c.Add(median, nil, latency[medianAt])
	case timeouts > 0:
		c.Fail(median, schemas.StatusTimeout, fmt.Sprintf("%g%% of its calls timed out", timeouts))
	case failures > 0:
		c.Fail(median, schemas.StatusFailed, fmt.Sprintf("%g%% of its calls failed", failures))
	default:
		c.Fail(median, schemas.StatusSkipped, "no call of it succeeded, or none was made")
	}
	for i, percent := range percentiles {
		if i != medianAt && latency[i] > 0 {
			c.Optional(draft.Lower("latency_p"+strconv.Itoa(percent), units.Seconds).AsContext(), latency[i])
		}
	}
	if timeouts > 0 || failures > 0 {
		c.Optional(draft.Lower("timeout_rate", "%").AsContext(), timeouts)
		c.Optional(draft.Lower("failure_rate", "%").AsContext(), failures)
	}
}

// percentiles are those that the tool keeps for each query.
var percentiles = [...]int{10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99}

const medianAt = 4

// latencies has a time for each of percentiles, or zero.
type latencies [len(percentiles)]float64
