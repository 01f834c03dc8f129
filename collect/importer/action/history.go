package action

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/internal/checkout"
	"benchpub/schemas"
)

const assignment = "window.BENCHMARK_DATA"

type entry struct {
	Commit struct {
		ID        string `json:"id"`
		Timestamp string `json:"timestamp"`
		URL       string `json:"url"`
	} `json:"commit"`
	Date    draft.Number `json:"date"`
	Tool    string       `json:"tool"`
	Benches []bench      `json:"benches"`
}

// IsHistory reports whether a line is the start of data.js.
func IsHistory(line []byte) bool { return bytes.HasPrefix(line, []byte(assignment)) }

// ReadHistory reads data.js, or the same as plain JSON. Each entry is a run.
func ReadHistory(in *draft.Input) error {
	data, err := in.Document()
	if err != nil {
		return err
	}
	var file struct {
		RepoURL string             `json:"repoUrl"`
		Entries map[string][]entry `json:"entries"`
	}
	start := max(bytes.IndexByte(data, '{'), 0)
	line := 1 + bytes.Count(data[:start], []byte("\n"))
	if err := draft.DecodeJSON(in.Name, line, bytes.TrimRight(data[start:], "; \t\r\n"), &file); err != nil {
		return err
	}
	shared := shareBenchmarks(file.Entries)
	for _, set := range draft.Keys(file.Entries) {
		for i, e := range file.Entries[set] {
			file.Entries[set][i] = entry{} // its memory is free for records
			run := in.NewRun("")
			run.Manifest.Label, run.Manifest.StartedAt = set, e.Date.Epoch(time.Millisecond)
			run.Manifest.Origin = e.origin(file.RepoURL)
			c := draft.Case{Run: run}
			if shared[set] {
				c.Target = set
			}
			run.Manifest.Suite = addBenches(c, e.Tool, e.Benches)
			run.Close()
		}
	}
	return nil
}

// shareBenchmarks finds the sets that have a benchmark in common with another, as
// when each is one platform. Those become targets, so that their series stay apart.
func shareBenchmarks(sets map[string][]entry) map[string]bool {
	owners, shared := map[string]string{}, map[string]bool{}
	for _, set := range draft.Keys(sets) {
		for _, e := range sets[set] {
			for _, b := range e.Benches {
				if owner, seen := owners[b.Name]; !seen {
					owners[b.Name] = set
				} else if owner != set {
					shared[owner], shared[set] = true, true
				}
			}
		}
	}
	return shared
}

func (e entry) origin(repository string) schemas.Origin {
	origin := schemas.Origin{Commit: e.Commit.ID, CommitTime: draft.ParseTime(e.Commit.Timestamp), Repository: checkout.WebURL(repository)}
	// An entry that a pull request added links to the commit within it.
	if _, rest, found := strings.Cut(e.Commit.URL, "/pull/"); found {
		number, _, _ := strings.Cut(rest, "/")
		if n, err := strconv.ParseUint(number, 10, 31); err == nil {
			origin.PullRequest = int(n)
		}
	}
	return origin
}

type nyrkioResult struct {
	Timestamp draft.Number `json:"timestamp"`
	Metrics   []struct {
		Bench     bench  `json:",embed"`
		Direction string `json:"direction"`
	} `json:"metrics"`
	Attributes struct {
		Repository string `json:"git_repo"`
		Branch     string `json:"branch"`
		Commit     string `json:"git_commit"`
	} `json:"attributes"`
}

// ReadNyrkio reads the array of results that Nyrkiö takes and serves. Each is a run.
func ReadNyrkio(in *draft.Input) error {
	directions := map[string]schemas.Direction{"lower_is_better": schemas.Lower, "higher_is_better": schemas.Higher}
	return in.JSON(new(draft.Elements(in, func(result *nyrkioResult) error {
		run, from := in.NewRun(customSuite), result.Attributes
		run.Manifest.StartedAt = result.Timestamp.Epoch(time.Second)
		if run.Manifest.StartedAt.IsZero() {
			return errors.New("its timestamp needs the seconds since 1970")
		}
		run.Manifest.Origin = schemas.Origin{Commit: from.Commit, Branch: from.Branch, Repository: checkout.WebURL(from.Repository)}
		for _, m := range result.Metrics {
			m.Bench.add(run.Case(m.Bench.Name, nil), m.Bench.metric(directions[m.Direction]))
		}
		run.Close()
		return nil
	})))
}
