package harness

import (
	"slices"
	"strings"
)

// unmarked sorts out rows that do not say whether they are aggregates, or which benchmark of their
// name they belong to: those of the CSV, the console and old JSON. A benchmark's repetitions come
// together with one count of iterations, and then its aggregates, as NAME_mean, NAME_stddev and so on.
type unmarked struct {
	// program is the executable that printed the rows, where that is known.
	program string
	// repetitions have one name. Suffixed follow them, and are named like the aggregates of one benchmark.
	repetitions, suffixed []GoogleRow
	// uses counts this table's benchmarks of each name. A later table repeats them.
	uses map[string]int
}

func cutSuffix(name string) (stem, suffix string) {
	cut := strings.LastIndexByte(name, '_')
	if cut < 1 {
		return name, ""
	}
	return name[:cut], name[cut+1:]
}

func (g *Google) addUnmarked(r *GoogleRow) {
	stem, suffix := cutSuffix(r.Name)
	if (suffix == "BigO" || suffix == "RMS") && r.Iterations.Int() == 0 {
		return
	}
	if len(g.suffixed) > 0 {
		first, _ := cutSuffix(g.suffixed[0].Name)
		if stem == first && suffix != "" && r.Iterations == g.suffixed[0].Iterations && !g.startsAgain(r) {
			g.suffixed = append(g.suffixed, *r)
			return
		}
		g.endSuffixed()
	}
	if suffix == "mean" || suffix == "median" || suffix == "stddev" || suffix == "cv" {
		g.suffixed = append(g.suffixed, *r)
	} else {
		g.addRepetition(r)
	}
}

// startsAgain spots the aggregates of a second benchmark of the same name.
func (g *Google) startsAgain(r *GoogleRow) bool {
	return r.Name == g.suffixed[0].Name && r.Name != g.suffixed[len(g.suffixed)-1].Name
}

// endSuffixed decides whether the rows named like aggregates are such. A benchmark's own name may end in _mean.
func (g *Google) endSuffixed() {
	rows := g.suffixed
	if len(rows) == 0 {
		return
	}
	g.suffixed = rows[:0]
	stem, _ := cutSuffix(rows[0].Name)
	follows := len(g.repetitions) > 0 && g.repetitions[0].Name == stem
	hasSpread := rows[0].Name != rows[len(rows)-1].Name &&
		slices.ContainsFunc(rows, func(r GoogleRow) bool { return strings.HasSuffix(r.Name, "_stddev") })
	areAggregates := hasSpread || endsAsGenerated(stem)
	// An aggregate's iterations are the number of repetitions.
	countsThem := follows && len(g.repetitions) > 1 && rows[0].Iterations.Int() == int64(len(g.repetitions))
	switch {
	case countsThem, follows && areAggregates:
		g.addBenchmark(g.repetitions)
		g.repetitions = g.repetitions[:0]
	case areAggregates:
		g.endRepetitions()
		aggregates := map[string]*GoogleRow{}
		for i, row := range rows {
			aggregates[row.Name[len(stem)+1:]] = &rows[i]
		}
		addAggregates(g.caseOf(g.next(stem)), aggregates)
	default:
		for i := range rows {
			g.addRepetition(&rows[i])
		}
	}
}

// endsAsGenerated reports whether a name ends in an argument or a setting, after which only the library adds a suffix.
func endsAsGenerated(name string) bool {
	cut := strings.LastIndexAny(name, "/:")
	last := name[cut+1:]
	isNumber := last != "" && strings.Trim(last, "-.0123456789") == ""
	return cut >= 0 && (isNumber || last == "real_time" || last == "manual_time" || last == "process_time")
}

func (g *Google) addRepetition(r *GoogleRow) {
	if len(g.repetitions) > 0 && g.repetitions[0].Name != r.Name {
		g.endRepetitions()
	}
	g.repetitions = append(g.repetitions, *r)
}

// endRepetitions adds rows of one name that no aggregates followed. Another count of iterations means another benchmark.
func (g *Google) endRepetitions() {
	for rows := g.repetitions; len(rows) > 0; {
		end, count := 1, rows[0].Iterations
		for end < len(rows) && (rows[end].Iterations == count || rows[end].Iterations.Int() == 0) {
			end++
		}
		g.addBenchmark(rows[:end])
		rows = rows[end:]
	}
	g.repetitions = g.repetitions[:0]
}

func (g *Google) addBenchmark(rows []GoogleRow) {
	c := g.caseOf(g.next(rows[0].Name))
	for i := range rows {
		rows[i].add(c, nil)
	}
}

func (g *Google) next(name string) googleID {
	if g.uses == nil {
		g.uses = map[string]int{}
	}
	g.uses[name]++
	return googleID{name: name, program: g.program, family: g.uses[name]}
}

// endTable ends one run of the program.
func (g *Google) endTable() {
	g.endSuffixed()
	g.endRepetitions()
	g.uses = nil
}
