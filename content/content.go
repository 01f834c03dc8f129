// Package content holds the prose that pages show, as Markdown.
//
// SUITE/NAME.md is the note that a manifest names as "SUITE/NAME"; its first
// heading is its title. SUITE/cases.md explains cases, one "## case_name"
// section each, where a heading may be a pattern with *.
package content

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed */*.md
var files embed.FS

// Note returns the Markdown of a note such as "vector/asymmetries".
func Note(name string) (markdown string, found bool) {
	data, err := fs.ReadFile(files, name+".md")
	return string(data), err == nil
}

// Explanations are the sections of a suite's cases.md, each a heading and its Markdown.
type Explanations [][2]string

// Cases returns the explanations of a suite's cases, if it has any.
func Cases(suite string) Explanations { return Sections(suite + "/cases") }

// Sections splits a note at its second-level headings.
func Sections(name string) Explanations {
	cases, _ := Note(name)
	var sections Explanations
	for _, section := range strings.Split("\n"+cases, "\n## ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		sections = append(sections, [2]string{strings.Trim(heading, "` \r"), strings.TrimSpace(body)})
	}
	return sections
}

// Find returns the Markdown that explains a case, or nothing. A section of
// exactly that name wins over the first pattern that matches.
func (e Explanations) Find(name string) string {
	var byPattern string
	for _, section := range e {
		if section[0] == name {
			return section[1]
		}
		if matches, _ := path.Match(section[0], name); matches && byPattern == "" {
			byPattern = section[1]
		}
	}
	return byPattern
}
