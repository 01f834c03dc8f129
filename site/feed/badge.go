package feed

import (
	"cmp"
	"fmt"

	"benchpub/schemas"
	"benchpub/site/chart"
	"benchpub/site/display"
	"benchpub/site/page"
	"benchpub/site/slug"
)

func suiteBadge(suite string) string { return "badges/suite-" + slug.Name(suite) + ".svg" }

// Badges returns one for the latest verdict, and one for each suite: its verdict, or else its leader.
func Badges(home page.Home) []page.Asset {
	var latest schemas.Verdict
	if home.Latest != nil {
		judgement, _ := home.Latest.Verdict()
		latest = judgement.Verdict
	}
	badges := []page.Asset{{Path: "badges/status.svg", Data: verdictBadge("benchmarks", latest)}}
	for _, s := range home.Standings {
		data := verdictBadge(s.Suite, s.Latest.Verdict)
		if places := s.Summary.Places; s.Latest.Verdict == "" && len(places) > 0 {
			data = badge(s.Suite, cmp.Or(places[0].Name, places[0].Target)+" leads", "#1a5fc4")
			if places[0].Rank != "1" {
				data = badge(s.Suite, "tied", "#1a5fc4")
			}
		}
		badges = append(badges, page.Asset{Path: suiteBadge(s.Suite), Data: data})
	}
	return badges
}

func verdictBadge(label string, verdict schemas.Verdict) []byte {
	color := "#7a35c2"
	switch verdict {
	case "":
		return badge(label, "no verdict", "#6b7280")
	case schemas.VerdictPass:
		color = "#15803d"
	case schemas.VerdictAdvisory:
		color = "#a16207"
	case schemas.VerdictRegressed:
		color = "#c62833"
	}
	return badge(label, display.Verdict(verdict).Text, color)
}

func badge(label, message, color string) []byte {
	const padding = 7
	left, right := chart.TextWidth(label)+2*padding, chart.TextWidth(message)+2*padding
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="%[4]s: %[5]s">`+
		`<clipPath id="round"><rect width="%[1]d" height="20" rx="4"/></clipPath>`+
		`<g clip-path="url(#round)"><rect width="%[2]d" height="20" fill="#3f4653"/><rect x="%[2]d" width="%[3]d" height="20" fill="%[6]s"/></g>`+
		`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">`+
		`<text x="%[7]d" y="14">%[4]s</text><text x="%[8]d" y="14">%[5]s</text></g></svg>`+"\n",
		left+right, left, right, chart.EscapeXML(label), chart.EscapeXML(message), color, left/2, left+right/2)
}
