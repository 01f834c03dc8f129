package embed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tphakala/simd/f32"

	"benchpub/collect/measure"
	"benchpub/internal/scrub"
	"benchpub/schemas"
)

const textsPerRequest = 32

// Endpoint is an OpenAI-compatible embeddings service.
type Endpoint struct {
	URL        *url.URL
	Model, Key string
	// Timeout bounds each request.
	Timeout time.Duration

	dimensions int
}

// ParseURL accepts a server's address, its /v1 base or the whole path.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("an embedder is lexical, or a URL such as http://127.0.0.1:11434/v1")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/embeddings")
	if u.Path == "" {
		u.Path = "/v1"
	}
	return u.JoinPath("embeddings"), nil
}

// Name implements Embedder.
func (e *Endpoint) Name() string { return e.Model }

// Learn does nothing: a model is trained already.
func (*Endpoint) Learn(...string) {}

// Fresh implements Embedder.
func (e *Endpoint) Fresh() Embedder { return e }

// Embed never retries. Without its embedder a palace can do nothing, so any fault loses the target.
func (e *Endpoint) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, textsPerRequest) {
		_, err := measure.Timed(ctx, e.Timeout, func(ctx context.Context) error {
			more, err := e.request(ctx, batch)
			vectors = append(vectors, more...)
			return err
		})
		if err != nil {
			return nil, measure.Lost("the embeddings endpoint failed: %s", scrub.Without(err.Error(), e.URL.Hostname(), e.Key))
		}
	}
	return vectors, nil
}

func (e *Endpoint) request(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := json.Marshal(map[string]any{"model": e.Model, "input": texts})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper quotes the whole URL
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, schemas.MaxLineBytes)); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return e.decode(body, len(texts))
}

func (e *Endpoint) decode(body []byte, count int) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("its reply is not a list of embeddings: %.100q", body)
	}
	if len(reply.Data) != count {
		return nil, fmt.Errorf("it gave %d embeddings for %d texts", len(reply.Data), count)
	}
	vectors := make([][]float32, count)
	for _, item := range reply.Data {
		if e.dimensions == 0 {
			e.dimensions = len(item.Embedding)
		}
		switch {
		case item.Index < 0 || item.Index >= count || vectors[item.Index] != nil:
			return nil, fmt.Errorf("it gave a repeated or unknown index, %d", item.Index)
		case len(item.Embedding) != e.dimensions:
			return nil, fmt.Errorf("it gave %d dimensions after %d", len(item.Embedding), e.dimensions)
		case !slices.ContainsFunc(item.Embedding, func(x float32) bool { return x != 0 }):
			return nil, errors.New("it gave an empty or all-zero embedding")
		}
		vectors[item.Index] = slices.Clone(item.Embedding) // without the spare capacity that decoding left
		f32.Normalize(vectors[item.Index], vectors[item.Index])
	}
	return vectors, nil
}
