package publish

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"benchpub/internal/pack"
	"benchpub/internal/store"
)

// Reader is a clone that fetches only the runs that are read, so that a comparison costs the same however long the history.
// Its folder has every manifest from the start.
type Reader struct {
	clone *Clone
	// ctx is that of the command, since reading a run takes none.
	ctx    context.Context
	folder *pack.Folder

	mutex sync.Mutex
	// absent lists the files that have not been checked out, in order of their paths within the results folder.
	absent []blob
	// batches holds how many files of each kind the next miss fetches.
	batches map[string]int
}

type blob struct{ path, hash string }

// OpenReader fetches the list of a branch's runs into a scratch folder, which Close removes.
func OpenReader(ctx context.Context, remote Remote) (*Reader, error) {
	c, err := newClone(ctx, remote)
	if err != nil {
		return nil, err
	}
	// A judge reads the medians of about a hundred neighbouring runs, their few lists of cells, and the rounds of one or two.
	r := &Reader{clone: c, ctx: ctx, batches: map[string]int{pack.MediansFile: 128, pack.CellsDir: 8, pack.RoundsFile: 1}}
	r.folder = pack.NewFolder(r.read)
	if err := r.list(); err != nil {
		c.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) list() error {
	c := r.clone
	if err := c.fetchHead(r.ctx, "--filter=blob:none"); err != nil || !c.Exists() {
		return err
	}
	top := path.Join(c.remote.Dir, resultsDir)
	listed, err := c.git.Run(r.ctx, "ls-files", "--stage", "-z", "--", top)
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		if facts, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(facts, "100") {
			r.absent = append(r.absent, blob{strings.TrimPrefix(name, top+"/"), strings.Fields(facts)[1]})
		}
	}
	return r.checkOut(func(name string) bool {
		if strings.HasPrefix(name, store.ReleasesDir+"/") {
			return path.Base(name) == store.ReleaseFile
		}
		return kindOf(name) == ""
	})
}

// kindOf names the kind of a packed file, and is empty for any other.
func kindOf(name string) string {
	switch folder, file := path.Split(name); {
	case folder == pack.CellsDir+"/":
		return pack.CellsDir
	case file == pack.MediansFile || file == pack.RoundsFile:
		return file
	}
	return ""
}

// checkOut fetches the wanted files in one request. It needs the mutex, once the reader is open.
func (r *Reader) checkOut(wanted func(name string) bool) error {
	var hashes, paths strings.Builder
	rest := slices.DeleteFunc(slices.Clone(r.absent), func(b blob) bool {
		if !wanted(b.path) {
			return false
		}
		hashes.WriteString(b.hash + "\n")
		paths.WriteString(path.Join(r.clone.remote.Dir, resultsDir, b.path) + "\x00")
		return true
	})
	if hashes.Len() == 0 {
		return nil
	}
	git := r.clone.git
	git.Stdin = strings.NewReader(hashes.String())
	_, err := git.Run(r.ctx, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
		"--filter=blob:none", "--stdin", remoteName)
	if err != nil {
		return fmt.Errorf("cannot fetch the published runs: %w", err)
	}
	git.Stdin = strings.NewReader(paths.String())
	if _, err := git.Run(r.ctx, "checkout-index", "--force", "-z", "--stdin"); err != nil {
		return err
	}
	r.absent = rest
	return nil
}

// read fetches a file with its neighbours of the same kind, most of them earlier. Each miss doubles their number.
func (r *Reader) read(name string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	kind := kindOf(name)
	alike := slices.DeleteFunc(slices.Clone(r.absent), func(b blob) bool { return kindOf(b.path) != kind })
	if at := slices.IndexFunc(alike, func(b blob) bool { return b.path == name }); at >= 0 {
		count := r.batches[kind]
		end := min(at+1+count/8, len(alike))
		first, last := alike[max(end-count, 0)].path, alike[end-1].path
		r.batches[kind] *= 2
		if err := r.checkOut(func(other string) bool { return kindOf(other) == kind && first <= other && other <= last }); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(filepath.Join(r.Results(), filepath.FromSlash(name)))
}

// Runs opens the published runs, as store.List does.
func (r *Reader) Runs() ([]*store.Run, error) {
	runs, err := store.List(r.Results())
	for _, run := range runs {
		run.Folder = r.folder
	}
	return runs, err
}

// Fetch completes the folder of a run or a release, so that it can be read as any other. It leaves alone one that is not in Results.
func (r *Reader) Fetch(dir string) error {
	within, err := filepath.Rel(r.Results(), dir)
	if err != nil || !filepath.IsLocal(within) {
		return nil //nolint:nilerr // it is elsewhere
	}
	prefix := filepath.ToSlash(within) + "/"
	isRelease := strings.HasPrefix(prefix, store.ReleasesDir+"/")
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.checkOut(func(name string) bool {
		if isRelease {
			return strings.HasPrefix(name, prefix+"records/")
		}
		return strings.HasPrefix(name, prefix) || kindOf(name) == pack.CellsDir
	})
}

// Results returns the published results folder.
func (r *Reader) Results() string { return r.clone.Results() }

// Exists reports whether the branch does.
func (r *Reader) Exists() bool { return r.clone.Exists() }

// Explain is as for a Clone.
func (r *Reader) Explain(err error) error { return r.clone.Explain(err) }

// Close removes the scratch folder.
func (r *Reader) Close() { r.clone.Close() }
