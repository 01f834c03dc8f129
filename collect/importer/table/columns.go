package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/sheet"
)

// The prefixes by which a heading says what its column holds.
const (
	metricPrefix = "metric:"
	ignorePrefix = "ignore:"
)

type paramColumn struct {
	index int
	name  string
	// role is roleParam, or says which cells are parameters: see the method names.
	role role
}

type metricColumn struct {
	index int
	sheet.Metric
	// stated is set where the table gives the direction, which the unit then does not change.
	stated bool
	// mixed is set for a column such as "error", whose words are outcomes and whose numbers are figures.
	mixed bool
}

// columns says what each column of a table holds. Only the headings decide, so
// that two runs of one benchmark are read alike whatever they measured.
type columns struct {
	at       [roles]int // -1 where there is none
	params   []paramColumn
	metrics  []metricColumn
	outcomes []outcomeColumn
}

func classify(header []string) (*columns, error) {
	headings, seen := make([]string, len(header)), map[string]bool{}
	for i := range headings {
		headings[i] = Text(header, i)
		if seen[headings[i]] && headings[i] != "" {
			return nil, fmt.Errorf("two columns are headed %.80q: rename one", headings[i])
		}
		seen[headings[i]] = true
	}
	c := &columns{}
	c.findRoles(headings)
	leading := true
	for i, heading := range headings {
		leading = leading && heading == ""
		switch {
		case leading:
			c.params = append(c.params, paramColumn{i, fmt.Sprint("column_", i+1), roleIndex})
		case !slices.Contains(c.at[:], i):
			c.place(i, heading)
		}
	}
	names := map[string]int{}
	for _, p := range c.params {
		if other, taken := names[p.name]; taken {
			return nil, fmt.Errorf("%.80q and %.80q name one parameter: rename one", headings[other], headings[p.index])
		}
		names[p.name] = p.index
	}
	if c.at[roleValue] < 0 && !slices.ContainsFunc(c.metrics, func(m metricColumn) bool { return !m.mixed }) {
		return nil, fmt.Errorf("no heading among %.200q says that its column was measured: give it a unit, as in \"time (ms)\", "+
			"or head it %sNAME", strings.Join(headings, ", "), metricPrefix)
	}
	c.preferMedian()
	return c, nil
}

func (c *columns) findRoles(headings []string) {
	var ranks [roles]int
	for r := range c.at {
		c.at[r] = -1
	}
	for i, heading := range headings {
		r, rank := roleOf(heading)
		if r == roleUnknown || r >= roles {
			continue
		}
		if c.at[r] < 0 || rank < ranks[r] {
			c.at[r], ranks[r] = i, rank
		}
	}
	// With no metric or unit beside it, a score is one metric of a wide table.
	if ranks[roleValue] > 0 && c.at[roleMetric] < 0 && c.at[roleUnit] < 0 {
		c.at[roleValue] = -1
	}
}

// place finds the use of a column that is not the only one of its role.
func (c *columns) place(i int, heading string) {
	if name, marked := cutMark(heading, sheet.ParamPrefix); marked {
		c.params = append(c.params, paramColumn{i, name, roleParam})
		return
	}
	if _, marked := cutMark(heading, ignorePrefix); marked {
		return
	}
	name, marked := cutMark(heading, metricPrefix)
	metric, isMetric := metricOf(name)
	_, stated := sheet.ParseHeading(name)
	r, _ := roleOf(heading)
	outcome, numbers := outcomeOf(snake(heading))
	isLong := c.at[roleValue] >= 0 && c.at[roleMetric] >= 0
	switch {
	case stated, marked && metric.Name != "":
		c.metrics = append(c.metrics, metricColumn{index: i, Metric: metric, stated: stated})
	case outcome != nil:
		c.outcomes = append(c.outcomes, outcomeColumn{i, outcome})
		if numbers == roleValue && !isLong {
			c.metrics = append(c.metrics, metricColumn{index: i, Metric: metric, mixed: true})
		} else if numbers == roleParam {
			c.params = append(c.params, paramColumn{i, snake(heading), roleValue})
		}
	case r == roleIgnored, r == roleCommit, metric.Name == "", isLong && isMetric:
	case r == roleRound, r == roleParam && !isMetric:
		c.params = append(c.params, paramColumn{i, snake(heading), r})
	case isMetric, r == roleValue:
		c.metrics = append(c.metrics, metricColumn{index: i, Metric: metric})
	default:
		c.params = append(c.params, paramColumn{i, snake(heading), roleUnknown})
	}
}

// cutMark takes a prefix such as "param:" off a heading, in any letter case.
func cutMark(heading, prefix string) (name string, marked bool) {
	if len(heading) <= len(prefix) || !strings.EqualFold(heading[:len(prefix)], prefix) {
		return heading, false
	}
	return cmp.Or(strings.TrimSpace(heading[len(prefix):]), heading), true
}

// preferMedian leaves one of a median and its mean to gate.
func (c *columns) preferMedian() {
	names := map[string]bool{}
	for _, m := range c.metrics {
		names[m.Name] = true
	}
	for _, median := range []string{"median", "p50"} {
		replacer := strings.NewReplacer("mean", median, "average", median, "avg", median)
		for i, m := range c.metrics {
			twin := replacer.Replace(m.Name)
			c.metrics[i].Context = m.Context || twin != m.Name && names[twin] && !m.stated
		}
	}
}

// unplaced is the question about a column whose heading does not account for its cell.
func unplaced(heading, cell string) error {
	return fmt.Errorf("what is the column %.80q, which holds %.40q? Head it %s%[1]s if it was set, %[4]s%[1]s or with its unit "+
		"if it was measured, or %[5]s%[1]s", heading, cell, sheet.ParamPrefix, metricPrefix, ignorePrefix)
}
