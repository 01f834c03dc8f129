package site

import (
	"errors"
	"fmt"
	"html/template"
	"path"
	"strings"

	"benchpub/internal/suggest"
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
}

// writeArticles makes the user's pages, whose embedded results come from runs, and returns the first page's part.
func (b *builder) writeArticles(runs []*stored) (intro template.HTML, err error) {
	a := articles{b, b.out.Make("pages", ""), runs, map[string]bool{}}
	for _, p := range b.pages {
		at := articlePath(p.Name)
		if a.copied[at] {
			return "", fmt.Errorf("%s has the name of another page: rename one", p.File)
		}
		a.copied[at] = true
		root := strings.Repeat("../", strings.Count(at, "/"))
		html, err := p.Render(prose.Hooks{File: func(name string) (string, error) { return a.file(p, root, name) }, Embed: a.embed})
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
	if err != nil && (extension == ".html" || extension == "" || strings.HasPrefix(name, "../")) {
		return link, nil // a page of the site, or of one around it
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
