package scrub

import "testing"

func TestANameThatEndsInPassHidesAllButAnOrdinaryValue(t *testing.T) {
	for text, want := range map[string]string{
		"m=16 resource_pass=tuned: preparing a": "m=16 resource_pass=tuned: preparing a",
		"db_pass=x7Kq9z: refused":               "db_pass=*** refused",
		"requirepass=x7Kq9z masterauth=x7Kq9z":  "requirepass=*** masterauth=***",
		"dbpasswd=summer bypass=true":           "dbpasswd=*** bypass=true",
	} {
		if got := Secrets(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
