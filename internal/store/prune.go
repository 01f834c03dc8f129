package store

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/atomicfile"
	"benchpub/internal/pack"
)

// prunedFile lists the runs that were thinned out of a results folder, so that
// a machine that still has them does not publish them again, and the next thinning goes no further.
const prunedFile = "pruned.txt"

// Pruned returns the ids of the runs that Prune has removed from a results folder.
func Pruned(results string) ([]string, error) {
	data, err := os.ReadFile(filepath.Join(results, prunedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(data)), err
}

// Prune deletes runs, and notes that this was on purpose. A file that benchpub did not write stays, and so does its folder.
func Prune(results string, runs []*Run) error {
	ids, err := Pruned(results)
	if err != nil || len(runs) == 0 {
		return err
	}
	for _, run := range runs {
		ids = append(ids, run.Manifest.ID)
	}
	slices.Sort(ids)
	if err := atomicfile.Write(filepath.Join(results, prunedFile), []byte(strings.Join(slices.Compact(ids), "\n")+"\n")); err != nil {
		return err
	}
	for _, run := range runs {
		if err := remove(run.Dir); err != nil {
			return err
		}
	}
	return dropUnusedCells(results)
}

func remove(dir string) error {
	if err := removeProfiles(dir); err != nil {
		return err
	}
	own := []string{RecordsFile, pack.MediansFile, pack.RoundsFile, ManifestFile}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !slices.Contains(own, entry.Name()) }) {
		for _, name := range own {
			if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	}
	// It is moved out of sight first, so that it is never half there.
	aside := filepath.Join(filepath.Dir(dir), ".tmp-"+rand.Text())
	if err := os.Rename(dir, aside); err != nil {
		return err
	}
	return os.RemoveAll(aside)
}
