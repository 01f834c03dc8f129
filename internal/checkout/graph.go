package checkout

import (
	"context"
	"strconv"
	"strings"
	"time"

	"benchpub/schemas"
)

// mostCommits bounds the ancestry that is read. Older commits are placed by their time.
const mostCommits = 200_000

// Graph is what a clone knows of its commits. The zero value knows nothing.
type Graph struct {
	Commits map[string]Commit
	// Tips holds the commit of each branch, here and on origin.
	Tips map[string][]string
	Head string
	// Accepted holds what each commit's message accepts.
	Accepted map[string][]schemas.Acceptance
	// Shallow says that ancestors are missing, so commits that seem unrelated may not be.
	Shallow bool
}

// Commit is a node of a Graph.
type Commit struct {
	Parents []string
	Time    time.Time
}

// Graph reads the ancestry of HEAD, of every branch and tag, and of those of some more commits that the clone has.
// Outside a repository, or without git, it is empty.
func (g Git) Graph(ctx context.Context, more []string) Graph {
	graph := Graph{Commits: map[string]Commit{}, Tips: map[string][]string{}}
	facts, err := g.Run(ctx, "rev-parse", "--is-shallow-repository", "HEAD")
	if err != nil {
		return graph
	}
	shallow, head, _ := strings.Cut(facts, "\n")
	var hashes strings.Builder
	for _, commit := range more {
		if len(commit) == len(head) && strings.Trim(commit, "0123456789abcdef") == "" {
			hashes.WriteString(commit + "\n")
		}
	}
	list := g
	// A partial clone would otherwise ask its server for each commit that it lacks.
	list.Stdin, list.Env = strings.NewReader(hashes.String()), append([]string{"GIT_NO_LAZY_FETCH=1"}, g.Env...)
	listed, _ := list.Run(ctx, "rev-list", "--ignore-missing", "--timestamp", "--parents", "--max-count="+strconv.Itoa(mostCommits),
		"--branches", "--remotes", "--tags", "HEAD", "--stdin", "--")
	for line := range strings.Lines(listed) {
		fields := strings.Fields(line)
		seconds, _ := strconv.ParseInt(fields[0], 10, 64)
		graph.Commits[fields[1]] = Commit{fields[2:], time.Unix(seconds, 0).UTC()}
	}
	graph.Head, graph.Shallow = head, shallow == "true" || len(graph.Commits) == mostCommits
	graph.Accepted = g.Acceptances(ctx, "--branches", "--remotes", "--tags", "HEAD")
	refs, _ := g.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes/origin")
	for line := range strings.Lines(refs) {
		hash, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		graph.Tips[branchName(ref)] = append(graph.Tips[branchName(ref)], hash)
	}
	return graph
}

// Ancestors lists some commits and all that they descend from, each after its parents.
// What a merge brought in comes before the commits of the branch that it was merged into.
func (g Graph) Ancestors(tips ...string) []string {
	type visit struct {
		hash    string
		parents []string
	}
	var order []string
	seen := map[string]bool{}
	for _, tip := range tips {
		stack := []visit{{"", []string{tip}}}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.parents) == 0 {
				if top.hash != "" {
					order = append(order, top.hash)
				}
				stack = stack[:len(stack)-1]
				continue
			}
			next := top.parents[len(top.parents)-1]
			top.parents = top.parents[:len(top.parents)-1]
			if commit, known := g.Commits[next]; known && !seen[next] {
				seen[next] = true
				stack = append(stack, visit{next, commit.Parents})
			}
		}
	}
	return order
}

// FirstParents returns the commits that a branch with these tips was itself at, as against those merged into it.
func (g Graph) FirstParents(tips ...string) map[string]bool {
	chain := map[string]bool{}
	for _, hash := range tips {
		for !chain[hash] {
			chain[hash] = true
			if parents := g.Commits[hash].Parents; len(parents) > 0 {
				hash = parents[0]
			}
		}
	}
	return chain
}
