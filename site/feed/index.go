// Package feed makes the files of a site that are for other programs: the JSON
// index, the Atom feed of regressions, and the badges.
package feed

import (
	"path"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/schemas"
	"benchpub/site/page"
	"benchpub/site/wording"
)

// indexVersion is the version of index.json. Its paths are relative to itself.
const indexVersion = 1

type index struct {
	SchemaVersion int            `json:"schema_version"`
	Title         string         `json:"title"`
	BaseURL       string         `json:"base_url,omitempty"`
	Release       string         `json:"release,omitempty"`
	Suites        []indexSuite   `json:"suites"`
	Releases      []indexRelease `json:"releases"`
	Changes       []page.Change  `json:"changes"`
	Runs          []indexRun     `json:"runs"`
}

type indexSuite struct {
	Suite    string          `json:"suite"`
	Verdict  schemas.Verdict `json:"verdict,omitempty"`
	Headline string          `json:"headline"`
	Ranking  []page.Place    `json:"ranking,omitempty"`
	Page     string          `json:"page"`
	Badge    string          `json:"badge"`
}

type indexRelease struct {
	Name     string          `json:"name"`
	Time     time.Time       `json:"time"`
	Previous string          `json:"previous,omitempty"`
	Verdict  schemas.Verdict `json:"verdict,omitempty"`
	Page     string          `json:"page"`
}

type indexRun struct {
	ID         string            `json:"id"`
	StartedAt  time.Time         `json:"started_at"`
	Status     schemas.RunStatus `json:"status"`
	Suite      string            `json:"suite"`
	Key        string            `json:"key,omitempty"`
	Label      string            `json:"label,omitempty"`
	Commit     string            `json:"commit,omitempty"`
	Branch     string            `json:"branch,omitempty"`
	Machine    string            `json:"machine,omitempty"`
	Targets    []string          `json:"targets"`
	Verdict    schemas.Verdict   `json:"verdict,omitempty"`
	Comparison string            `json:"comparison,omitempty"`
	Page       string            `json:"page"`
	Records    string            `json:"records,omitempty"`
	CSV        string            `json:"csv,omitempty"`
	Packed     string            `json:"packed,omitempty"`
}

// Index lists a site's suites, releases, recent changes and runs.
func Index(site *page.Site, home page.Home) ([]byte, error) {
	out := index{SchemaVersion: indexVersion, Title: site.Title, BaseURL: site.BaseURL, Release: site.Release, Changes: home.Changes}
	for _, s := range home.Standings {
		out.Suites = append(out.Suites, indexSuite{s.Suite, s.Latest.Verdict, s.Summary.Headline, s.Summary.Places, s.Path, suiteBadge(s.Suite)})
	}
	for _, r := range home.Releases {
		out.Releases = append(out.Releases, indexRelease{r.Name, r.Time, r.Previous, r.Verdict, page.ReleasePath(r.Name, page.HomePath)})
	}
	out.Runs = make([]indexRun, len(home.Runs))
	for i, l := range home.Runs {
		m, stem := l.Manifest, page.RunPath(l.Manifest.ID, "")
		out.Runs[i] = indexRun{
			ID: m.ID, StartedAt: m.StartedAt, Status: m.Status, Suite: wording.Suite(m), Label: m.Label, Commit: m.Commit, Branch: m.Branch,
			Key: m.Key, Machine: m.Machine, Targets: m.Labels(), Page: stem + ".html",
		}
		if l.Downloads {
			out.Runs[i].Records, out.Runs[i].CSV = stem+".jsonl", stem+".csv"
		}
		out.Runs[i].Packed = path.Join(l.Place.Folder, l.Place.Name)
		if judgement, comparison := l.Verdict(); judgement.Verdict != "" {
			out.Runs[i].Verdict, out.Runs[i].Comparison = judgement.Verdict, comparison
		}
	}
	data, err := json.Marshal(out, jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}
