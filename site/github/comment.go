package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// ActionsAuthor is who comments when a job uses its own token.
const ActionsAuthor = "github-actions[bot]"

// Thread is the place of one comment.
type Thread struct {
	// Repository is OWNER/NAME.
	Repository  string
	PullRequest int
	// Key tells this comment from benchpub's others on the pull request.
	Key string
	// Author is the token's login. When empty, GitHub is asked.
	Author string
}

// Marker is the hidden first line by which a comment is found again.
func (t Thread) Marker() string { return "<!-- benchpub:" + url.QueryEscape(t.Key) + " -->\n" }

// Comment is a comment as GitHub has it.
type Comment struct {
	ID   int64   `json:"id"`
	URL  string  `json:"html_url"`
	Body string  `json:"body"`
	User account `json:"user"`
}

type account struct {
	Login string `json:"login"`
}

// Upsert makes body the thread's one comment, and sets the thread's Author if it had none.
// Anyone can paste the marker, so only a comment by that author is taken for ours.
func (c *Client) Upsert(ctx context.Context, thread *Thread, body string) (*Comment, error) {
	comments := fmt.Sprintf("%s/repos/%s/issues/%d/comments", c.API, thread.Repository, thread.PullRequest)
	content := map[string]string{"body": thread.Marker() + body}
	var comment *Comment
	// The whole is retried, not the last call: a post that failed may still have arrived.
	err := c.retry(ctx, func() (err error) {
		if thread.Author == "" {
			if thread.Author, err = c.whoAmI(ctx); err != nil {
				return err
			}
		}
		comment, err = first(ctx, c, comments+"?per_page=100", func(old *Comment) bool {
			return strings.EqualFold(old.User.Login, thread.Author) && strings.HasPrefix(old.Body, strings.TrimSpace(thread.Marker()))
		})
		switch {
		case err != nil:
		case comment == nil:
			comment = new(Comment)
			_, err = c.call(ctx, http.MethodPost, comments, content, comment)
		case comment.Body != content["body"]:
			address := fmt.Sprintf("%s/repos/%s/issues/comments/%d", c.API, thread.Repository, comment.ID)
			_, err = c.call(ctx, http.MethodPatch, address, content, comment)
		}
		return err
	})
	return comment, err
}

// whoAmI relies on GitHub refusing the question from a job's token.
func (c *Client) whoAmI(ctx context.Context) (string, error) {
	var me account
	_, err := c.call(ctx, http.MethodGet, c.API+"/user", nil, &me)
	status, ok := errors.AsType[*StatusError](err)
	if err == nil || IsForbidden(err) || ok && status.Code == http.StatusNotFound {
		return cmp.Or(me.Login, ActionsAuthor), nil
	}
	return "", err
}

// PullRequestAt returns the open pull request whose head is the given one, or zero.
func (c *Client) PullRequestAt(ctx context.Context, repository string, head Head) (number int, err error) {
	type pull struct {
		Number int `json:"number"`
		Head   struct {
			SHA string `json:"sha"`
		} `json:"head"`
	}
	query := url.Values{"state": {"open"}, "per_page": {"100"}, "head": {head.Repository.Owner.Login + ":" + head.Branch}}
	err = c.retry(ctx, func() error {
		found, err := first(ctx, c, c.API+"/repos/"+repository+"/pulls?"+query.Encode(), func(p *pull) bool { return p.Head.SHA == head.SHA })
		if found != nil {
			number = found.Number
		}
		return err
	})
	return number, err
}
