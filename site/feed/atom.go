package feed

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/url"
	"slices"
	"time"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/page"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

type atom struct {
	XMLName xml.Name  `xml:"http://www.w3.org/2005/Atom feed"`
	Title   string    `xml:"title"`
	ID      string    `xml:"id"`
	Updated time.Time `xml:"updated"`
	Author  string    `xml:"author>name"`
	Links   []link    `xml:"link"`
	Entries []entry   `xml:"entry"`
}

type link struct {
	Rel  string `xml:"rel,attr,omitempty"`
	Href string `xml:"href,attr"`
}

type entry struct {
	Title   string    `xml:"title"`
	ID      string    `xml:"id"`
	Updated time.Time `xml:"updated"`
	Link    link      `xml:"link"`
	Summary string    `xml:"summary"`
}

// Atom lists regressions, the newest first: each run of the history that was
// judged regressed, and each at which some series stepped for the worse.
func Atom(site *page.Site, home page.Home, runs []*page.Listed) ([]byte, error) {
	id := cmp.Or(site.BaseURL, "urn:benchpub:"+url.PathEscape(site.Title))
	feed := atom{
		Title: site.Title + ": regressions", ID: id, Author: site.Title, Updated: time.Unix(0, 0).UTC(),
		Links: []link{{"self", site.Address(page.FeedPath)}, {"", site.Address(page.HomePath)}},
	}
	steps := map[string][]page.Change{}
	for _, change := range home.Changes {
		if change.Verdict == schemas.CellRegressed {
			steps[change.Run] = append(steps[change.Run], change)
		}
	}
	for _, l := range slices.Backward(runs) {
		m := l.Manifest
		e := entry{ID: id + "#" + m.ID, Updated: history.When(m).UTC()}
		judgement, _ := l.Verdict()
		var path string
		if changes := steps[m.ID]; changes != nil {
			e.Title, e.Summary, path = phrase.Count(len(changes), "series")+" regressed", describe(changes), changes[0].Path
		} else if judgement.Verdict == schemas.VerdictRegressed {
			// The run's page outlives its comparison's, and leads to it.
			e.Title, e.Summary, path = "Regressed", judgement.Headline, page.RunPath(m.ID, ".html")
		} else {
			continue
		}
		e.Title, e.Link.Href = view.Join(e.Title, wording.Suite(m), history.Short(m.Commit)), site.Address(path)
		feed.Entries = append(feed.Entries, e)
		if len(feed.Entries) == 1 {
			feed.Updated = e.Updated
		}
	}
	data, err := xml.MarshalIndent(feed, "", " ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}

func describe(changes []page.Change) (text string) {
	const listed = 10
	for _, c := range changes[:min(len(changes), listed)] {
		before, after := units.Format(c.Before, c.Unit), units.Format(c.After, c.Unit)
		text += fmt.Sprintf("%s: %s to %s, %s. ", view.Join(c.Case, c.Detail), before, after, page.ShiftText(c.Shift))
	}
	return text
}
