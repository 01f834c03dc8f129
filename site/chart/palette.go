// Package chart draws the charts of package view: as ECharts options for a
// page, and as SVG files that need no browser.
package chart

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

// colors have a contrast of 3:1 on both the light and the dark background.
// Targets take the first firstColors while any is free: those are furthest
// apart, and none looks like a verdict's red or green.
var colors = [...]string{
	"#0f9d8a", "#e8710a", "#2f7de1", "#d6409f", "#8b5cf6", "#b8890b",
	"#7183a1", "#a9714b", "#0e9bc4", "#5a9e2f", "#e5484d", "#b46ad0",
}

const firstColors = 4

// symbols are polygons in a square of 100, so that colour is never the only signal.
var symbols = [...]string{
	"50,0 75,7 93,25 100,50 93,75 75,93 50,100 25,93 7,75 0,50 7,25 25,7",
	"6,6 94,6 94,94 6,94",
	"50,0 100,95 0,95",
	"50,0 100,50 50,100 0,50",
	"0,5 100,5 50,100",
	"33,0 67,0 67,33 100,33 100,67 67,67 67,100 33,100 33,67 0,67 0,33 33,33",
}

// dashes tell apart the lines of one target.
var dashes = [...]string{"", "7 4", "2 3", "10 3 2 3", "14 4", "4 7"}

// Look is a target's colour and symbol.
type Look int

const looks = Look(2 * len(colors))

func (l Look) color() string { return colors[int(l)%len(colors)] }

// path spells the look's symbol for ECharts.
func (l Look) path() string { return "path://M" + strings.ReplaceAll(l.symbol(), " ", "L") + "Z" }

func (l Look) symbol() string { return symbols[(int(l)+int(l)/len(symbols))%len(symbols)] }

// Palette gives each target the look that it keeps on every page.
type Palette map[string]Look

// Add gives a look to each new target of a run. A label asks for the same one
// wherever it appears, and gets the next only if another has that: one of its
// run, or one of the latest rivals, which it may meet on a leaderboard.
func (p Palette) Add(labels, rivals []string) {
	if !slices.ContainsFunc(labels, func(label string) bool { _, known := p[label]; return !known }) {
		return
	}
	room := max(len(colors)-len(labels), 0)
	neighbours := slices.Concat(labels, rivals[max(len(rivals)-room, 0):])
	for _, label := range slices.Sorted(slices.Values(labels)) {
		if _, known := p[label]; known {
			continue
		}
		hash := fnv.New32a()
		hash.Write([]byte(label))
		wanted := Look(hash.Sum32() % firstColors)
		look := wanted
		for try := Look(1); try < looks && p.taken(look, neighbours); try++ {
			look = try
			if try < firstColors {
				look = (wanted + try) % firstColors
			}
		}
		p[label] = look
	}
}

func (p Palette) taken(look Look, labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { other, known := p[label]; return known && other == look })
}

// Stylesheet defines the class look0, look1, … of each look, for an element that shows a target.
func Stylesheet() string {
	var css strings.Builder
	for look := range looks {
		polygon := strings.NewReplacer(",", "% ", " ", "%,").Replace(look.symbol()) + "%"
		fmt.Fprintf(&css, ".look%d{--look:%s;--symbol:polygon(%s)}\n", look, look.color(), polygon)
	}
	return css.String()
}
