package best

import (
	"slices"

	"benchpub/schemas"
)

// OverIndexes gives each target's fastest index at each recall, from the records of a case that was measured at the
// Floor of that recall. The choice is over the parameters named as settings; any others are kept apart.
func OverIndexes(records []schemas.Record, name string, settings ...string) []schemas.Record {
	type key struct{ target, params, metric string }
	valid := map[key]*schemas.Record{}
	for i := range records {
		if r := &records[i]; r.Case == name && measured(r) {
			valid[key{r.Target, r.Params.Key(), r.Metric}] = r
		}
	}
	var derived []schemas.Record
	// winners holds the parameters behind each derived record.
	var winners []string
	for i := range records {
		r := &records[i]
		if r.Case != name || r.Metric != QPS || r.Status == schemas.StatusUnsupported {
			continue
		}
		subject := r.Params.Without(settings...)
		at := slices.IndexFunc(derived, func(d schemas.Record) bool { return d.Target == r.Target && d.Params.Key() == subject.Key() })
		if at < 0 {
			at, derived, winners = len(derived), append(derived, unreached(r, subject)), append(winners, "")
		}
		best := &derived[at]
		recall, width := valid[key{r.Target, r.Params.Key(), Recall}], valid[key{r.Target, r.Params.Key(), Width}]
		if !measured(r) || recall == nil || width == nil || best.OK() && median(best) >= median(r) {
			continue
		}
		chosen := slices.DeleteFunc(slices.Clone(r.Params), func(p schemas.Param) bool { return !slices.Contains(settings, p.Name) })
		best.Status, best.Values, best.Paired, best.Adaptive = schemas.StatusOK, r.Values, r.Paired, r.Adaptive
		best.Extra = &schemas.Detail{Reason: describe(chosen.With(Width, median(width)), recall), Instances: r.Detail().Instances}
		winners[at] = r.Params.Key()
	}
	// Targets took turns only on one index. Rounds on two indexes were measured at different times.
	for i := range derived {
		for j := range derived {
			if derived[j].OK() && derived[j].Params.Key() == derived[i].Params.Key() && winners[i] != winners[j] {
				derived[i].Paired = false
			}
		}
	}
	return derived
}
