// Package suggest refuses unknown names with the nearest valid one.
package suggest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// listed is the most names that a message spells out.
const listed = 12

// Check returns nil when name is valid, else Unknown's error.
func Check(kind, name string, valid []string) error {
	if slices.Contains(valid, name) {
		return nil
	}
	return Unknown(kind, name, valid)
}

// Unknown says that name is not a valid kind of thing, and what is.
func Unknown(kind, name string, valid []string) error {
	message := fmt.Sprintf("unknown %s %.80q", kind, name)
	if len(valid) > 0 {
		message += fmt.Sprintf("; did you mean %q?", Nearest(name, valid))
	}
	if len(valid) > 1 && len(valid) <= listed {
		message += " (valid: " + strings.Join(valid, ", ") + ")"
	}
	return errors.New(message)
}

// Nearest returns the valid name that is fewest edits away or, if none is near, one that contains the name.
// Valid must not be empty.
func Nearest(name string, valid []string) string {
	name = strings.ToLower(name[:min(len(name), 200)])
	distance := func(candidate string) int {
		return levenshtein.ComputeDistance(name, strings.ToLower(candidate))
	}
	nearer := func(a, b string) int { return distance(a) - distance(b) }
	nearest := slices.MinFunc(valid, nearer)
	const mostSlips = 2
	longer := slices.DeleteFunc(slices.Clone(valid), func(candidate string) bool {
		return !strings.Contains(strings.ToLower(candidate), strings.TrimLeft(name, "-"))
	})
	if distance(nearest) > mostSlips && len(longer) > 0 {
		return slices.MinFunc(longer, nearer)
	}
	return nearest
}
