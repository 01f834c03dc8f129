package falkor

import (
	"strconv"
	"strings"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// placement is what must be known of all runs before the first can be stored.
type placement struct {
	Vendor   string `json:"vendor"`
	Platform string `json:"platform"`
}

type summaryRun struct {
	Vendor   string       `json:"vendor"`
	Version  string       `json:"engine-version"`
	Platform string       `json:"platform"`
	Clients  draft.Number `json:"clients"`
	Rate     draft.Number `json:"target-messages-per-second"`
	// Nodes is misnamed in the file.
	Nodes     draft.Number `json:"edges"`
	StartedAt draft.Number `json:"started-at-epoch-secs"`
	Result    *struct {
		Throughput draft.Number              `json:"actual-messages-per-second"`
		Latency    map[string]any            `json:"latency"`
		Memory     any                       `json:"ram-usage"`
		Errors     draft.Number              `json:"errors"`
		Successes  draft.Number              `json:"successful-requests"`
		Queries    map[string][]draft.Number `json:"histogram_for_type"`
		Timeouts   map[string]draft.Number   `json:"timeout_rate_for_type"`
		Failures   map[string]draft.Number   `json:"failure_rate_for_type"`
	} `json:"result"`
}

type summary struct {
	Runs draft.Array[summaryRun] `json:"runs"`
	// Single holds older files' runs of one query at a time, under a misspelt name.
	Single []struct {
		Vendor  string                    `json:"vendor"`
		Nodes   draft.Number              `json:"node_count"`
		Memory  any                       `json:"memory"`
		Queries map[string][]draft.Number `json:"histogram_for_type"`
	} `json:"unrealstic"`
}

// ReadSummary reads a summary of the tool's dashboard. Each vendor is a target.
func ReadSummary(in *draft.Input) error {
	differ, isParam, err := readPlatforms(in)
	if err != nil {
		return err
	}
	run := in.NewRun(suite)
	file := summary{Runs: draft.Elements(in, func(r *summaryRun) error {
		if r.Result == nil && r.Vendor == "" { // older files hold comments among the runs
			return nil
		}
		c := draft.Case{Run: run, Target: run.AddTarget(target(r.Vendor, r.Version)), Params: mixedParams(r.Clients, r.Rate, r.Nodes)}
		if isParam {
			c = c.With("platform", r.Platform)
		} else if !differ {
			run.Fact("platform", r.Platform)
		}
		if run.Manifest.StartedAt.IsZero() {
			run.Manifest.StartedAt = r.StartedAt.Epoch(time.Second)
		}
		r.add(c)
		return nil
	})}
	if err := in.JSON(&file); err != nil {
		return err
	}
	for _, r := range file.Single {
		m := &mixed{memory: quantity(r.Memory, "MB")}
		m.readQueries(r.Queries)
		m.add(draft.Case{Run: run, Target: run.AddTarget(target(r.Vendor, "")), Params: mixedParams(draft.Number{}, draft.Number{}, r.Nodes)})
	}
	return nil
}

// readPlatforms reports whether the runs' platforms differ, and whether those of one vendor
// do. Where each vendor ran on one platform, the platforms are what is compared.
func readPlatforms(in *draft.Input) (differ, withinVendor bool, err error) {
	platformOf := map[string]string{}
	var last *placement
	file := struct {
		Runs draft.Array[placement] `json:"runs"`
	}{draft.Elements(in, func(r *placement) error {
		if r.Vendor == "" {
			return nil
		}
		other, seen := platformOf[r.Vendor]
		withinVendor = withinVendor || seen && other != r.Platform
		differ = differ || last != nil && last.Platform != r.Platform
		platformOf[r.Vendor], last = r.Platform, new(*r)
		return nil
	})}
	err = in.JSON(&file)
	return differ, withinVendor, err
}

func (r *summaryRun) add(c draft.Case) {
	result := r.Result
	if result == nil {
		c.Name = mixedCase
		c.Fail(draft.Lower("latency_p50", units.Seconds), schemas.StatusFailed, "the summary has no result for this run")
		return
	}
	m := &mixed{
		p50: quantity(result.Latency["p50"], "ms"), p95: quantity(result.Latency["p95"], "ms"), p99: quantity(result.Latency["p99"], "ms"),
		throughput: result.Throughput.Value(), memory: quantity(result.Memory, "MB"),
		successes: result.Successes.Int(), errors: result.Errors.Int(), timeouts: result.Timeouts, failures: result.Failures,
	}
	m.readQueries(result.Queries)
	if !(m.p50 > 0) && m.errors == 0 {
		c.Run.Faultf(0, "%s: latency/p50: cannot read %.40q as a time", r.Vendor, draft.Text(result.Latency["p50"]))
	}
	m.add(c)
}

// readQueries reads lists of percentiles in milliseconds. One more entry is the share of timeouts.
func (m *mixed) readQueries(lists map[string][]draft.Number) {
	m.queries = map[string]*latencies{}
	if m.timeouts == nil {
		m.timeouts = map[string]draft.Number{}
	}
	for name, list := range lists {
		m.queries[name] = &latencies{}
		for i, figure := range list {
			if i < len(percentiles) {
				m.queries[name][i] = draft.Scale(figure.Value(), 1e-3)
			} else if !m.timeouts[name].Known {
				m.timeouts[name] = figure
			}
		}
	}
}

// quantity reads text such as "4.383ms" or "1.37GB" in the stored unit.
func quantity(value any, usual string) float64 {
	text := draft.Text(value)
	unit := strings.TrimLeft(text, "0123456789. ")
	x, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, unit)), 64)
	if unit == "" {
		unit = usual
	}
	stored, factor := units.Normalize(unit)
	if wanted, _ := units.Normalize(usual); err != nil || stored != wanted {
		return schemas.Missing()
	}
	return draft.Scale(x, factor)
}

func mixedParams(clients, rate, nodes draft.Number) (params schemas.Params) {
	names := [...]string{"mps", "nodes", "parallel"}
	params = make(schemas.Params, 0, len(names))
	for i, value := range [...]draft.Number{rate, nodes, clients} {
		if value.Known {
			params = append(params, schemas.Param{Name: names[i], Value: value.Value()})
		}
	}
	return params
}

func target(vendor, version string) schemas.Target {
	label := strings.ToLower(vendor)
	if label == "falkor" {
		label = "falkordb"
	}
	return schemas.Target{Label: label, Engine: engineOf(label), Version: version}
}

// engineOf takes "falkordb" from a label such as "falkordb-rs".
func engineOf(label string) string {
	engine, _, _ := strings.Cut(label, "-")
	return engine
}
