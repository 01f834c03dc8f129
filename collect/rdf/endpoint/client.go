package endpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/icholy/digest"

	"benchpub/collect/measure"
	"benchpub/schemas"
)

// A post is one request. Its body can be read again, to answer a challenge.
type post struct {
	url                 *url.URL
	contentType, accept string
	body                io.ReaderAt
	size                int64
}

func textPost(to *url.URL, contentType, text string) post {
	return post{url: to, contentType: contentType, accept: "*/*", body: strings.NewReader(text), size: int64(len(text))}
}

func formPost(to *url.URL, form string) post {
	return textPost(to, "application/x-www-form-urlencoded", form)
}

type response struct {
	*http.Response
	body []byte
	// took runs from sending the request to the last byte of the reply.
	took time.Duration
}

// client sends posts. A password goes only to a path that has asked for it, in the scheme that it asked for.
type client struct {
	http  *http.Client
	login *url.Userinfo

	mu         sync.Mutex
	challenges map[string]*challenge
}

// challenge has no digest for Basic.
type challenge struct {
	digest *digest.Challenge
	uses   int
}

func newClient(login *url.Userinfo) *client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression, transport.MaxIdleConnsPerHost = true, 1024
	// A redirect would turn a POST into a GET, and add its own time.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{http: &http.Client{Transport: transport, CheckRedirect: stay}, login: login, challenges: map[string]*challenge{}}
}

// send repeats a request only when it was turned away unread for want of a login, and times the second alone.
func (c *client) send(ctx context.Context, p post) (response, error) {
	reply, err := c.sendOnce(ctx, p)
	if err == nil && reply.StatusCode == http.StatusUnauthorized && c.login != nil {
		asked, _ := digest.FindChallenge(reply.Header)
		c.mu.Lock()
		c.challenges[p.url.Path] = &challenge{digest: asked}
		c.mu.Unlock()
		reply, err = c.sendOnce(ctx, p)
	}
	if err != nil {
		return reply, err
	}
	return reply, c.refusal(reply)
}

func (c *client) sendOnce(ctx context.Context, p post) (reply response, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url.String(), io.NewSectionReader(p.body, 0, p.size))
	if err != nil {
		return reply, err
	}
	request.ContentLength = p.size
	request.Header = http.Header{"Content-Type": {p.contentType}, "Accept": {p.accept}, "Cache-Control": {"no-cache"},
		"User-Agent": {"benchpub"}}
	if err := c.authorize(request); err != nil {
		return reply, err
	}
	start := time.Now()
	if reply.Response, err = c.http.Do(request); err != nil {
		return reply, errors.Unwrap(err) // the wrapper quotes the URL, whose parameters may hold a token
	}
	defer reply.Body.Close()
	reply.body, err = io.ReadAll(reply.Body)
	reply.took = time.Since(start)
	return reply, err
}

func (c *client) authorize(request *http.Request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	user, asked := c.login.Username(), c.challenges[request.URL.Path]
	password, _ := c.login.Password()
	switch {
	case user == "" && password != "":
		request.Header.Set("Authorization", "Bearer "+password)
	case asked == nil:
	case asked.digest == nil:
		request.SetBasicAuth(user, password)
	default:
		asked.uses++
		credentials, err := digest.Digest(asked.digest, digest.Options{
			Method: request.Method, URI: request.URL.RequestURI(), Count: asked.uses, Username: user, Password: password,
		})
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", credentials.String())
	}
	return nil
}

// refusal returns the error that a reply's status stands for, if any.
func (c *client) refusal(reply response) error {
	if reply.StatusCode/100 == 2 {
		return nil
	}
	said := strings.Join(strings.Fields(fmt.Sprintf("%.300s", reply.body)), " ")
	err := fmt.Errorf("%s answered %s: %s", reply.Request.URL.Path, reply.Status, strings.ToValidUTF8(said, "?"))
	switch lower := strings.ToLower(said); {
	case reply.StatusCode == http.StatusUnauthorized && c.login == nil:
		return fmt.Errorf("%s needs a login: put USER:PASSWORD@ before the URL's host", reply.Request.URL.Path)
	case reply.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%s refused the login: check the user and the password", reply.Request.URL.Path)
	case reply.StatusCode == http.StatusNotImplemented:
		return measure.Unsupported("%w", err)
	case saysOutOfMemory(reply.body):
		return measure.OutOfMemory("%w", err)
	case reply.StatusCode == http.StatusGatewayTimeout, reply.StatusCode == http.StatusRequestTimeout,
		strings.Contains(lower, "timed out"):
		return &measure.Failure{Status: schemas.StatusTimeout, Err: err}
	}
	return err
}

// saysOutOfMemory reads the whole reply, since QLever may quote the query before it gives the cause.
func saysOutOfMemory(body []byte) bool {
	return regexp.MustCompile(`(?i)out ?of ?memory|tried to allocate`).Match(body)
}
