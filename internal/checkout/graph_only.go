package checkout

import "slices"

// Only returns the graph of some commits and of the tips of some branches. Each commit's parents become its nearest
// ancestors among those, so that ancestry, its order and the chain of first parents stay as they were.
func (g Graph) Only(commits []string, branches ...string) Graph {
	only := Graph{Commits: map[string]Commit{}, Tips: map[string][]string{}, Shallow: g.Shallow}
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
		if kept[hash] {
			only.Commits[hash], nearest[hash] = Commit{parents, commit.Time}, []string{hash}
		}
	}
	return only
}
