package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"benchpub/internal/suggest"
	"benchpub/internal/textfile"
)

// A reader gathers users and edges from lines of Cypher and of SNAP's two tables.
type reader struct {
	// lastID, unless zero, is the last user that is kept from SNAP's tables.
	lastID int32
	users  []User
	pairs  []Pair
}

func (r *reader) readFile(ctx context.Context, path string) error {
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := textfile.NewLines(file)
	for lines.Scan() && ctx.Err() == nil {
		if err := r.readLine(lines.Text()); err != nil && lines.Err() == nil {
			return fmt.Errorf("%s:%d: %w", path, lines.Number, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w; the file is damaged or cut short", path, err)
	}
	return ctx.Err()
}

func (r *reader) readLine(line string) error {
	line = strings.Trim(line, " \t\r;,\"")
	switch start := strings.ToUpper(line[:min(len(line), len("CREATE INDEX"))]); {
	case line == "" || line[0] == '#' || strings.HasPrefix(line, "//") || start == "CREATE INDEX":
		return nil
	case line[0] >= '0' && line[0] <= '9':
		return r.readTableRow(line)
	case !strings.HasPrefix(start, "CREATE") && !strings.HasPrefix(start, "MATCH"):
		return fmt.Errorf("%.40q is neither a CREATE or MATCH statement nor a row of ids; start a title or header with #", line)
	case !strings.HasSuffix(line, ")"):
		return errors.New("the statement is cut short; each must be on one line")
	case start[0] == 'M':
		return r.readMatch(line)
	}
	user, rest, err := parseUser(line)
	if err == nil && strings.Contains(rest, "{") {
		err = errors.New("a CREATE statement must make one user")
	}
	r.users = append(r.users, user)
	return err
}

func (r *reader) readMatch(line string) error {
	from, rest, err := parseUser(line)
	if err != nil {
		return err
	}
	to, rest, err := parseUser(rest)
	if err == nil && !createsEdge(line, rest) {
		err = errors.New("a MATCH statement must create an edge from its first user to its second")
	}
	r.pairs = append(r.pairs, NewPair(from.ID, to.ID))
	return err
}

// createsEdge reports whether the end of a MATCH statement leads an edge out of the variable that it binds first.
func createsEdge(statement, end string) bool {
	variable := func(text string) string {
		_, text, _ = strings.Cut(text, "(")
		return strings.TrimSpace(text[:max(strings.IndexAny(text, ":{)"), 0)])
	}
	return strings.Contains(end, "]->") && variable(end) == variable(statement)
}

// parseUser reads the first map of properties in a statement.
func parseUser(statement string) (user User, rest string, err error) {
	_, rest, _ = strings.Cut(statement, "{")
	properties, rest, closed := strings.Cut(rest, "}")
	if !closed {
		return user, "", errors.New("expected a user's properties, such as {id: 1}")
	}
	user = User{ID: Absent, Age: Absent, Completion: Absent}
	for property := range strings.SplitSeq(properties, ",") {
		key, value, _ := strings.Cut(property, ":")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch key {
		case "id":
			user.ID, err = parseNumber(value)
		case "age":
			user.Age, err = parseOptional(value)
		case "completion_percentage":
			user.Completion, err = parseOptional(value)
		case "gender":
			if !strings.EqualFold(value, "null") {
				user.Gender = strings.Clone(strings.Trim(value, `"'`))
			}
		default:
			err = suggest.Unknown("property", key, []string{"id", "age", "completion_percentage", "gender"})
		}
		if err != nil {
			return user, "", err
		}
	}
	if user.ID == Absent {
		err = errors.New("the user has no id")
	}
	return user, rest, err
}

// The columns of SNAP's profiles that are kept.
const completionColumn, genderColumn, ageColumn = 2, 3, 7

func (r *reader) readTableRow(line string) error {
	if columns := strings.SplitN(line, "\t", ageColumn+2); len(columns) > ageColumn {
		return r.readProfile(columns)
	}
	ends := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t,;\"", c) })
	if len(ends) != 2 {
		return fmt.Errorf("%.40q is neither the two ids of an edge nor a profile's tab-separated columns", line)
	}
	from, fromErr := parseNumber(ends[0])
	to, toErr := parseNumber(ends[1])
	if r.keeps(from) && r.keeps(to) {
		r.pairs = append(r.pairs, NewPair(from, to))
	}
	return cmp.Or(fromErr, toErr)
}

func (r *reader) readProfile(columns []string) error {
	id, idErr := parseNumber(columns[0])
	age, ageErr := parseOptional(columns[ageColumn])
	completion, completionErr := parseOptional(columns[completionColumn])
	user := User{ID: id, Age: age, Completion: completion}
	switch strings.TrimSpace(columns[genderColumn]) {
	case "1":
		user.Gender = "man"
	case "0":
		user.Gender = "woman"
	}
	if r.keeps(id) {
		r.users = append(r.users, user)
	}
	return cmp.Or(idErr, ageErr, completionErr)
}

func (r *reader) keeps(id int32) bool { return r.lastID == 0 || id <= r.lastID }

func parseNumber(text string) (int32, error) {
	number, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number from 0 to 2147483647", text)
	}
	return int32(number), nil
}

func parseOptional(text string) (int32, error) {
	text = strings.TrimSpace(text)
	if text == "" || strings.EqualFold(text, "null") {
		return Absent, nil
	}
	return parseNumber(text)
}

func (r *reader) graph(name string) (*Graph, error) {
	if len(r.pairs) == 0 {
		return nil, errors.New("the data has no edges; with SNAP's files, give both the profiles and the relationships")
	}
	if len(r.users) > 0 {
		return New(name, r.users, r.pairs), nil
	}
	seen := map[int32]bool{}
	for _, pair := range r.pairs {
		from, to := pair.ends()
		seen[from], seen[to] = true, true
	}
	for id := range seen {
		r.users = append(r.users, User{ID: id, Age: youngest + id%(oldest-youngest+1), Completion: Absent})
	}
	g := New(name, r.users, r.pairs)
	g.Warnings = append(g.Warnings,
		"The data lists edges only, so each user's age is made up from its id. Add the profiles with another --dataset-file.")
	return g, nil
}
