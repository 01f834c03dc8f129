package answer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"benchpub/internal/phrase"
)

// A Listing holds the rows of an answer as text, to show how it differs from another. It is filled by a Tally.
type Listing struct {
	rows []listedRow
	// times counts each row by its hash, and total all of them.
	times map[uint64]int64
	total int64
}

type listedRow struct {
	hash uint64
	text string
}

func (l *Listing) add(hash uint64, times int64, row []any) {
	if l.times == nil {
		l.times = map[uint64]int64{}
	}
	l.rows = append(l.rows, listedRow{hash, spell(row)})
	l.times[hash] += times
	l.total += times
}

// Contrast says how two answers differ, with a few of the rows. The names are those of whoever gave each.
func Contrast(firstName string, first *Listing, secondName string, second *Listing) string {
	parts := []string{fmt.Sprintf("rows: %d from %s, %d from %s", first.total, firstName, second.total, secondName)}
	if extra := first.beyond(second); extra != "" {
		parts = append(parts, "only "+firstName+" has "+extra)
	}
	if extra := second.beyond(first); extra != "" {
		parts = append(parts, "only "+secondName+" has "+extra)
	}
	for i := 0; len(parts) == 1 && i < min(len(first.rows), len(second.rows)); i++ {
		if a, b := first.rows[i], second.rows[i]; a.hash != b.hash {
			parts = append(parts, fmt.Sprintf("row %d is %s from %s and %s from %s", i+1, a.text, firstName, b.text, secondName))
		}
	}
	return strings.Join(parts, "; ")
}

// beyond spells the first few rows that l has more often than other.
func (l *Listing) beyond(other *Listing) string {
	const shown = 2
	var texts []string
	seen := map[uint64]bool{}
	for _, row := range l.rows {
		own, theirs := l.times[row.hash], other.times[row.hash]
		switch {
		case seen[row.hash] || own <= theirs:
			continue
		case theirs > 0:
			texts = append(texts, fmt.Sprintf("%s %d times", row.text, own))
		default:
			texts = append(texts, row.text)
		}
		seen[row.hash] = true
	}
	return phrase.Some(texts, shown)
}

// spell writes a value much as Cypher would. A long text or list is cut short.
func spell(value any) string {
	const longestText, longestList = 40, 8
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return fmt.Sprintf("%.*q", longestText, v)
	case []any:
		for _, item := range v[:min(len(v), longestList)] {
			parts = append(parts, spell(item))
		}
		if len(v) > longestList {
			parts = append(parts, "…")
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+": "+spell(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Node:
		return "(:" + strings.Join(v.Labels, ":") + " " + spell(v.Properties) + ")"
	case Edge:
		return "[:" + v.Type + " " + spell(v.Properties) + "]"
	case Path:
		return "path through " + spell(v.Nodes)
	}
	return fmt.Sprint(value)
}
