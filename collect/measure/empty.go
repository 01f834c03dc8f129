package measure

import (
	"fmt"
	"slices"

	"benchpub/schemas"
)

// NothingSupported returns an error, with the first reason, if no target could take any case that has a verdict.
func NothingSupported(records []schemas.Record) error {
	judged := map[string]bool{}
	for i := range records {
		if records[i].Gates() {
			judged[records[i].Case] = true
		}
	}
	attempted := func(r schemas.Record) bool { return judged[r.Case] && r.Status != schemas.StatusUnsupported }
	if len(judged) == 0 || slices.ContainsFunc(records, attempted) {
		return nil
	}
	first := records[slices.IndexFunc(records, func(r schemas.Record) bool { return r.Gates() })]
	return fmt.Errorf("nothing was measured, because no target supports these cases; %s, %s: %s",
		first.Target, first.Case, first.Detail().Reason)
}
