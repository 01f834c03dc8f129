package vector

import (
	"benchpub/collect/measure"
	"benchpub/collect/vector/best"
	"benchpub/schemas"
)

// derive computes the metrics that relate several steps. Only valid measurements enter them.
func derive(records []schemas.Record) []schemas.Record {
	valid := map[string]*schemas.Record{}
	for i := range records {
		if record := &records[i]; record.OK() {
			valid[record.Target+"\x00"+record.CellKey()] = record
		}
	}
	// sibling returns the same target's valid record of another metric or parameter set, or nil.
	sibling := func(of *schemas.Record, metric string, params schemas.Params) *schemas.Record {
		wanted := schemas.Record{Suite: of.Suite, Case: of.Case, Params: params, Metric: metric}
		return valid[of.Target+"\x00"+wanted.CellKey()]
	}
	var derived []schemas.Record
	for i := range records {
		record := &records[i]
		for _, r := range relations() {
			if record.OK() && record.Case == r.phase && record.Metric == r.of.Name {
				if base := sibling(record, r.of.Name, record.Params.With(r.param, r.base)); base != nil {
					derived = append(derived, r.apply(record, base))
				}
			}
		}
	}
	return append(derived, best.OverIndexes(records, caseEqualRecall, indexParams()...)...)
}

// A relation sets a metric against its own value where one parameter is at its base.
type relation struct {
	phase, param string
	base         int
	of, gives    measure.Metric
	combine      func(value, base, param float64) float64
}

func relations() []relation {
	return []relation{
		{phaseConcurrency, paramClients, 1, qps, efficiency, func(rate, alone, clients float64) float64 { return rate / (clients * alone) }},
		{phaseChurn, paramChurn, 0, qps, throughputKept, func(rate, before, _ float64) float64 { return rate / before }},
		{phaseChurn, paramChurn, 0, recall, recallDrift, func(now, before, _ float64) float64 { return now - before }},
	}
}

// apply pairs the rounds by number, since rounds of one number ask the same queries.
func (r relation) apply(record, base *schemas.Record) schemas.Record {
	param, _ := record.Params.Get(r.param)
	values := make(schemas.Values, min(len(record.Values), len(base.Values)))
	for i := range values {
		values[i] = r.combine(record.Values[i], base.Values[i], param.Value.(float64))
	}
	return schemas.Record{
		Run: record.Run, Suite: record.Suite, Target: record.Target, Case: record.Case, Params: record.Params,
		Metric: r.gives.Name, Unit: r.gives.Unit, Better: r.gives.Better, Context: true, Status: schemas.StatusOK, Values: values,
	}
}

// indexParams are those over which an engine's best setting is chosen.
func indexParams() []string { return []string{"m", "ef_construction", "storage_engine"} }
