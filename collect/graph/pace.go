package graph

import (
	"fmt"
	"math"

	"benchpub/collect/measure"
	"benchpub/internal/central"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The metrics that say whether a mixed run kept to its schedule.
const (
	backlogMetric  = "backlog"
	usualLagMetric = "client_lag_p50"
	worstLagMetric = "client_lag_p99"
	rateHeldMetric = "rate_held"
)

// judgePace reports a target on which the schedule was not kept. It goes by the whole run, so that one stall of the
// machine does not condemn every round.
func (c schedule) judgePace(records []schemas.Record, target *measure.Target) {
	const usualLag, worstLag, stumble = 0.001, 0.010, 0.050
	figures := map[string]float64{}
	for i := range records {
		if r := &records[i]; r.Target == target.Label && r.Case == c.name && r.OK() && !r.IsTimeline() {
			figures[r.Metric] = central.Value(r)
		}
	}
	if figures[usualLagMetric] > usualLag || figures[worstLagMetric] > worstLag {
		target.Report(schemas.Finding{Code: "client_lag", Case: c.name, Severe: figures[usualLagMetric] > usualLag, Message: fmt.Sprintf(
			"benchpub itself sent requests late (the median by %s, and one in 100 by %s), and the latencies include that. "+
				"Stop other work on this machine, reserve CPUs with --client-cpus, or lower --mps.",
			units.Format(figures[usualLagMetric], units.Seconds), units.Format(figures[worstLagMetric], units.Seconds))})
	}
	planned := float64(c.Queries) / c.rate
	if figures[backlogMetric] > max(planned/100, stumble) {
		achieved := figures[rateHeldMetric] * c.rate
		target.Report(schemas.Finding{Code: "rate_not_held", Case: c.name, Severe: true, Message: fmt.Sprintf(
			"It could not hold the rate of %g requests/s on %d connections, and served %.0f, so the latencies are those of "+
				"a growing backlog. Try --mps %g, or raise --parallel.", c.rate, c.parallel, achieved, math.Ceil(achieved/2))})
	}
}
