package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/importer/gobench"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

// The labels of a run's targets.
const (
	BaseLabel = "base"
	HeadLabel = "head"
)

// everything stands for all benchmarks where the sides are so alike that none was even listed.
const everything = "all benchmarks"

// leastTime is the default --max-time of a small suite.
const leastTime = time.Minute

// A Selection says what to measure of two sides.
type Selection struct {
	// Cases, if set, picks benchmarks by name among those that Options.Bench matches.
	Cases func(name string) bool
	// Identical has benchmarks measured even where both sides run the same code.
	Identical bool
}

// comparison is what Plan knows of two sides. Without a base it measures head alone.
type comparison struct {
	*Workspace
	Selection
	base, head *Side
	sides      []*Side
	// changed are the files that differ and may matter.
	changed []string
	// namedInCode marks those of them that the code may read, wherever they lie.
	namedInCode map[string]bool
	benchmarks  []*benchmark
	suite       string
}

// Plan builds two sides, unless they are built, and returns the plan that measures them against each other as the
// targets base and head. Base may be nil. The workspace must stay open until the plan has run.
func (w *Workspace) Plan(ctx context.Context, base, head *Side, selection Selection) (*measure.Plan, error) {
	c := &comparison{Workspace: w, Selection: selection, base: base, head: head, sides: []*Side{head}, suite: w.harness.Suite}
	if base != nil {
		c.sides = []*Side{base, head}
		c.findChanges()
	}
	if c.skipsIdentical() && len(c.changed) == 0 {
		w.say("%s has the same code as %s, so there is nothing to measure", head, base)
		c.benchmarks = []*benchmark{{name: everything, identical: true, metrics: w.usualMetrics()[:1]}}
	} else if err := c.find(ctx); err != nil {
		return nil, err
	}
	plan := &measure.Plan{
		Manifest: c.manifest(), Targets: c.targets(), Stages: []measure.AnyStage{c.stage()},
		MaxTime: max(leastTime, time.Duration(w.harness.SecondsEach*len(c.measured()))*time.Second),
	}
	plan.Inputs = fmt.Sprintf("%q", []any{w.options.Command, w.options.Build, w.options.BuildFlags})
	for _, s := range c.sides {
		plan.Inputs += s.fingerprint()
	}
	return plan, nil
}

func (c *comparison) skipsIdentical() bool { return c.base != nil && !c.Identical }

func (c *comparison) measured() []*benchmark {
	return slices.DeleteFunc(slices.Clone(c.benchmarks), func(b *benchmark) bool { return b.identical })
}

// find builds the sides and lists the benchmarks that either has.
func (c *comparison) find(ctx context.Context) error {
	for _, s := range slices.Backward(c.sides) { // A mistake in the working tree is the likelier, so it is built first.
		if err := s.Build(ctx); err != nil {
			return err
		}
	}
	found := map[[2]string]*benchmark{}
	for _, s := range slices.Backward(c.sides) {
		for _, p := range s.programs {
			if err := c.add(ctx, s, p, found); err != nil {
				return err
			}
		}
	}
	if len(c.benchmarks) == 0 {
		where := cmp.Or(strings.Join(c.options.Packages, " "), "this folder")
		return fmt.Errorf("no benchmark of %s matches --bench %s in %s", c.harness.Title, cmp.Or(c.options.Bench, "."), where)
	}
	c.nameApart()
	if same := len(c.benchmarks) - len(c.measured()); same > 0 {
		c.say("%d of %d benchmarks have the same binary on both sides, and are not measured", same, len(c.benchmarks))
	}
	return nil
}

// add lists one program's benchmarks.
func (c *comparison) add(ctx context.Context, s *Side, p *program, found map[[2]string]*benchmark) (err error) {
	identical := c.skipsIdentical() && c.isIdentical(p.name)
	list := new(listing)
	switch {
	case identical && s == c.base:
	case identical:
		list.names, err = s.listFunctions(ctx, p)
	default:
		list, err = s.list(ctx, p)
	}
	if err != nil {
		return err
	}
	c.suite = cmp.Or(c.suite, list.sample.suite)
	samples := list.sample.byCase()
	for _, name := range list.names {
		if c.Cases != nil && !c.Cases(name) {
			continue
		}
		b := found[[2]string{p.name, name}]
		if b == nil {
			b = &benchmark{program: p.name, name: name, identical: identical}
			b.readings, b.soloTime = map[*Side][]reading{}, map[*Side]time.Duration{}
			b.metrics = c.metrics(samples[name])
			found[[2]string{p.name, name}], c.benchmarks = b, append(c.benchmarks, b)
		}
		b.live = append(b.live, s)
		// One that fills a round with a single iteration needs no further calibration.
		if c.roundTime > 0 && c.countFor(secondsEach(list.sample.reading(b, samples).outcome)) == 1 {
			b.count = 1
		}
	}
	return nil
}

// nameApart gives benchmarks their program as a parameter, where the harness always does or two share a name.
func (c *comparison) nameApart() {
	uses := map[string]int{}
	for _, b := range c.benchmarks {
		uses[b.name]++
	}
	for _, b := range c.benchmarks {
		if c.harness.Param != "" || uses[b.name] > 1 {
			b.params = b.params.With(cmp.Or(c.harness.Param, "program"), b.program)
		}
	}
}

// metrics are the harness's usual ones, or for a command those that its first run gave.
func (w *Workspace) metrics(sample []schemas.Record) (metrics []measure.Metric) {
	if len(w.harness.Metrics) > 0 {
		return w.usualMetrics()
	}
	for _, record := range sample {
		if record.Gates() {
			metrics = append(metrics, metricOf(record))
		}
	}
	if len(metrics) == 0 {
		return w.usualMetrics()
	}
	return metrics
}

func (w *Workspace) usualMetrics() (metrics []measure.Metric) {
	names := w.harness.Metrics
	if len(names) == 0 {
		names = []string{"ns/op"}
	}
	for _, unit := range names {
		m := gobench.MetricOf(unit)
		metrics = append(metrics, measure.Metric{Name: m.Name, Unit: m.Unit, Better: m.Better, Exact: m.Exact})
	}
	return metrics
}

func (c *comparison) label(i int) string { return []string{BaseLabel, HeadLabel}[2-len(c.sides)+i] }

func (c *comparison) targets() (targets []*measure.Target) {
	for i, s := range c.sides {
		target := &measure.Target{Label: c.label(i), Spec: c.harness.Name}
		target.Describe(func(info *schemas.Target) {
			info.Engine, info.Version = c.harness.Engine, s.version
			if s.Commit != "" {
				info.Facts["commit"] = s.Commit
			}
		})
		targets = append(targets, target)
	}
	return targets
}

func (c *comparison) manifest() schemas.Manifest {
	m := schemas.Manifest{Suite: cmp.Or(c.suite, c.harness.Name), Findings: c.findings()}
	policy := map[string]string{}
	if c.options.BenchTime != "" {
		policy[schemas.PolicyBenchTime] = c.options.BenchTime
	}
	if c.harness.Engine == "go" {
		policy[schemas.PolicyProcs] = strconv.Itoa(c.options.CPU)
	}
	var names, metrics []string
	for _, b := range c.benchmarks {
		names = append(names, b.name)
		for _, metric := range b.metrics {
			metrics = append(metrics, metric.Name)
		}
	}
	for _, name := range distinct(names) {
		m.Cases = append(m.Cases, schemas.Case{Name: name, Policy: policy})
	}
	titles := map[string]string{
		"time": "Time per operation", "bytes_per_op": "Bytes allocated per operation", "allocs_per_op": "Allocations per operation",
	}
	for _, metric := range distinct(metrics) {
		title := cmp.Or(titles[metric], metric)
		m.Views = append(m.Views, schemas.View{Kind: schemas.ViewBars, Title: title, Metric: metric, AllCases: true})
	}
	return m
}

// session is a side as a stage sees it. No process outlives a round, so it has nothing to close.
type session struct{ *Side }

func (session) Close() error { return nil }

func (c *comparison) stage() measure.Stage[session] {
	stage := measure.Stage[session]{
		// Sharing rounds spreads each benchmark over the whole run, so that a slow minute does not fall on a few.
		Stateless: true, Batch: len(c.benchmarks),
		RoundsAtOnce: c.harness.RoundsAtOnce, FavourSuspects: c.harness.Batch == 1,
		Open: func(_ context.Context, target *measure.Target) (session, error) {
			if target.Label == BaseLabel {
				return session{c.base}, nil
			}
			return session{c.head}, nil
		},
	}
	r := &rounds{Workspace: c.Workspace, batchOf: map[*benchmark]*batch{}}
	for _, b := range c.benchmarks {
		step := measure.Step[session]{
			Case: b.name, Params: b.params, Metrics: b.metrics,
			Due: func(rounds int) { r.enrol(b, rounds) },
			Run: func(ctx context.Context, s session, _ int) (measure.Outcome, error) { return r.measure(ctx, b, s.Side) },
		}
		if b.identical {
			step.Metrics, step.Rounds, step.Due, step.Run = b.metrics[:1], 1, nil, skipIdentical
			step.Silent = true
		}
		stage.Steps = append(stage.Steps, step)
	}
	return stage
}

func skipIdentical(context.Context, session, int) (measure.Outcome, error) {
	reason := errors.New("both sides run the same code")
	return measure.Outcome{}, &measure.Failure{Status: schemas.StatusSkipped, Cause: schemas.CauseIdentical, Err: reason}
}
