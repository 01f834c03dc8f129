package harness

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// IsDotNetMarkdown reports whether a line opens BenchmarkDotNet's log, or is the header of its table in Markdown.
func IsDotNetMarkdown(line []byte) bool {
	return bytes.HasPrefix(line, []byte("// ***** BenchmarkRunner: Start")) || isDotNetHeader(line, "|")
}

// IsDotNetCSV reports whether a line is the header of BenchmarkDotNet's CSV.
func IsDotNetCSV(line []byte) bool {
	return isDotNetHeader(line, ",;\t") && slices.Contains(draft.Words(string(line)), "job")
}

func isDotNetHeader(line []byte, separators string) bool {
	starts := func(words string) bool { return table.HasHeadings(line, words) }
	inOrder := starts("method") || starts("type") || starts("namespace")
	if !inOrder && (len(line) > 1<<16 || !bytes.Contains(line, []byte("Method"))) {
		return false
	}
	cells := strings.FieldsFunc(string(line), func(r rune) bool { return strings.ContainsRune(separators, r) })
	has := func(name string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool {
			heading, _ := splitDotNetHeading(strings.Trim(cell, `"* `))
			return heading == name
		})
	}
	return has("method") && has("mean") && (inOrder || has("error") && (has("stddev") || has("allocated") || has("job")))
}

// splitDotNetHeading parts "Mean [ns]" into "mean" and its unit.
func splitDotNetHeading(heading string) (name, unit string) {
	name, unit, _ = strings.Cut(heading, " [")
	return strings.ToLower(name), strings.TrimSuffix(unit, "]")
}

// jobSettings head the columns that describe a job.
const jobSettings = " affinity allowverylargeobjects analyzelaunchvariance arguments buildconfiguration clock concurrent cpugroups" +
	" enginefactory environmentvariables evaluateoverhead force heapaffinitizemask heapcount invocationcount ismutator iterationcount" +
	" iterationtime jit largeaddressaware launchcount maxabsoluteerror maxiterationcount maxrelativeerror maxwarmupiterationcount" +
	" memoryrandomization mininvokecount miniterationcount miniterationtime minwarmupiterationcount noaffinitize nugetreferences" +
	" outliermode platform powerplanmode retainvm runstrategy runtime server toolchain unrollfactor warmupcount "

// dotNetStatistics are known wherever they stand. Any other column on Method's side of Mean is a parameter.
const dotNetStatistics = " error stddev stderr median ratiosd gen0 gen1 gen2 allocated "

// dotNetTable gathers the rows of one summary.
type dotNetTable struct {
	table.Figures
	run *draft.Run
	// class names the benchmarks' class where the table does not.
	class            string
	header, units    []string
	at               map[string]int
	params, settings []int
	results          []*dotNetResult
	// varies marks the settings that differ from those of the first row.
	first  []string
	varies []bool
	lists  map[string]string
}

func newDotNetTable(run *draft.Run, header []string, class string) *dotNetTable {
	t := &dotNetTable{run: run, class: class, header: header, at: map[string]int{}, lists: map[string]string{}}
	t.varies = make([]bool, len(header))
	names := make([]string, len(header))
	t.units = make([]string, len(header))
	for i, heading := range header {
		names[i], t.units[i] = splitDotNetHeading(heading)
	}
	method, mean := slices.Index(names, "method"), -1
	for i, name := range names {
		if name == "mean" {
			mean = i // the last, since a parameter may be named so too
		}
	}
	for i, name := range names {
		_, taken := t.at[name]
		// A parameter may share its name with a statistic, which then comes again.
		isStatistic := strings.Contains(dotNetStatistics, " "+name+" ") && !slices.Contains(names[i+1:], name)
		isClass := (name == "type" || name == "namespace") && (i < method || method > mean)
		switch {
		case i == method || i == mean || isStatistic || isClass || !taken && (name == "job" || name == "categories"):
			t.at[name] = i
		case strings.Contains(jobSettings, " "+name+" "):
			t.settings = append(t.settings, i)
		case name != "" && (i < mean) == (method < mean):
			t.params = append(t.params, i)
		}
	}
	return t
}

// cell returns a row's text under a heading, and the unit that the heading gives.
func (t *dotNetTable) cell(row []string, name string) (text, unit string) {
	column, found := t.at[name]
	if !found {
		return "", ""
	}
	return row[column], t.units[column]
}

func (t *dotNetTable) text(row []string, name string) string {
	text, _ := t.cell(row, name)
	return text
}

func (t *dotNetTable) read(row []string) error {
	method := t.text(row, "method")
	if strings.Trim(method, "-: ") == "" {
		return nil // a rule, or the gap between two groups
	}
	r := &dotNetResult{job: strings.Clone(t.text(row, "job")), settings: t.listSettings(row), isMean: true}
	r.name = strings.Clone(dotted(t.text(row, "namespace"), cmp.Or(t.text(row, "type"), t.class), method))
	for _, column := range t.params {
		if row[column] != "?" { // the method has no such parameter
			r.params = r.params.With(t.header[column], schemas.Scalar(row[column]))
		}
	}
	if last := len(t.results) - 1; last >= 0 && slices.Equal(t.results[last].params, r.params) {
		r.params = t.results[last].params
	}
	if err := t.measure(r, row); err != nil {
		return err
	}
	if _, hasJobs := t.at["job"]; hasJobs || len(t.settings) > 0 {
		t.results = append(t.results, r) // later rows show whether its job is part of its name
	} else {
		r.add(t.run.Case(r.name, r.params).Distinct(draft.Time))
	}
	return nil
}

func (t *dotNetTable) measure(r *dotNetResult, row []string) error {
	if t.text(row, "mean") == "NA" {
		return nil
	}
	t.Learn(t.text(row, "mean"), t.text(row, "error"), t.text(row, "stddev"))
	mean, unit, err := t.figure(row, "mean")
	if stored, _ := units.Normalize(unit); err == nil && stored != units.Seconds {
		err = errors.New("it has no unit of time, as BenchmarkDotNet's has: pass --input-format csv for a table of your own")
	}
	if err != nil {
		return fmt.Errorf("under Mean: %w", err)
	}
	r.rounds, r.unit = schemas.Values{mean}, strings.Clone(unit)
	r.bytes, err = t.allocated(row)
	return err
}

func (t *dotNetTable) figure(row []string, name string) (value float64, unit string, err error) {
	text, usual := t.cell(row, name)
	value, unit, err = t.Figure(text)
	return value, cmp.Or(unit, usual), err
}

// allocated reads the bytes of an operation. A dash is zero, and KB is 1,024 bytes.
func (t *dotNetTable) allocated(row []string) (float64, error) {
	switch t.text(row, "allocated") {
	case "", "NA", "?":
		return schemas.Missing(), nil
	case "-":
		return 0, nil
	}
	value, unit, err := t.figure(row, "allocated")
	if err != nil {
		return 0, fmt.Errorf("under Allocated: %w", err)
	}
	power := max(slices.Index([]string{"B", "KB", "MB", "GB", "TB"}, strings.ToUpper(unit)), 0)
	return math.Round(math.Ldexp(value, 10*power)), nil
}

// listSettings returns the row's settings, a line each.
func (t *dotNetTable) listSettings(row []string) string {
	if t.first == nil {
		t.first = slices.Clone(row)
	}
	var list []byte
	for _, column := range t.settings {
		t.varies[column] = t.varies[column] || row[column] != t.first[column]
		list = append(append(list, strings.ReplaceAll(row[column], "\n", " ")...), '\n')
	}
	if _, known := t.lists[string(list)]; !known {
		t.lists[string(list)] = string(list)
	}
	return t.lists[string(list)]
}

// end stores the results. Of their settings it keeps those that differ, which are all that Markdown shows.
func (t *dotNetTable) end() {
	for list := range t.lists {
		var shown []string
		for i, value := range strings.Split(list, "\n")[:len(t.settings)] {
			if column := t.settings[i]; t.varies[column] && value != "Default" {
				shown = append(shown, t.header[column]+"="+value)
			}
		}
		t.lists[list] = strings.Join(shown, ", ")
	}
	for _, r := range t.results {
		r.settings = t.lists[r.settings]
	}
	if len(t.run.Records) == 0 {
		t.run.Expect(3 * len(t.results))
	}
	addDotNet(t.run, t.results)
}

// dotNetClass takes the class from the name that the tool gives its report, such as Shelf.Codec-report-github.md.
func dotNetClass(path string) string {
	class, _, found := strings.Cut(filepath.Base(path), "-report")
	if !found || !strings.Contains(class, ".") || strings.Contains(class, "-") {
		return ""
	}
	return class
}

// ReadDotNetCSV reads BenchmarkDotNet's CSV.
func ReadDotNetCSV(in *draft.Input) error {
	run := in.NewRun(DotNetSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	t := newDotNetTable(run, rows.Header(), dotNetClass(in.Path))
	t.Figures = rows.Figures
	if err := rows.Each(t.read); err != nil {
		return err
	}
	t.end()
	return nil
}

// ReadDotNetMarkdown reads BenchmarkDotNet's tables in Markdown, alone or in its log.
func ReadDotNetMarkdown(in *draft.Input) error {
	run, class := in.NewRun(DotNetSuite), dotNetClass(in.Path)
	var t *dotNetTable
	var fault error
	unreported := 0
	err := in.EachLine(func(line draft.Line) {
		text := string(line.Text)
		isHeader := isDotNetHeader(line.Text, "|")
		if t != nil && (isHeader || !strings.Contains(text, "|")) {
			t.end()
			t = nil
		}
		if benchmark, found := strings.CutPrefix(text, "// Benchmark: "); found {
			class, _, _ = strings.Cut(benchmark, ".")
			unreported = line.Number
		}
		switch {
		case isHeader:
			t, unreported = newDotNetTable(run, table.SplitMarkdown(text), class), 0
		case t == nil || fault != nil:
		case line.Unended && len(table.SplitMarkdown(text)) < len(t.header):
			run.CutShort(line.Number, "its last row is incomplete")
		default:
			if err := t.readMarkdown(text); err != nil {
				fault = fmt.Errorf("%s:%d: %w", in.Name, line.Number, err)
			}
		}
	})
	if t != nil {
		t.end()
	}
	if unreported > 0 {
		run.CutShort(unreported, "no summary follows the benchmark that starts here")
	}
	return cmp.Or(err, fault)
}

func (t *dotNetTable) readMarkdown(line string) error {
	row := table.SplitMarkdown(line)
	switch {
	case strings.Trim(line, "|-: ") == "":
		return nil
	case len(row) != len(t.header):
		return fmt.Errorf("the row has %d cells and the header %d: write a bar within a cell as \\|", len(row), len(t.header))
	}
	return t.read(row)
}
