package harness

import (
	"cmp"
	"fmt"
	"slices"

	"benchpub/collect/importer/draft"
	"benchpub/internal/scrub"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const hyperfineSuite = "hyperfine"

// hyperfineResult takes both layouts.
type hyperfineResult struct {
	Command    string         `json:"command"`
	Parameters map[string]any `json:"parameters"`

	// Before hyperfine 2. ExitCodes has null for a run that a signal ended.
	Mean      draft.Number   `json:"mean"`
	Median    draft.Number   `json:"median"`
	User      draft.Number   `json:"user"`
	System    draft.Number   `json:"system"`
	Times     schemas.Values `json:"times"`
	Memory    schemas.Values `json:"memory_usage_byte"`
	ExitCodes []*int         `json:"exit_codes"`

	// Since hyperfine 2.
	Name         string `json:"name"`
	Measurements []struct {
		ExitCode   *int                         `json:"exit_code"`
		Quantities map[string]hyperfineQuantity `json:",embed"`
	} `json:"measurements"`
	Summary map[string]hyperfineQuantity `json:"summary"`
}

// hyperfineQuantity is one run's value, or the summary of all.
type hyperfineQuantity struct {
	Unit   string       `json:"unit"`
	Value  draft.Number `json:"value"`
	Median draft.Number `json:"median"`
}

const wallClock = "time_wall_clock"

// hyperfineMetric names a quantity as the first layout's reader does. Time gates, and so does the one that the user put first.
func hyperfineMetric(quantity, unit, primary string) draft.Metric {
	metric := draft.Lower(quantity, cmp.Or(unit, units.Count))
	switch quantity {
	case wallClock:
		metric.Name = draft.Time
	case "time_cpu", "time_user", "time_system":
		metric.Name = quantity[len("time_"):] + "_time"
	case "memory_peak_resident":
		metric.Name = "peak_memory"
	}
	metric.Context = quantity != wallClock && quantity != primary
	return metric
}

// ReadHyperfine reads hyperfine's JSON export. Each command is a case, and each of its runs a round.
func ReadHyperfine(in *draft.Input) error { return readHyperfine(in, hyperfineCase) }

// ReadHyperfineTargets reads the same file as rival ways to do one job: each command is a target.
func ReadHyperfineTargets(in *draft.Input) error {
	seen := tally{}
	return readHyperfine(in, func(run *draft.Run, command string, _ map[string]any) draft.Case {
		return draft.Case{Run: run, Target: seen.distinct(scrub.Command(command)), Name: "command"}
	})
}

// hyperfineCase keeps apart two commands that differ only in what is not shown of them.
func hyperfineCase(run *draft.Run, command string, parameters map[string]any) draft.Case {
	return run.Case(scrub.Command(command), draft.Params(parameters)).Distinct(draft.Time)
}

func readHyperfine(in *draft.Input, caseOf func(run *draft.Run, command string, parameters map[string]any) draft.Case) error {
	run := in.NewRun(hyperfineSuite)
	var file struct {
		Version  any    `json:"schema_version"`
		Primary  string `json:"primary_metric"`
		Metadata struct {
			Version   string `json:"hyperfine_version"`
			StartTime string `json:"start_time"`
		} `json:"metadata"`
		Results draft.Array[hyperfineResult] `json:"results"`
	}
	file.Results = draft.Elements(in, func(r *hyperfineResult) error {
		for name, value := range r.Parameters {
			if object, isObject := value.(map[string]any); isObject {
				r.Parameters[name] = object["value"]
			}
		}
		c := caseOf(run, cmp.Or(r.Name, r.Command), r.Parameters)
		if r.Measurements != nil || r.Summary != nil {
			r.addMeasurements(c, file.Primary)
		} else {
			r.add(c)
		}
		return nil
	})
	err := in.JSON(&file)
	if version := draft.Text(file.Version); version != "" && version != "1" && version != "2" {
		return in.UnknownLayout("hyperfine", version)
	}
	run.Manifest.StartedAt = draft.ParseTime(file.Metadata.StartTime)
	run.Fact("hyperfine_version", file.Metadata.Version)
	return err
}

// tally counts the uses of each label.
type tally map[string]int

// distinct numbers a label from its second use on.
func (t tally) distinct(label string) string {
	t[label]++
	if t[label] > 1 {
		return fmt.Sprintf("%s #%d", label, t[label])
	}
	return label
}

func (r *hyperfineResult) add(c draft.Case) {
	time := draft.Lower(draft.Time, units.Seconds)
	if reason := dropFailedRuns(r.ExitCodes, r.Times); reason != "" {
		c.Fail(time, schemas.StatusFailed, reason, r.Times...)
		return
	}
	if len(r.Times) > 0 {
		c.Add(time, nil, r.Times...)
	} else {
		c.Add(time, nil, draft.FirstKnown(r.Median, r.Mean))
	}
	c.Optional(draft.Lower("user_time", units.Seconds).AsContext(), r.User.Value())
	c.Optional(draft.Lower("system_time", units.Seconds).AsContext(), r.System.Value())
	if len(r.Memory) > 0 {
		c.Add(draft.Lower("peak_memory", units.Bytes).AsContext(), nil, r.Memory...)
	}
}

func (r *hyperfineResult) addMeasurements(c draft.Case, primary string) {
	quantities, codes := r.Summary, make([]*int, len(r.Measurements))
	for i, m := range r.Measurements {
		quantities, codes[i] = m.Quantities, m.ExitCode
	}
	others := slices.DeleteFunc(draft.Keys(quantities), func(name string) bool { return name == wallClock || name == "" })
	for _, name := range append([]string{wallClock}, others...) {
		var values schemas.Values
		for _, m := range r.Measurements {
			values = append(values, m.Quantities[name].Value.Value())
		}
		if values == nil {
			values = schemas.Values{r.Summary[name].Median.Value()}
		}
		metric := hyperfineMetric(name, quantities[name].Unit, primary)
		if reason := dropFailedRuns(codes, values); reason != "" {
			c.Fail(metric, schemas.StatusFailed, reason, values...)
			return
		}
		c.Add(metric, nil, values...)
	}
}

// dropFailedRuns takes out the times that --ignore-failure let through, and says what went wrong.
func dropFailedRuns(exitCodes []*int, times schemas.Values) (reason string) {
	failed := 0
	for i, code := range exitCodes {
		if code != nil && *code == 0 {
			continue
		}
		failed, reason = failed+1, "a signal"
		if code != nil {
			reason = fmt.Sprintf("exit code %d", *code)
		}
		if i < len(times) {
			times[i] = schemas.Missing()
		}
	}
	if failed == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d runs failed, the last with %s", failed, len(exitCodes), reason)
}
