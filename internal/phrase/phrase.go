// Package phrase spells counts, lists and long names, so that messages, reports and pages say them alike.
package phrase

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Count spells a number of things: "1 case", "12 cases", "3 series".
func Count(n int, noun string) string {
	if n != 1 && !strings.HasSuffix(noun, "s") {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Join spells the parts that are not empty, with a separator between them.
func Join(separator string, parts ...string) string {
	filled := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(filled, separator)
}

// List joins words as a sentence does: "a, b and c".
func List(words []string) string {
	if len(words) == 0 {
		return ""
	}
	last := len(words) - 1
	return Join(" and ", strings.Join(words[:last], ", "), words[last])
}

// Some lists the first few names and counts the rest: "a, b and 3 more".
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Clip keeps the first characters of a text, with a mark where it was cut.
func Clip(text string, characters int) string {
	kept := 0
	for at := range text {
		if kept >= characters {
			return text[:at] + "…"
		}
		kept++
	}
	return text
}

// Shorten fits a name into so many characters. It cuts from the middle, since names tend to differ at their ends.
func Shorten(name string, characters int) string {
	if len(name) <= characters {
		return name
	}
	letters := []rune(name)
	if len(letters) <= characters {
		return name
	}
	head := max(characters/3, 0)
	tail := max(2*characters/3-1, 0)
	return string(letters[:head]) + "…" + string(letters[len(letters)-tail:])
}
