package budget

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/config"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// file is a thresholds file. Its top level is the strict profile.
type file struct {
	profile
	CrossEngine *profile `toml:"cross-engine"`
}

type profile struct {
	Default defaultTable       `toml:"default"`
	Op      map[string]opTable `toml:"op"`
	Metric  map[string]limits  `toml:"metric"`
	Rule    []ruleTable        `toml:"rule"`
}

type budgets struct {
	BudgetPct    *float64 `toml:"budget_pct"`
	BudgetPoints *float64 `toml:"budget_points"`
	FloorMs      *float64 `toml:"floor_ms"`
}

type defaultTable struct {
	budgets
	// Statistic is in FalkorDB's files, where it can only be p50.
	Statistic string `toml:"metric"`
}

type opTable struct {
	defaultTable
	Gate        *bool              `toml:"gate"`
	Concurrency map[string]float64 `toml:"concurrency"`
}

type limits struct {
	budgets
	Gate *bool `toml:"gate"`
	// Min and Max are a number in the stored unit, or text with a unit.
	Min any `toml:"min"`
	Max any `toml:"max"`
}

type ruleTable struct {
	limits
	Case   string         `toml:"case"`
	Metric string         `toml:"metric"`
	Params map[string]any `toml:"params"`
}

// parse returns the rules of one profile, weakest first. All profiles are checked.
func parse(name, text, profileName string) ([]*rule, error) {
	var f file
	if err := config.Decode(name, []byte(text), &f); err != nil {
		return nil, err
	}
	rules, err := f.rules()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if f.CrossEngine == nil {
		if profileName == CrossEngine {
			return nil, fmt.Errorf("%s has no %s profile: add a [%[2]s.default] table", name, CrossEngine)
		}
		return rules, nil
	}
	others, err := f.CrossEngine.rules()
	if err != nil {
		return nil, fmt.Errorf("%s: in %s: %w", name, CrossEngine, err)
	}
	if profileName == CrossEngine {
		return others, nil
	}
	return rules, nil
}

func (p *profile) rules() ([]*rule, error) {
	var list ruleList
	list.statistic("default", p.Default.Statistic)
	list.add("default", limits{budgets: p.Default.budgets}, rule{})
	for _, name := range generalFirst(p.Op) {
		op, scope := p.Op[name], "op."+name
		list.statistic(scope, op.Statistic)
		list.add(scope, limits{budgets: op.budgets, Gate: op.Gate}, rule{cases: pattern(name)})
		list.levels(scope, pattern(name), op.Concurrency)
	}
	for _, name := range generalFirst(p.Metric) {
		list.add("metric."+name, p.Metric[name], rule{metrics: metricPattern(name)})
	}
	for _, table := range p.Rule {
		var params schemas.Params
		for name, value := range table.Params {
			params = params.With(name, value)
		}
		scope := strings.Join(strings.Fields("rule "+table.Case+" "+params.String()+" "+table.Metric), " ")
		if table.Metric == "" && (table.Min != nil || table.Max != nil) {
			list.fail(scope, "min and max need a metric: add one, such as metric = \"p99\"")
		}
		list.add(scope, table.limits, rule{cases: pattern(table.Case), metrics: metricPattern(table.Metric), params: params})
	}
	return list.rules, list.err
}

// generalFirst orders names so that the one that spells out most comes last, and wins.
func generalFirst[T any](tables map[string]T) []string {
	names := slices.Sorted(maps.Keys(tables))
	slices.SortStableFunc(names, func(a, b string) int { return pattern(a).precision() - pattern(b).precision() })
	return names
}

// ruleList gathers rules, and the first fault in them.
type ruleList struct {
	rules []*rule
	err   error
}

func (l *ruleList) fail(scope, format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf("[%s]: %s", scope, fmt.Sprintf(format, args...))
	}
}

func (l *ruleList) statistic(scope, name string) {
	if name != "" && name != "p50" {
		l.fail(scope, "metric can only be \"p50\" here, not %q: give another metric its budget in a [metric.NAME] table", name)
	}
}

func (l *ruleList) levels(scope string, cases pattern, levels map[string]float64) {
	for _, text := range generalFirst(levels) {
		level, err := strconv.Atoi(text)
		if err != nil || level < 1 {
			l.fail(scope, "concurrency level %q must be a whole number from 1", text)
		}
		// Both names are usual for the number of callers at once.
		for _, name := range []string{"concurrency", "clients"} {
			params := schemas.Params{}.With(name, level)
			l.add(scope+" "+params.String(), limits{budgets: budgets{BudgetPct: new(levels[text])}}, rule{cases: cases, params: params})
		}
	}
}

func (l *ruleList) add(scope string, given limits, r rule) {
	for i, value := range []*float64{given.BudgetPct, given.BudgetPoints, given.FloorMs} {
		if value != nil && !usable(*value) {
			l.fail(scope, "%s must be a finite number from 0, not %v", []string{"budget_pct", "budget_points", "floor_ms"}[i], *value)
		}
	}
	r.Threshold = schemas.Threshold{
		Scope: scope, BudgetPct: given.BudgetPct, BudgetPoints: given.BudgetPoints, FloorMs: given.FloorMs, Gate: given.Gate,
	}
	r.least, r.Min = l.bound(scope, "min", given.Min)
	r.most, r.Max = l.bound(scope, "max", given.Max)
	l.rules = append(l.rules, &r)
}

func usable(limit float64) bool { return limit >= 0 && !math.IsInf(limit, 0) }

// bound reads an absolute target, such as 0.966 or "50 ms".
func (l *ruleList) bound(scope, key string, given any) (*Bound, string) {
	if given == nil {
		return nil, ""
	}
	text := strings.TrimSpace(fmt.Sprint(given))
	for end := len(text); end > 0; end-- {
		if value, err := strconv.ParseFloat(text[:end], 64); err == nil && usable(math.Abs(value)) {
			unit, factor := units.Normalize(text[end:])
			return &Bound{value * factor, unit}, text
		}
	}
	l.fail(scope, "%s must be a number, or text such as \"50 ms\", not %q", key, text)
	return nil, ""
}
