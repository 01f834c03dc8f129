package engine

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// A Spec is what a target names: an engine for us to start, or the URL of one that is running.
// Printing it never shows credentials.
type Spec struct {
	// Recipe is nil for a URL.
	Recipe *Recipe

	url *url.URL
}

// ParseSpec reads "falkordb", "neo4j@5.26.30" or "postgres://user:password@host/db". Its errors quote no URL.
func ParseSpec(text string) (Spec, error) {
	if !strings.Contains(text, "://") {
		if strings.ContainsAny(text, ":/") {
			return Spec{}, errors.New("a target is an engine's name or a URL with its scheme, such as falkor://127.0.0.1:6379")
		}
		recipe, err := Lookup(text)
		return Spec{Recipe: recipe}, err
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || passwordEndsHost(u) {
		return Spec{}, errors.New("a target's URL is not valid; write it as scheme://host:port/path, with user and password " +
			"before the host if needed; percent-encode any / ? # % @ in the password, and any @ after the host (%40)")
	}
	return Spec{url: u}, nil
}

// passwordEndsHost spots an unescaped / ? or # in a password, which would leave its first part where hosts get printed.
// Such a URL has its @ after the host, where only the parameters user and password have a use for one.
func passwordEndsHost(u *url.URL) bool {
	for parameter := range strings.SplitSeq(u.RawQuery, "&") {
		key, _, _ := strings.Cut(parameter, "=")
		if key != "user" && key != "password" && strings.Contains(parameter, "@") {
			return true
		}
	}
	return strings.Contains(u.Path+u.Fragment, "@")
}

// URL returns a copy of an attached engine's URL, credentials included, or nil for a managed engine.
func (s Spec) URL() *url.URL {
	if s.url == nil {
		return nil
	}
	u := *s.url
	return &u
}

// String names the engine in messages. It holds a URL's host, so it is not for storing.
func (s Spec) String() string {
	if s.url == nil {
		return fmt.Sprint(s.Recipe)
	}
	return s.url.Scheme + "://" + s.url.Host
}
