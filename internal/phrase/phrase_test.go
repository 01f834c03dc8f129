package phrase

import "testing"

func TestPhrases(t *testing.T) {
	letters := []string{"a", "b", "c"}
	for _, c := range []struct{ got, want string }{
		{Count(0, "case"), "0 cases"},
		{Count(1, "case"), "1 case"},
		{Count(3, "series"), "3 series"},
		{Join(", ", "", "a", "", "b"), "a, b"},
		{List(nil), ""},
		{List(letters[:1]), "a"},
		{List(letters), "a, b and c"},
		{Some(letters, 3), "a, b, c"},
		{Some(letters, 2), "a, b and 1 more"},
		{Clip("µs/op", 5), "µs/op"},
		{Clip("µs/op", 2), "µs…"},
		{Shorten("µµµµµµ", 6), "µµµµµµ"},
		{Shorten("µbcdefgh", 6), "µb…fgh"},
		{Shorten("abc", 1), "…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
