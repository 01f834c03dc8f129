package csvfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a column's values.
type Kind string

// The kinds. A column that is empty throughout has none.
const (
	Integer Kind = "integer"
	Float   Kind = "float"
	Boolean Kind = "boolean"
	Text    Kind = "text"
)

// Role marks a column that is more than a property, in the notation of neo4j-admin's headers.
type Role string

// The roles.
const (
	ID      Role = "ID"
	StartID Role = "START_ID"
	EndID   Role = "END_ID"
	Label   Role = "LABEL"
	Type    Role = "TYPE"
	Ignore  Role = "IGNORE"
)

// A Column is headed NAME, NAME:TYPE, or NAME:ROLE with an optional (GROUP).
type Column struct {
	Name  string
	Role  Role
	Group string
	// Kind is Declared by the heading, or else is the narrowest that holds every cell.
	Kind     Kind
	Declared bool
	// TextLine is the line that made text of a column whose earlier cells were not.
	TextLine int

	decimalComma bool
}

func parseHeader(header []string, decimalComma bool) (columns []*Column, err error) {
	for header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	for i, heading := range header {
		column := parseHeading(heading)
		column.decimalComma = decimalComma
		kind := column.kindOf(heading)
		repeats := func(other *Column) bool { return other.Name == column.Name && other.Role == column.Role }
		switch {
		case column.Name == "" && column.Role == "":
			return nil, fmt.Errorf("column %d has no name: the first line must name every column", i+1)
		case i == 0 && (kind == Integer || kind == Float):
			return nil, errors.New("the first line begins with a number: add a header that names the columns")
		case column.Role != Ignore && slices.ContainsFunc(columns, repeats):
			return nil, fmt.Errorf("two columns are headed %.40q: rename one", heading)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// parseHeading takes a colon that is followed by no known word, as in dc:title, for a part of the name.
func parseHeading(heading string) *Column {
	match := regexp.MustCompile(`^(.*):(\w+)(?:\((.*)\))?$`).FindStringSubmatch(heading)
	if match == nil {
		return &Column{Name: heading}
	}
	name, suffix, group := match[1], strings.ToUpper(match[2]), match[3]
	if slices.Contains([]Role{ID, StartID, EndID, Label, Type, Ignore}, Role(suffix)) {
		return &Column{Name: name, Role: Role(suffix), Group: group}
	}
	kinds := map[string]Kind{
		"INT": Integer, "INTEGER": Integer, "LONG": Integer, "FLOAT": Float, "DOUBLE": Float,
		"BOOL": Boolean, "BOOLEAN": Boolean, "STRING": Text, "TEXT": Text,
	}
	if kind, known := kinds[suffix]; known {
		return &Column{Name: name, Kind: kind, Declared: true}
	}
	return &Column{Name: heading}
}

// IsAbsent knows how databases and data frames export a missing number. In a column of text these words stay.
func IsAbsent(cell string) bool {
	return slices.Contains([]string{"", `\N`, "NULL", "null", "NA", "N/A", "NaN", "nan", "None"}, cell)
}

// IsInteger reports whether text is a whole number as a program prints one. 007 and +7 are not, since an id or a
// postcode would lose something.
func IsInteger(text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == text
}

func (c *Column) float(cell string) (float64, bool) {
	if c.decimalComma {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	if strings.Trim(cell, "0123456789+-.eE") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil
}

func (c *Column) kindOf(cell string) Kind {
	if IsInteger(cell) {
		return Integer
	}
	if _, isFloat := c.float(cell); isFloat && strings.ContainsAny(cell, ".,eE") {
		return Float
	}
	if strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") {
		return Boolean
	}
	return Text
}

func (c *Column) observe(cell string, line int) error {
	if c.Kind == Text || IsAbsent(cell) {
		return nil
	}
	if c.Declared {
		if c.Value(cell) == nil {
			return fmt.Errorf("%.40q is no %s, as the heading of %s says: correct it, or change the heading", cell, c.Kind, c.Name)
		}
		return nil
	}
	switch kind := c.kindOf(cell); {
	case c.Kind == "" || c.Kind == Integer && kind == Float:
		c.Kind = kind
	case c.Kind != kind && (c.Kind != Float || kind != Integer):
		c.Kind, c.TextLine = Text, line
	}
	return nil
}

// Value returns a cell of a surveyed column as an int64, float64, bool or string, or nil where it is absent.
func (c *Column) Value(cell string) any {
	switch c.Kind {
	case Integer:
		if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
			return n
		}
	case Float:
		if x, isFloat := c.float(cell); isFloat {
			return x
		}
	case Boolean:
		if truth, err := strconv.ParseBool(strings.ToLower(cell)); err == nil {
			return truth
		}
	case Text:
		if cell != "" {
			return cell
		}
	}
	return nil
}

// String names the column and its kind, for the user to check.
func (c *Column) String() string {
	switch {
	case c.Kind == "":
		return c.Name + " (empty)"
	case c.TextLine > 0:
		return fmt.Sprintf("%s (text, because of line %d)", c.Name, c.TextLine)
	}
	return fmt.Sprintf("%s (%s)", c.Name, c.Kind)
}
