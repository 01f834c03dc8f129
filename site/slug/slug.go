// Package slug names files after users' text: safely on every system and under
// Jekyll, stably, and uniquely even where letter case is ignored.
package slug

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

const (
	longest  = 60
	ordinary = "abcdefghijklmnopqrstuvwxyz0123456789_-"
)

// Name returns text itself if it is already such a name, and otherwise as Hashed does.
func Name(text string) string {
	if text != "" && len(text) <= longest && strings.Trim(text, ordinary) == "" && !strings.ContainsAny(text[:1], "_-") &&
		!strings.Contains(text, "--") && !Reserved(text) {
		return text
	}
	return Hashed(text, text)
}

// Hashed returns the end of a readable text, followed by a hash of what identifies it.
func Hashed(readable, identity string) string {
	words := strings.FieldsFunc(strings.ToLower(readable), func(r rune) bool {
		return r == '_' || r == '-' || !strings.ContainsRune(ordinary, r)
	})
	stem := strings.Join(words, "-")
	stem = strings.TrimLeft(stem[max(len(stem)-longest, 0):], "-")
	if stem == "" {
		stem = "x"
	}
	sum := sha256.Sum256([]byte(identity))
	return stem + "--" + hex.EncodeToString(sum[:6])
}

// Run returns a run's id itself when it has the form that benchpub gives, and otherwise as Hashed does.
func Run(id string) string {
	started, suffix, _ := strings.Cut(id, "-")
	if _, err := time.Parse("20060102T150405Z", started); err == nil && len(suffix) <= 16 && strings.Trim(suffix, "0123456789abcdef") == "" {
		return id
	}
	return Hashed(id, id)
}

// Reserved reports whether a name is that of a folder's own page, or of a device on Windows.
func Reserved(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	if len(stem) == 4 && '0' <= stem[3] && stem[3] <= '9' {
		return stem[:3] == "com" || stem[:3] == "lpt"
	}
	return slices.Contains([]string{"index", "con", "prn", "aux", "nul"}, stem)
}
