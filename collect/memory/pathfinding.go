package memory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/collect/memory/palace"
	"benchpub/collect/memory/score"
	"benchpub/schemas"
)

const (
	// The values of the parameter state.
	cold, warm = "cold", "warm"
	byDistance = "pathfinding_by_distance"
	// successGoal is the figure that GraphPalace quotes for STAN_X v8, and takes as its target.
	successGoal = 0.909
)

// trip is one path search. Only the reference palace's can be audited.
type trip struct {
	corpus.Pair
	palace.Route
	audit *palace.Audit
	took  time.Duration
}

func (t trip) unreachable() bool { return t.audit != nil && math.IsInf(t.audit.Cheapest, 1) }

func (w *workload) successMetric() measure.Metric {
	metric := ratio("success_rate")
	metric.Goal = w.goal(successGoal)
	return metric
}

func (w *workload) pathfindingStep(state string) step {
	return step{
		Case: "pathfinding", Params: params("state", state), Metrics: []measure.Metric{w.successMetric()}, Rounds: 1,
		Run: func(ctx context.Context, s *session, _ int) (outcome measure.Outcome, err error) {
			s.cool()
			if state == warm {
				if outcome.Readings, err = w.swarm(ctx, s); err != nil {
					return outcome, err
				}
			}
			trips, err := w.travel(ctx, s)
			if err != nil {
				return outcome, err
			}
			outcome.Readings = append(outcome.Readings, w.readTrips(trips)...)
			return outcome, nil
		},
	}
}

// swarm lays trails without knowing the pairs that will be scored.
func (w *workload) swarm(ctx context.Context, s *session) ([]measure.Reading, error) {
	p, err := s.reference("running a swarm")
	if err != nil {
		return nil, err
	}
	cycles, err := p.Swarm(ctx, w.SwarmCycles, w.corpus.Seed)
	return label([]measure.Reading{count("swarm_cycles", schemas.Neither).Of(float64(cycles))}, params("scope", "all"), false), err
}

// forPaths returns the session in which to find paths. Where that takes a restart it is a second server, since a
// restart can change what the first one recalls: GraphPalace forgets how rare each word is.
func (w *workload) forPaths(ctx context.Context, s *session) (*session, error) {
	if server, isServer := s.store.(served); !isServer || !server.RestartsForPaths() {
		return s, nil
	}
	if s.restarted != nil {
		return s.restarted, nil
	}
	second, err := w.open(ctx, s.target, s.subject)
	if err != nil {
		return nil, err
	}
	if err := second.store.(served).Restart(ctx); err != nil {
		_ = second.Close()
		return nil, lost(fmt.Errorf("restarting the server: %w", err))
	}
	s.restarted = second
	return second, nil
}

func (w *workload) travel(ctx context.Context, s *session) ([]trip, error) {
	s, err := w.forPaths(ctx, s)
	if err != nil {
		return nil, err
	}
	trips := make([]trip, len(w.pairs))
	for i, pair := range w.pairs {
		t, err := &trips[i], error(nil)
		t.Pair = pair
		t.took, err = measure.Timed(ctx, 0, func(ctx context.Context) (err error) {
			t.Route, err = s.Navigate(ctx, pair.From, pair.To)
			return err
		})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	p, isEmbedded := s.store.(embedded)
	if !isEmbedded {
		message := "Its graph is its own, so its path costs are not checked, and a pair that it cannot join counts as a failure."
		s.target.Report(schemas.Finding{Code: "paths_unchecked", Case: "pathfinding", Message: message})
		return trips, nil
	}
	for i, t := range trips {
		audit, err := p.Audit(t.From, t.To, t.Route)
		trips[i].audit = &audit
		if err != nil {
			return nil, measure.WrongAnswer("from drawer %d to %d: %w", t.From, t.To, err)
		}
	}
	return trips, nil
}

// readTrips reads all the trips, those within and across wings, and those at each distance.
func (w *workload) readTrips(trips []trip) (readings []measure.Reading) {
	scopes, distances := map[string][]trip{"all": trips}, map[int][]trip{}
	for _, t := range trips {
		scope := map[bool]string{false: "within_wing", true: "across_wings"}[t.CrossWing]
		scopes[scope] = append(scopes[scope], t)
		if t.Distance != corpus.Unreachable {
			distances[t.Distance] = append(distances[t.Distance], t)
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		readings = append(readings, label(w.readGroup(scopes[scope]), params("scope", scope), scope == "all")...)
	}
	for _, distance := range slices.Sorted(maps.Keys(distances)) {
		for _, reading := range label(w.readGroup(distances[distance]), params("distance", distance), false) {
			reading.Case = byDistance
			readings = append(readings, reading)
		}
	}
	return readings
}

// readGroup leaves out each figure that no trip stands behind.
func (w *workload) readGroup(trips []trip) []measure.Reading {
	reachable := slices.DeleteFunc(slices.Clone(trips), trip.unreachable)
	found := slices.DeleteFunc(slices.Clone(trips), func(t trip) bool { return !t.Found })
	audited := trips[0].audit != nil

	readings := []measure.Reading{count("pairs", schemas.Neither).Of(float64(len(trips)))}
	if audited {
		readings = append(readings, count("unreachable_pairs", schemas.Neither).Of(float64(len(trips)-len(reachable))))
	}
	if len(reachable) > 0 {
		readings = append(readings, meanOf(w.successMetric(), reachable, func(t trip) float64 { return score.Of(t.Found) }))
	}
	if len(found) == 0 {
		return readings
	}
	add := func(name, unit string, gates bool, of func(trip) float64) {
		sum := 0.0
		for _, t := range found {
			sum += of(t)
		}
		metric := measure.Metric{Name: name, Unit: unit, Better: schemas.Lower, Exact: true, Context: !gates}
		readings = append(readings, metric.Of(sum/float64(len(found))))
	}
	add("nodes_expanded", "nodes", true, func(t trip) float64 { return float64(t.Expanded) })
	add("path_length", "edges", false, func(t trip) float64 { return float64(t.Length) })
	add("path_cost", "cost", false, func(t trip) float64 { return t.Cost })
	if audited {
		add("path_cost_without_pheromones", "cost", false, func(t trip) float64 { return t.audit.ColdCost })
		add("cost_over_cheapest", "x", true, func(t trip) float64 { return t.Cost / t.audit.Cheapest })
		readings = append(readings, meanOf(ratio("cheapest_rate").AsContext(), found, func(t trip) float64 { return score.Of(t.audit.Optimal) }))
	}
	return append(readings, latencyOf(found, func(t trip) time.Duration { return t.took })...)
}
