package vector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/exact"
)

// A workload is one dataset of a run.
type workload struct {
	dataset.Shape
	// source is nil until a published dataset has been fetched.
	source *dataset.Source
	hash   string
}

// A question is what decides the right answers: how much of the table has been replaced, and the filter.
type question struct {
	churnPct int
	filter   dataset.Filter
}

// loaded is a workload in memory, with its right answers.
type loaded struct {
	*workload
	table  *dataset.Table
	truths map[question]*exact.Truth
}

// A shelf holds one dataset in memory at a time.
type shelf struct {
	k         int
	questions []question
	log       io.Writer
	current   *loaded
}

// findWorkloads learns each dataset's shape, and downloads nothing.
func findWorkloads(p *Profile, reading dataset.Reading) ([]*workload, error) {
	var workloads []*workload
	taken := map[string]bool{}
	for _, spec := range p.Datasets {
		published, found := dataset.Find(spec)
		w := &workload{Shape: published.Limit(p.Rows, p.QueryPool)}
		if !found {
			var err error
			if w.source, err = dataset.Open(spec, reading); err != nil {
				return nil, err
			}
			w.source.Keep(p.Rows, p.QueryPool)
			w.Shape = w.source.Shape
		}
		_, notOnDisk := os.Stat(spec)
		switch {
		case taken[w.Name]:
			return nil, fmt.Errorf("two datasets are named %q: list each once, or rename a file", w.Name)
		case reading.QueryFile != "" && (len(p.Datasets) > 1 || notOnDisk != nil):
			return nil, errors.New("--query-file goes with one file of rows: name that with --datasets")
		case reading.Metric != "" && reading.Metric != w.Metric:
			return nil, fmt.Errorf("%s is %s, not %s; leave out --metric", w.Name, w.Metric, reading.Metric)
		case w.Rows < p.K:
			return nil, fmt.Errorf("%s has %d rows, fewer than the %d neighbours asked for", w.Name, w.Rows, p.K)
		}
		workloads, taken[w.Name] = append(workloads, w), true
	}
	return workloads, nil
}

func (w *workload) fetch(ctx context.Context, mirror string, log io.Writer) (err error) {
	if w.source == nil {
		published, _ := dataset.Find(w.Name)
		if w.source, err = published.Fetch(ctx, mirror, log); err != nil {
			return err
		}
	}
	w.source.Keep(w.Rows, w.Queries)
	w.Shape = w.source.Shape
	return nil
}

func (w *workload) describe() string {
	text := fmt.Sprintf("%d rows and %d queries of %d dimensions, %s", w.Rows, w.Queries, w.Dim, w.Metric)
	if w.source != nil && w.source.HeldOut {
		text += "; the queries are held out of the rows at random"
	}
	return text
}

// load returns the workload in memory, in place of the one before. With afresh, cached ground truth is computed again.
func (s *shelf) load(ctx context.Context, w *workload, afresh bool) (*loaded, error) {
	if s.current != nil && s.current.workload == w {
		return s.current, nil
	}
	s.current = nil
	debug.FreeOSMemory()
	fmt.Fprintf(s.log, "Reading %s (%s) and finding its exact neighbours\n", w.Name, w.describe())
	set, err := w.source.Load()
	if err != nil {
		return nil, err
	}
	if w.hash != "" && w.hash != set.Hash {
		return nil, fmt.Errorf("%s changed during the run", w.Name)
	}
	w.hash = set.Hash
	next := &loaded{w, dataset.NewTable(set), map[question]*exact.Truth{}}
	for _, q := range s.questions {
		if next.truths[q], err = exact.NewTruth(ctx, next.table.Churned(q.churnPct), q.filter, s.k, afresh); err != nil {
			return nil, err
		}
	}
	s.current = next
	// Left alone, the collector lets the heap grow to twice what is live, which is a second copy of the vectors.
	const headroom = 32 << 20
	debug.SetGCPercent(int(min(100, max(5, 100*headroom/w.Bytes()))))
	return next, nil
}

// Fetch downloads the profile's published datasets, and prints where they are.
func Fetch(ctx context.Context, options Options, log io.Writer) error {
	workloads, err := findWorkloads(options.Profile, options.Reading)
	for _, w := range workloads {
		if w.source != nil {
			fmt.Fprintf(log, "%s needs no download\n", w.Name)
			continue
		}
		if err := w.fetch(ctx, options.Mirror, log); err != nil {
			return err
		}
		fmt.Fprintln(options.Out, w.source.Where)
	}
	return err
}
