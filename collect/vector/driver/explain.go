package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

type planNode struct {
	Type     string     `json:"Node Type"`
	Index    string     `json:"Index Name"`
	OrderBy  string     `json:"Order By"`
	Children []planNode `json:"Plans"`
}

// parsePostgresPlan reads EXPLAIN (FORMAT JSON). The index counts only where it gives the order.
func parsePostgresPlan(text, index string) (Plan, error) {
	var roots []struct {
		Plan planNode `json:"Plan"`
	}
	if err := json.Unmarshal([]byte(text), &roots); err != nil || len(roots) != 1 || roots[0].Plan.Type == "" {
		return Plan{}, fmt.Errorf("cannot read the query plan %.80q", text)
	}
	var plan Plan
	var steps []string
	for nodes := []planNode{roots[0].Plan}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
		steps = append(steps, nodes[0].Type)
		plan.UsesIndex = plan.UsesIndex || nodes[0].Index == index && nodes[0].OrderBy != ""
	}
	plan.Summary = strings.Join(steps, " over ")
	return plan, nil
}

// parseMySQLPlan reads the table that EXPLAIN gives. The index counts only as the chosen key, with no sort after it.
func parseMySQLPlan(explained result, index string) (Plan, error) {
	access := slices.Index(explained.columns, "type")
	key := slices.Index(explained.columns, "key")
	extra := slices.Index(explained.columns, "Extra")
	if min(access, key, extra) < 0 || len(explained.rows) != 1 {
		return Plan{}, errors.New("cannot read the query plan: EXPLAIN did not give one row with type, key and Extra")
	}
	row := explained.rows[0]
	return Plan{
		UsesIndex: row[key] == index && !strings.Contains(row[extra], "filesort"),
		Summary:   strings.TrimSuffix(fmt.Sprintf("type %s, key %s, %s", row[access], cmp.Or(strings.Replace(row[key], index, "hnsw", 1), "none"), row[extra]), ", "),
	}, nil
}
