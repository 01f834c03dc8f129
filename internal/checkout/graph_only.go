package checkout

import (
	"slices"

	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// Only returns the graph of some commits and of the tips of some branches. Each commit's parents become its nearest
// ancestors among those, so that ancestry, its order and the chain of first parents stay as they were.
// Ancestors that accept a regression stay too, since a verdict depends on them. Their text is made fit to publish.
func (g Graph) Only(commits []string, branches ...string) Graph {
	only := Graph{Commits: map[string]Commit{}, Tips: map[string][]string{}, Shallow: g.Shallow}
	only.Accepted = map[string][]schemas.Acceptance{}
	for _, branch := range branches {
		if tips := g.Tips[branch]; tips != nil {
			only.Tips[branch], commits = tips, slices.Concat(commits, tips)
		}
	}
	kept := make(map[string]bool, len(commits))
	for _, hash := range commits {
		kept[hash] = true
	}
	// What stands for each commit. The first is along its first parents, and is empty if none of those is kept.
	nearest := map[string][]string{}
	for _, hash := range g.Ancestors(commits...) {
		commit, parents := g.Commits[hash], []string{""}
		for i, parent := range commit.Parents {
			if i == 0 && nearest[parent] != nil {
				parents = slices.Clip(nearest[parent])
				continue
			}
			// Ancestors visits the last parent first, so of two mentions the later one counts.
			for _, ancestor := range nearest[parent] {
				if ancestor != "" {
					merged := slices.DeleteFunc(slices.Clone(parents[1:]), func(other string) bool { return other == ancestor })
					parents = slices.Concat(parents[:1], merged, []string{ancestor})
				}
			}
		}
		nearest[hash] = parents
		for _, acceptance := range g.Accepted[hash] {
			clean := schemas.Acceptance{Pattern: scrub.Name(acceptance.Pattern), Reason: scrub.Text(acceptance.Reason)}
			only.Accepted[hash], kept[hash] = append(only.Accepted[hash], clean), true
		}
		if kept[hash] {
			only.Commits[hash], nearest[hash] = Commit{parents, commit.Time}, []string{hash}
		}
	}
	return only
}
