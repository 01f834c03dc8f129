package site

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"benchpub/internal/pack"
	"benchpub/internal/sheet"
	"benchpub/internal/store"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/site/viewer"
	"benchpub/transform/view"
)

// dataDir holds a site's runs in packed form, unless they lie packed within the site already, as on a published branch.
const dataDir = "data"

// allowance is how much of the newest runs gets files that older ones go without.
type allowance struct{ runs, records int }

// take reports whether a run still fits. The newest always does.
func (a *allowance) take(s *stored) bool {
	fits := a.runs > 0 && a.records > 0
	a.runs, a.records = a.runs-1, a.records-s.Manifest.Records
	return fits
}

// allot decides which runs get whole pages, and which get their records as text. The viewer makes both for the others.
func allot(runs []*stored) {
	const unlimited = math.MaxInt
	// A suite's own charts are worth more room than an import's bars.
	plain, charted, downloads := allowance{100, 30_000}, allowance{unlimited, 200_000}, allowance{unlimited, 100_000}
	for _, s := range slices.Backward(runs) {
		pages := &plain
		if len(s.Manifest.Views) > 0 {
			pages = &charted
		}
		s.wholePage, s.listed.Downloads = pages.take(s) || s.profiled, downloads.take(s)
	}
}

// readRuns gives each run its medians and its summary, and makes the files that depend on it alone.
func (b *builder) readRuns(runs []*stored) error {
	if err := each(runs, b.readRun); err != nil {
		return err
	}
	for _, s := range runs {
		if s.listed.Place.Folder != dataDir || b.cellsWritten[s.Medians.Cells] {
			continue
		}
		cells := s.Medians.Cells
		b.cellsWritten[cells] = true
		_, err := cached(b, "cells/"+cells.Name(), nil, func(unit *output.Unit) (any, error) {
			return nil, unit.Write(dataDir+"/"+cells.Path(), b.folder.CellsFile(cells), nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) readRun(s *stored) (err error) {
	name, load := slug.Run(s.Manifest.ID), sync.OnceValues(s.load)
	if b.renderer.Site.Release == "" {
		s.listed.Place = b.placeOf(s)
	}
	s.listed.Summary, err = cached(b, "data/"+name, []string{s.hash, s.listed.Place.Folder}, func(unit *output.Unit) (page.Summary, error) {
		run, err := load()
		if err != nil {
			return page.Summary{}, err
		}
		if err := b.pack(unit, s, run); err != nil {
			return page.Summary{}, err
		}
		targets, err := judgeTargets(run, b.newJudge())
		if err != nil {
			return page.Summary{}, unreadable{s.Dir, fmt.Errorf("%s: %w", s.Dir, err)}
		}
		return page.Summarize(view.NewTable(run), targets), nil
	})
	if err != nil {
		return err
	}
	if s.Medians == nil && s.listed.Place.Folder == dataDir {
		// The last build packed it. If that cannot be read, the run itself can.
		s.Medians, _ = b.packed.Medians(name)
	}
	if err := s.LoadMedians(); err != nil {
		return unreadable{s.Dir, err}
	}
	return b.writeDownloads(s, load)
}

func (b *builder) placeOf(s *stored) viewer.Place {
	out, _ := filepath.Abs(b.Out)
	dir, _ := filepath.Abs(s.Dir)
	if within, err := filepath.Rel(out, filepath.Dir(dir)); err == nil && filepath.IsLocal(within) && s.IsPacked() {
		return viewer.Place{Folder: filepath.ToSlash(within), Name: filepath.Base(dir)}
	}
	return viewer.Place{Folder: dataDir, Name: slug.Run(s.Manifest.ID)}
}

// pack takes a run's medians from its loaded copy, and writes its packed files if the site is to have them.
func (b *builder) pack(unit *output.Unit, s *stored, run *store.Run) error {
	if err := run.LoadMedians(); err != nil {
		return err
	}
	s.Medians = run.Medians
	if s.listed.Place.Folder != dataDir {
		return nil
	}
	files, err := run.Pack()
	for _, name := range []string{pack.MediansFile, pack.RoundsFile} {
		err = unit.Write(dataDir+"/"+s.listed.Place.Name+"/"+name, files[name], err)
	}
	return err
}

func (b *builder) writeDownloads(s *stored, load func() (*store.Run, error)) error {
	if !s.listed.Downloads {
		return nil
	}
	id := s.Manifest.ID
	_, err := cached(b, "records/"+slug.Run(id), []string{s.hash}, func(unit *output.Unit) (any, error) {
		run, err := load()
		if err != nil {
			return nil, err
		}
		jsonl, jsonlErr := recordsJSONL(run)
		csv, csvErr := recordsCSV(run, len(jsonl))
		return nil, cmp.Or(unit.Write(page.RunPath(id, ".jsonl"), jsonl, jsonlErr), unit.Write(page.RunPath(id, ".csv"), csv, csvErr))
	})
	return err
}

// recordsJSONL encodes the records as they were read, since the run's own file may hold private text.
func recordsJSONL(run *store.Run) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, 300*len(run.Records)))
	err := store.WriteRecords(out, run.Records)
	return out.Bytes(), err
}

func recordsCSV(run *store.Run, sizeHint int) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, 3*sizeHint))
	err := sheet.Write(out, run.Records)
	return out.Bytes(), err
}

// writeCatalog tells the viewer of every run, and packs those that only a release still has.
func (b *builder) writeCatalog(releases []*store.Release) error {
	catalog, known := viewer.NewCatalog(b.past, releases, b.Compare), map[string]bool{}
	for _, s := range b.runs {
		known[s.Manifest.ID] = true
		catalog.Add(s.Run, s.listed.Place, false)
	}
	var dirs []string
	for _, release := range releases {
		for _, run := range release.Runs {
			if !known[run.ID] {
				known[run.ID], dirs = true, append(dirs, filepath.Join(release.Dir, run.Records))
			}
		}
	}
	released, err := b.open(dirs)
	if err != nil {
		return err
	}
	if err := b.readRuns(released); err != nil {
		return err
	}
	for _, s := range released {
		catalog.Add(s.Run, s.listed.Place, true)
	}
	data, err := pack.EncodeJSON(catalog)
	return b.out.Make("catalog", "").Write(viewer.CatalogPath, data, err)
}
