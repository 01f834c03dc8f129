// Package budget says how much each cell may change and whether it gates, from
// the flags and a thresholds file.
package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/suggest"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The profiles of a thresholds file.
const (
	Strict      = "strict"
	CrossEngine = "cross-engine"
)

// The budgets that apply where nothing else does.
const (
	DefaultPct    = 10.0
	DefaultPoints = 1.0
)

// Budgets resolves the limits of any cell. It never changes once made.
type Budgets struct {
	Profile string
	// FromFile says that a thresholds file was given.
	FromFile bool
	// rules are weakest first, and begin with a complete default.
	rules []*rule
	gated []pattern
}

// rule is one table of a thresholds file, with the cells that it covers.
type rule struct {
	schemas.Threshold
	cases, metrics pattern
	params         schemas.Params
	least, most    *Bound
}

// Bound is an absolute target. Without a unit, it is in the cell's.
type Bound struct {
	Value float64
	Unit  string
}

// Limits are the resolved limits of one cell.
type Limits struct {
	Pct float64
	// Points is the budget in hundredths that a score has in place of Pct, unless ByPct.
	Points float64
	ByPct  bool
	// Floor is the change, in the cell's unit, that must also be exceeded.
	Floor    float64
	Min, Max *Bound
	// Goal is what the record's suite or source hopes for. It is no limit.
	Goal  *float64
	Gates bool
}

// New reads the budgets of a judging. Name is that of its thresholds file, for messages.
func New(judging schemas.Judging, name string) (*Budgets, error) {
	b := &Budgets{Profile: cmp.Or(judging.BudgetProfile, Strict), FromFile: judging.Thresholds != ""}
	if err := suggest.Check("budget profile", b.Profile, []string{Strict, CrossEngine}); err != nil {
		return nil, err
	}
	if pct := judging.BudgetPct; pct != nil && !usable(*pct) {
		return nil, fmt.Errorf("--budget must be a percentage from 0, not %v", *pct)
	}
	b.rules = []*rule{{Threshold: schemas.Threshold{Scope: "default"}}}
	if b.FromFile {
		var err error
		if b.rules, err = parse(cmp.Or(name, "thresholds"), judging.Thresholds, b.Profile); err != nil {
			return nil, err
		}
	} else if b.Profile != Strict {
		return nil, fmt.Errorf("--budget-profile %s needs a --thresholds file with a [%[1]s.default] table", b.Profile)
	}
	base := b.rules[0]
	base.BudgetPct = cmp.Or(judging.BudgetPct, base.BudgetPct, new(DefaultPct))
	base.BudgetPoints = cmp.Or(base.BudgetPoints, new(DefaultPoints))
	for metric := range strings.SplitSeq(judging.GatedMetric, ",") {
		metric = strings.TrimSpace(metric)
		if metric != "" {
			b.gated = append(b.gated, metricPattern(metric))
		}
	}
	return b, nil
}

func (r *rule) covers(record *schemas.Record) bool {
	return r.cases.matches(record.Case) && r.metrics.matches(record.Metric) && record.Params.Contains(r.params)
}

// For returns a record's limits. Each comes from the strongest rule that sets it.
func (b *Budgets) For(record *schemas.Record) Limits {
	limits := Limits{Gates: !record.Context}
	for _, r := range b.rules {
		if r.covers(record) {
			limits.apply(r, record.Unit)
		}
	}
	if len(b.gated) > 0 && (limits.Gates || record.Context) {
		limits.Gates = b.Selects(record.Metric)
	}
	limits.Gates = limits.Gates && record.Better != schemas.Neither && !record.IsTimeline()
	if record.Extra != nil && record.Gates() {
		limits.Goal = record.Extra.Goal
	}
	return limits
}

func (l *Limits) apply(r *rule, unit string) {
	if r.BudgetPct != nil {
		// A percentage meant for a case's timings must not loosen its scores.
		l.Pct, l.ByPct = *r.BudgetPct, r.metrics != ""
	}
	if r.BudgetPoints != nil {
		l.Points, l.ByPct = *r.BudgetPoints, false
	}
	if r.FloorMs != nil && unit == units.Seconds {
		l.Floor = *r.FloorMs / 1000
	}
	if r.Gate != nil {
		l.Gates = *r.Gate
	}
	l.Min, l.Max = cmp.Or(r.least, l.Min), cmp.Or(r.most, l.Max)
}

// GatedMetric spells the metrics that alone gate, or is empty when none were chosen.
func (b *Budgets) GatedMetric() string {
	names := make([]string, len(b.gated))
	for i, metric := range b.gated {
		names[i] = string(metric)
	}
	return strings.Join(names, ",")
}

// Selects reports whether a metric is one of those chosen to gate.
func (b *Budgets) Selects(metric string) bool {
	return slices.ContainsFunc(b.gated, func(p pattern) bool { return p.matches(metric) })
}

// CheckGated refuses a gated metric that is none of the given ones. A name that
// we know to be well spelt passes, and leaves its cells unjudged.
func (b *Budgets) CheckGated(metrics []string) error {
	for _, gated := range b.gated {
		known := Spelling(string(gated)) != string(gated)
		if !known && !slices.ContainsFunc(metrics, gated.matches) {
			return fmt.Errorf("--gated-metric: %w", suggest.Unknown("metric", string(gated), metrics))
		}
	}
	return nil
}

// Unused is a rule that covers no record, so that it may be misspelt.
type Unused struct {
	schemas.Threshold
	// Nearest is the name most like the one that matched nothing, if there is one.
	Nearest string
}

// Audit splits the rules into those that cover some of the records, and those that cover none.
func (b *Budgets) Audit(records []*schemas.Record) (applied []schemas.Threshold, unused []Unused) {
	for i, r := range b.rules {
		switch {
		case i == 0 || slices.ContainsFunc(records, r.covers):
			if r.Threshold != (schemas.Threshold{Scope: r.Scope}) {
				applied = append(applied, r.Threshold)
			}
		case len(r.params) == 0 || r.metrics != "":
			unused = append(unused, Unused{r.Threshold, r.nearest(records)})
		}
	}
	return applied, unused
}

func (r *rule) nearest(records []*schemas.Record) string {
	var cases, metrics []string
	for _, record := range records {
		cases, metrics = append(cases, record.Case), append(metrics, record.Metric)
	}
	for i, names := range [][]string{cases, metrics} {
		if p := []pattern{r.cases, r.metrics}[i]; len(names) > 0 && !slices.ContainsFunc(names, p.matches) {
			slices.Sort(names)
			return suggest.Nearest(string(p), slices.Compact(names))
		}
	}
	return ""
}
