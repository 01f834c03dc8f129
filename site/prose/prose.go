// Package prose turns Markdown into HTML: the product's own notes, and the
// user's pages with their front matter, links, images and embedded results.
package prose

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// converter drops raw HTML and unsafe links, as goldmark does by default.
var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
})

// HTML renders the product's own Markdown.
func HTML(markdown string) string {
	var out strings.Builder
	_ = converter().Convert([]byte(markdown), &out) // only the writer could fail
	return out.String()
}

// SplitTitle cuts the heading off Markdown that starts with one.
func SplitTitle(markdown string) (title, body string) {
	line, body, _ := strings.Cut(strings.TrimSpace(markdown), "\n")
	title = strings.TrimLeft(line, "#")
	if title == line || !strings.HasPrefix(title, " ") {
		return "", markdown
	}
	return strings.TrimSpace(title), body
}

// Hooks connect a user's page to its site.
type Hooks struct {
	// File returns the address for a relative path that the page links to or shows.
	File func(path string) (address string, err error)
	// Embed returns the HTML that replaces a fenced block whose language is one of EmbedKinds.
	Embed func(kind string, settings []byte) (html string, err error)
}

// EmbedKinds lists the results that a page can embed.
func EmbedKinds() []string { return []string{"chart", "table", "leaderboard", "trend"} }

// Render turns a user's page into HTML. An image from another site becomes a
// link, since no page makes a request.
func (p *Page) Render(hooks Hooks) (string, error) {
	source := []byte(p.markdown)
	document := converter().Parser().Parse(text.NewReader(source))
	var nodes []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			nodes = append(nodes, node)
		}
		return ast.WalkContinue, nil
	})
	ids := parser.NewContext().IDs()
	for _, node := range nodes {
		if heading, ok := node.(*ast.Heading); ok {
			heading.SetAttributeString("id", ids.Generate(heading.Lines().Value(source), ast.KindHeading))
		}
		if err := connect(node, source, hooks); err != nil {
			return "", fmt.Errorf("%s:%d: %w", p.File, p.firstLine+bytes.Count(source[:offset(node)], []byte("\n")), err)
		}
	}
	var out strings.Builder
	err := converter().Renderer().Render(&out, source, document)
	return out.String(), err
}

// offset finds where the block that holds a node starts.
func offset(node ast.Node) int {
	if block, ok := node.(*ast.FencedCodeBlock); ok && block.Info != nil {
		return block.Info.Segment.Start
	}
	for ; node != nil; node = node.Parent() {
		if node.Type() == ast.TypeBlock && node.Lines().Len() > 0 {
			return node.Lines().At(0).Start
		}
	}
	return 0
}

func connect(node ast.Node, source []byte, hooks Hooks) (err error) {
	switch n := node.(type) {
	case *ast.Link:
		n.Destination, _, err = resolve(n.Destination, hooks)
	case *ast.Image:
		var remote bool
		if n.Destination, remote, err = resolve(n.Destination, hooks); remote {
			link := ast.NewLink()
			link.Destination = n.Destination
			link.AppendChild(link, ast.NewString([]byte(cmp.Or(plainText(n, source), "image"))))
			n.Parent().ReplaceChild(n.Parent(), n, link)
		}
	case *ast.FencedCodeBlock:
		if kind := string(n.Language(source)); slices.Contains(EmbedKinds(), kind) {
			html, err := hooks.Embed(kind, n.Lines().Value(source))
			if err != nil {
				return err
			}
			embedded := ast.NewString([]byte(html))
			embedded.SetCode(true) // written as it is
			n.Parent().ReplaceChild(n.Parent(), n, embedded)
		}
	}
	return err
}

func plainText(node ast.Node, source []byte) (plain string) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if t, ok := child.(*ast.Text); ok {
			plain += string(t.Value(source))
		}
	}
	return plain
}

func resolve(destination []byte, hooks Hooks) (resolved []byte, remote bool, err error) {
	address, err := url.Parse(string(destination))
	if err != nil || address.Scheme != "" || address.Host != "" || address.Path == "" || strings.HasPrefix(address.Path, "/") {
		return destination, !bytes.HasPrefix(destination, []byte("data:")), nil
	}
	target, err := hooks.File(address.Path)
	if err != nil {
		return nil, false, err
	}
	address.Path = target
	if whole, err := url.Parse(target); err == nil && whole.Host != "" {
		address.Scheme, address.Host, address.Path = whole.Scheme, whole.Host, whole.Path
	}
	return []byte(address.String()), false, nil
}
