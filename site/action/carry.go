package action

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/site/publish"
)

// oldFormat is the format of github-action-benchmark's history, and so the source of the runs that come from it.
const oldFormat = "gab-history"

// carryOver stores the runs of the history input beside the job's own, unless they have been published before.
func (a *Action) carryOver(ctx context.Context) (code int, err error) {
	if a.Inputs.History == "" || !a.event.OnDefaultBranch {
		return 0, nil
	}
	done, err := a.carriedOver(ctx)
	if err != nil || done {
		return 0, err
	}
	data, err := readOldHistory(ctx, a.Inputs.History)
	if err != nil {
		return 0, fmt.Errorf("the input history is %q, and must name a file as BRANCH:PATH, such as gh-pages:dev/bench/data.js: %w",
			a.Inputs.History, err)
	}
	file := filepath.Join(filepath.Dir(a.results), "data.js")
	if err := os.WriteFile(file, []byte(data), 0o600); err != nil {
		return 0, err
	}
	return a.Benchpub(slices.Concat([]string{"import", "--input-format=" + oldFormat}, a.storeFlags(), []string{file})...), nil
}

func (a *Action) carriedOver(ctx context.Context) (bool, error) {
	clone, err := publish.OpenReader(ctx, publish.Remote{Repo: "origin", Branch: a.Inputs.Branch, Dir: a.Inputs.Dir})
	if err != nil {
		return false, err
	}
	defer clone.Close()
	runs, _ := clone.Runs() // publish names those that cannot be read
	return slices.ContainsFunc(runs, func(run *store.Run) bool {
		return run.Manifest.Source == oldFormat && run.Manifest.Key == a.Inputs.key()
	}), nil
}

func readOldHistory(ctx context.Context, place string) (string, error) {
	git := checkout.Git{Dir: "."}
	branch, path, _ := strings.Cut(place, ":")
	// With --depth the checkout would become shallow again.
	if _, err := git.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", "refs/heads/"+branch); err != nil {
		return "", err
	}
	return git.Run(ctx, "cat-file", "blob", "FETCH_HEAD:"+path)
}
