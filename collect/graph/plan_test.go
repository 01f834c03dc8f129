package graph

import (
	"io"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/collect/measure"
	"benchpub/content"
	"benchpub/schemas"
)

// planned returns the manifest of a run on an engine that is never started.
func planned(t *testing.T, seed uint64, options Options) schemas.Manifest {
	t.Helper()
	return plannedRun(t, seed, options).Manifest
}

func plannedRun(t *testing.T, seed uint64, options Options) *measure.Plan {
	t.Helper()
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	options.Profile, options.BatchSize, options.PipelineDepth, options.ResetEvery = "dev", 100, 1, 100
	targets, _ := measure.ParseTargets([]string{"falkordb"})
	plan, err := Plan(t.Context(), measure.Request{Targets: targets, Seed: seed, Log: io.Discard}, options)
	if err == nil {
		err = plan.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestAWorkloadHashMovesWithTheWorkAlone(t *testing.T) {
	last := func(seed uint64, policy shape.Policy, selection Selection) schemas.Case {
		selection.Ops = append(selection.Ops, "match_by_index")
		cases := planned(t, seed, Options{Selection: selection, Policy: policy}).Cases
		return cases[len(cases)-1]
	}
	base := last(1, shape.Policy{}, Selection{})
	if other := last(1, shape.Policy{Samples: 7}, Selection{Ops: []string{"return_const"}}); other.WorkloadHash != base.WorkloadHash || other.Policy["samples"] != "7" {
		t.Errorf("another policy or a further shape changed the hash: %+v", other)
	}
	if last(2, shape.Policy{}, Selection{}).WorkloadHash == base.WorkloadHash || last(1, shape.Policy{}, Selection{Corpus: 5}).WorkloadHash == base.WorkloadHash {
		t.Error("other parameters kept the hash")
	}
}

func TestAShapesOwnPolicyWinsAndWritesStayOnOneConnection(t *testing.T) {
	options := Options{Selection: Selection{Ops: []string{"algo_msf_summary", "detach_delete_user", "create_node"}}, Policy: shape.Policy{Samples: 7, Concurrency: []int{4}}}
	var got []string
	for _, c := range planned(t, 1, options).Cases {
		got = append(got, c.Policy["samples"]+" on "+c.Policy["concurrency"])
	}
	if want := []string{"25 on 1", "100 on 1", "7 on 4"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoCallOfABuiltInWriteRepeatsACommand(t *testing.T) {
	for corpus, want := range map[int]string{0: "10+100", 22: "2+20", 1: "0+1"} {
		policy := planned(t, 1, Options{Selection: Selection{Ops: []string{"detach_delete_user"}, Corpus: corpus}}).Cases[0].Policy
		if got := policy["warmup"] + "+" + policy["samples"]; got != want {
			t.Errorf("with a corpus of %d there are %s calls, want %s", corpus, got, want)
		}
	}
}

func TestEveryCaseIsExplained(t *testing.T) {
	explanations := content.Cases("graph")
	for _, name := range append(shape.BuiltIn().Names(), shape.LoadCase, shape.MixedCase, shape.PerQueryCase, shape.SimulatedCase) {
		if explanations.Find(name) == "" {
			t.Errorf("content/graph/cases.md lacks %s", name)
		}
	}
}

func measured(metric, cache string, concurrency int, values ...float64) schemas.Record {
	return schemas.Record{Case: "q", Metric: metric, Params: schemas.Params{}.With("concurrency", concurrency).With("cache", cache), Values: values}
}

func TestTheKneeIsWhereThroughputStopsGrowing(t *testing.T) {
	for rates, want := range map[[4]float64]float64{{100, 200, 380, 400}: 4, {100, 400, 200, 390}: 2, {100, 90, 80, 70}: 1, {100, 200, 300, 400}: 0} {
		var sweep []schemas.Record
		for i, rate := range rates {
			sweep = append(sweep, measured("throughput", shape.Cached, 1<<i, rate))
		}
		knee := findKnees(sweep)[0]
		if want == 0 && !strings.Contains(knee.Detail().Reason, "never saturates") || want > 0 && !slices.Equal(knee.Values, schemas.Values{want}) {
			t.Errorf("%v: the knee is %v (%s), want %g", rates, knee.Values, knee.Detail().Reason, want)
		}
	}
}

// findingsOf runs a plan that only stores the given records, and derives from them as the suite does.
func findingsOf(t *testing.T, options Options, records ...schemas.Record) (messages []string) {
	t.Helper()
	plan := plannedRun(t, 1, options)
	derive := plan.Derive
	for i := range records {
		records[i].Target = "falkordb"
	}
	plan.Stages, plan.Close = nil, nil
	plan.Derive = func([]schemas.Record) []schemas.Record {
		derive(records)
		return nil
	}
	run, err := measure.Run(t.Context(), plan, measure.Options{Results: t.TempDir(), Log: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range run.Manifest.Findings {
		messages = append(messages, finding.Message)
	}
	return messages
}

func TestAFindingNamesOnlyTheSweepsThatHaveNoKnee(t *testing.T) {
	var records []schemas.Record
	for cache, rates := range map[string][2]float64{shape.Cached: {100, 100}, shape.Uncached: {100, 200}} {
		records = append(records, measured("throughput", cache, 1, rates[0]), measured("throughput", cache, 4, rates[1]))
	}
	for i := range records {
		records[i].Case = "return_const"
	}
	got := findingsOf(t, Options{Selection: Selection{Ops: []string{"return_const"}}}, records...)
	if len(got) != 1 || !strings.Contains(got[0], "on return_const (uncached). To find its peak there, try --concurrency 1,4,8,16") {
		t.Error(got)
	}
}

func TestOneLateRoundDoesNotCondemnAMixedRun(t *testing.T) {
	for late, backlogs := range map[bool]schemas.Values{false: {0.4, 0, 0, 0}, true: {0.4, 0.5, 0, 0.3}} {
		got := findingsOf(t, Options{Mix: Mix{Mixed: true}},
			schemas.Record{Case: shape.MixedCase, Metric: backlogMetric, Values: backlogs},
			schemas.Record{Case: shape.MixedCase, Metric: rateHeldMetric, Values: schemas.Values{0.6}})
		if strings.Contains(strings.Join(got, " "), "Try --mps 150") != late {
			t.Errorf("%v: %v", backlogs, got)
		}
	}
}

func TestCompilationTimeIsTakenRoundByRound(t *testing.T) {
	times := compilationTimes([]schemas.Record{
		measured("server_p50", shape.Uncached, 1, 5, 9), measured("server_p50", shape.Cached, 2, 1, 1), measured("server_p50", shape.Cached, 1, 2, 3),
	})
	if len(times) != 1 || !slices.Equal(times[0].Values, schemas.Values{3, 6}) {
		t.Errorf("%+v", times)
	}
}

func TestALevelInTheWrongCacheStateIsInvalid(t *testing.T) {
	for _, c := range []struct {
		cache  string
		misses int64
		valid  bool
	}{{shape.Cached, 2, true}, {shape.Cached, 50, false}, {shape.Uncached, 100, true}, {shape.Uncached, 50, false}} {
		readings, err := level{concurrency: 2, cache: c.cache, suite: &suite{options: Options{PipelineDepth: 1}}, op: &workload.Op{Shape: new(shape.Shape)}}.checkCache(nil, c.misses, 100)
		if (err == nil) != c.valid || readings[0].Value != float64(c.misses)/100 {
			t.Errorf("%+v: %v, %v", c, readings, err)
		}
	}
}
