package own

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"benchpub/collect/graph/csvfile"
)

// checkName refuses what could end a quoted name in Cypher. FalkorDB has no escape for it, and Neo4j decodes \u within one.
func checkName(kind, name string) error {
	const longest = 200
	if name == "" || len(name) > longest || strings.ContainsAny(name, "`\\") || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.40q cannot name a %s: use 1 to %d characters, with no backquote, backslash or line break", name, kind, longest)
	}
	return nil
}

// A table is one file of nodes or of edges.
type table struct {
	*csvfile.File
	// name is the label or the type of a row that has none in the column nameAt, which is -1 where there is no such column.
	name   string
	nameAt int
	// properties are the positions of the columns that are nothing else.
	properties []int
	// filled counts each such column's cells with any text, and present those that are no word for a missing value.
	filled, present []int64
}

// openTable reads the header of [NAME=]FILE.
func openTable(source, defaultName string, nameRole csvfile.Role) (t table, err error) {
	name, path, named := strings.Cut(source, "=")
	if !named || strings.ContainsAny(name, `/\`) {
		name, path = defaultName, source
	}
	t.name = name
	if t.File, err = csvfile.Open(path); err != nil {
		return t, err
	}
	t.nameAt = t.find(nameRole, -1)
	return t, nil
}

// find returns the position of the column that has a role, or else the usual one.
func (t *table) find(role csvfile.Role, usual int) int {
	if i := slices.IndexFunc(t.Columns, func(c *csvfile.Column) bool { return c.Role == role }); i >= 0 {
		return i
	}
	return usual
}

// takeProperties makes a property of each column that is not used for something else.
func (t *table) takeProperties(used ...int) error {
	for i, column := range t.Columns {
		if slices.Contains(used, i) || i == t.nameAt || column.Role == csvfile.Ignore {
			continue
		}
		if column.Role != "" {
			return fmt.Errorf("%s: a column headed :%s does not belong here: check which files are nodes and which edges",
				t.Path, column.Role)
		}
		if err := checkName("property", column.Name); err != nil {
			return fmt.Errorf("%s: %w", t.Path, err)
		}
		t.properties = append(t.properties, i)
	}
	t.filled, t.present = make([]int64, len(t.properties)), make([]int64, len(t.properties))
	return nil
}

func (t *table) nameOf(row []string) string {
	if t.nameAt >= 0 && row[t.nameAt] != "" {
		return row[t.nameAt]
	}
	return t.name
}

func (t *table) tally(row []string) {
	for i, at := range t.properties {
		if row[at] != "" {
			t.filled[i]++
		}
		if !csvfile.IsAbsent(row[at]) {
			t.present[i]++
		}
	}
}

// countValues returns the number of properties that the rows give, once the columns' kinds are known.
func (t *table) countValues() (count int64) {
	for i, at := range t.properties {
		if t.Columns[at].Kind == csvfile.Text {
			count += t.filled[i]
		} else {
			count += t.present[i]
		}
	}
	return count
}

func (t *table) propertyNames() []string {
	names := make([]string, len(t.properties))
	for i, at := range t.properties {
		names[i] = t.Columns[at].Name
	}
	return names
}

// values returns the leading values, followed by the row's properties.
func (t *table) values(row []string, leading ...any) []any {
	values := slices.Grow(leading, len(t.properties))
	for _, at := range t.properties {
		values = append(values, t.Columns[at].Value(row[at]))
	}
	return values
}

func (t *table) summary(things string, columns ...string) string {
	for _, at := range t.properties {
		columns = append(columns, t.Columns[at].String())
	}
	if t.nameAt < 0 {
		things = t.name + " " + things
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %d %s with %s", t.Path, t.Rows, things, strings.Join(columns, ", ")), " with ")
}
