package page

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/wording"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// Place is one line of a short ranking. Builds keep it, so it holds no markup.
type Place struct {
	Rank   string  `json:"rank"`
	Target string  `json:"target"`
	Score  float64 `json:"score"`
	// Name is what readers see, where that is not Target.
	Name string `json:"name,omitempty"`
	// Partial says how many cells the target completed, if not all.
	Partial string `json:"partial,omitempty"`
}

// podiumSize is the most targets of a short ranking.
const podiumSize = 7

func placesOf(t *view.Table, board *rank.Board) []Place {
	if board == nil {
		return nil
	}
	places := make([]Place, len(board.Entries))
	for i, entry := range board.Entries {
		places[i] = Place{Rank: wording.Place(entry), Target: entry.Target, Score: entry.Score}
		if name := t.Name(entry.Target); name != entry.Target {
			places[i].Name = name
		}
		if entry.Completed < board.Cells {
			places[i].Partial = fmt.Sprintf("%d of %d", entry.Completed, board.Cells)
		}
	}
	return places
}

// place is a Place as templates show it.
type place struct {
	Rank, Target, Name, Look, Score, Partial string
	// Share is the length of its bar, and From and To the ends of its interval, in percent.
	Share, From, To float64
	// The rest is for a whole board.
	Interval           string
	Best, Completed    int
	Gaps               []*display.Pill
	Memory, MemoryNote string
}

func (r *Renderer) podium(places []Place) []place {
	places = places[:min(len(places), podiumSize)]
	worst := 0.0
	for _, p := range places {
		worst = max(worst, p.Score)
	}
	var shown []place
	for _, p := range places {
		shown = append(shown, r.place(p, worst))
	}
	return shown
}

func (r *Renderer) place(p Place, full float64) place {
	return place{
		Rank: p.Rank, Target: p.Target, Name: cmp.Or(p.Name, p.Target), Look: r.look(p.Target),
		Score: wording.Score(p.Score), Partial: p.Partial, Share: share(p.Score, full),
	}
}

func share(value, full float64) float64 {
	if full == 0 {
		return 0
	}
	return math.Round(1000*min(value/full, 1)) / 10
}

// board is the data of the template "board".
type board struct {
	Scope                    display.Scope
	Label, MemoryTitle, Note string
	// Headlines is JSON, from which the script takes the headline of the targets in view.
	Headlines string
	Cells     int
	Places    []place
	// Grid has the ranked figures, case by target.
	Grid *display.Results
}

func (r *Renderer) board(t *view.Table, ranking *rank.Board) *board {
	b := &board{Label: view.Join("Ranking", ranking.Params.String()), Cells: ranking.Cells, Note: wording.RankedBy(t, ranking)}
	if ranking.Excluded > 0 {
		b.Note += fmt.Sprintf(" Not ranked: %s whose answers, units or bases differ.", phrase.Count(ranking.Excluded, "measurement"))
	}
	var bases []string
	worst := 0.0
	for _, entry := range ranking.Entries {
		worst = max(worst, entry.Score, entry.High)
		if basis := view.Words(entry.Memory.Basis); entry.Memory.Value > 0 && !slices.Contains(bases, basis) {
			bases, b.MemoryTitle = append(bases, basis), "Peak memory"
		}
	}
	if len(bases) > 1 {
		b.Note += " Memory is compared only where it was measured in the same way."
	} else if len(bases) == 1 && bases[0] != "" {
		b.Note += " Memory: " + bases[0] + "."
	}
	for i, short := range placesOf(t, ranking) {
		entry, p := ranking.Entries[i], r.place(short, worst)
		p.Best, p.Completed, p.Memory = entry.Best, entry.Completed, wording.None
		if entry.High > entry.Low {
			p.Interval = rank.Times(entry.Low) + " to " + rank.Times(entry.High)
			p.From, p.To = share(entry.Low, worst), share(entry.High, worst)
		}
		for _, outcome := range slices.Sorted(maps.Keys(entry.Gaps)) {
			p.Gaps = append(p.Gaps, display.OutcomeSign(outcome).Pill(fmt.Sprintf("%d %s", entry.Gaps[outcome], outcome)))
		}
		if memory := entry.Memory; memory.Value > 0 {
			p.Memory = units.Format(memory.Value, memory.Unit)
			if memory.Ratio > 0 {
				p.MemoryNote = rank.Times(memory.Ratio)
			}
			if len(bases) > 1 {
				p.MemoryNote = view.Join(p.MemoryNote, view.Words(memory.Basis))
			}
		}
		b.Places = append(b.Places, p)
	}
	return b
}

// boards returns a run's rankings, each under its tab and toggle.
func (r *Renderer) boards(run *store.Run, t *view.Table, rankings []rank.Board) (boards []*board) {
	duels := duelsOf(run)
	for i := range rankings {
		ranking := &rankings[i]
		b := r.board(t, ranking)
		b.Scope, b.Grid = display.ScopeOf(ranking.Params, t.Manifest.Leaderboard), r.grid(t, ranking)
		headlines := map[string]string{"": wording.BoardHeadline(t, ranking)}
		maps.Copy(headlines, duels[ranking.Params.Key()])
		text, _ := json.Marshal(headlines, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		b.Headlines, boards = string(text), append(boards, b)
	}
	return boards
}

// duelsOf ranks each two targets alone, for a reader who hides others. It gives the
// headlines by the board's parameters, and then by the two labels with a line break between them.
func duelsOf(run *store.Run) map[string]map[string]string {
	const mostWork = 500_000
	targets := run.Manifest.Targets
	if len(targets) < 3 || len(targets)*len(run.Records) > mostWork {
		return nil
	}
	duels := map[string]map[string]string{}
	for i, first := range targets {
		for _, second := range targets[i+1:] {
			pair := &store.Run{Manifest: run.Manifest}
			pair.Manifest.Targets = []schemas.Target{first, second}
			pair.Records = slices.DeleteFunc(slices.Clone(run.Records), func(r schemas.Record) bool {
				return r.Target != first.Label && r.Target != second.Label
			})
			t := view.NewTable(pair)
			for _, ranking := range rank.Boards(t) {
				key := ranking.Params.Key()
				if duels[key] == nil {
					duels[key] = map[string]string{}
				}
				duels[key][first.Label+"\n"+second.Label] = wording.BoardHeadline(t, &ranking)
			}
		}
	}
	return duels
}

// mostGridRows is what a reader takes in by scrolling once or twice.
const mostGridRows = 80

// grid returns the figures behind a ranking, unless they are too many.
func (r *Renderer) grid(t *view.Table, ranking *rank.Board) *display.Results {
	if ranking.Cells > mostGridRows {
		return nil
	}
	settings := cmp.Or(t.Manifest.Leaderboard, new(schemas.Leaderboard))
	ranked := func(cell *view.Cell) bool { return ranking.Shows(cell, settings) }
	known := ranking.Params.Merge(settings.Where)
	grid := display.NewResults(t, display.ResultsOptions{Keep: ranked, Known: known, Linked: true, Look: r.look})
	grid.Label = view.Join("Case by case", ranking.Params.String())
	return grid
}
