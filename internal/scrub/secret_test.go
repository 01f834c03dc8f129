package scrub

import "testing"

func TestAnOrdinaryPassIsShownAlsoBeforeAColon(t *testing.T) {
	for text, want := range map[string]string{
		"m=16 resource_pass=tuned: preparing a": "m=16 resource_pass=tuned: preparing a",
		"db_pass=x7Kq9z: refused":               "db_pass=*** refused",
	} {
		if got := Secrets(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
