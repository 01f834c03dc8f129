package site

import (
	"errors"
	"fmt"
	"html/template"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/suggest"
	"benchpub/site/feed"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/prose"
	"benchpub/site/slug"
)

// articlePath is where a user's page goes. The one named index is part of the first page.
func articlePath(name string) string {
	if strings.EqualFold(name, "index") {
		return page.HomePath
	}
	return "pages/" + slug.Name(name) + ".html"
}

// articles renders the user's pages, copying each file that they use once.
type articles struct {
	*builder
	unit   *output.Unit
	runs   []*stored
	copied map[string]bool
	// site has the paths that a page may link to.
	site map[string]bool
}

// writeArticles makes the user's pages, whose embedded results come from runs, and returns the first page's part.
func (b *builder) writeArticles(runs []*stored, standings []page.Standing) (intro template.HTML, err error) {
	a := articles{b, b.out.Make("pages", ""), runs, map[string]bool{}, b.plannedPaths(standings)}
	for _, p := range b.pages {
		at := articlePath(p.Name)
		if a.copied[at] {
			return "", fmt.Errorf("%s has the name of another page: rename one", p.File)
		}
		a.copied[at] = true
		root := strings.Repeat("../", strings.Count(at, "/"))
		html, err := p.Render(prose.Hooks{
			File:  func(name string) (string, error) { return a.file(p, root, name) },
			Embed: func(kind string, settings []byte) (string, error) { return a.embed(kind, settings, root) },
		})
		if err != nil {
			return "", err
		}
		if at == page.HomePath {
			intro = template.HTML(html)
			continue
		}
		data, err := b.renderer.Article(at, p.Title, p.Description, template.HTML(html))
		if err := a.unit.Write(at, data, err); err != nil {
			return "", err
		}
	}
	return intro, nil
}

// file returns the address of another page, or of a copy of a file in the content folder.
func (a *articles) file(from *prose.Page, root, link string) (string, error) {
	name := path.Join(path.Dir(from.Name), link)
	stem, extension := strings.TrimSuffix(name, path.Ext(name)), strings.ToLower(path.Ext(name))
	if prose.IsMarkdown(name) {
		var names []string
		for _, p := range a.pages {
			names = append(names, p.Name)
		}
		return root + articlePath(stem), suggest.Check("page", stem, names)
	}
	data, err := a.content.readFile(name)
	if errors.Is(err, errUntracked) {
		return "", fmt.Errorf("%s: %w", link, err)
	}
	if err != nil && (extension == ".html" || extension == "" || strings.HasPrefix(name, "../") || a.site[link]) {
		return a.siteLink(articlePath(from.Name), link)
	} else if err != nil {
		return "", fmt.Errorf("%s is not a file in %s", link, a.content.dir)
	}
	at := "pages/files/" + slug.Name(stem) + "." + slug.Name(strings.TrimPrefix(path.Ext(name), "."))
	if extension != path.Ext(name) {
		at += extension // a server goes by the extension, which the slug has hashed
	}
	if !a.copied[at] {
		a.copied[at], err = true, a.unit.Write(at, data, nil)
	}
	return root + at, err
}

// plannedPaths adds to the files that have been made those that are made last.
func (b *builder) plannedPaths(standings []page.Standing) map[string]bool {
	paths := b.out.Paths()
	planned := []string{page.HomePath, page.RunsPath, page.ComparePath, page.LeaderboardsPath, page.IndexPath}
	if b.renderer.Site.Release == "" {
		planned = append(planned, page.ReleasesPath, page.FeedPath)
	}
	for _, p := range b.pages {
		planned = append(planned, articlePath(p.Name))
	}
	for _, badge := range feed.Badges(page.Home{Standings: standings}) {
		planned = append(planned, badge.Path)
	}
	for _, name := range planned {
		paths[name] = true
	}
	return paths
}

// siteLink checks a link from the page at a path to another of the site. In a release, what only the live site has is found there.
func (a *articles) siteLink(at, link string) (string, error) {
	target, root := path.Join(path.Dir(at), link), strings.Repeat("../", strings.Count(at, "/"))
	if a.site[path.Join(target, "index.html")] || a.renderer.Site.Release != "" && path.Ext(target) == "" {
		target = path.Join(target, "index.html") // from disk, a folder does not open its page
	}
	site := &a.renderer.Site
	_, absent := os.Stat(filepath.Join(a.Out, filepath.FromSlash(target)))
	switch {
	case a.site[target]:
		return root + target, nil
	case site.Release != "" && site.BaseURL != "":
		return site.Address(target), nil
	case site.Release != "":
		return root + "../../" + target, nil
	case !filepath.IsLocal(target) || absent == nil && !a.out.Had(target):
		return link, nil // it is somebody else's, around the site or among its files
	case len(a.runs) < 2 && strings.HasPrefix(target, "trends/"):
		return link, nil // there are no trends yet
	}
	if path.Ext(target) == "" {
		target = path.Join(target, "index.html")
	}
	return "", fmt.Errorf("the link %s leads nowhere: %w", link, suggest.Unknown("page", target, slices.Sorted(maps.Keys(a.site))))
}
