package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// DefaultTarget labels stored results that name no target. The file's name would
// start a new history whenever it changed.
const DefaultTarget = "default"

// Stamp is what an import knows beyond its files. The first six fields are the
// user's word, and override the file's.
type Stamp struct {
	Label, Commit, Branch, Machine, Key string
	Time                                time.Time
	Accepted                            []schemas.Acceptance
	// Params are added to the records that lack them.
	Params schemas.Params
	// Checkout, Platform and Now fill in what neither the user nor the file says.
	Checkout schemas.Origin
	Platform string
	Now      time.Time
	InCI     bool
}

// Apply readies an input's runs for a results folder. A run's id derives from
// its content, so one that the folder already holds gets the same id again.
func (s Stamp) Apply(result *Result, results string) error {
	if result.History && (s.Commit != "" || !s.Time.IsZero()) {
		return fmt.Errorf("%s is a history, whose runs have their own commits and times: leave out --commit and --time", result.Name)
	}
	for _, run := range result.Runs {
		m := &run.Manifest
		if !result.History && run.Dir == "" {
			m.Origin = s.origin(m.Origin)
			m.AssumePlatform(s.Platform)
		}
		m.Label, m.Machine = cmp.Or(s.Label, m.Label), cmp.Or(s.Machine, m.Machine)
		m.Key, m.Accepted = cmp.Or(s.Key, m.Key), append(m.Accepted, s.Accepted...)
		m.Commit, m.Branch = cmp.Or(s.Commit, m.Commit), cmp.Or(s.Branch, m.Branch)
		if !s.Time.IsZero() {
			m.StartedAt, m.FinishedAt = s.Time.UTC(), time.Time{}
		}
		for i := range run.Records {
			if len(s.Params) > 0 {
				run.Records[i].Params = s.Params.Merge(run.Records[i].Params)
			}
		}
		if run.Dir != "" && s.changesNothing() {
			continue // a run copied from another results folder keeps its id
		}
		if err := s.identify(run, results); err != nil {
			return fmt.Errorf("%s: %w", result.Name, err)
		}
	}
	return nil
}

func (s Stamp) changesNothing() bool {
	return s.Label+s.Commit+s.Branch+s.Machine+s.Key == "" && s.Time.IsZero() && len(s.Params)+len(s.Accepted) == 0
}

// origin completes what a file says of its commit from the checkout.
func (s Stamp) origin(file schemas.Origin) schemas.Origin {
	commit := cmp.Or(s.Commit, file.Commit, s.Checkout.Commit)
	origin := s.Checkout
	if commit != origin.Commit {
		// The branch and pull request stay, lest a pull request's run enter the main history.
		origin.Commit, origin.CommitTime, origin.Dirty, origin.DirtyFiles = commit, time.Time{}, false, ""
	}
	if commit != file.Commit || commit == "" {
		return origin
	}
	// A harness calls any change dirty, even to a lock file. In the job that ran it, the checkout tells those apart.
	if !s.InCI || commit != s.Checkout.Commit {
		origin.Dirty = origin.Dirty || file.Dirty
	}
	if commit != s.Checkout.Commit {
		origin.CommitTime, origin.Branch = file.CommitTime, cmp.Or(file.Branch, origin.Branch)
	}
	return origin
}

func (s Stamp) identify(run *store.Run, results string) error {
	m := &run.Manifest
	// The id leaves the format's version out, so that a file imported before an upgrade is still recognised.
	m.ID, m.SchemaVersion = "", 1
	defer func() { m.SchemaVersion = schemas.ManifestVersion }()
	for i := range run.Records {
		run.Records[i].Run = ""
	}
	hash := sha256.New()
	if err := json.MarshalWrite(hash, m, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	if err := store.WriteRecords(hash, run.Records); err != nil {
		return err
	}
	undated := m.StartedAt.Equal(Undated()) && s.Time.IsZero()
	if undated {
		m.StartedAt = s.Now.UTC()
	}
	m.ID = store.NewID(m.StartedAt, hash.Sum(nil))
	if undated {
		m.ID = cmp.Or(storedAtAnyTime(results, m.ID), m.ID)
	}
	return nil
}

// storedAtAnyTime finds the run whose id differs from the given one only in its time.
func storedAtAnyTime(results, id string) string {
	content := id[strings.IndexByte(id, '-'):]
	entries, _ := os.ReadDir(results) // a folder that cannot be read fails when the run is saved
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), content) && len(entry.Name()) == len(id) {
			return entry.Name()
		}
	}
	return ""
}
