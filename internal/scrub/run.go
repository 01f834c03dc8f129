package scrub

import (
	"slices"
	"strings"

	"benchpub/schemas"
)

// Records cleans records in place. Cleaning them again changes nothing.
func Records(records []schemas.Record) {
	var params paramCleaner
	for i := range records {
		r := &records[i]
		r.Target, r.Case, r.Metric = Name(r.Target), Name(r.Case), Name(r.Metric)
		params.clean(r)
		if r.Extra == nil {
			continue
		}
		r.Extra.Model = Text(r.Extra.Model)
		if r.Extra.Reason != "" {
			r.Extra.Reason = Reason(r)
		}
	}
}

// Reason returns a record's reason as it is stored.
func Reason(r *schemas.Record) string {
	detail := r.Detail()
	// Only benchpub writes these: the settings behind a figure, and how an answer differs from the right one.
	if r.OK() || detail.Cause == schemas.CauseWrongAnswer {
		return Text(detail.Reason)
	}
	return Output(detail.Reason, r.Case, r.Target, r.Metric, r.Params.String())
}

// paramCleaner cleans each parameter once, however many records share it.
type paramCleaner struct {
	cleaned map[schemas.Param]string
	// harmless is the latest set that needed no change. The records of one case come together.
	harmless schemas.Params
}

func (c *paramCleaner) clean(r *schemas.Record) {
	if slices.Equal(r.Params, c.harmless) {
		return
	}
	c.harmless = r.Params
	for _, p := range r.Params {
		if _, isSwitch := p.Value.(bool); isSwitch {
			continue
		}
		replacement := c.replacement(p)
		if replacement == "" {
			continue
		}
		r.Params, c.harmless = r.Params.With(p.Name, replacement), nil
		// Some tools repeat a parameter's value in the benchmark's name.
		if value := p.Text(); !isOrdinary(value) {
			r.Case = strings.ReplaceAll(r.Case, value, replacement)
		}
	}
}

// replacement returns "" for a parameter that stays as it is.
func (c *paramCleaner) replacement(p schemas.Param) string {
	replacement, known := c.cleaned[p]
	if known {
		return replacement
	}
	replacement = Value(p.Name, p.Text())
	if replacement == p.Text() {
		replacement = ""
	}
	const most = 1 << 12
	if c.cleaned == nil || len(c.cleaned) == most {
		c.cleaned = map[schemas.Param]string{}
	}
	c.cleaned[p] = replacement
	return replacement
}

// Manifest cleans every string of a manifest that can come from outside, in place.
func Manifest(m *schemas.Manifest) {
	m.Label, m.Profile, m.Dataset.Name = Text(m.Label), Text(m.Profile), Text(m.Dataset.Name)
	m.Judging.Thresholds = Name(m.Judging.Thresholds)
	values(m.Dataset.Facts)
	for i := range m.Accepted {
		m.Accepted[i] = schemas.Acceptance{Pattern: Name(m.Accepted[i].Pattern), Reason: Text(m.Accepted[i].Reason)}
	}
	for _, shard := range m.Shards {
		values(shard.Host.Facts)
	}
	for i := range m.Targets {
		target := &m.Targets[i]
		target.Label = Name(target.Label)
		values(target.Settings)
		values(target.Facts)
	}
	for i := range m.Cases {
		c := &m.Cases[i]
		c.Name, c.Target, c.Query, c.Explanation = Name(c.Name), Name(c.Target), Secrets(c.Query), Name(c.Explanation)
		values(c.Policy)
	}
	for i := range m.Findings {
		finding := &m.Findings[i]
		finding.Target, finding.Case, finding.Message = Name(finding.Target), Name(finding.Case), Text(finding.Message)
	}
}

func values(facts map[string]string) {
	for name, value := range facts {
		// Written only on a change, since runs that are read at once may share a map.
		if cleaned := Value(name, value); cleaned != value {
			facts[name] = cleaned
		}
	}
}
