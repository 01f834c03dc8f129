package github

import (
	"context"
	"fmt"
	"net/http"
)

// PullRequest is what is known of one's title and labels now. A job's own event is as old as its first attempt.
type PullRequest struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Labels []struct {
		Name string `json:"name"`
	} `json:"labels"`
	MergedAt string `json:"merged_at"`
}

// PullRequest fetches one by its number.
func (c *Client) PullRequest(ctx context.Context, repository string, number int) (pull PullRequest, err error) {
	err = c.get(ctx, fmt.Sprintf("%s/repos/%s/pulls/%d", c.API, repository, number), &pull)
	return pull, err
}

// PullRequestsOf fetches those that hold a commit.
func (c *Client) PullRequestsOf(ctx context.Context, repository, commit string) (pulls []PullRequest, err error) {
	err = c.get(ctx, fmt.Sprintf("%s/repos/%s/commits/%s/pulls", c.API, repository, commit), &pulls)
	return pulls, err
}

func (c *Client) get(ctx context.Context, url string, reply any) error {
	return c.retry(ctx, func() error {
		_, err := c.call(ctx, http.MethodGet, url, nil, reply)
		return err
	})
}
