package history

import (
	"testing"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
)

func TestATagsRunIsNotTakenForASecondJob(t *testing.T) {
	checked := func(day int, branch, base string) *store.Run {
		run := runOn(day, "a")
		run.Manifest.Commit, run.Manifest.Branch, run.Records[0].Target = "0000009", branch, "head"
		run.Manifest.Targets = []schemas.Target{{Label: "base", Facts: map[string]string{"commit": base}}, {Label: "head"}}
		return run
	}
	for name, c := range map[string]struct {
		later    *store.Run
		warnings int
	}{
		"a second job of the merge":        {checked(2, "main", "0000008"), 1},
		"a tag, against the last release":  {checked(2, "main", "0000001"), 0},
		"a tag, one merge after a release": {checked(2, checkout.Detached, "0000008"), 0},
	} {
		h := New([]*store.Run{checked(1, "main", "0000008"), c.later}, checkout.Graph{}, nil)
		if got := h.Warnings([]*store.Run{c.later}); len(got) != c.warnings {
			t.Errorf("%s: %q", name, got)
		}
	}
}
