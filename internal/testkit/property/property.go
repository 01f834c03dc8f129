// Package property runs property tests from a fixed seed, so that a commit passes or fails on every run alike.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Flags are parsed later, so -rapid.seed still picks another seed, and -rapid.seed=0 a random one.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check fails the test if it finds a case for which holds fails.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
