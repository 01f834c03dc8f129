// Package embed turns text into vectors: by its words alone, or through any
// OpenAI-compatible embeddings endpoint.
package embed

import "context"

// Embedder gives vectors of one length, each of unit norm or all zero, so a dot product is a cosine.
type Embedder interface {
	// Name says what produced the vectors. It holds no address.
	Name() string
	// Learn is told of every text that is stored, before that text is embedded.
	Learn(texts ...string)
	Embed(ctx context.Context, texts ...string) ([][]float32, error)
	// Fresh returns an embedder like this one that has learnt nothing.
	Fresh() Embedder
}
