package embed

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"benchpub/collect/memory/terms"
)

const (
	lexicalDimensions = 384
	// Each word is spread over several dimensions, so that no single collision makes two words one.
	slotsPerWord = 8
)

// Lexical is TF-IDF under a fixed random projection. It matches words and knows
// nothing of meaning. A vector keeps the word frequencies of the moment it was made.
type Lexical struct {
	texts     int
	frequency map[uint64]int32
}

// NewLexical returns a lexical embedder that has learnt nothing.
func NewLexical() *Lexical { return &Lexical{frequency: map[uint64]int32{}} }

// Name implements Embedder.
func (*Lexical) Name() string { return "lexical (hashed TF-IDF, not semantic)" }

// Fresh implements Embedder.
func (*Lexical) Fresh() Embedder { return NewLexical() }

// Learn counts the texts that use each word.
func (l *Lexical) Learn(texts ...string) {
	l.texts += len(texts)
	for _, text := range texts {
		for _, term := range terms.Of(text) {
			l.frequency[term.Hash]++
		}
	}
}

// Embed leaves out words that no stored text has, since they could only add noise.
func (l *Lexical) Embed(_ context.Context, texts ...string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = make([]float32, lexicalDimensions)
		for _, term := range terms.Of(text) {
			if using := l.frequency[term.Hash]; using > 0 {
				weight := (1 + math.Log(float64(term.Count))) * math.Log(float64(l.texts+1)/float64(using))
				spread(vectors[i], term.Hash, float32(weight))
			}
		}
		f32.Normalize(vectors[i], vectors[i])
	}
	return vectors, nil
}

func spread(vector []float32, word uint64, weight float32) {
	slots := rand.NewPCG(word, word)
	for range slotsPerWord {
		bits := slots.Uint64()
		vector[bits>>1%lexicalDimensions] += weight * (float32(bits&1)*2 - 1)
	}
}
