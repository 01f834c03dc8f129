package site

import (
	"html"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
)

// project is a user's folder, with results and a site.
type project struct {
	*testing.T
	dir string
	Options
}

func newProject(t *testing.T, runs ...*store.Run) *project {
	dir := t.TempDir()
	fixture.Save(t, dir, runs...)
	return &project{t, dir, Options{Results: filepath.Join(dir, "results"), Out: filepath.Join(dir, "public")}}
}

// nightly returns a history of three cases on one target.
func nightly(runs int) (history []*store.Run) {
	for index := range runs {
		history = append(history, fixture.Run(1, index, 3, "app"))
	}
	return history
}

func (p *project) save(runs ...*store.Run) { fixture.Save(p, p.dir, runs...) }

func (p *project) write(name, text string) string { return testkit.WriteFile(p, p.dir, name, text) }

func (p *project) page(name, markdown string) {
	p.write("content/"+name, markdown)
	p.Config.Site.Content = filepath.Join(p.dir, "content")
}

// build returns the site's files, having checked that its links lead somewhere and that it equals a build from nothing.
func (p *project) build() map[string]string {
	p.Helper()
	fresh := p.Options
	fresh.Out = p.TempDir()
	for _, options := range []Options{p.Options, fresh} {
		if _, err := Build(options); err != nil {
			p.Fatal(err)
		}
	}
	files := testkit.Tree(p, p.Out)
	if different := changed(files, testkit.Tree(p, fresh.Out)); different != nil {
		p.Errorf("a fresh build differs in %q", different)
	}
	checkLinks(p.T, files)
	return files
}

func (p *project) refuses(err error, parts ...string) {
	p.Helper()
	if err == nil {
		p.Fatalf("no error, want one with %q", parts)
	}
	contains(p.T, err.Error(), parts...)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

// changed lists the files that differ, or that only one side has.
func changed(before, after map[string]string) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	maps.DeleteFunc(all, func(name, _ string) bool { return before[name] == after[name] })
	return slices.Sorted(maps.Keys(all))
}

var linkPattern = regexp.MustCompile(` (href|src|data-viewer)="([^"]*)"`)

func checkLinks(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if path.Ext(name) != ".html" {
			continue
		}
		for _, match := range linkPattern.FindAllStringSubmatch(text, -1) {
			link, err := url.Parse(html.UnescapeString(match[2]))
			if err != nil || link.Scheme == "data" || link.Scheme == "https" && match[1] == "href" {
				continue
			}
			target, found := text, true
			if link.Path != "" {
				target, found = files[path.Join(path.Dir(name), link.Path)]
			}
			if !found || link.Scheme != "" || link.Fragment != "" && !strings.Contains(target, `id="`+link.Fragment+`"`) {
				t.Errorf("%s has the broken link %s", name, link)
			}
		}
	}
}
