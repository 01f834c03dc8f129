package schemas

import "time"

// ManifestVersion is the version of the stored run format that this build writes. Runs of version 1 may hold
// text that is now withheld, and lose it as they are read.
const ManifestVersion = 2

// Manifest is manifest.json: everything needed to interpret a run's records.
type Manifest struct {
	SchemaVersion int       `json:"schema_version"`
	ID            string    `json:"id"`
	StartedAt     time.Time `json:"started_at"`
	FinishedAt    time.Time `json:"finished_at,omitzero"`
	Status        RunStatus `json:"status"`
	Label         string    `json:"label,omitempty"`
	Suite         string    `json:"suite,omitempty"`
	Profile       string    `json:"profile,omitempty"`
	// Source names the format that an imported run was read from.
	Source string `json:"source,omitempty"`
	// Demo runs never enter a history and are never published.
	Demo bool `json:"demo,omitzero"`
	Origin
	// Key separates the history of a job from those of others that measure the same names.
	Key string `json:"key,omitempty"`
	// Platform is "system/architecture" as the CI job gave it, for an import whose file names none.
	Platform string `json:"platform,omitempty"`
	// Machine names what measured the run, or hashes its hardware. It is empty when an import does not say.
	Machine string `json:"machine,omitempty"`
	// ShardCount is the number of shards that make the run whole; zero means all that are listed.
	ShardCount int      `json:"shard_count,omitzero"`
	Shards     []Shard  `json:"shards,omitempty"`
	Targets    []Target `json:"targets"`
	Dataset    Dataset  `json:"dataset,omitzero"`
	// WorkloadHash guards the run as a whole, for imports that have no hash per case.
	WorkloadHash string `json:"workload_hash,omitempty"`
	// Truncated says that the source was cut short, so cases may be missing and the run never passes.
	Truncated bool `json:"truncated,omitzero"`
	// Unended says that the source lacks its tool's closing line, as a log that was filtered or cut does.
	Unended  bool      `json:"unended,omitzero"`
	Cases    []Case    `json:"cases,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Notes name the pages of prose that the run's page shows, such as "vector/asymmetries".
	Notes       []string     `json:"notes,omitempty"`
	Views       []View       `json:"views,omitempty"`
	Leaderboard *Leaderboard `json:"leaderboard,omitzero"`
	References  []Reference  `json:"references,omitempty"`
	// Accepted lists the regressions that the measured change declared as intended.
	Accepted []Acceptance `json:"accepted,omitempty"`
	// Check is present on a run of benchpub check, whose targets are a base commit and the run's own.
	Check *Check `json:"check,omitzero"`
	// Judging holds the budgets that the run was collected under.
	Judging Judging `json:"judging,omitzero"`
	// Progress is present until the run has finished.
	Progress *Progress `json:"progress,omitzero"`
	// Records counts the lines of a finished run, so that a file cut at a line's end is noticed.
	Records int `json:"records,omitzero"`
}

// Check says how two versions of a project were measured against each other.
type Check struct {
	// Harness is "command" for a command of the user's.
	Harness string `json:"harness"`
	// Reproduce is a shell line that repeats the check from the root of the checkout. Private words in it are withheld.
	Reproduce string `json:"reproduce"`
	// Bench is its --bench pattern, which the line leaves out so that a report can give a narrower one.
	Bench string `json:"bench,omitempty"`
}

// RunStatus says how far a run got.
type RunStatus string

// The run statuses. Only a finished run is immutable and can enter a history.
const (
	RunRunning     RunStatus = "running"
	RunInterrupted RunStatus = "interrupted"
	// RunFailed means that a target died or could not be reached.
	RunFailed   RunStatus = "failed"
	RunFinished RunStatus = "finished"
)

// Enum lists the valid values.
func (RunStatus) Enum() []string { return []string{"running", "interrupted", "failed", "finished"} }

// UnmarshalText refuses an unknown status.
func (s *RunStatus) UnmarshalText(text []byte) error { return parseEnum(s, s.Enum(), text) }

// Origin is the source code that was measured.
type Origin struct {
	Commit     string    `json:"commit,omitempty"`
	CommitTime time.Time `json:"commit_time,omitzero"`
	// Branch is empty for the main one, or where it is not known.
	Branch string `json:"branch,omitempty"`
	// Dirty says that the code was not the commit's, and DirtyFiles where it differed.
	Dirty       bool   `json:"dirty,omitzero"`
	DirtyFiles  string `json:"dirty_files,omitempty"`
	PullRequest int    `json:"pull_request,omitzero"`
	// Repository is the web address under which commits are linked.
	Repository string `json:"repository,omitempty"`
}

// Shard is the part of a run that one machine measured.
type Shard struct {
	// Index counts from 1.
	Index int  `json:"index"`
	Host  Host `json:"host"`
}

// Host describes a machine without naming it.
type Host struct {
	CPU           string   `json:"cpu,omitempty"`
	Arch          string   `json:"arch,omitempty"`
	SIMD          []string `json:"simd,omitempty"`
	Cores         int      `json:"cores,omitzero"`
	PhysicalCores int      `json:"physical_cores,omitzero"`
	// Hybrid marks a CPU with both performance and efficiency cores.
	Hybrid      bool   `json:"hybrid,omitzero"`
	MemoryBytes int64  `json:"memory_bytes,omitzero"`
	OS          string `json:"os,omitempty"`
	Kernel      string `json:"kernel,omitempty"`
	// CompetingLoad is the number of cores that other work kept busy as the run began.
	CompetingLoad float64 `json:"competing_load,omitzero"`
	// Facts holds whatever else the measuring tool knew, such as a runtime's version.
	Facts map[string]string `json:"facts,omitempty"`
}

// Target is one thing measured. The first of a run is its baseline.
type Target struct {
	Label   string `json:"label"`
	Engine  string `json:"engine,omitempty"`
	Version string `json:"version,omitempty"`
	// Settings are the resolved settings that the engine ran with.
	Settings map[string]string `json:"settings,omitempty"`
	// Facts describe the engine: its language, store, licence or image.
	Facts map[string]string `json:"facts,omitempty"`
	// Groups name the leaderboard presets that the target belongs to.
	Groups []string `json:"groups,omitempty"`
}

// Dataset identifies the data under all cases. Runs whose hashes differ are not comparable.
type Dataset struct {
	Name string `json:"name,omitempty"`
	// Hash is empty for data that cannot be fingerprinted.
	Hash  string            `json:"hash,omitempty"`
	Facts map[string]string `json:"facts,omitempty"`
}

// Case says what a case does and how it was measured. Two sides whose hash or
// policy differ are not judged on that case.
type Case struct {
	Name string `json:"name"`
	// Suite and Target narrow the entry, in a run where these differ in their cases.
	Suite        string            `json:"suite,omitempty"`
	Target       string            `json:"target,omitempty"`
	WorkloadHash string            `json:"workload_hash,omitempty"`
	Policy       map[string]string `json:"policy,omitempty"`
	Tier         string            `json:"tier,omitempty"`
	// Query is an example of what was sent.
	Query string `json:"query,omitempty"`
	// Explanation is plain text. Without it, pages look the case up in their own prose.
	Explanation string `json:"explanation,omitempty"`
}

// Finding is a reason to doubt some of a run's numbers.
type Finding struct {
	// Code is a stable lower snake case name for the kind of doubt.
	Code    string `json:"code"`
	Message string `json:"message"`
	Target  string `json:"target,omitempty"`
	Case    string `json:"case,omitempty"`
	// Severe findings spoil a result; the others qualify it.
	Severe bool `json:"severe,omitzero"`
}

// Reference is a figure published elsewhere, shown beside a metric and never judged.
type Reference struct {
	Label  string  `json:"label"`
	Metric string  `json:"metric"`
	Value  float64 `json:"value"`
	Unit   string  `json:"unit"`
	// Comparable is set only when the dataset and the scoring are the same.
	Comparable bool   `json:"comparable,omitzero"`
	Note       string `json:"note,omitempty"`
}

// Judging holds the budgets given to collect. Its targets are compared under
// them unless others are given.
type Judging struct {
	BudgetPct *float64 `json:"budget_pct,omitzero"`
	// Thresholds is the text of a thresholds file.
	Thresholds    string `json:"thresholds,omitempty"`
	BudgetProfile string `json:"budget_profile,omitempty"`
	GatedMetric   string `json:"gated_metric,omitempty"`
}

// Progress is the checkpoint from which an unfinished run resumes.
type Progress struct {
	// Plan fingerprints the work, so that a run resumes only with the same options.
	Plan string `json:"plan"`
	// Steps are finished on every target, and fill the first Records lines.
	Steps   []string `json:"steps,omitempty"`
	Records int      `json:"records,omitzero"`
}

// Host returns the first shard's machine, zero when the run names none.
func (m *Manifest) Host() Host {
	if len(m.Shards) == 0 {
		return Host{}
	}
	return m.Shards[0].Host
}

// MissingShards lists the indexes of the shards that the run lacks.
func (m *Manifest) MissingShards() []int {
	present := make(map[int]bool, len(m.Shards))
	for _, shard := range m.Shards {
		present[shard.Index] = true
	}
	var missing []int
	for index := 1; index <= m.ShardCount; index++ {
		if !present[index] {
			missing = append(missing, index)
		}
	}
	return missing
}

// Labels lists the targets' labels, the baseline first.
func (m *Manifest) Labels() []string {
	labels := make([]string, len(m.Targets))
	for i, target := range m.Targets {
		labels[i] = target.Label
	}
	return labels
}
