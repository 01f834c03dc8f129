package endpoint

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
)

//go:embed dialects.toml
var dialectFile []byte

// Standard names the dialect of a server that follows the protocols, with everything at one URL.
const Standard = "sparql"

// Dialect says how one kind of server is spoken to.
type Dialect struct {
	Name string `toml:"-"`
	// Recognise is a pattern for the Server header, the names of the other headers and the URL's path, in that order.
	Recognise string `toml:"recognise"`
	// RecogniseReply is text that only this server's reply to a SELECT holds.
	RecogniseReply string `toml:"recognise_reply"`
	// Update and Store are relative to the query URL, in which {name} is the last segment. Empty means that URL.
	Update string `toml:"update"`
	Store  string `toml:"store"`
	// StoreGraph replaces the Graph Store's parameter "graph".
	StoreGraph string `toml:"store_graph"`
	// UpdateGraph is a parameter that gives any update its default graph.
	UpdateGraph  string `toml:"update_graph"`
	NTriplesType string `toml:"ntriples_type"`
	// Parameters go with every query, as does Timeout with {seconds} filled in.
	Parameters string `toml:"parameters"`
	Timeout    string `toml:"timeout"`
	// ClearCache is a form that is posted before every query.
	ClearCache string `toml:"clear_cache"`
	// ResultCache describes the server's cache of whole results. Empty means that it has none.
	ResultCache string `toml:"result_cache"`
	// PartialHeaders mark a reply that holds only part of the answer, despite its status.
	PartialHeaders []string `toml:"partial_headers"`
	// FirstLogin is the user and password of a new database, used only on a server that we started.
	FirstLogin []string `toml:"first_login"`
}

func dialects() (map[string]Dialect, error) {
	var all map[string]Dialect
	err := config.Decode("dialects.toml", dialectFile, &all)
	for name, dialect := range all {
		dialect.Name = name
		all[name] = dialect
	}
	return all, err
}

func findDialect(name string) (Dialect, error) {
	all, err := dialects()
	return all[name], cmp.Or(err, suggest.Check("dialect", name, slices.Sorted(maps.Keys(all))))
}

func recogniseDialect(evidence, reply string) (Dialect, error) {
	all, err := dialects()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		d := all[name]
		named := d.Recognise != "" && regexp.MustCompile(d.Recognise).MatchString(evidence)
		if named || d.RecogniseReply != "" && strings.Contains(reply, d.RecogniseReply) {
			return d, nil
		}
	}
	return all[Standard], err
}

// Address says where a server is and who we are to it.
type Address struct {
	query url.URL
	login *url.Userinfo
	// dialect has no name until the server has been recognised.
	dialect Dialect
	// paths hold the user's own "update" and "store".
	paths url.Values
}

// ParseAddress reads [DIALECT+]http[s]://[USER:PASSWORD@]HOST/PATH[#update=PATH&store=PATH].
func ParseAddress(target *url.URL) (a Address, err error) {
	a.query, a.login = *target, target.User
	if name, scheme, named := strings.Cut(target.Scheme, "+"); named {
		if a.dialect, err = findDialect(name); err != nil {
			return a, err
		}
		a.query.Scheme = scheme
	}
	if a.query.Scheme != "http" && a.query.Scheme != "https" {
		return a, fmt.Errorf("the rdf suite cannot speak %s: give the http:// or https:// URL of a SPARQL endpoint", a.query.Scheme)
	}
	a.paths, err = url.ParseQuery(target.Fragment)
	for key := range a.paths {
		err = cmp.Or(err, suggest.Check("URL option", key, []string{"store", "update"}))
	}
	a.query.User, a.query.Fragment, a.query.RawFragment = nil, "", ""
	return a, err
}

// resolve returns a service's URL. It keeps the query URL's host, which alone may be sent the password.
func (a *Address) resolve(relative string) *url.URL {
	base := a.query
	if relative == "" {
		return &base
	}
	base.Path, base.RawPath = strings.TrimSuffix(base.Path, "/"), ""
	return base.ResolveReference(&url.URL{Path: strings.ReplaceAll(relative, "{name}", path.Base(base.Path)), RawQuery: base.RawQuery})
}

func (a *Address) updateURL() *url.URL {
	return a.resolve(cmp.Or(a.paths.Get("update"), a.dialect.Update))
}

func (a *Address) storeURL(graph string) *url.URL {
	store := a.resolve(cmp.Or(a.paths.Get("store"), a.dialect.Store))
	parameters := store.Query()
	parameters.Set(cmp.Or(a.dialect.StoreGraph, "graph"), graph)
	store.RawQuery = parameters.Encode()
	return store
}
