package history

import (
	"testing"

	"benchpub/internal/store"
	"benchpub/schemas"
)

func TestAnImportedHistoryGoesOnUnderCheck(t *testing.T) {
	checked := func(day, cores int, benchTime, procs string) *store.Run {
		run := runOn(day, "a")
		run.Manifest.Shards = []schemas.Shard{{Index: 1, Host: schemas.Host{Cores: cores}}}
		policy := map[string]string{schemas.PolicyBenchTime: benchTime}
		if procs != "" {
			policy[schemas.PolicyProcs] = procs
		}
		run.Manifest.Cases = []schemas.Case{{Name: "a", Policy: policy}}
		return run
	}
	for name, c := range map[string]struct {
		second, third *store.Run
		want          string
	}{
		"longer rounds":         {checked(2, 2, "50ms", ""), checked(3, 2, "1s", ""), "a[1 2 3]"},
		"Go on all of any size": {checked(2, 2, "100ms", "2"), checked(3, 4, "50ms", "4"), "a[1 2 3]"},
		"Go on one core":        {checked(2, 4, "50ms", "4"), checked(3, 4, "50ms", "1"), "a[1 2] ended; a[3]"},
		"a count":               {checked(2, 2, "50ms", ""), checked(3, 2, "1x", ""), "a[1 2] ended; a[3]"},
	} {
		if got := seriesOf(t, runOn(1, "a"), c.second, c.third); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
