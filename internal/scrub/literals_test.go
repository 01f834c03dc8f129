package scrub

import "testing"

func TestLiteralsKeepOnlyHarmlessValues(t *testing.T) {
	for message, want := range map[string]string{
		`for id="x7Kq", only jena has [3, "time", 4111111111111111]`: `for id="…", only jena has [3, "time", …]`,
		`(<urn:x7Kq>, "a \"x7Kq\" zq9X")`:                            `(<…>, "a …")`,
		`("cut short x7Kq`:                                           `("cut short …"`,
	} {
		if got := Literals(message); got != want {
			t.Errorf("%s gave %s, want %s", message, got, want)
		}
	}
}
