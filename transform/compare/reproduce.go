package compare

import (
	"regexp"
	"slices"
	"strings"

	"benchpub/internal/scrub"
	"benchpub/internal/shell"
	"benchpub/schemas"
)

// mostNamed keeps the command short enough to read.
const mostNamed = 3

var afterBase = regexp.MustCompile(`benchpub check --base \w+`)

// reproduce returns the command that repeats a check, for only the benchmarks that regressed if those are few.
func reproduce(check *schemas.Check, cells []schemas.Cell) string {
	var names []string
	for i := range cells {
		if cells[i].Effect != schemas.VerdictRegressed {
			continue
		}
		name := cells[i].Case
		if check.Harness == "go" { // It reads a pattern level by level.
			name, _, _ = strings.Cut(name, "/")
		}
		names = append(names, regexp.QuoteMeta(name))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	pattern := check.Bench
	if len(names) > 0 && len(names) <= mostNamed && !slices.ContainsFunc(names, scrub.Withholds) {
		pattern = strings.Join(names, "|")
	}
	at := afterBase.FindStringIndex(check.Reproduce)
	if pattern == "" || at == nil {
		return check.Reproduce
	}
	return check.Reproduce[:at[1]] + " --bench " + shell.Quote(pattern) + check.Reproduce[at[1]:]
}
