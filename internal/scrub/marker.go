package scrub

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
)

const (
	markerStart = "[hidden:"
	markerSalt  = "benchpub hidden text"
)

// standInForm matches what already stands for withheld text: a marker, a variable, or what format version 1 left.
var standInForm = lazy(`^(?:\[hidden:[0-9a-f]{8}\]|\$[A-Z_][A-Z0-9_]*|\$\{\w+\}|\*\*\*|\[host\]|\[e-mail\])$`)

// Like the environment, the words that the user has declared harmless hold for the whole process.
var (
	kept     map[string]bool
	restorer func() *strings.Replacer
)

// Keep declares words and hosts harmless, also where an earlier run has a marker for them. Call it before any run is read.
func Keep(words []string) {
	kept = map[string]bool{}
	for _, word := range words {
		kept[word] = true
	}
	restorer = sync.OnceValue(func() *strings.Replacer {
		var pairs []string
		for _, word := range words {
			pairs = append(pairs, quickMarker(word), word, slowMarker(word), word)
		}
		return strings.NewReplacer(pairs...)
	})
}

// Withholds reports whether a name has had a part of it withheld.
func Withholds(name string) bool { return strings.Contains(name, markerStart) }

func needsMarker(text string) bool {
	return text != "" && !kept[text] && !standInForm().MatchString(text)
}

// hide returns the marker that stands for text: the same for the same text, everywhere.
func hide(text string) string {
	if !needsMarker(text) {
		return text
	}
	return quickMarker(text)
}

// hideSecret is hide for what is likely a password.
func hideSecret(text string) string {
	if !needsMarker(text) {
		return text
	}
	return slowMarker(text)
}

func quickMarker(text string) string {
	sum := sha256.Sum256([]byte(markerSalt + text))
	return fmt.Sprintf("%s%x]", markerStart, sum[:4])
}

var slowMarkers sync.Map

// slowMarker takes milliseconds, so that guesses cannot be tried cheaply against it.
func slowMarker(text string) string {
	const iterations = 20_000
	if marker, known := slowMarkers.Load(text); known {
		return marker.(string)
	}
	sum, _ := pbkdf2.Key(sha256.New, text, []byte(markerSalt), iterations, sha256.Size) // fails only for another length
	marker := fmt.Sprintf("%s%x]", markerStart, sum[:4])
	slowMarkers.Store(text, marker)
	return marker
}
