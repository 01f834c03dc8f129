package harness

import (
	"fmt"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/scrub"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const hyperfineSuite = "hyperfine"

type hyperfineFile struct {
	Results []hyperfineResult `json:"results"`
}

type hyperfineResult struct {
	Command    string         `json:"command"`
	Parameters map[string]any `json:"parameters"`
	Mean       draft.Number   `json:"mean"`
	Median     draft.Number   `json:"median"`
	Stddev     draft.Number   `json:"stddev"`
	User       draft.Number   `json:"user"`
	System     draft.Number   `json:"system"`
	Times      schemas.Values `json:"times"`
	Memory     schemas.Values `json:"memory_usage_byte"`
	// ExitCodes has null for a run that a signal ended.
	ExitCodes []*int `json:"exit_codes"`
}

// ReadHyperfine reads hyperfine's JSON export. Each command is a case, and each of its runs a round.
func ReadHyperfine(in *draft.Input) error {
	var file hyperfineFile
	if err := in.JSON(&file); err != nil {
		return err
	}
	run, seen := in.NewRun(hyperfineSuite), tally{}
	for _, r := range file.Results {
		r.addAsCase(run, seen)
	}
	return nil
}

// ReadHyperfineTargets reads the same file as rival ways to do one job: each command is a target.
func ReadHyperfineTargets(in *draft.Input) error {
	var file hyperfineFile
	if err := in.JSON(&file); err != nil {
		return err
	}
	run, seen := in.NewRun(hyperfineSuite), tally{}
	for _, r := range file.Results {
		r.add(draft.Case{Run: run, Target: seen.distinct(scrub.Command(r.Command), ""), Name: "command"})
	}
	return nil
}

// tally counts the uses of each name in a scope.
type tally map[[2]string]int

// distinct numbers a name from its second use on.
func (t tally) distinct(name, scope string) string {
	key := [2]string{name, scope}
	if t[key]++; t[key] > 1 {
		return fmt.Sprintf("%s #%d", name, t[key])
	}
	return name
}

// IsHyperfineHeader reports whether a line is the header of hyperfine's CSV export.
func IsHyperfineHeader(line []byte) bool {
	return hasHeadings(line, "command mean stddev median user system")
}

// ReadHyperfineCSV reads hyperfine's CSV export, which has neither units nor single runs.
func ReadHyperfineCSV(in *draft.Input) error {
	run := in.NewRun(hyperfineSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	seen := tally{}
	return rows.Each(func(row []string) error {
		r := hyperfineResult{Command: table.Text(row, rows.Column("command")), Parameters: map[string]any{}}
		for heading, number := range map[string]*draft.Number{"median": &r.Median, "stddev": &r.Stddev, "user": &r.User, "system": &r.System} {
			if value, _, err := rows.Figure(table.Text(row, rows.Column(heading))); err == nil {
				*number = draft.Known(value)
			}
		}
		for column, heading := range rows.Header() {
			if name, found := strings.CutPrefix(heading, "parameter_"); found {
				r.Parameters[name] = table.Text(row, column)
			}
		}
		r.addAsCase(run, seen)
		return nil
	})
}

func (r *hyperfineResult) addAsCase(run *draft.Run, seen tally) {
	c := run.Case(scrub.Command(r.Command), draft.Params(r.Parameters))
	c.Name = seen.distinct(c.Name, c.Params.Key())
	r.add(c)
}

func (r *hyperfineResult) add(c draft.Case) {
	time := draft.Lower(draft.Time, units.Seconds)
	if reason := r.dropFailedRuns(); reason != "" {
		c.Fail(time, schemas.StatusFailed, reason, r.Times...)
		return
	}
	if len(r.Times) > 0 {
		c.Add(time, nil, r.Times...)
	} else {
		c.Add(time, &schemas.Detail{Stddev: r.Stddev.Value()}, draft.FirstKnown(r.Median, r.Mean))
	}
	c.Optional(draft.Lower("user_time", units.Seconds).AsContext(), r.User.Value())
	c.Optional(draft.Lower("system_time", units.Seconds).AsContext(), r.System.Value())
	if len(r.Memory) > 0 {
		c.Add(draft.Lower("peak_memory", units.Bytes).AsContext(), nil, r.Memory...)
	}
}

// dropFailedRuns takes out the times that --ignore-failure let through, and says what went wrong.
func (r *hyperfineResult) dropFailedRuns() (reason string) {
	failed := 0
	for i, code := range r.ExitCodes {
		if code != nil && *code == 0 {
			continue
		}
		if failed, reason = failed+1, "a signal"; code != nil {
			reason = fmt.Sprintf("exit code %d", *code)
		}
		if i < len(r.Times) {
			r.Times[i] = schemas.Missing()
		}
	}
	if failed == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d runs failed, the last with %s", failed, len(r.ExitCodes), reason)
}
