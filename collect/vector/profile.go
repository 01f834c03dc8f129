package vector

import (
	"cmp"
	"embed"
	"errors"
	"maps"
	"slices"

	"benchpub/collect/engine"
	"benchpub/collect/profile"
	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
	"benchpub/internal/suggest"
)

//go:embed profiles/*.toml
var profileFiles embed.FS

// Profile says what to measure. The comment tags become the comments of a printed profile.
type Profile struct {
	Name        string   `toml:"-"`
	Description string   `toml:"description"`
	Datasets    []string `toml:"datasets" comment:"Names from --list-datasets, or paths."`
	Rows        int      `toml:"rows" comment:"Load at most this many rows of each dataset; 0 loads all."`
	K           int      `toml:"k" comment:"The number of neighbours asked for."`
	Precision   string   `toml:"precision" comment:"single, half where an engine has it, or auto: half where single is too long."`

	M              []int `toml:"m" comment:"The recall_qps phase builds an index for each M..."`
	EFSearch       []int `toml:"ef_search" comment:"...and searches it at each of these widths."`
	OpsM           []int `toml:"ops_m" comment:"The indexes on which the concurrency, filtered and churn phases run."`
	Builds         int   `toml:"builds" comment:"How many times each index is built and timed."`
	EveryBuildMode bool  `toml:"every_build_mode" comment:"Also time an incremental build on an engine that can build in bulk."`

	Queries        int     `toml:"queries" comment:"Queries in one round."`
	QueryPool      int     `toml:"query_pool" comment:"Distinct queries in all; each round takes fresh ones."`
	Rounds         int     `toml:"rounds" comment:"Rounds that every search gets."`
	MaxSeconds     float64 `toml:"max_seconds" comment:"The time in which further rounds are added to undecided cells."`
	TimeoutSeconds float64 `toml:"timeout_seconds" comment:"The longest that one query may take."`
	ForceIndex     bool    `toml:"force_index" comment:"Keep the planner on the vector index. Without it, a plan that scans is recorded as invalid."`

	TargetRecall float64   `toml:"target_recall" comment:"The concurrency, filtered and churn phases use the least width at which each engine reaches this."`
	RecallFloors []float64 `toml:"recall_floors" comment:"Engines are ranked by their best QPS at each of these."`

	Clients       []int   `toml:"clients"`
	WindowSeconds float64 `toml:"window_seconds" comment:"The length of one round of the concurrency phase."`
	OfferedLoad   float64 `toml:"offered_load" comment:"The share of its own top rate at which an engine is also driven in an open loop; 0 leaves that out."`

	SelectivityPct []int    `toml:"selectivity_pct" comment:"The shares of the rows that filters keep."`
	Filters        []string `toml:"filters" comment:"Whether those rows are scattered (uncorrelated) or lie together (correlated)."`
	IterativeScan  []string `toml:"iterative_scan" comment:"pgvector's modes. The other engines always act as strict_order."`
	ChurnPct       []int    `toml:"churn_pct" comment:"The shares of the rows that have been replaced, in all."`

	ResourcePass string `toml:"resource_pass" comment:"normalized, tuned or both."`
	Normalized   Pass   `toml:"normalized" comment:"Every engine gets the same few cores and the same memory, and they take turns."`
	Tuned        Pass   `toml:"tuned" comment:"Each engine has the machine to itself."`
}

// Pass is a resource pass: what the engines that we start may use.
type Pass struct {
	ServerCPUs     int      `toml:"server_cpus" comment:"Performance cores, one thread of each; 0 gives every CPU but the client's."`
	ClientCPUs     int      `toml:"client_cpus"`
	MemoryGB       float64  `toml:"memory_gb" comment:"The memory that the settings divide; 0 leaves it to memory_pct."`
	MemoryPct      float64  `toml:"memory_pct" comment:"The same as a share of this machine's."`
	BuildThreads   int      `toml:"build_threads"`
	EFConstruction []int    `toml:"ef_construction" comment:"Further indexes to build and search, where an engine has the option."`
	StorageEngines []string `toml:"storage_engines"`

	Settings map[string]map[string]string `toml:"settings" comment:"By engine. {memory_mb:30} is 30% of the memory; {build_helpers} is {build_threads} less one."`
}

// The resource passes.
const (
	normalized = "normalized"
	tuned      = "tuned"
	bothPasses = "both"
	// asConfigured stands for a pass when no target is ours to configure.
	asConfigured = "as_configured"
)

// ResourcePasses lists the values of --resource-pass.
func ResourcePasses() []string { return []string{normalized, tuned, bothPasses} }

// The precisions.
const (
	autoPrecision   = "auto"
	singlePrecision = "single"
	halfPrecision   = "half"
)

// Precisions lists the values of --precision.
func Precisions() []string { return []string{autoPrecision, singlePrecision, halfPrecision} }

// Profiles lists the built-in profiles, the shortest first.
func Profiles() profile.Catalog[Profile] {
	return profile.Catalog[Profile]{Files: profileFiles, Names: []string{"dev", "smoke", "quick", "main", "full", "mariadb-blog"}}
}

// Check lists the values that are out of range, and sorts the lists.
func (p *Profile) Check() error {
	const most, day = 1_000_000_000, 86400
	return errors.Join(
		profile.Within("rows", 0, most, p.Rows), profile.Within("k", 1, 1000, p.K), profile.Within("builds", 1, 100, p.Builds),
		profile.Within("queries", 1, 1_000_000, p.Queries), profile.Within("query_pool", 1, most, p.QueryPool),
		profile.Within("rounds", 1, 10_000, p.Rounds), profile.Within("max_seconds", 0.001, 365*day, p.MaxSeconds),
		profile.Within("timeout_seconds", 0.001, day, p.TimeoutSeconds), profile.Within("window_seconds", 0.001, 3600, p.WindowSeconds),
		profile.Within("offered_load", 0, 1, p.OfferedLoad), profile.Within("target_recall", 0.01, 1, p.TargetRecall),
		list("recall_floors", 0.01, 1, &p.RecallFloors), list("m", 2, 200, &p.M), list("ops_m", 2, 200, &p.OpsM),
		list("ef_search", 1, 10_000, &p.EFSearch), list("clients", 1, 1024, &p.Clients),
		list("selectivity_pct", 1, 100, &p.SelectivityPct), list("churn_pct", 1, 100, &p.ChurnPct),
		names("filter", dataset.FilterKinds(), &p.Filters), names("iterative_scan", driver.ScanModes(), &p.IterativeScan),
		suggest.Check("precision", p.Precision, Precisions()), suggest.Check("resource_pass", p.ResourcePass, ResourcePasses()),
		p.Normalized.check(), p.Tuned.check(),
	)
}

func (p *Pass) check() error {
	recipes, err := engine.Recipes(suiteName)
	var started []string
	for _, recipe := range slices.DeleteFunc(recipes, func(r *engine.Recipe) bool { return !r.Managed() }) {
		started = append(started, recipe.Name)
	}
	return errors.Join(err,
		profile.Within("server_cpus", 0, 1024, p.ServerCPUs), profile.Within("client_cpus", 1, 1024, p.ClientCPUs),
		profile.Within("build_threads", 1, 1024, p.BuildThreads), profile.Within("memory_gb", 0, 1e6, p.MemoryGB),
		profile.Within("memory_pct", 0, 100, p.MemoryPct),
		profile.Within("memory_gb or memory_pct", 0.05, 1e6, cmp.Or(p.MemoryGB, p.MemoryPct)),
		list("ef_construction", 4, 1000, &p.EFConstruction), names("storage engine", driver.Lookup("mariadb").Storages, &p.StorageEngines),
		names("engine under settings", started, new(slices.Collect(maps.Keys(p.Settings)))),
	)
}

// list sorts its values, drops repeats, and checks their range.
func list[T int | float64](key string, least, most T, values *[]T) error {
	*values = slices.Compact(slices.Sorted(slices.Values(*values)))
	return profile.Within(key, least, most, *values...)
}

// names puts a list in the order of the valid names.
func names(kind string, valid []string, values *[]string) error {
	for _, value := range *values {
		if err := suggest.Check(kind, value, valid); err != nil {
			return err
		}
	}
	*values = slices.DeleteFunc(slices.Clone(valid), func(name string) bool { return !slices.Contains(*values, name) })
	return nil
}
