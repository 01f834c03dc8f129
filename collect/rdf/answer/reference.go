package answer

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Order is what a query says of the order and number of its rows.
type Order struct {
	// By names the columns that the rows are sorted on. Rows that tie on them may come in any order.
	By []string
	// Limit is the most rows returned, and zero for no limit.
	Limit int
	// Offset is set when the query skips rows.
	Offset bool
}

// Reference is an answer that others are held to.
type Reference struct {
	Answer
	Order
	// Complete says that Rows goes on past the limit for as long as rows tie
	// with the last. Without that, of rows that tie at a cut only the sort
	// columns can be checked, since an engine may choose among them.
	Complete bool
}

func (r *Reference) rowCount() int {
	if r.Limit > 0 {
		return min(r.Limit, len(r.Rows))
	}
	return len(r.Rows)
}

// Check returns nil if got is the same answer, and else the first difference.
func (r *Reference) Check(got Answer) error {
	if len(got.Rows) != r.rowCount() {
		return fmt.Errorf("%d rows, expected %d%s", len(got.Rows), r.rowCount(), r.unmatched(got))
	}
	rows, err := r.align(got)
	if err != nil {
		return err
	}
	sortColumns := r.sortColumns()
	for i, row := range rows {
		if !ties(row, r.Rows[i], sortColumns) {
			return fmt.Errorf("row %d is %v, expected %v", i+1, row, r.Rows[i])
		}
	}
	for _, run := range r.runs() {
		if run.open {
			continue
		}
		if extra, nearest := firstExtra(sorted(rows[run.from:min(run.to, len(rows))]), sorted(r.Rows[run.from:run.to])); extra != nil {
			return fmt.Errorf("found the row %v, expected %v", extra, nearest)
		}
	}
	return nil
}

// unmatched shows a row that the longer of the two answers has more often than the other, if their columns allow.
func (r *Reference) unmatched(got Answer) string {
	rows, err := r.align(got)
	if err != nil {
		return ""
	}
	longer, shorter, lead := sorted(r.Rows[:r.rowCount()]), sorted(rows), "it lacks"
	if len(shorter) > len(longer) {
		longer, shorter, lead = shorter, longer, "it also has"
	}
	for _, row := range longer {
		for len(shorter) > 0 && compareRows(shorter[0], row) < 0 {
			shorter = shorter[1:]
		}
		if len(shorter) == 0 || compareRows(shorter[0], row) > 0 {
			return fmt.Sprintf("; %s %v", lead, row)
		}
		shorter = shorter[1:]
	}
	return ""
}

// align puts got's columns in the reference's order. Engines disagree on
// listing a variable that is never bound, so such a column may be absent.
func (r *Reference) align(got Answer) ([]Row, error) {
	rows := make([]Row, len(got.Rows))
	for i := range rows {
		rows[i] = make(Row, len(r.Columns))
	}
	for from, name := range got.Columns {
		to := slices.Index(r.Columns, name)
		for i, row := range got.Rows {
			if to >= 0 {
				rows[i][to] = row[from]
			} else if row[from].Text != "" {
				return nil, fmt.Errorf("the columns are %v, expected %v", got.Columns, r.Columns)
			}
		}
	}
	return rows, nil
}

// sortColumns stops at the first that the answer does not show: later ones only order its ties.
func (r *Reference) sortColumns() []int {
	var columns []int
	for _, name := range r.By {
		i := slices.Index(r.Columns, name)
		if i < 0 {
			break
		}
		columns = append(columns, i)
	}
	return columns
}

func ties(a, b Row, columns []int) bool {
	return !slices.ContainsFunc(columns, func(i int) bool { return !a[i].Equal(b[i]) })
}

// run is a stretch of rows that tie. An open one may have lost rows to a limit or an offset.
type run struct {
	from, to int
	open     bool
}

func (r *Reference) runs() []run {
	var runs []run
	columns := r.sortColumns()
	for from := 0; from < r.rowCount(); {
		to := from + 1
		for to < len(r.Rows) && ties(r.Rows[from], r.Rows[to], columns) {
			to++
		}
		runs = append(runs, run{from, to, !r.Complete && (to == r.Limit || from == 0 && r.Offset)})
		from = to
	}
	return runs
}

// OnlyCounted reports whether the query leaves so much open that nothing but the number of rows is checked.
func (r *Reference) OnlyCounted() bool {
	runs := r.runs()
	return len(runs) == 1 && runs[0].open && len(r.sortColumns()) == 0
}

// compareRows looks at numbers last, so that their noise does not decide the order.
func compareRows(a, b Row) int {
	byNumber := 0
	for i := range a {
		order := strings.Compare(a[i].Text, b[i].Text)
		switch {
		case a[i].isNumber() && b[i].isNumber():
			if byNumber == 0 && !a[i].Equal(b[i]) {
				byNumber = order
			}
		case a[i].isNumber():
			return -1
		case b[i].isNumber():
			return 1
		case order != 0:
			return order
		}
	}
	return byNumber
}

func sorted(rows []Row) []Row { return slices.SortedFunc(slices.Values(rows), compareRows) }

// firstExtra finds a row of got that want lacks, and the row that want has in its place.
func firstExtra(got, want []Row) (extra, nearest Row) {
	spare := len(want) - len(got)
	for _, row := range got {
		for ; compareRows(row, want[0]) != 0; spare-- {
			if spare == 0 {
				return row, want[0]
			}
			want = want[1:]
		}
		want = want[1:]
	}
	return nil, nil
}

// Digest is the same for every answer that passes Check: it hashes the reference,
// whatever the order of its columns and of its ties.
func (r *Reference) Digest() string {
	hash := sha256.New()
	names := slices.Sorted(slices.Values(r.Columns))
	sortColumns := r.sortColumns()
	for _, run := range r.runs() {
		lines := make([]string, 0, run.to-run.from)
		for _, row := range r.Rows[run.from:run.to] {
			var line strings.Builder
			for _, name := range names {
				if i := slices.Index(r.Columns, name); row[i].Text != "" && (!run.open || slices.Contains(sortColumns, i)) {
					line.WriteString(name + "=" + row[i].Text + "\x00")
				}
			}
			lines = append(lines, line.String())
		}
		slices.Sort(lines)
		for _, line := range lines {
			fmt.Fprintln(hash, line)
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
