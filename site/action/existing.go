package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"benchpub/internal/checkout"
)

const (
	pagesBranch = "gh-pages"
	// ownBranch holds the runs of a project that has a site already. Most tools that deploy one replace all of gh-pages.
	ownBranch = "benchmarks"
)

var (
	comment      = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	deploysPages = regexp.MustCompile(`(?i)actions/deploy-pages|actions-gh-pages|github-pages-deploy-action|ghaction-github-pages|` +
		`gh-deploy|ghp-import|mike deploy|docusaurus deploy|quarto-actions/publish|gh-pages +(-d|--dist)`)
	usesOldAction = regexp.MustCompile(`/github-action-benchmark@`)
	oldBranch     = regexp.MustCompile(`gh-pages-branch: *["']?([\w./-]+)`)
)

// Existing is what a project has already that a new workflow must fit in with.
type Existing struct {
	// pagesWorkflow deploys the project's own site, and oldWorkflow runs github-action-benchmark.
	pagesWorkflow, oldWorkflow string
	// histories are that action's data files, each as BRANCH:PATH.
	histories []string
	// renames holds the former paths of the project's Go modules, which those files may use.
	renames map[string]string
}

// Survey reads the workflows of the checkout that holds dir, and its branches as they were last fetched.
func Survey(ctx context.Context, dir string) (found Existing) {
	top, err := checkout.Git{Dir: dir}.Top(ctx)
	if err != nil {
		return found
	}
	branch := pagesBranch
	folder := filepath.Join(top, filepath.Dir(workflowFile))
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		text = comment.ReplaceAll(text, nil)
		if deploysPages.Match(text) {
			found.pagesWorkflow = entry.Name()
		}
		if usesOldAction.Match(text) {
			found.oldWorkflow = entry.Name()
		}
		if match := oldBranch.FindSubmatch(text); match != nil {
			branch = string(match[1])
		}
	}
	git := checkout.Git{Dir: top}
	const remote = "refs/remotes/origin/"
	listed, _ := git.Run(ctx, "grep", "-l", "-z", "^window.BENCHMARK_DATA", remote+branch, "--", "*data.js")
	for _, place := range strings.FieldsFunc(listed, func(r rune) bool { return r == 0 }) {
		found.histories = append(found.histories, strings.TrimPrefix(place, remote))
	}
	if len(found.histories) > 0 {
		found.renames = git.RenamedModules(ctx)
	}
	return found
}

// branch is where the runs are published, if that is not the default.
func (e Existing) branch() string {
	if e.pagesWorkflow == "" {
		return ""
	}
	return ownBranch
}

// history is the file that the workflow carries over. Of several files or jobs, nothing says which belong together.
func (p Project) history() string {
	if len(p.Existing.histories) != 1 || len(p.Harnesses) > 1 && p.Command == "" {
		return ""
	}
	return p.Existing.histories[0]
}

// Settings returns the tables that benchpub.toml needs.
func (e Existing) Settings() ([]byte, error) {
	type publishing struct {
		Branch string `toml:"branch"`
	}
	text, err := toml.Marshal(struct {
		Publish publishing        `toml:"publish,omitempty"`
		Renames map[string]string `toml:"renames,omitempty" comment:"Former paths of Go modules, so that their histories go on."`
	}{publishing{e.branch()}, e.renames})
	if len(text) == 0 {
		return nil, err
	}
	return append([]byte("\n"), text...), err
}

// NextSteps says what is left for a person to do, once the workflow is committed.
func (p Project) NextSteps() []string {
	e := p.Existing
	steps := []string{"After the first merge, open Settings, Pages, and deploy from the branch gh-pages."}
	if e.pagesWorkflow != "" {
		steps[0] = fmt.Sprintf("%s deploys this project's Pages, so leave that setting alone. Results go to the branch %s: "+
			"to serve them, copy its folder bench into that site.", e.pagesWorkflow, ownBranch)
	}
	history := p.history()
	switch {
	case history != "":
		steps = append(steps, fmt.Sprintf("The first merge brings over github-action-benchmark's history, from %s. "+
			"You can then remove its step from %s.", history, cmp.Or(e.oldWorkflow, "your workflows")))
	case len(e.histories) > 0:
		steps = append(steps, "To bring over github-action-benchmark's history, give the job that it belongs to the input history: "+
			strings.Join(e.histories, ", or "))
	case e.oldWorkflow != "":
		steps = append(steps, e.oldWorkflow+" runs github-action-benchmark, whose history is not in this clone. "+
			"To bring it over, give the job an input such as history: gh-pages:dev/bench/data.js")
	}
	return steps
}
