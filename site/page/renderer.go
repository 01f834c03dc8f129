// Package page renders the HTML pages, from the templates in templates/html.
package page

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"mime"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/tdewolff/minify/v2/css"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
	"benchpub/internal/textfile"
	"benchpub/site/chart"
	"benchpub/site/display"
	"benchpub/site/wording"
	"benchpub/templates"
)

// Site is what all pages of a site share.
type Site struct {
	config.Site
	Presets map[string][]string
	// Alone makes each page a single file, with no navigation.
	Alone bool
	// Release is the name of a frozen site.
	Release string
	Nav     []Link
}

// live reports whether the site follows a history, as a single file or a release does not.
func (s *Site) live() bool { return !s.Alone && s.Release == "" }

// Link is text that may lead somewhere.
type Link = display.Link

// Renderer makes the pages of one site. Once its palette is filled, it serves any number of goroutines.
type Renderer struct {
	Site    Site
	Palette chart.Palette
	// Fingerprint changes with whatever changes every page.
	Fingerprint uint64

	templates             *template.Template
	style, script         string
	logo                  []byte
	stylePath, scriptPath string
	logoPath, viewerPath  string
	navs                  sync.Map
}

// New reads the templates, and the logo and overrides that the settings name.
func New(site Site) (*Renderer, error) {
	site.Title = cmp.Or(site.Title, "Benchmarks")
	r := &Renderer{Site: site, Palette: chart.Palette{}, templates: template.New("")}
	sources, style := embedded("html"), strings.Join(embedded("style"), "")+chart.Stylesheet()
	for _, source := range sources {
		template.Must(r.templates.Parse(unindented(source)))
	}
	overrides, ownStyle, err := r.override()
	if err != nil {
		return nil, fmt.Errorf("[site] templates: %w", err)
	}
	if site.Logo != "" {
		r.logo, err = os.ReadFile(site.Logo)
		if err == nil && !strings.HasPrefix(mime.TypeByExtension(filepath.Ext(site.Logo)), "image/") {
			err = fmt.Errorf("%s is not named as an image is, such as logo.svg or logo.png", site.Logo)
		}
		if err != nil {
			return nil, fmt.Errorf("[site] logo: %w", err)
		}
		r.logoPath = fmt.Sprintf("assets/logo-%016x%s", xxhash.Sum64(r.logo), strings.ToLower(filepath.Ext(site.Logo)))
	}
	r.style, r.script = style+ownStyle, pageScript()
	r.stylePath = fmt.Sprintf("assets/benchpub-%016x.css", xxhash.Sum64String(r.style))
	r.scriptPath = fmt.Sprintf("assets/benchpub-%016x.js", xxhash.Sum64String(r.script)^xxhash.Sum64String(templates.ECharts))
	r.viewerPath = fmt.Sprintf("assets/viewer-%016x.js", xxhash.Sum64(templates.Viewer))
	r.Fingerprint = xxhash.Sum64(fmt.Appendf(nil, "%q", []any{
		sources, overrides, r.stylePath, r.scriptPath, r.logoPath, r.viewerPath,
		site.Title, site.Description, site.BaseURL, site.Presets, site.Release, site.Nav,
	}))
	return r, nil
}

func embedded(folder string) []string {
	entries, _ := templates.Files.ReadDir(folder)
	texts := make([]string, len(entries))
	for i, entry := range entries {
		data, _ := templates.Files.ReadFile(folder + "/" + entry.Name())
		texts[i] = string(data)
	}
	return texts
}

var indentation = regexp.MustCompile(`\r?\n\s*`)

// unindented joins a template's lines, so that thousands of rows do not carry its layout.
func unindented(source string) string { return indentation.ReplaceAllString(source, "") }

// override lets the user's .html files redefine templates, and returns them with the user's CSS.
func (r *Renderer) override() (sources []string, style string, err error) {
	if r.Site.Templates == "" {
		return nil, "", nil
	}
	entries, err := os.ReadDir(r.Site.Templates)
	for _, entry := range entries {
		path, kind := filepath.Join(r.Site.Templates, entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
		if kind != ".html" && kind != ".css" {
			continue
		}
		text, readErr := textfile.ReadFile(path)
		err = errors.Join(err, readErr)
		if kind == ".css" {
			style += string(text)
			continue
		}
		sources = append(sources, string(text))
		err = errors.Join(err, r.redefine(path, string(text)))
	}
	return sources, style, err
}

// frame is the data of the template "layout".
type frame struct {
	Site                                *Site
	Root, Title, Description, Canonical string
	StyleURL, NavStyleURL               string
	ScriptURL, FeedURL                  string
	Logo                                template.URL
	Style                               template.CSS
	Script                              template.JS
	Nav, Main                           template.HTML
	Terms                               []wording.Fact
}

// rootOf returns the way from a page to the top of the site.
func rootOf(path string) string { return strings.Repeat("../", strings.Count(path, "/")) }

// render makes the page at path from the named template.
func (r *Renderer) render(path, title, description, name string, data any) ([]byte, error) {
	main, err := r.part(name, data)
	if err != nil {
		return nil, err
	}
	root := rootOf(path)
	f := frame{Site: &r.Site, Root: root, Title: r.Site.Title, Description: cmp.Or(description, r.Site.Description), Main: main}
	switch name {
	case "article":
	case "compare", "viewed":
		f.Terms = explain(string(main) + comparisonWords)
	default:
		f.Terms = explain(string(main))
	}
	if title != "" {
		f.Title = title + " · " + f.Title
	}
	if r.Site.Alone {
		f.Style, f.Script = template.CSS(minified(&css.Minifier{}, r.style)), template.JS(templates.ECharts+r.script)
	} else {
		f.StyleURL, f.NavStyleURL, f.ScriptURL = root+r.stylePath, root+NavStylePath, root+r.scriptPath
		if f.Nav, err = r.nav(path); err != nil {
			return nil, err
		}
	}
	if r.Site.live() {
		f.FeedURL = root + FeedPath
		if r.Site.BaseURL != "" {
			f.Canonical = r.Site.Address(path)
		}
	}
	if r.logo != nil {
		f.Logo = template.URL(root + r.logoPath)
		if r.Site.Alone {
			f.Logo = dataURL(mime.TypeByExtension(filepath.Ext(r.logoPath)), r.logo)
		}
	}
	page := bytes.NewBuffer(make([]byte, 0, len(main)+len(f.Style)+len(f.Script)+3000))
	err = r.templates.ExecuteTemplate(page, "layout", &f)
	return page.Bytes(), err
}

// Address returns where a file of the site is served, or its path if that is not known.
func (s *Site) Address(path string) string {
	if s.BaseURL == "" {
		return path
	}
	return strings.TrimSuffix(s.BaseURL, "/") + "/" + path
}

func dataURL(mediaType string, data []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data))
}

func (r *Renderer) part(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := r.templates.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// nav renders the navigation as the page at path shows it. Thousands of pages share one.
func (r *Renderer) nav(path string) (template.HTML, error) {
	type item struct {
		Link
		Current string
	}
	root := rootOf(path)
	items, key := make([]item, len(r.Site.Nav)), root
	for i, link := range r.Site.Nav {
		items[i].Link = Link{Text: link.Text, URL: root + link.URL}
		section, isSection := strings.CutSuffix(link.URL, "/index.html")
		if link.URL == path {
			items[i].Current = "page"
		} else if isSection && strings.HasPrefix(path, section+"/") {
			items[i].Current = "true"
		}
		key += "," + items[i].Current
	}
	if html, known := r.navs.Load(key); known {
		return html.(template.HTML), nil
	}
	html, err := r.part("nav", items)
	if err == nil {
		r.navs.Store(key, html)
	}
	return html, err
}

// redefine refuses a file that would change nothing, as it does when a name is misspelt.
func (r *Renderer) redefine(path, source string) error {
	own, err := template.New(path).Parse(source)
	if err != nil {
		return err
	}
	var known, defined []string
	for _, t := range r.templates.Templates() {
		if t.Name() != "" {
			known = append(known, t.Name())
		}
	}
	for _, t := range own.Templates() {
		if t.Name() != path {
			defined = append(defined, t.Name())
		}
	}
	slices.Sort(known)
	slices.Sort(defined)
	if len(defined) == 0 {
		return fmt.Errorf(`%s defines no template: wrap its text in {{define "footer"}} … {{end}}, or another name`, path)
	}
	for _, name := range defined {
		if err := suggest.Check("template", name, known); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	_, err = r.templates.New(path).Parse(source)
	return err
}
