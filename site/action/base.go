package action

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/site/publish"
)

// deepen fetches the history that actions/checkout leaves out by default. Baselines and trends go by ancestry.
func (a *Action) deepen(ctx context.Context) error {
	git := checkout.Git{Dir: "."}
	if shallow, _ := git.Run(ctx, "rev-parse", "--is-shallow-repository"); shallow != "true" {
		return nil
	}
	head, err := git.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--unshallow", "origin", head}
	if branch := a.event.BaseBranch; branch != "" {
		args = append(args, "+refs/heads/"+branch+":refs/remotes/origin/"+branch)
	}
	if _, err := git.Run(ctx, args...); err != nil {
		a.Job.Annotate("warning", "Shallow clone", fmt.Sprintf("The history could not be fetched, so check out with fetch-depth: 0 (%v).", err))
	}
	return nil
}

// lastPublished picks the commit to measure against: the nearest ancestor that this job has published or, for a tag,
// that a release holds. The first run takes its parent, and a first commit itself.
func (a *Action) lastPublished(ctx context.Context) (string, error) {
	published, released, err := a.publishedCommits(ctx)
	if err != nil {
		return "", err
	}
	listed, err := checkout.Git{Dir: "."}.Run(ctx, "rev-list", "--topo-order", "HEAD", "--")
	if err != nil {
		return "", err
	}
	commits := strings.Fields(listed)
	if a.event.Tag == "" {
		released = nil
	}
	for _, wanted := range []map[string]bool{released, published} {
		for _, commit := range commits[1:] {
			if wanted[commit] {
				return commit, nil
			}
		}
	}
	if len(commits) == 1 {
		return commits[0], nil
	}
	return "HEAD^", nil
}

func (a *Action) publishedCommits(ctx context.Context) (published, released map[string]bool, err error) {
	clone, err := publish.OpenReader(ctx, publish.Remote{Repo: "origin", Branch: a.Inputs.Branch, Dir: a.Inputs.Dir})
	if err != nil {
		return nil, nil, err
	}
	defer clone.Close()
	// What cannot be read is named by publish, and until then only makes the base an earlier one.
	runs, _ := clone.Runs()
	releases, _ := store.Releases(clone.Results())
	frozen := map[string]bool{}
	for _, release := range releases {
		for _, id := range release.RunIDs() {
			frozen[id] = true
		}
	}
	published, released = map[string]bool{}, map[string]bool{}
	for _, run := range runs {
		m := &run.Manifest
		samePlatform := m.MeasuredOn() == "" || m.MeasuredOn() == runtime.GOOS+"/"+runtime.GOARCH
		if m.Key != a.Inputs.key() || !samePlatform || m.Dirty || m.PullRequest != 0 {
			continue
		}
		published[m.Commit] = true
		released[m.Commit] = released[m.Commit] || frozen[m.ID]
	}
	return published, released, nil
}
