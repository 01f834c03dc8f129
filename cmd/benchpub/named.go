package main

import (
	"context"
	"os"
	"path/filepath"

	"benchpub/collect/importer"
	"benchpub/internal/store"
	"benchpub/transform/judge"
)

// named finds the results that a release or a commit stands for. A name that is neither gives notFound.
func (a *app) named(name string, notFound error) (judge.Side, error) {
	dir := filepath.Join(a.historyDir(), store.ReleasesDir, name)
	if _, err := os.Stat(dir); err == nil && filepath.Base(dir) == name {
		if err := a.fetchPublished(dir); err != nil {
			return judge.Side{}, err
		}
		release, err := store.OpenRelease(dir)
		if err != nil {
			return judge.Side{}, err
		}
		return judge.AtRelease(release)
	}
	h, err := a.history()
	commit, unknown := workingCopy.Commit(context.Background(), name)
	if unknown != nil {
		var found bool
		if commit, found = h.FindCommit(name); !found {
			return judge.Side{}, notFound
		}
	}
	if err != nil {
		return judge.Side{}, err
	}
	return judge.AtCommit(h, name, commit)
}

// readNamed reads a release or a commit as one run.
func (a *app) readNamed(name string, notFound error) (*importer.Result, error) {
	side, err := a.named(name, notFound)
	if err != nil {
		return nil, err
	}
	if note := side.Note(); note != "" {
		a.note(note)
	}
	run, err := (&judge.Judge{History: a.history}).Whole(side)
	if err != nil {
		return nil, err
	}
	return &importer.Result{Name: name, Runs: []*store.Run{run}}, importer.Direct(run.Records, a.config.Directions)
}
