// Package github keeps a pull request's comment, and speaks to GitHub Actions.
package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	attempts       = 5
	requestTimeout = time.Minute
	// longestWait is the most that a job is held up for one rate limit.
	longestWait = 10 * time.Minute
	// mostReplyBytes is above a page of 100 comments of the largest size.
	mostReplyBytes = 64 << 20
)

// Client calls GitHub's REST API.
type Client struct {
	// API is its address: https://api.github.com, or https://HOST/api/v3 for GitHub Enterprise Server.
	API   string
	Token string
	// Wait sleeps before a retry, and may say why.
	Wait func(pause time.Duration, reason error)
}

// StatusError is a reply that is not a success.
type StatusError struct {
	Code    int
	Message string
	// limited marks a rate limit, which a 403 alone does not tell from a missing permission.
	limited bool
	// after is how long GitHub asked us to wait, if it did.
	after time.Duration
}

func (e *StatusError) Error() string { return fmt.Sprintf("GitHub answered %d: %s", e.Code, e.Message) }

// IsForbidden reports whether the token lacks the permission for a call.
func IsForbidden(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == http.StatusForbidden && !status.limited
}

// retry repeats work after a rate limit, a server's error or a broken connection.
func (c *Client) retry(ctx context.Context, work func() error) error {
	for attempt := 0; ; attempt++ {
		err := work()
		pause := time.Second << attempt
		if status, ok := errors.AsType[*StatusError](err); ok {
			switch {
			case status.after > 0:
				pause = status.after
			case status.limited:
				pause = time.Minute << attempt
			case status.Code < 500:
				return err
			}
		} else if !errors.Is(err, errConnection) {
			return err
		}
		if attempt+1 == attempts || pause > longestWait || ctx.Err() != nil {
			return fmt.Errorf("%w; giving up, so run the job again in %s", err, pause.Round(time.Second))
		}
		c.Wait(pause, err)
	}
}

var errConnection = errors.New("cannot reach GitHub")

// call makes one request, and returns the address of the next page if there is one.
func (c *Client) call(ctx context.Context, method, url string, body, reply any) (next string, err error) {
	if !strings.HasPrefix(url, c.API+"/") {
		return "", errors.New("GitHub's next page is on another server, and the token is not sent there")
	}
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body, jsontext.AllowInvalidUTF8(true)); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(payload))
	if err != nil {
		return "", err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + c.Token}, "Accept": {"application/vnd.github+json"}, "Content-Type": {"application/json"},
		"User-Agent": {"benchpub"}, "X-Github-Api-Version": {"2022-11-28"},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("%w: %w", errConnection, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, mostReplyBytes))
	if err != nil {
		return "", fmt.Errorf("%w: %w", errConnection, err)
	}
	if response.StatusCode >= 300 {
		return "", c.statusError(response, data)
	}
	if err := json.Unmarshal(data, reply, jsontext.AllowInvalidUTF8(true)); err != nil {
		return "", fmt.Errorf("the reply from %s is not GitHub's; check the API's address: %w", c.API, err)
	}
	return nextPage(response.Header.Get("Link")), nil
}

func (c *Client) statusError(response *http.Response, data []byte) *StatusError {
	reply := struct {
		Message string `json:"message"`
		Errors  []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}{Message: http.StatusText(response.StatusCode)}
	_ = json.Unmarshal(data, &reply) // a proxy's page of HTML leaves the status's own text
	for _, detail := range reply.Errors {
		reply.Message += ": " + detail.Message
	}
	status := &StatusError{Code: response.StatusCode, Message: strings.ReplaceAll(reply.Message, c.Token, "***")}
	if status.Code != http.StatusForbidden && status.Code != http.StatusTooManyRequests {
		return status
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		status.after = time.Duration(max(seconds, 1)) * time.Second
	} else if reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		status.after = max(time.Until(time.Unix(reset, 0)), 0) + time.Second
	}
	status.limited = status.after > 0 || status.Code == http.StatusTooManyRequests ||
		strings.Contains(strings.ToLower(status.Message), "rate limit")
	return status
}

func nextPage(links string) string {
	for link := range strings.SplitSeq(links, ",") {
		if url, relation, _ := strings.Cut(link, ";"); strings.Contains(relation, `rel="next"`) {
			return strings.Trim(url, " <>")
		}
	}
	return ""
}

// first pages through a list until match accepts an item. It returns nil when none is.
func first[T any](ctx context.Context, c *Client, url string, match func(*T) bool) (*T, error) {
	for url != "" {
		var page []T
		var err error
		if url, err = c.call(ctx, http.MethodGet, url, nil, &page); err != nil {
			return nil, err
		}
		for i := range page {
			if match(&page[i]) {
				return &page[i], nil
			}
		}
	}
	return nil, nil
}
