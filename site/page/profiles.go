package page

import (
	"encoding/base64"
	"html/template"
	"path"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/stacks"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/profile"
)

// Profiles are the causes of a comparison's regressions.
type Profiles struct {
	Graphs []FlameGraph
	Notes  []string
}

// FlameGraph is one profile.
type FlameGraph struct {
	Benchmark, Subject string
	Causes             []wording.Cause
	// Spec is the JSON of a flameSpec, which the script lays out.
	Spec string
	// Download holds the pprof file itself, so that it travels with a page that is one file.
	Download template.URL
	FileName string
}

// flameSpec lists each function once, since a graph has it in many boxes.
type flameSpec struct {
	Functions []flameFunction `json:"functions"`
	Root      flameBox        `json:"root"`
}

type flameFunction struct {
	Name    string `json:"name"`
	Place   string `json:"place"`
	Changed bool   `json:"changed,omitzero"`
}

type flameBox struct {
	Function int `json:"function"`
	// Values are the base's and the head's, and Text spells them.
	Values [2]float32 `json:"values"`
	Text   string     `json:"text"`
	Calls  []flameBox `json:"calls,omitempty"`
}

// newProfiles returns nil for an analysis in which nothing was profiled.
func newProfiles(a *schemas.Analysis) *Profiles {
	if !slices.ContainsFunc(a.Cells, func(c schemas.Cell) bool { return c.Profile != nil }) {
		return nil
	}
	const mostCauses = 8
	cells := wording.Profiled(a)
	p := &Profiles{Notes: wording.ProfileNotes(a, cells)}
	for _, c := range cells {
		stored, err := profile.Decode(c.Profile.Data)
		if err != nil {
			continue // Its note says why there is none.
		}
		graph := FlameGraph{
			Benchmark: wording.NewTable(a).Name(c), Subject: wording.ProfileSubject(c), Causes: wording.Causes(c, mostCauses),
			Download: template.URL("data:application/gzip;base64," + base64.StdEncoding.EncodeToString(c.Profile.Data)),
			FileName: path.Base(c.Profile.File), Spec: flameJSON(stored),
		}
		if stored.Samples > 0 {
			graph.Subject += " · " + strconv.Itoa(stored.Samples) + " samples after the change"
		}
		p.Graphs = append(p.Graphs, graph)
	}
	return p
}

func flameJSON(stored *profile.Stored) string {
	var spec flameSpec
	indexes := map[stacks.Frame]int{}
	var box func(node *profile.Node) flameBox
	box = func(node *profile.Node) flameBox {
		if _, listed := indexes[node.Frame]; !listed {
			indexes[node.Frame] = len(spec.Functions)
			spec.Functions = append(spec.Functions, flameFunction{node.Function, wording.FileAndLine(node.File, node.Line), node.Changed})
		}
		base, head := node.Values[stacks.Base], node.Values[stacks.Head]
		b := flameBox{
			Function: indexes[node.Frame], Values: [2]float32{float32(base), float32(head)},
			Text: units.Format(base, stored.Unit) + " → " + units.Format(head, stored.Unit),
		}
		for _, child := range node.Children() {
			b.Calls = append(b.Calls, box(child))
		}
		return b
	}
	stored.Root.Function = "one operation"
	spec.Root = box(stored.Root)
	text, _ := json.Marshal(spec, jsontext.AllowInvalidUTF8(true)) // a decoded profile holds only finite numbers
	return string(text)
}
