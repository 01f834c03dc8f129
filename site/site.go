// Package site renders stored runs: as a whole site, as a frozen release, or as
// a single file. It computes no verdict of its own.
package site

import (
	"errors"
	"html/template"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"benchpub/content"
	"benchpub/internal/checkout"
	"benchpub/internal/config"
	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/prose"
	"benchpub/transform/compare"
	"benchpub/transform/history"
)

// Options say what a site is made from, and where it goes.
type Options struct {
	// Results is the folder of runs and releases. Out may hold it, and other people's files.
	Results, Out string
	Config       config.Sections
	// Compare holds the budgets under which runs are judged.
	Compare compare.Options
	// Graph reads what git knows of some commits. Without it, runs are ordered by time.
	Graph func(commits []string) checkout.Graph
	// KeepGoing leaves out, with a warning, a run or release that cannot be read.
	KeepGoing bool
	// Publishing says that the site goes straight to other people.
	Publishing bool
}

// History returns the history of some runs.
func (o Options) History(runs []*store.Run) *history.History {
	var graph checkout.Graph
	if o.Graph != nil {
		graph = o.Graph(history.Commits(runs))
	}
	return history.New(runs, graph, o.Config.Renames)
}

// Result says what a build did.
type Result struct {
	output.Changes
	Runs, Releases int
	Warnings       []string
}

// builder makes one site, live or frozen.
type builder struct {
	Options
	out      *output.Folder
	renderer *page.Renderer
	content  contentFolder
	pages    []*prose.Page
	// leftOut warns of pages that are not used.
	leftOut []string
	// salt is part of every unit's key: it changes with whatever changes all pages.
	salt string
	// Of the stored runs, runs are those that get a page, and history the main branch's clean ones. All are oldest first.
	stored, runs, history []*stored
	past                  *history.History
	// folder reads the runs that are stored in packed form, and packed those that the last build packed. They share their cells.
	folder, packed *pack.Folder
	cellsWritten   map[*pack.Cells]bool
	// trends searches the history, if anything asks. It is nil in a release.
	trends func() (*page.Trends, error)
}

// newBuilder locks the output folder. Release is empty for the live site.
func newBuilder(options Options, release string) (_ *builder, err error) {
	b := &builder{Options: options, folder: store.PackedFolder(options.Results), cellsWritten: map[*pack.Cells]bool{}}
	b.packed = store.PackedFolder(filepath.Join(options.Out, dataDir))
	b.packed.Catalog = b.folder.Catalog
	settings := options.Config.Site
	if address, err := url.Parse(settings.BaseURL); settings.BaseURL != "" && (err != nil || address.Host == "" || address.User != nil) {
		return nil, errors.New("[site] base_url must be a web address with no password, such as https://example.github.io/project/")
	}
	b.content = openContent(options, release != "")
	b.pages, b.leftOut, err = b.content.pages()
	if _, statErr := os.Stat(b.content.dir); err != nil && (settings.Content != "" || statErr == nil) {
		return nil, err
	}
	site := page.Site{Site: settings, Presets: options.Config.Leaderboard.Presets, Release: release, Nav: b.nav(release == "")}
	if b.renderer, err = page.New(site); err != nil {
		return nil, err
	}
	judging := []any{options.Compare.Judging, options.Compare.DivergencePolicy, options.Config.Renames, options.Config.Private}
	rules, _ := json.Marshal(judging, json.Deterministic(true))
	b.salt = hash(programVersion(), strconv.FormatUint(b.renderer.Fingerprint, 16), string(rules))
	b.out, err = output.Open(options.Out)
	return b, err
}

// nav never depends on the results, so that a new run or release does not change every page.
func (b *builder) nav(live bool) []page.Link {
	nav := []page.Link{{Text: "Overview", URL: page.HomePath}, {Text: "Leaderboards", URL: page.LeaderboardsPath}}
	if live {
		nav = append(nav, page.Link{Text: "Trends", URL: page.TrendsPath})
	}
	nav = append(nav, page.Link{Text: "Runs", URL: page.RunsPath}, page.Link{Text: "Compare", URL: page.ComparePath})
	if live {
		nav = append(nav, page.Link{Text: "Releases", URL: page.ReleasesPath})
	}
	for _, p := range b.pages {
		if p.InNav() && articlePath(p.Name) != page.HomePath {
			nav = append(nav, page.Link{Text: p.Title, URL: articlePath(p.Name)})
		}
	}
	return nav
}

// programVersion changes when benchpub does. Builds from a changed checkout
// share a version, and are told apart by their size.
func programVersion() string {
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			version += strconv.FormatInt(info.Size(), 10)
		}
	}
	return version
}

func hash(parts ...string) string {
	var digest xxhash.Digest
	digest.Reset()
	for _, part := range parts {
		_, _ = digest.WriteString(part)
		_, _ = digest.WriteString("\x00")
	}
	return strconv.FormatUint(digest.Sum64(), 36)
}

// cached makes a unit of the site and remembers its result, unless the last
// build did so from the same inputs.
func cached[T any](b *builder, name string, inputs []string, make func(*output.Unit) (T, error)) (result T, err error) {
	key := hash(append(inputs, b.salt)...)
	if b.out.Keep(name, key) && json.Unmarshal(b.out.Memo(name), &result) == nil {
		return result, nil
	}
	unit := b.out.Make(name, key)
	if result, err = make(unit); err != nil {
		return result, err
	}
	return result, remember(unit, result)
}

func remember(unit *output.Unit, value any) error {
	memo, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	unit.Remember(memo)
	return err
}

// each calls do for every item on all cores, and returns all their errors in order.
func each[T any](items []T, do func(T) error) error {
	failures := make([]error, len(items))
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(items))
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(items); i += workers {
				failures[i] = do(items[i])
			}
			return nil
		})
	}
	_ = group.Wait()
	return errors.Join(failures...)
}

// writeAssets adds the files that depend on no result.
func (b *builder) writeAssets() error {
	_, err := cached(b, "assets", nil, func(unit *output.Unit) (any, error) {
		markdown, _ := content.Note("site/method")
		title, _ := prose.SplitTitle(markdown)
		data, err := b.renderer.Article(page.MethodPath, title, "", template.HTML(prose.HTML(markdown)))
		err = unit.Write(page.MethodPath, data, err)
		for _, asset := range b.renderer.Assets() {
			err = errors.Join(err, unit.Write(asset.Path, asset.Data, nil))
		}
		return nil, err
	})
	return err
}
