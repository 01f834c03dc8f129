package vector

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
)

// writeEstimate says what the run will roughly cost. It reads no vector and asks no server.
func (s *suite) writeEstimate(w io.Writer) {
	var building, searching float64
	var builds, steps int
	var tables, download, client int64
	for _, st := range s.stages {
		var together int64
		for _, t := range s.targets {
			if _, err := t.indexFor(st, t.dialect); err != nil {
				continue
			}
			for _, mode := range st.buildsOn(t.dialect) {
				builds, building = builds+1, building+st.buildSeconds(t.dialect, mode)
			}
			searching += st.searchSeconds(t.dialect)
			if t.Managed() || t.Attached() {
				together += st.diskBytes()
			}
		}
		steps, tables = steps+len(st.steps), max(tables, together)
	}
	for _, workload := range s.workloads {
		published, found := dataset.Find(workload.Name)
		if _, present, _ := published.Path(); found && workload.source == nil && !present {
			download += published.FileBytes
		}
		client = max(client, workload.Bytes())
	}
	fmt.Fprintf(w, "Estimate for profile %s, from a rough model: %d index builds, %d steps\n", s.Profile.Name, builds, steps)
	fmt.Fprintf(w, "  time:   %s (%s building, %s searching)\n", roughly(building+searching), roughly(building), roughly(searching))
	fmt.Fprintf(w, "  disk:   %s for tables, indexes and logs, and %s to download\n", size(tables), size(download))
	fmt.Fprintf(w, "  memory: %s for the vectors in this process\n", size(client))
}

// buildsOn lists the mode of every build that the stage makes on an engine.
func (st *stage) buildsOn(d *driver.Dialect) []driver.BuildMode {
	modes := []driver.BuildMode{d.UsualMode()}
	if !st.phases[phaseBuild] {
		return modes
	} else if st.Profile.EveryBuildMode {
		modes = d.BuildModes
	}
	return slices.Repeat(modes, st.Profile.Builds)
}

// buildSeconds scales the dialect's rate: an insert costs more in a larger graph, with longer vectors and with more links.
func (st *stage) buildSeconds(d *driver.Dialect, mode driver.BuildMode) float64 {
	rows := float64(st.workload.Rows)
	effort := float64(st.index.M) / 16 * float64(cmp.Or(st.index.EFConstruction, 64)) / 64
	cost := math.Pow(rows/1e6, 0.3) * math.Sqrt(float64(100+st.index.Dim)/200) * effort
	return rows * cost / d.RowsPerSecond[mode]
}

// searchSeconds counts the least number of rounds, taking a search for half the cost of an insert.
func (st *stage) searchSeconds(d *driver.Dialect) (total float64) {
	rounds := float64(cmp.Or(st.request.Rounds, st.Profile.Rounds))
	insert := st.buildSeconds(d, driver.Incremental) / float64(st.workload.Rows)
	round := float64(st.Profile.Queries) * (1e-4 + insert/2)
	for _, step := range st.steps {
		switch step.Case {
		case phaseRecall, phaseChurn:
			total += rounds * round
		case caseEqualRecall:
			total += (rounds + 5) * round * min(5, 1000/float64(st.Profile.Queries))
		case phaseFiltered:
			total += rounds * round * 3
		case phaseConcurrency, caseOpenLoop:
			total += rounds * st.Profile.WindowSeconds
		case caseChurnWrites:
			total += insert * float64(st.workload.Rows*slices.Max(st.Profile.ChurnPct)) / 100 / float64(len(st.Profile.ChurnPct))
		}
	}
	return total
}

// diskBytes allows for the vectors in the table and again in the index, the links, half-full pages and a log.
func (st *stage) diskBytes() int64 {
	const perRow, perLink, slack, log = 150, 12, 1.5, 256 << 20
	return int64(slack*float64(2*st.workload.Bytes()+int64(st.workload.Rows)*int64(perRow+perLink*st.index.M))) + log
}

func roughly(secs float64) string {
	switch took := seconds(min(secs, 1e9)); {
	case took >= 48*time.Hour:
		return fmt.Sprintf("%.0f days", took.Hours()/24)
	case took >= 90*time.Minute:
		return fmt.Sprintf("%.0f h", took.Hours())
	case took >= 90*time.Second:
		return fmt.Sprintf("%.0f min", took.Minutes())
	}
	return fmt.Sprintf("%.0f s", secs)
}
