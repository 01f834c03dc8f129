package wording

import "benchpub/internal/phrase"

// Count is phrase.Count.
func Count(n int, noun string) string { return phrase.Count(n, noun) }

// Join is phrase.Join.
func Join(separator string, parts ...string) string { return phrase.Join(separator, parts...) }

// List is phrase.List.
func List(words []string) string { return phrase.List(words) }
