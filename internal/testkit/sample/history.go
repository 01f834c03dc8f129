package sample

import (
	"strings"

	"benchpub/internal/testkit"
)

// History adds commits that each change the library a little, and returns their hashes after that of the one before them.
// The one at place cause, counted from 1, also makes checksum so many percent slower.
func (p *Project) History(commits, cause, percent int) []string {
	p.t.Helper()
	for place := 1; place <= commits; place++ {
		p.Grow(1)
		if place == cause {
			p.Slow(percent)
		}
		testkit.Git(p.t, p.Dir, "commit", "--quiet", "--all", "--message=change")
	}
	hashes := strings.Fields(testkit.Git(p.t, p.Dir, "rev-list", "--reverse", "HEAD"))
	return hashes[len(hashes)-commits-1:]
}
