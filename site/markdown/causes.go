package markdown

import (
	"benchpub/site/wording"
)

// The most profiles that a comment tells of, and the most functions for each.
const mostProfiles, mostCauses = 9, 4

// causes names the functions that grew, in a table for each profile.
func (r *report) causes() (text string) {
	cells := wording.Profiled(r.Analysis)
	cells = cells[:min(len(cells), mostProfiles)]
	for _, c := range cells {
		causes := wording.Causes(c, mostCauses)
		heading := "**Where " + Clip(r.table.Name(c), nameLength) + " grew**, in " + wording.ProfileSubject(c) + "\n\n" +
			Row("Function", "Defined at", "Before", "After", "Growth") + "|:--|:--|--:|--:|--:|\n"
		text += r.list(heading, len(causes), func(i int) string {
			f := causes[i]
			name, place := Clip(f.Function, nameLength), Clip(f.Place, nameLength)
			if f.InLibraries {
				name += ", " + wording.InLibraries
			}
			if f.Changed {
				place += " ✏️ **" + wording.Changed + "**"
			}
			return Row(name, place, Clip(f.Before, shortLength), Clip(f.After, shortLength), Clip(f.Growth, shortLength))
		})
	}
	for _, note := range wording.ProfileNotes(r.Analysis, cells) {
		text += r.fit(Clip(note, proseLength) + "\n\n")
	}
	return text
}
