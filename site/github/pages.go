package github

import (
	"context"
	"errors"
	"net/http"
)

// ErrNoPages says that a repository has no Pages site.
var ErrNoPages = errors.New("the repository has no Pages site")

// BuildPages asks for a build of the repository's Pages site and returns its address, if the site is served from the given branch.
func (c *Client) BuildPages(ctx context.Context, repository, branch string) (address string, err error) {
	var site struct {
		Address   string `json:"html_url"`
		BuildType string `json:"build_type"`
		Source    struct {
			Branch string `json:"branch"`
		} `json:"source"`
	}
	pages := c.API + "/repos/" + repository + "/pages"
	_, err = c.call(ctx, http.MethodGet, pages, nil, &site)
	if status, ok := errors.AsType[*StatusError](err); ok && status.Code == http.StatusNotFound {
		return "", ErrNoPages
	}
	if err != nil || site.BuildType == "workflow" || site.Source.Branch != branch {
		return "", err
	}
	_, err = c.call(ctx, http.MethodPost, pages+"/builds", nil, new(any))
	return site.Address, err
}
