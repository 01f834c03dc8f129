package answer

import "testing"

func TestAContrastShowsTheRowsThatDiffer(t *testing.T) {
	list := func(values ...any) *Listing {
		tally := Tally{Listing: new(Listing)}
		for _, value := range values {
			tally.Add([]any{value})
		}
		return tally.Listing
	}
	node := Node{Labels: []string{"User"}, Properties: map[string]any{"id": int64(1), "name": nil}}
	for want, pair := range map[string][2]*Listing{
		`rows: 2 from a, 1 from b; only a has ["x"] 2 times`:                                 {list("x", "x"), list("x")},
		`rows: 1 from a, 1 from b; only a has [(:User {id: 1, name: null})]; only b has [2]`: {list(node), list(2.0)},
		`rows: 0 from a, 3 from b; only b has ["x"], ["y"] and 1 more`:                       {list(), list("x", "y", "z")},
		`rows: 2 from a, 2 from b; row 1 is ["x"] from a and ["y"] from b`:                   {list("x", "y"), list("y", "x")},
	} {
		if got := Contrast("a", pair[0], "b", pair[1]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
