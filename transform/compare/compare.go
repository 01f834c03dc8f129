// Package compare judges two runs, or the targets of one, and gives the
// analysis from which every rendering is made.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"benchpub/internal/budget"
	"benchpub/internal/decide"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

// The divergence policies: whether answers that differ fail a comparison.
const (
	DivergenceGate     = "gate"
	DivergenceAdvisory = "advisory"
)

// Options are the rules of a comparison. The zero value is the default gate.
type Options struct {
	// Judging overrides what a run was collected under, when its own targets are compared.
	Judging schemas.Judging
	// ThresholdsName names the file that Judging.Thresholds came from, for messages.
	ThresholdsName   string
	DivergencePolicy string
	// Strict refuses the whole comparison for any workload, policy or answer that is not known to match.
	Strict      bool
	ElapsedSecs *float64
	// History, if set, gives the noise between separate runs.
	History *History
	// Accepted lists intended regressions beyond those of the candidate's run, and MoreAccepted, if set, finds others.
	Accepted     []schemas.Acceptance
	MoreAccepted func() []schemas.Acceptance
	// GateGoals makes a suite's own goals gate, as absolute targets do.
	GateGoals bool
	// BaselineNote says how the baseline was chosen.
	BaselineNote string
}

// ErrOneTarget is returned for a run that has nothing to be held against.
var ErrOneTarget = errors.New("the run has one target and no absolute target, " +
	"so there is nothing to compare: name a baseline and a candidate")

// comparison is an analysis being made.
type comparison struct {
	*schemas.Analysis
	options             Options
	budgets             *budget.Budgets
	baseline, candidate *store.Run
	// sameRun says that both sides come from one run, whose rounds may be paired.
	sameRun  bool
	matchups []matchup
	// pairs[i] holds the records behind Cells[i].
	pairs []pair
	// mismatches says, by matchup and case position, how the sides' work differs.
	mismatches map[[2]int32]string
	// doubts keep the comparison from passing, and faults fail it, whatever its cells say.
	doubts, faults []string
}

// matchup is a baseline target and the candidate held against it. Either may be absent.
type matchup struct{ baseline, candidate *schemas.Target }

// Runs judges a candidate against a baseline. Runs with one target each are
// compared whatever their labels; otherwise targets meet by label.
func Runs(baseline, candidate *store.Run, options Options) (*schemas.Analysis, error) {
	c := &comparison{baseline: baseline, candidate: candidate, options: options}
	before, after := baseline.Manifest.Targets, candidate.Manifest.Targets
	if len(before) == 1 && len(after) == 1 {
		c.matchups = []matchup{{&before[0], &after[0]}}
		c.sameRun = baseline.Manifest.ID == candidate.Manifest.ID && baseline.Manifest.ID != "" && before[0].Label != after[0].Label
		return c.analyze(before, after)
	}
	for i := range before {
		c.matchups = append(c.matchups, matchup{&before[i], findTarget(after, before[i].Label)})
	}
	for i := range after {
		if findTarget(before, after[i].Label) == nil {
			c.matchups = append(c.matchups, matchup{nil, &after[i]})
		}
	}
	return c.analyze(before, after)
}

// Targets judges each of a run's targets against its first. A lone target is
// held against its absolute targets, or gives ErrOneTarget.
func Targets(run *store.Run, options Options) (*schemas.Analysis, error) {
	c := &comparison{baseline: run, candidate: run, options: options, sameRun: true}
	targets := run.Manifest.Targets
	if len(targets) == 0 {
		return nil, ErrOneTarget
	}
	if len(targets) == 1 {
		c.matchups = []matchup{{nil, &targets[0]}}
		return c.analyze(nil, targets)
	}
	for i := range targets[1:] {
		c.matchups = append(c.matchups, matchup{&targets[0], &targets[i+1]})
	}
	return c.analyze(targets[:1], targets[1:])
}

func findTarget(targets []schemas.Target, label string) *schemas.Target {
	if i := slices.IndexFunc(targets, func(t schemas.Target) bool { return t.Label == label }); i >= 0 {
		return &targets[i]
	}
	return nil
}

func (c *comparison) analyze(before, after []schemas.Target) (*schemas.Analysis, error) {
	if err := c.begin(before, after); err != nil {
		return nil, err
	}
	c.mismatches = map[[2]int32]string{}
	c.match()
	if err := c.checkGatedMetric(); err != nil {
		return nil, err
	}
	c.inspectRuns()
	refusal := c.guard()
	if err := c.judge(refusal != ""); err != nil {
		return nil, err
	}
	if c.alone() && !slices.ContainsFunc(c.Cells, hasTarget) && !slices.ContainsFunc(c.Cells, hasGoal) {
		return nil, ErrOneTarget
	}
	c.accept()
	c.auditThresholds()
	c.conclude(refusal)
	if check := c.candidate.Manifest.Check; check != nil && c.sameRun {
		c.Reproduce = reproduce(check, c.Cells)
	}
	return c.Analysis, nil
}

// alone reports whether one target is held against its absolute targets only.
func (c *comparison) alone() bool { return c.sameRun && c.matchups[0].baseline == nil }

func (c *comparison) begin(before, after []schemas.Target) (err error) {
	policy := cmp.Or(c.options.DivergencePolicy, DivergenceGate)
	if err := suggest.Check("divergence policy", policy, []string{DivergenceGate, DivergenceAdvisory}); err != nil {
		return err
	}
	if secs := c.options.ElapsedSecs; secs != nil && (!(*secs >= 0) || math.IsInf(*secs, 0)) {
		return fmt.Errorf("--elapsed-secs must be a number from 0, not %v", *secs)
	}
	if c.budgets, err = budget.New(c.judging(), c.options.ThresholdsName); err != nil {
		return err
	}
	c.Analysis = &schemas.Analysis{
		SchemaVersion: schemas.AnalysisVersion,
		Baseline:      describeSide(c.baseline, before, c.sameRun),
		Candidate:     describeSide(c.candidate, after, c.sameRun),
		Gate: schemas.Gate{
			BudgetProfile: c.budgets.Profile, DivergencePolicy: policy, GatedMetric: c.budgets.GatedMetric(), Strict: c.options.Strict,
		},
		ConfidencePct: 100 * decide.Confidence,
		ElapsedSecs:   c.options.ElapsedSecs,
		Warnings:      []string{},
	}
	c.Key = c.candidate.Manifest.Key
	c.Baseline.Note = c.options.BaselineNote
	c.nameSides()
	return nil
}

// judging lays the options over what the run was collected under. Another
// thresholds file replaces the run's budget and profile along with its file.
func (c *comparison) judging() schemas.Judging {
	given, stored := c.options.Judging, c.candidate.Manifest.Judging
	if !c.sameRun {
		return given
	}
	given.GatedMetric = cmp.Or(given.GatedMetric, stored.GatedMetric)
	if given.Thresholds == "" {
		given.Thresholds = stored.Thresholds
		given.BudgetPct = cmp.Or(given.BudgetPct, stored.BudgetPct)
		given.BudgetProfile = cmp.Or(given.BudgetProfile, stored.BudgetProfile)
	}
	return given
}

func (c *comparison) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.Warnings, warning) {
		c.Warnings = append(c.Warnings, warning)
	}
}

// doubt warns of something that keeps the comparison from passing.
func (c *comparison) doubt(format string, args ...any) {
	c.warn(format, args...)
	c.doubts = append(c.doubts, fmt.Sprintf(format, args...))
}

func (c *comparison) checkGatedMetric() error {
	if c.Gate.GatedMetric == "" {
		return nil
	}
	var metrics []string
	for _, p := range c.pairs {
		metrics = append(metrics, p.record().Metric)
	}
	slices.Sort(metrics)
	return c.budgets.CheckGated(slices.Compact(metrics))
}

func (c *comparison) auditThresholds() {
	records := make([]*schemas.Record, len(c.pairs))
	for i, p := range c.pairs {
		records[i] = p.record()
	}
	var unused []budget.Unused
	c.Gate.Thresholds, unused = c.budgets.Audit(records)
	var idle []string
	for _, rule := range unused {
		name := "[" + rule.Scope + "]"
		if rule.Nearest != "" {
			name += fmt.Sprintf(" (nearest: %s)", rule.Nearest)
		}
		if rule.Min != "" || rule.Max != "" {
			c.doubt("the absolute target %s matches no result, so it was not checked", name)
		} else {
			idle = append(idle, name)
		}
	}
	if len(idle) > 0 {
		c.warn("thresholds that match no result: %s", someOf(idle))
	}
}
