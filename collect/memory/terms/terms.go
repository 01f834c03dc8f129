// Package terms counts the words of a text, for the lexical embedder and the lexical baseline.
package terms

import (
	"slices"
	"unicode"
)

// Term is a word, as a hash of its lower-case letters and digits, and how often a text uses it.
type Term struct {
	Hash  uint64
	Count int
}

// Of lists a text's terms in a fixed order.
func Of(text string) []Term {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a, over runes
	hashes := make([]uint64, 0, len(text)/5)
	hash := uint64(offset)
	for _, r := range text + " " {
		// Chinese and Japanese put no spaces between words, so each character is a term.
		alone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1 && unicode.IsMark(r)
		if (alone || !inWord) && hash != offset {
			hashes, hash = append(hashes, hash), offset
		}
		if inWord {
			hash = (hash ^ uint64(unicode.ToLower(r))) * prime
		}
		if alone {
			hashes, hash = append(hashes, hash), offset
		}
	}
	slices.Sort(hashes)
	terms := make([]Term, 0, len(hashes))
	for i, hash := range hashes {
		if i == 0 || hash != hashes[i-1] {
			terms = append(terms, Term{Hash: hash})
		}
		terms[len(terms)-1].Count++
	}
	return terms
}
