package wording

import (
	"cmp"
	"fmt"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// TrendTable is one part of a trend report.
type TrendTable struct {
	Title  string
	Header []string
	Rows   [][]string
	// Links holds, where there is one, the address of each row's last column.
	Links []string
}

// TrendHeadline sums a trend report up.
func TrendHeadline(t *schemas.Trend) string {
	regressed := 0
	for _, change := range t.Changes {
		if change.Verdict != schemas.CellImproved {
			regressed++
		}
	}
	return fmt.Sprintf("%d series over %s of %s: %s for the worse, %d for the better, %d creeping, %d ended.",
		t.Series, phrase.Count(t.Runs, "run"), t.Branch, phrase.Count(regressed, "step"), len(t.Changes)-regressed, len(t.Creep), len(t.Ended))
}

// TrendTables lays out the parts of a trend report that have rows.
func TrendTables(t *schemas.Trend) []TrendTable {
	name := seriesNamer(t)
	changes := TrendTable{Title: "Steps, newest first", Header: []string{"date", "case", "metric", "before", "after", "change", "verdict", "commits"}}
	for _, c := range t.Changes {
		where := c.Run
		if c.Commit != "" {
			where = phrase.Join("..", history.Short(c.PreviousCommit), history.Short(c.Commit))
		}
		row := append([]string{c.Time.Format("2006-01-02"), name(c.SeriesID), c.Metric}, shift(c.Shift, c.Unit)...)
		changes.Rows, changes.Links = append(changes.Rows, append(row, phrase.Join(": ", string(c.Verdict), c.Reason), where)), append(changes.Links, c.URL)
	}
	creep := TrendTable{Title: "Slow creep", Header: []string{"case", "metric", "before", "now", "change", "since"}}
	for _, c := range t.Creep {
		row := append([]string{name(c.SeriesID), c.Metric}, shift(c.Shift, c.Unit)...)
		creep.Rows, creep.Links = append(creep.Rows, append(row, cmp.Or(c.Release, c.SinceTime.Format("2006-01-02")))), append(creep.Links, "")
	}
	var tables []TrendTable
	for _, table := range []TrendTable{changes, creep} {
		if table.Rows != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// BisectCommands lists the commands that narrow down the newest few open steps for the worse.
func BisectCommands(t *schemas.Trend) (commands []string) {
	const most = 5
	for _, change := range t.Changes {
		if change.Verdict == schemas.CellRegressed && change.Bisect != "" && len(commands) < most {
			commands = append(commands, change.Bisect)
		}
	}
	return commands
}

func shift(s schemas.Shift, unit string) []string {
	change := "from zero"
	if s.DeltaPct != nil {
		change = units.FormatChange(*s.DeltaPct)
	}
	return []string{units.Format(s.Before, unit), units.Format(s.After, unit), change}
}

// seriesNamer adds to a name its key and target, and its suite and platform where there are several.
func seriesNamer(t *schemas.Trend) func(schemas.SeriesID) string {
	suites := map[string]bool{}
	for _, change := range t.Changes {
		suites[change.Suite] = true
	}
	for _, creep := range t.Creep {
		suites[creep.Suite] = true
	}
	when := func(wanted bool, text string) string {
		if wanted {
			return text
		}
		return ""
	}
	return func(id schemas.SeriesID) string {
		return phrase.Join(" · ", when(len(suites) > 1, id.Suite), phrase.Join(" ", id.Case, id.Params.String()),
			when(id.Target != history.DefaultTarget, id.Target), id.Key, when(len(t.Platforms) > 1, id.Platform))
	}
}
