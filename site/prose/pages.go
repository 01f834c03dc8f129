package prose

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"benchpub/internal/textfile"
)

// Page is one of the user's Markdown files.
type Page struct {
	FrontMatter
	// File is for messages, and Name is the file's path within its folder, without the extension.
	File, Name string
	markdown   string
	firstLine  int
}

// FrontMatter is YAML between lines of --- or TOML between lines of +++. Other
// keys are passed over, since other site generators may read the same files.
type FrontMatter struct {
	Title       string `yaml:"title" toml:"title"`
	Description string `yaml:"description" toml:"description"`
	// Order sorts the navigation; Weight is another name for it.
	Order  int `yaml:"order" toml:"order"`
	Weight int `yaml:"weight" toml:"weight"`
	// Nav says whether the navigation lists the page. By default it lists those that are in no subfolder.
	Nav   *bool `yaml:"nav" toml:"nav"`
	Draft bool  `yaml:"draft" toml:"draft"`
}

// InNav reports whether the navigation lists the page.
func (p *Page) InNav() bool { return *cmp.Or(p.Nav, new(!strings.Contains(p.Name, "/"))) }

// IsMarkdown reports whether a file is named as Markdown is.
func IsMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(name)))
}

// ReadPages reads the pages under dir that are wanted and no drafts, in the order of the navigation.
func ReadPages(dir string, wanted func(name string) bool) ([]*Page, error) {
	var pages []*Page
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", filepath.Join(dir, name), errors.Unwrap(err))
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || !entry.Type().IsRegular() || !IsMarkdown(name) || !wanted(name):
			return nil
		}
		page := &Page{File: filepath.Join(dir, name), Name: strings.TrimSuffix(name, path.Ext(name))}
		if err := page.read(); err != nil || page.Draft {
			return err
		}
		pages = append(pages, page)
		return nil
	})
	slices.SortStableFunc(pages, func(a, b *Page) int { return cmp.Compare(cmp.Or(a.Order, a.Weight), cmp.Or(b.Order, b.Weight)) })
	return pages, err
}

func (p *Page) read() error {
	data, err := textfile.ReadFile(p.File)
	if err != nil {
		return err
	}
	whole := strings.ReplaceAll(string(data), "\r\n", "\n")
	p.markdown = whole
	for fence, decode := range map[string]func([]byte, any) error{"---": yaml.Unmarshal, "+++": toml.Unmarshal} {
		first, rest, _ := strings.Cut(strings.TrimLeft(whole, "\n"), "\n")
		if strings.TrimSpace(first) != fence {
			continue
		}
		matter, body, closed := strings.Cut("\n"+rest, "\n"+fence)
		if !closed {
			return fmt.Errorf("%s:1: the front matter has no closing %s line", p.File, fence)
		}
		if err := decode([]byte(matter), &p.FrontMatter); err != nil {
			return fmt.Errorf("%s: front matter: %w", p.File, err)
		}
		p.markdown = body
	}
	p.firstLine = 1 + strings.Count(whole, "\n") - strings.Count(p.markdown, "\n")
	heading, _ := SplitTitle(p.markdown)
	p.Title = cmp.Or(p.Title, heading, path.Base(p.Name))
	return nil
}
